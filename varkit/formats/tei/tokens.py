"""The `<w>` and `<pc>` that a TEI file has, and what they say about spacing."""

from varkit.corpus.tokens import BREAK_MARKS
from varkit.formats.flow import BLANKS, BLOCK, BROKEN, JOIN, LINE
from varkit.formats.tei.layout import Layout, Token

REACH = 40  # pieces that may stand between a word and the end of its line


class Tokens:
    """Of nested ones the outermost is the token."""

    def __init__(self, layout: Layout) -> None:
        self.layout, self.given, self.element = layout, dict[str, str](), -1
        self.word_end = -REACH  # the piece after the last word
        self.known: dict[tuple[str, ...], tuple[str, ...]] = {}

    def open(self, element: int, given: dict[str, str]) -> None:
        if self.element >= 0:
            return
        layout, self.given, self.element = self.layout, given, element
        if given.get("join") in ("left", "both"):
            layout.add(JOIN, element)
        elif self.word_end == len(layout.pieces) and layout.names[element] == "w" and not _goes_on(given.get("part")):
            layout.add(" ", element)  # a file without layout has no spaces

    def close(self, element: int) -> None:
        if element != self.element:
            return
        layout, get, self.element = self.layout, self.given.get, -1
        first, end, is_word = layout.firsts[element], len(layout.pieces), layout.names[element] == "w"
        if is_word:
            self.word_end = end
            if len(layout.names) > element + 1:
                self._close_up(element, first, end)
        own = get("norm") or get("reg", ""), get("lemma", ""), get("pos", ""), get("msd", ""), get("function", "")
        values = self.known.setdefault(own, own)
        layout.tokens.append(
            Token(element, first, end, is_word, values, get("type") or get("ana", ""), get("part", ""))
        )
        if get("join") in ("right", "both"):
            layout.add(JOIN, element)

    def has_just_ended(self) -> bool:
        """Whether a word has ended, with nothing but punctuation since. A hyphen there does not join two lines."""
        if self.element >= 0 or len(self.layout.pieces) - self.word_end >= REACH:
            return False
        return not any(map(str.isalpha, self.layout.characters(self.word_end, len(self.layout.pieces))))

    def _close_up(self, word: int, first: int, end: int) -> None:
        """Within a word a line end breaks nothing, and nor does the layout around its letters and morphemes."""
        layout = self.layout
        filled = [piece for piece in range(first, end) if layout.pieces[piece].strip(BLANKS)]
        owners = [layout.owners[piece] for piece in filled]
        is_analysed = all(owner != word and layout.names[owner] in ("c", "m", "w") for owner in owners)
        for piece in range(filled[0], filled[-1]) if filled else ():
            if layout.pieces[piece] == LINE:
                layout.pieces[piece] = BROKEN
            elif is_analysed and layout.owners[piece] == word and layout.pieces[piece].isspace():
                layout.pieces[piece] = ""


def join_parts(layout: Layout) -> None:
    """The parts of a word, `part="I"` to `part="F"`, become one token, unless other text stands between them."""
    if not any(token.part for token in layout.tokens):
        return
    tokens, pieces, begun = list[Token](), layout.pieces, None
    for token in layout.tokens:
        if not layout.characters(token.first, token.end).strip(BLANKS):
            continue
        between = range(tokens[begun].end, token.first) if begun is not None and _goes_on(token.part) else None
        if begun is None or between is None or any(pieces[piece].strip(BLANKS + BREAK_MARKS) for piece in between):
            tokens.append(token)
            begun = len(tokens) - 1 if token.part in ("I", "M") else None if token.is_word else begun
            continue
        for piece in between:
            pieces[piece] = BROKEN if pieces[piece] in (LINE, BLOCK, BROKEN) else pieces[piece].strip(BLANKS)
        tokens[begun:] = [tokens[begun]._replace(end=token.end)]
        begun = begun if token.part == "M" else None
    layout.tokens = tokens


def _goes_on(part: str | None) -> bool:
    return part in ("M", "F")
