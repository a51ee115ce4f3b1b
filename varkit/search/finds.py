"""The places where a word may stand, before they are dressed as hits."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np

from varkit.arrays import Array
from varkit.corpus.tokens import is_word
from varkit.search.text import Text

MAX_GAP = 40  # characters of space and punctuation between the words of a phrase


class Finds(NamedTuple):
    """`starts` and `ends` are places in a `Text`'s source, and `reasons` are strings."""

    starts: Array
    ends: Array
    probabilities: Array
    reasons: Array

    @classmethod
    def of(cls, starts: Array, ends: Array, probabilities: Array | float, reasons: Array | str) -> "Finds":
        size = len(starts)
        return cls(starts, ends, np.zeros(size) + probabilities, np.full(size, reasons, object))

    @classmethod
    def together(cls, parts: Sequence["Finds"]) -> "Finds":
        """In the order of the text. Of finds that overlap, the surest stays."""
        every = cls(*map(np.concatenate, zip(*parts, strict=True)))
        every = every.only(np.lexsort((-every.probabilities, every.starts)))
        while (clash := every.starts[1:] < every.ends[:-1]).any():
            first_wins = every.probabilities[:-1] >= every.probabilities[1:]
            every = every.only(~(np.append(clash & ~first_wins, False) | np.append(False, clash & first_wins)))
        return every

    def only(self, kept: Array | slice) -> "Finds":
        return Finds(*(column[kept] for column in self))


class Word(NamedTuple):
    """A word of a query as it was understood. `headwords` are folded lemmas or modern words, and `account` tells the
    user of the choice."""

    typed: str
    headwords: tuple[str, ...]
    account: str


class Finder(Protocol):
    """One source of knowledge about the spellings of a word."""

    def is_headword(self, typed: str) -> bool: ...

    def understand(self, typed: str, read_as: str) -> Word: ...

    def find(self, word: Word) -> Finds: ...


def followed_by(text: Text, first: Finds, second: Finds) -> Finds:
    """Where the second stands after the first, with nothing but spaces and punctuation between."""
    first, second = _paired(first, second, np.searchsorted(second.starts, first.ends))
    close = text.document_at(first.starts) == text.document_at(second.starts)
    close &= second.starts - first.ends <= MAX_GAP
    close[close] = [not is_word(gap) for gap in text.between(first.ends[close], second.starts[close])]
    return _united(first, second, first.probabilities * second.probabilities).only(close)


def ending_in(first: Finds, second: Finds) -> Finds:
    """Where the first ends in a token that is the second as well, as *shalbe* is both *shall* and *be*."""
    first, second = _paired(first, second, np.searchsorted(second.ends, first.ends))
    probabilities = first.probabilities + second.probabilities - 1  # rival readings of a token add up to 1 at most
    return _united(first, second, probabilities).only((second.ends == first.ends) & (probabilities > 0.01))


def _paired(first: Finds, second: Finds, partners: Array) -> tuple[Finds, Finds]:
    there = partners < len(second.starts)
    return first.only(there), second.only(partners[there])


def _united(first: Finds, second: Finds, probabilities: Array) -> Finds:
    reasons = np.where(first.reasons == second.reasons, first.reasons, first.reasons + "; " + second.reasons)
    return Finds(first.starts, second.ends, probabilities, reasons)
