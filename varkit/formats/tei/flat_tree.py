"""One TEI document in parallel arrays: its characters in pieces, and where each piece and element is in the file."""

from array import array
from dataclasses import dataclass, field
from functools import partial

from varkit.formats.tei.elements import ATTRIBUTES

NOWHERE = -1
_numbers = partial(array, "q")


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
