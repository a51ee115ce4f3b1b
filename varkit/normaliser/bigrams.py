"""How often modern words, and their suffixes, stand next to each other: a count-min sketch with one hash function.

`learn.counts` keeps every key, for exact counts. This keeps a byte for each slot, and lets keys collide.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from varkit.arrays import SPREAD, Array, lengths, letters_of, spans
from varkit.learn.hashing import hashes_of_letters

BITS = 21
STEPS_PER_NAT = 8
PMI_BINS, BINS_PER_NAT = 19, 1.5
WORD, SUFFIX = 0, 1
# A view is a word or one of its suffixes. These are counted of the first and of the second word.
VIEWS = ((WORD, WORD), (WORD, SUFFIX), (SUFFIX, WORD), (SUFFIX, SUFFIX))
_COUNTS = np.expm1(np.arange(256, dtype=np.float32) / STEPS_PER_NAT)


def hash_views(words: list[str]) -> Array:
    """(4, words): hashes of the word, and of its last two, one and three letters.

    Unlike in `AffixHashes`, a suffix has a space before it, so that it is counted apart from a word that is as short.
    """
    letters, sizes = letters_of(words), lengths(words) + 1
    ends, views = sizes.cumsum(), [hashes_of_letters(letters, sizes)]
    for size in (2, 1, 3):
        kept = np.minimum(sizes, size + 1) + 1  # between a space and the zero
        suffixes = letters.take(spans(ends - kept, kept)[1])
        suffixes[kept.cumsum() - kept] = ord(" ")
        views.append(hashes_of_letters(suffixes, kept))
    return np.array(views)


def hash_pair(first: Array, second: Array) -> Array:
    return (first * SPREAD + second) * SPREAD


@dataclass(frozen=True)
class BigramSketch:
    """`counts` (rows, slots) are logarithms. There is one row, or in training one for each fold, without its words."""

    counts: Array
    total: int

    @classmethod
    def fit(cls, views: Array, paired: Array, folds: Array) -> tuple["BigramSketch", "BigramSketch"]:
        """Of the pairs that start at the `paired` words of a text: the sketch of all, and the one for training."""
        counts = [_count(views, np.flatnonzero(paired & (folds == fold))) for fold in range(folds.max() + 1)]
        whole, total = np.sum(counts, axis=0), int(paired.sum())
        held_out = np.array([_quantise(whole - own) for own in counts])
        return cls(_quantise(whole)[None], total), cls(held_out, total - total // len(counts))

    def pmi_bins(self, words: Sequence[Array], rows: Array) -> Array:
        """Binned pointwise mutual information of each word with the next, in a column for each of VIEWS."""

        def count(keys: Array) -> Array:
            return _COUNTS.take(self.counts.ravel().take(_slot(keys) + (rows << BITS)))

        firsts, seconds = np.array(VIEWS).T
        pmi = []
        for (first, one), (second, other) in pairwise((views, count(views)) for views in words):
            expected = one[firsts] * other[seconds] / max(self.total, 1)
            pmi.append(np.log((count(hash_pair(first[firsts], second[seconds])) + 0.5) / (expected + 0.5)))
        return (np.vstack(pmi).T * BINS_PER_NAT + PMI_BINS / 2).clip(0, PMI_BINS - 1).astype(np.uint64)


def _count(views: Array, firsts: Array) -> Array:
    slots = [_slot(hash_pair(views[a, firsts], views[b, firsts + 1])) for a, b in VIEWS]
    slots += [_slot(views[view, firsts]) for view in (WORD, SUFFIX)]
    return np.bincount(np.concatenate(slots), minlength=1 << BITS).astype(np.int32)


def _quantise(counts: Array) -> Array:
    return np.rint(np.log1p(counts, dtype=np.float32) * STEPS_PER_NAT).astype(np.uint8)


def _slot(keys: Array) -> Array:
    return (keys >> np.uint64(64 - BITS)).view(np.int64)
