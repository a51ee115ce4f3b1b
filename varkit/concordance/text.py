"""A corpus as numbered forms with their offsets. Only distinct stretches between spaces are tokenised and folded."""

from collections.abc import Collection, Sequence
from functools import cached_property
from itertools import count

import numpy as np

from varkit.corpus.document import Document
from varkit.corpus.tokens import BREAK_MARKS, MAX_WORD_LENGTH, cut_at_words, fold_all
from varkit.engine.arrays import Array, distinct, lengths, numbered, picked, spans
from varkit.engine.keys import spelling_keys
from varkit.engine.runs import kinds_of, mended, runs_and_lines, short_letters

_BETWEEN = "\n\n"  # documents; no word is broken over an empty line


class Text:
    """Token `n` is the form `forms[ids[n]]`, and stands in `source` from `starts[n]` to `ends[n]`.

    `source` is all the documents in a row, each from its place in `offsets`. Punctuation is no token.
    """

    def __init__(self, documents: Sequence[Document]) -> None:
        self.documents = documents
        texts = [document.text for document in documents]
        self.source = _BETWEEN.join([*texts, ""])
        self.offsets = np.append([0], np.cumsum(lengths(texts) + len(_BETWEEN)))
        letters = short_letters(self.source)
        self._run_starts, self._run_ends, self._line_ends = runs_and_lines(letters)
        starts, ends = mended(self.source, letters, self._run_starts, self._run_ends)
        kinds, examples = kinds_of(letters, starts, ends)
        runs = self.between(starts[examples], ends[examples])
        self.forms, sizes, ids, inner = _words_in(runs)
        self._runs, self._words = spans((np.cumsum(sizes) - sizes).take(kinds), sizes.take(kinds))
        self.ids, starts = ids.take(self._words), starts.take(self._runs)
        self.starts, self.ends = starts + inner[0].take(self._words), starts + inner[1].take(self._words)
        self.bounds = np.searchsorted(self.starts, self.offsets)
        # A hyphen may follow: an edition without lines has *disse- me*.
        hyphens = np.isin(letters[ends[examples] - 1], list(map(ord, BREAK_MARKS)))
        self._opens, self._closes = inner[0] == 0, inner[1] >= np.repeat(lengths(runs) - hyphens, sizes)

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def counts(self) -> Array:
        return np.bincount(self.ids, minlength=len(self.forms))

    @cached_property
    def keys(self) -> list[str]:
        return spelling_keys(self.forms)

    def numbers_of(self, forms: Collection[str]) -> Array:
        """Of those that occur."""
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
            (self._runs[there] == self._runs[here] + 1)
            & self._closes[self._words[here]]
            & self._opens[self._words[there]]
            & (self.document_at(self.starts[here]) == self.document_at(self.starts[there]))
        )

    def document_at(self, places: Array) -> Array:
        return np.searchsorted(self.offsets, places, side="right") - 1

    def line_at(self, places: Array) -> Array:
        """Within its document, from 1."""
        first = self.offsets[self.document_at(places)]
        return np.searchsorted(self._line_ends, places) - np.searchsorted(self._line_ends, first) + 1

    def word_at(self, places: Array) -> Array:
        """Within its document, counted at spaces from 1."""
        first = self.offsets[self.document_at(places)]
        return np.searchsorted(self._run_starts, places, side="right") - np.searchsorted(self._run_starts, first)

    def between(self, starts: Array, ends: Array) -> list[str]:
        return [self.source[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]

    def stretches(self, firsts: Array, lasts: Array) -> tuple[list[str], Array]:
        """The distinct texts from these first tokens to these last, and the number of each among those."""
        rows, words = np.arange(len(firsts)), np.where(firsts == lasts, self._words[firsts], -1)
        earliest = np.empty(len(self._opens) + 1, np.int64)
        earliest[words[::-1]] = rows[::-1]
        examples, kinds = distinct(np.where(words < 0, rows, earliest[words]))
        written, places = numbered(self.between(self.starts[firsts[examples]], self.ends[lasts[examples]]))
        return written, places[kinds]

    def unspaced(self, documents: Array, starts: Array, ends: Array) -> tuple[Array, Array]:
        """The places in `source` of stretches that are given in a document's characters other than spaces."""
        before = np.append([0], np.cumsum(self._run_ends - self._run_starts))
        edges = before[np.searchsorted(self._run_starts, self.offsets)][documents] + np.stack([starts, ends - 1])
        runs = np.searchsorted(before, edges, side="right") - 1
        first, last = self._run_starts[runs] + edges - before[runs]
        return first, last + 1

    def around(self, starts: Array, ends: Array, words: int) -> tuple[list[str], list[str]]:
        """The text before and after each stretch, as far as so many words of its document."""
        if not len(self):
            return [""] * len(starts), [""] * len(starts)
        documents = self.document_at(starts)
        first = np.searchsorted(self.starts, starts) - words
        last = np.searchsorted(self.ends, ends, side="right") - 1 + words
        left = np.where(first < self.bounds[documents], self.offsets[documents], self.starts.take(first, mode="clip"))
        closing = self.offsets[documents + 1] - len(_BETWEEN)
        right = np.where(last >= self.bounds[documents + 1], closing, self.ends.take(last, mode="clip"))
        return self.between(left, starts), self.between(ends, right)


def _words_in(runs: list[str]) -> tuple[list[str], Array, Array, Array]:
    """The forms; how many words each run holds; and for each of those its form, and its start and end in the run."""
    widths = lengths(runs)
    is_plain = np.fromiter(map(str.isalpha, runs), bool, len(runs)) & (widths <= MAX_WORD_LENGTH)
    plain, others = np.flatnonzero(is_plain), np.flatnonzero(~is_plain)
    parts = cut_at_words(_BETWEEN.join([*picked(runs, others), ""]))
    edges = np.cumsum(lengths(parts))[:-1].reshape(-1, 2)
    firsts = np.cumsum(widths[others] + len(_BETWEEN)) - widths[others] - len(_BETWEEN)
    owners = np.searchsorted(firsts, edges[:, 0], side="right") - 1
    forms, ids = numbered(fold_all(picked(runs, plain) + parts[1::2]))
    rows = np.append(plain, others[owners])
    order = np.argsort(rows, kind="stable")
    inner = np.hstack([np.stack([0 * plain, widths[plain]]), edges.T - firsts[owners]])
    return forms, np.bincount(rows, minlength=len(runs)), ids[order], inner[:, order]
