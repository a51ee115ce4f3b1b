"""How often modern words, and their endings, stand next to each other: hashed counts, a byte each."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from varkit.arrays import SPREAD, Array, lengths, letters_of, spans
from varkit.learn.hashing import hashes_of_letters

BITS = 21
STEPS_PER_NAT = 8
GRADES, GRADES_PER_NAT = 19, 1.5
WORD, ENDING = 0, 1
# What is counted of the first and of the second word.
VIEWS = ((WORD, WORD), (WORD, ENDING), (ENDING, WORD), (ENDING, ENDING))
BEYOND = np.uint64(0)  # any view of what is outside the text


def views_of(words: list[str]) -> Array:
    """A row of hashes for each view: the word, and its last two, one and three letters."""
    letters, sizes = letters_of(words), lengths(words) + 1
    ends, views = sizes.cumsum(), [hashes_of_letters(letters, sizes)]
    for size in (2, 1, 3):
        kept = np.minimum(sizes, size + 1) + 1  # between a space and the zero
        endings = letters.take(spans(ends - kept, kept)[1])
        endings[kept.cumsum() - kept] = ord(" ")
        views.append(hashes_of_letters(endings, kept))
    return np.array(views)


def both(first: Array, second: Array) -> Array:
    return (first * SPREAD + second) * SPREAD


def counted(views: Array, firsts: Array) -> Array:
    """Of the pairs that start at these places in a text."""
    slots = [_slot(both(views[a, firsts], views[b, firsts + 1])) for a, b in VIEWS]
    slots += [_slot(views[view, firsts]) for view in (WORD, ENDING)]
    return np.bincount(np.concatenate(slots), minlength=1 << BITS).astype(np.int32)


@dataclass(frozen=True)
class Bigrams:
    """`counts` are logarithms. They have one row, or in training one for each fold, without that fold's words."""

    counts: Array
    total: int

    @classmethod
    def of(cls, counts: list[Array], total: int) -> "Bigrams":
        return cls(
            np.array([np.rint(np.log1p(row, dtype=np.float32) * STEPS_PER_NAT) for row in counts], np.uint8), total
        )

    def attractions(self, words: Sequence[Array], rows: Array) -> Array:
        """For each word and the next, given by their views, a column for each of VIEWS: a grade for how much more
        often, or less, the two stand together than they would by chance."""

        def count(keys: Array) -> Array:
            return _COUNTS.take(self.counts.ravel().take(_slot(keys) + (rows << BITS)))

        firsts, seconds = np.array(VIEWS).T
        grades = []
        for (first, one), (second, other) in pairwise((views, count(views)) for views in words):
            by_chance = one[firsts] * other[seconds] / max(self.total, 1)
            grades.append(np.log((count(both(first[firsts], second[seconds])) + 0.5) / (by_chance + 0.5)))
        return (np.vstack(grades).T * GRADES_PER_NAT + GRADES / 2).clip(0, GRADES - 1).astype(np.uint64)


_COUNTS = np.expm1(np.arange(256, dtype=np.float32) / STEPS_PER_NAT)


def _slot(keys: Array) -> Array:
    return (keys >> np.uint64(64 - BITS)).view(np.int64)
