"""The `<w>` and `<pc>` that a TEI file has, and what they say about spacing."""

from varkit.corpus.tokens import BREAK_MARKS
from varkit.formats.flow import BLANKS, BLOCK, BROKEN, JOIN, LINE
from varkit.formats.tei.layout import Layout, Token

REACH = 40  # pieces that may stand between two words that belong together


class Tokens:
    """Of nested ones the outermost is the token. The parts of one word, `part="I"` to `part="F"`, make one."""

    def __init__(self, layout: Layout) -> None:
        self.layout, self.given, self.element = layout, dict[str, str](), -1
        self.word_end = -REACH  # the piece after the last word
        self.awaits_part = False

    def open(self, element: int, given: dict[str, str]) -> None:
        if self.element >= 0:
            return
        layout, self.given, self.element = self.layout, given, element
        if given.get("join") in ("left", "both"):
            layout.add(JOIN, element)
        elif self.word_end == len(layout.pieces) and layout.names[element] == "w" and not self._goes_on():
            layout.add(" ", element)  # a file without layout has no spaces

    def close(self, element: int) -> None:
        if element != self.element:
            return
        layout, get, self.element = self.layout, self.given.get, -1
        first, end, is_word = layout.firsts[element], len(layout.pieces), layout.names[element] == "w"
        if is_word and len(layout.names) > element + 1:
            self._close_up(element, first, end)
        if is_word and self._goes_on() and self._joined(self.word_end, first):
            while not layout.tokens[-1].is_word:
                layout.tokens.pop()
            layout.tokens[-1] = layout.tokens[-1]._replace(end=end)
        else:
            values = (
                get("norm") or get("reg", ""),
                get("lemma", ""),
                get("pos", ""),
                get("msd", ""),
                get("function", ""),
            )
            layout.tokens.append(Token(element, first, end, is_word, values, get("type") or get("ana", "")))
        if is_word:
            self.word_end, self.awaits_part = end, get("part") in ("I", "M")
        if get("join") in ("right", "both"):
            layout.add(JOIN, element)

    def has_just_ended(self) -> bool:
        """Whether a word has ended, with nothing but punctuation since. A hyphen there does not join two lines."""
        since = len(self.layout.pieces) - self.word_end
        if self.element >= 0 or since >= REACH:
            return False
        return not any(map(str.isalpha, self.layout.characters(self.word_end, len(self.layout.pieces))))

    def _goes_on(self) -> bool:
        return self.awaits_part and self.given.get("part") in ("M", "F")

    def _joined(self, first: int, end: int) -> bool:
        """Joins two parts, unless other text stands between them."""
        pieces = self.layout.pieces
        if any(pieces[piece].strip(BLANKS + BREAK_MARKS) for piece in range(first, end)):
            return False
        pieces[first:end] = [
            BROKEN if piece in (LINE, BLOCK, BROKEN) else piece.strip(BLANKS) for piece in pieces[first:end]
        ]
        return True

    def _close_up(self, word: int, first: int, end: int) -> None:
        """Within a word a line end breaks nothing, and nor does the layout around its letters and morphemes."""
        layout = self.layout
        filled = [piece for piece in range(first, end) if layout.pieces[piece].strip(BLANKS)]
        owners = [layout.owners[piece] for piece in filled]
        for piece in range(filled[0] + 1, filled[-1]) if filled else ():
            if layout.pieces[piece] == LINE:
                layout.pieces[piece] = BROKEN
        if filled and all(owner != word and layout.names[owner] in ("c", "m", "w") for owner in owners):
            for piece in range(filled[0], filled[-1]):
                if layout.pieces[piece].isspace():
                    layout.pieces[piece] = ""
