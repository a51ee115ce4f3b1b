"""Where a `<w>` can go, so that the file stays well-formed and as valid as it was."""

from array import array
from collections.abc import Iterator
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from varkit.corpus.annotated import Spans, rows_of
from varkit.formats.flow import TO_LAST
from varkit.formats.markup import Markup
from varkit.formats.tei import elements as tei
from varkit.formats.tei.flat_tree import NOWHERE
from varkit.formats.tei.reading import FILLED, TeiTranscript

Extent = tuple[int, int]  # in the file's bytes
Numbers = NDArray[np.int64]


class WordWrapper:
    """Spans are those of `TeiTranscript.characters`. A piece is atomic if it is not in the file letter for letter."""

    def __init__(self, markup: Markup, transcript: TeiTranscript) -> None:
        self.markup, self.tree, self.characters = markup, transcript.tree, transcript.characters
        self.starts, self.at = transcript.starts, np.frombuffer(transcript.tree.at, np.int64)
        self.start_of = array("q", self.starts.tobytes())  # quicker, one at a time
        self.is_atomic = (self.at == NOWHERE) | (np.frombuffer(markup.content, np.uint8)[self.at] == ord("&"))
        self.filled_from: dict[int, int] = {}  # so that the blanks that open an element are passed over only once
        self.mark_ends = {self.tree.starts[mark]: self._after(mark) for mark in self.tree.marks}
        self.mark_starts = {end: start for start, end in self.mark_ends.items()}

    def atomic_spans(self) -> Spans:
        pieces = np.flatnonzero(self.is_atomic & (np.diff(self.starts) > 1))
        return np.column_stack([self.starts[pieces], self.starts[pieces + 1]])

    def extents(self, spans: Spans) -> Iterator[list[Extent]]:
        """For each word: one, or several if its letters overlap other markup."""
        pieces = np.searchsorted(self.starts, spans - TO_LAST, "right") - 1
        further = _further_bytes(self.characters, np.column_stack([spans, self.starts[pieces]]))
        places = self.at[pieces] + spans - self.starts[pieces] + further[:, :2] - further[:, 2:]
        first, last = pieces.T
        is_plain = (first == last) & ~self.is_atomic[first] & ~self._in_word_part()[first]
        is_plain &= ~np.isin(places[:, 0], list(self.mark_starts)) & ~np.isin(places[:, 1], list(self.mark_ends))
        others, done = rows_of(np.column_stack([spans, pieces, places])[~is_plain]), 0
        for start, end, plain in rows_of(np.column_stack([places, is_plain])):
            found = [(start, end)] if plain else self._among_markup(done, *next(others))
            done = found[-1][1]
            yield found

    def _in_word_part(self) -> NDArray[np.bool_]:
        """For each piece."""
        tree, changes = self.tree, np.zeros(len(self.starts), np.int64)
        parts = [element for element, name in enumerate(tree.names) if name in tei.WORD_PARTS]
        np.add.at(changes, np.frombuffer(tree.firsts, np.int64)[parts], 1)
        np.add.at(changes, np.frombuffer(tree.ends, np.int64)[parts], -1)
        return np.cumsum(changes) > 0

    def _among_markup(
        self, done: int, start: int, end: int, first: int, last: int, left: int, right: int
    ) -> list[Extent]:
        whole = self._around(start, end, first, last, left, right)
        extents = [whole] if whole else list(self._parts(start, end, first, last, left, right))
        # A mark of abbreviation belongs to the word that it touches, though it is not read.
        left, right = extents[0][0], extents[-1][1]
        while self.mark_starts.get(left, -1) >= done:
            left = self.mark_starts[left]
        while right in self.mark_ends:
            right = self.mark_ends[right]
        extents[0] = left, extents[0][1]
        extents[-1] = extents[-1][0], right
        return extents

    def _parts(self, start: int, end: int, first: int, last: int, left: int, right: int) -> Iterator[Extent]:
        tree, starts = self.tree, self.start_of
        written = (
            piece
            for piece in range(first, last + 1)
            if starts[piece] < starts[piece + 1] and (tree.at[piece] != NOWHERE or tree.owners[piece] in tree.replaced)
        )
        for _, run in groupby(written, tree.owners.__getitem__):
            one, *rest = run
            other = rest[-1] if rest else one
            a, b = max(start, starts[one]), min(end, starts[other + 1])
            edges = left if one == first else tree.at[one], right if other == last else self._piece_end(other)
            if FILLED.search(self.characters, a, b) and (extent := self._around(a, b, one, other, *edges)):
                yield extent

    def _piece_end(self, piece: int) -> int:
        at, text = self.tree.at[piece], self.characters[self.starts[piece] : self.starts[piece + 1]]
        return at + len(text.encode()) + (self.markup.content[at : at + 2] == b"\r\n")

    def _around(self, start: int, end: int, first: int, last: int, left: int, right: int) -> Extent | None:
        tree = self.tree
        one, other = tree.owners[first], tree.owners[last]
        if tree.at[first] == NOWHERE:
            left, one = tree.starts[one], tree.parents[one]
        elif self.is_atomic[first]:
            left = tree.at[first]
        if tree.at[last] == NOWHERE:
            right, other = self._after(other), tree.parents[other]
        elif self.is_atomic[last]:
            right = self.markup.content.index(b";", tree.at[last]) + 1
        while one != other:  # the later element cannot hold the earlier
            if one > other:
                if not self._begins(one, start):
                    return None
                left, one = tree.starts[one], tree.parents[one]
            else:
                if not self._ends(other, end):
                    return None
                right, other = self._after(other), tree.parents[other]
        outermost = -1
        while self._begins(one, start) and self._ends(one, end):
            outermost, one = one if tree.names[one] in tei.WORD_PARTS else outermost, tree.parents[one]
        return (left, right) if outermost < 0 else (tree.starts[outermost], self._after(outermost))

    def _begins(self, element: int, start: int) -> bool:
        """Whether a word that starts here may take in the element's start tag."""
        if self.tree.names[element] not in tei.IN_A_WORD:
            return False
        own = self.start_of[self.tree.firsts[element]]
        if own != start and own not in self.filled_from:
            found = FILLED.search(self.characters, own)
            self.filled_from[own] = found.start() if found else len(self.characters)
        return own == start or self.filled_from[own] >= start

    def _ends(self, element: int, end: int) -> bool:
        if self.tree.names[element] not in tei.IN_A_WORD:
            return False
        own = self.start_of[self.tree.ends[element]]
        return own == end or not FILLED.search(self.characters, end, own)

    def _after(self, element: int) -> int:
        return self.markup.element_end(self.tree.starts[element], self.tree.closes[element])


def _further_bytes(text: str, places: Numbers) -> Numbers:
    """How many more bytes than characters the text has before each place, in UTF-8."""
    following = np.flatnonzero(np.frombuffer(text.encode(), np.int8) < -64)  # the bytes that go on with a character
    return np.searchsorted(following - np.arange(len(following)), places, "right")
