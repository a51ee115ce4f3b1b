"""Scored spans where a word may stand, and how those of a phrase's words are combined."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from varkit.arrays import Array
from varkit.corpus.tokens import is_word
from varkit.search.index import SearchIndex

MAX_GAP = 40  # characters of space and punctuation between the words of a phrase


class ScoredSpans(NamedTuple):
    """`starts` and `ends` are offsets in a `SearchIndex`'s source, and `reasons` are strings."""

    starts: Array
    ends: Array
    probabilities: Array
    reasons: Array

    @classmethod
    def of(cls, starts: Array, ends: Array, probabilities: Array | float, reasons: Array | str) -> "ScoredSpans":
        size = len(starts)
        return cls(starts, ends, np.zeros(size) + probabilities, np.full(size, reasons, object))

    @classmethod
    def of_forms(cls, index: SearchIndex, forms: Mapping[str, tuple[float, str]]) -> "ScoredSpans":
        """The tokens of these forms, each with its probability and reason."""
        numbers = index.numbers_of(forms)
        probabilities, reasons = np.array([forms[index.forms[n]] for n in numbers], object).reshape(-1, 2).T
        tokens = index.tokens_of(numbers)
        own = np.searchsorted(numbers, index.ids[tokens])
        return cls(index.starts[tokens], index.ends[tokens], probabilities.astype(float)[own], reasons[own])

    @classmethod
    def merge(cls, parts: Sequence["ScoredSpans"]) -> "ScoredSpans":
        """In the order of the text, with non-maximum suppression: of spans that overlap, the likeliest stays."""
        every = cls(*map(np.concatenate, zip(*parts, strict=True)))
        every = every.select(np.lexsort((-every.probabilities, every.starts)))
        while (clash := every.starts[1:] < every.ends[:-1]).any():
            first_wins = every.probabilities[:-1] >= every.probabilities[1:]
            every = every.select(~(np.append(clash & ~first_wins, False) | np.append(False, clash & first_wins)))
        return every

    def select(self, kept: Array | slice) -> "ScoredSpans":
        return ScoredSpans(*(column[kept] for column in self))


class QueryWord(NamedTuple):
    """A word of a query as it was understood. `headwords` are folded lemmas or modern words, and `account` tells the
    user of the choice."""

    typed: str
    headwords: tuple[str, ...]
    account: str


class Finder(Protocol):
    """One source of knowledge about the spellings of a word."""

    def is_headword(self, typed: str) -> bool: ...

    def understand(self, typed: str, read_as: str) -> QueryWord: ...

    def knows(self, forms: Sequence[str]) -> Array:
        """Whether it has been told which word each of these folded forms is."""

    def find(self, word: QueryWord) -> ScoredSpans: ...


def followed_by(index: SearchIndex, first: ScoredSpans, second: ScoredSpans) -> ScoredSpans:
    """Where the second stands after the first, with nothing but spaces and punctuation between."""
    first, second = _pair(first, second, np.searchsorted(second.starts, first.ends))
    close = index.document_at(first.starts) == index.document_at(second.starts)
    close &= second.starts - first.ends <= MAX_GAP
    close[close] = [not is_word(gap) for gap in index.between(first.ends[close], second.starts[close])]
    return _join(first, second, first.probabilities * second.probabilities).select(close)


def ending_in(first: ScoredSpans, second: ScoredSpans) -> ScoredSpans:
    """Where the first ends in a token that is the second as well, as *shalbe* is both *shall* and *be*."""
    first, second = _pair(first, second, np.searchsorted(second.ends, first.ends))
    probabilities = first.probabilities + second.probabilities - 1  # rival readings of a token add up to 1 at most
    return _join(first, second, probabilities).select((second.ends == first.ends) & (probabilities > 0.01))


def _pair(first: ScoredSpans, second: ScoredSpans, partners: Array) -> tuple[ScoredSpans, ScoredSpans]:
    there = partners < len(second.starts)
    return first.select(there), second.select(partners[there])


def _join(first: ScoredSpans, second: ScoredSpans, probabilities: Array) -> ScoredSpans:
    reasons = np.where(first.reasons == second.reasons, first.reasons, first.reasons + "; " + second.reasons)
    return ScoredSpans(first.starts, second.ends, probabilities, reasons)
