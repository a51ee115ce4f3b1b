"""A corpus as a search reads it: numbered text, with each token's offsets, neighbours and context."""

from collections.abc import Collection, Sequence
from functools import cached_property
from itertools import count

import numpy as np

from varkit.arrays import Array, distinct, lengths, numbered
from varkit.corpus.document import Document
from varkit.corpus.numbered_text import BETWEEN, NumberedText
from varkit.corpus.tokens import BREAK_MARKS
from varkit.engine.variants.keys import spelling_keys


class SearchIndex(NumberedText):
    """Token `n` stands in `source` from `starts[n]` to `ends[n]`. There are no postings lists: for the few queries
    of one run, a scan of `ids` is quicker than building them."""

    def __init__(self, documents: Sequence[Document]) -> None:
        super().__init__([document.text for document in documents])
        self.documents = documents
        self.starts, self.ends = (self.chunk_starts.take(self.chunk_of) + at.take(self.word_of) for at in self.in_chunk)
        # A hyphen may follow: an edition without lines has *disse- me*.
        widths = lengths(self.chunks) - np.array([chunk[-1] in BREAK_MARKS for chunk in self.chunks], bool)
        self._opens, self._closes = self.in_chunk[0] == 0, self.in_chunk[1] >= widths.repeat(self.chunk_sizes)

    @cached_property
    def counts(self) -> Array:
        return np.bincount(self.ids, minlength=len(self.forms))

    @cached_property
    def keys(self) -> list[str]:
        return spelling_keys(self.forms)

    def numbers_of(self, forms: Collection[str]) -> Array:
        """Of those that occur, in ascending order."""
        return np.flatnonzero(np.fromiter(map(set(forms).__contains__, self.forms), bool, len(self.forms)))

    @cached_property
    def numbers(self) -> dict[str, int]:
        return dict(zip(self.forms, count()))

    def tokens_of(self, forms: Array) -> Array:
        wanted = np.zeros(len(self.forms), bool)
        wanted[forms] = True
        return np.flatnonzero(wanted.take(self.ids))

    def adjoin(self, tokens: Array) -> Array:
        """Whether only space stands between each of these tokens and the next, in one document."""
        here, there = (own.clip(0, len(self) - 1) for own in (tokens, tokens + 1))
        return (
            (self.chunk_of[there] == self.chunk_of[here] + 1)
            & self._closes[self.word_of[here]]
            & self._opens[self.word_of[there]]
            & (self.document_at(self.starts[here]) == self.document_at(self.starts[there]))
        )

    def document_at(self, places: Array) -> Array:
        return np.searchsorted(self.offsets, places, side="right") - 1

    def line_at(self, places: Array) -> Array:
        """Within its document, from 1."""
        first = self.offsets[self.document_at(places)]
        return np.searchsorted(self.line_ends, places) - np.searchsorted(self.line_ends, first) + 1

    def word_at(self, places: Array) -> Array:
        """Within its document, counted at spaces from 1."""
        first = self.offsets[self.document_at(places)]
        return np.searchsorted(self.run_starts, places, side="right") - np.searchsorted(self.run_starts, first)

    def stretches(self, firsts: Array, lasts: Array) -> tuple[list[str], Array]:
        """The distinct texts from these first tokens to these last, and the number of each among those."""
        rows, words = np.arange(len(firsts)), np.where(firsts == lasts, self.word_of[firsts], -1)
        earliest = np.empty(len(self._opens) + 1, np.int64)
        earliest[words[::-1]] = rows[::-1]
        examples, kinds = distinct(np.where(words < 0, rows, earliest[words]))
        written, places = numbered(self.between(self.starts[firsts[examples]], self.ends[lasts[examples]]))
        return written, places[kinds]

    def unspaced(self, documents: Array, starts: Array, ends: Array) -> tuple[Array, Array]:
        """The places in `source` of stretches that are given in a document's characters other than spaces."""
        before = np.append([0], np.cumsum(self.run_ends - self.run_starts))
        edges = before[np.searchsorted(self.run_starts, self.offsets)][documents] + np.stack([starts, ends - 1])
        runs = np.searchsorted(before, edges, side="right") - 1
        first, last = self.run_starts[runs] + edges - before[runs]
        return first, last + 1

    def around(self, starts: Array, ends: Array, words: int) -> tuple[list[str], list[str]]:
        """The text before and after each stretch, as far as so many words of its document."""
        if not len(self):
            return [""] * len(starts), [""] * len(starts)
        documents = self.document_at(starts)
        first = np.searchsorted(self.starts, starts) - words
        last = np.searchsorted(self.ends, ends, side="right") - 1 + words
        left = np.where(first < self.bounds[documents], self.offsets[documents], self.starts.take(first, mode="clip"))
        closing = self.offsets[documents + 1] - len(BETWEEN)
        right = np.where(last >= self.bounds[documents + 1], closing, self.ends.take(last, mode="clip"))
        return self.between(left, starts), self.between(ends, right)
