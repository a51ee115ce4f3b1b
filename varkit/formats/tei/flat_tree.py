"""One TEI document in parallel arrays: its characters in pieces, where each piece and element is in the file, and
the `<w>` and `<pc>` that it has, with what they say about spacing."""

from array import array
from dataclasses import dataclass, field
from functools import partial
from operator import itemgetter

from varkit.corpus.tokens import BREAK_MARKS
from varkit.formats.flow import BLANKS, BLOCK, BROKEN, JOIN, LINE
from varkit.formats.tei.elements import ATTRIBUTES, TURNED_OVER

NOWHERE = -1
_numbers = partial(array, "q")
REACH = 40  # pieces that may stand between a word and the end of its line
_READ = (*ATTRIBUTES.values(), "reg", "type", "ana", "me:msa", "part", "join")
_ABSENT, _read_values = dict.fromkeys(_READ), itemgetter(*_READ)
_LATER_PARTS = ("M", "F")


@dataclass(frozen=True, eq=False)
class TokenAttributes:
    """What a `<w>` or `<pc>` says of itself; those that say the same share one. `values` are for ATTRIBUTES."""

    is_word: bool = False
    values: tuple[str, ...] = ("",) * len(ATTRIBUTES)
    other_tag: str = ""
    part: str = ""
    joins_left: bool = False
    joins_right: bool = False
    named: frozenset[str] = frozenset()  # the attributes that it has, if only empty, of those that are read


@dataclass(slots=True)
class FlatTree:
    """A piece is some text as the parser gave it, or a marker of `flow`. One that is not read is empty.

    Each piece has its first byte in `at` and its element in `owners`. Each element has its name, its parent, the
    bytes at which its start and end tags begin, and the range of its pieces. `replaced` are the elements that are
    read as one piece which is not in the file. `marks` are the marks of abbreviation, or the expansions, that are
    not read.
    """

    id: str = ""
    line: int = 1
    prefix: str = ""
    is_p4: bool = False
    metadata: dict[str, str] = field(default_factory=dict)
    pieces: list[str] = field(default_factory=list)
    at: "array[int]" = field(default_factory=_numbers)
    owners: "array[int]" = field(default_factory=_numbers)
    names: list[str] = field(default_factory=list)
    parents: "array[int]" = field(default_factory=_numbers)
    starts: "array[int]" = field(default_factory=_numbers)
    closes: "array[int]" = field(default_factory=_numbers)
    firsts: "array[int]" = field(default_factory=_numbers)
    ends: "array[int]" = field(default_factory=_numbers)
    tokens: dict[int, TokenAttributes] = field(default_factory=dict)  # by element
    last_parts: dict[int, int] = field(default_factory=dict)  # of the tokens that are in several elements
    edges: list[int] = field(default_factory=list)  # empty pieces that part two words, if letters touch them
    barriers: list[int] = field(default_factory=list)  # the pieces after a space or damage, where no words join
    divisions: dict[int, str] = field(default_factory=dict)  # the type of each <div>
    replaced: set[int] = field(default_factory=set)
    marks: list[int] = field(default_factory=list)
    regularised: list[tuple[int, str]] = field(default_factory=list)  # a choice, and the editor's form for it
    sections: list[int] = field(default_factory=list)  # where each CDATA section begins
    unknown_glyphs: dict[int, str] = field(default_factory=dict)  # by their pieces

    def add(self, piece: str, owner: int) -> None:
        """One that is not in the file."""
        self.pieces.append(piece)
        self.at.append(NOWHERE)
        self.owners.append(owner)

    def blank(self, first: int, end: int) -> None:
        self.pieces[first:end] = [""] * (end - first)

    def characters(self, first: int, end: int) -> str:
        return "".join(self.pieces[first:end])


class TokenTracker:
    """Of nested ones the outermost is the token."""

    def __init__(self, tree: FlatTree) -> None:
        self.tree, self.element, self.token = tree, -1, TokenAttributes()
        self.word_end = -REACH  # the piece after the last word
        self.known: dict[tuple[str, object], TokenAttributes] = {}

    def open(self, element: int, name: str, given: dict[str, str]) -> bool:
        """Whether it is to be read."""
        if "rend" in given and given["rend"] in TURNED_OVER and name == "pc":
            return False
        if self.element >= 0:
            return True
        tree, key = self.tree, (name, _read_values(_ABSENT | given))
        token = self.known.get(key) or self.known.setdefault(key, _token(name, given))
        self.element = element
        self.token = tree.tokens[element] = token
        if token.joins_left:
            tree.add(JOIN, element)
        elif self.word_end == len(tree.pieces) and token.is_word and token.part not in _LATER_PARTS:
            tree.add(" ", element)  # a file without layout has no spaces
        return True

    def close(self, element: int, has_children: bool) -> None:
        if element != self.element:
            return
        tree, token, self.element = self.tree, self.token, -1
        if token.is_word:
            self.word_end = len(tree.pieces)
            if has_children:
                self._close_up(element, tree.firsts[element], self.word_end)
        if token.joins_right:
            tree.add(JOIN, element)

    def has_just_ended(self) -> bool:
        """Whether a word has ended, with nothing but punctuation since. A hyphen there does not join two lines."""
        if self.element >= 0 or len(self.tree.pieces) - self.word_end >= REACH:
            return False
        return not any(map(str.isalpha, self.tree.characters(self.word_end, len(self.tree.pieces))))

    def _close_up(self, word: int, first: int, end: int) -> None:
        """Within a word a line end breaks nothing, and nor does the layout around its letters and morphemes."""
        tree = self.tree
        filled = [piece for piece in range(first, end) if tree.pieces[piece].strip(BLANKS)]
        owners = [tree.owners[piece] for piece in filled]
        is_analysed = all(owner != word and tree.names[owner] in ("c", "m", "w") for owner in owners)
        for piece in range(filled[0], filled[-1]) if filled else ():
            if tree.pieces[piece] == LINE:
                tree.pieces[piece] = BROKEN
            elif is_analysed and tree.owners[piece] == word and tree.pieces[piece].isspace():
                tree.pieces[piece] = ""


def join_parts(tree: FlatTree) -> None:
    """The parts of a word, `part="I"` to `part="F"`, become one token, unless other text stands between them."""
    if not any(token.part for token in set(tree.tokens.values())):
        return
    kept, pieces, begun = list[int](), tree.pieces, None
    for element, token in tree.tokens.items():
        if not tree.characters(tree.firsts[element], tree.ends[element]).strip(BLANKS):
            continue
        if begun is not None and token.part in _LATER_PARTS:
            between = range(tree.ends[tree.last_parts.get(begun, begun)], tree.firsts[element])
            if not any(pieces[piece].strip(BLANKS + BREAK_MARKS) for piece in between):
                for piece in between:
                    pieces[piece] = BROKEN if pieces[piece] in (LINE, BLOCK, BROKEN) else pieces[piece].strip(BLANKS)
                while kept[-1] != begun:  # a hyphen in a <pc>
                    kept.pop()
                tree.last_parts[begun], begun = element, begun if token.part == "M" else None
                continue
            begun = None
        kept.append(element)
        begun = element if token.part in ("I", "M") else None if token.is_word else begun
    tree.tokens = {element: tree.tokens[element] for element in kept}


def _token(name: str, attributes: dict[str, str]) -> TokenAttributes:
    """EarlyPrint's `reg` is a normal form, and before there was `pos` a tag stood in `type` or `ana`."""
    norm, *values, regular, kind, analysis, morphology, part, join = (attributes.get(one, "") for one in _READ)
    joins, named = (join in ("left", "both"), join in ("right", "both")), frozenset(attributes.keys() & _READ)
    return TokenAttributes(name == "w", (norm or regular, *values), morphology or kind or analysis, part, *joins, named)
