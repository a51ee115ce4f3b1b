"""Feature hashing: words, their affixes, and tuples of numbers as 64-bit numbers.

Saved normalisers and taggers hold these numbers, and saved classifiers those of `ngram_hashing`, so both must stay.
"""

from collections.abc import Sequence

import numpy as np

from varkit.arrays import Array, lengths, letters_of, mixed, spans

KEY_BITS = 40  # two of a million keys are then seldom the same, and a key still packs with its place


def hashes(words: Sequence[str]) -> Array:
    """(words,) uint64. The same in every process, unlike `hash`."""
    return hashes_of_letters(letters_of(words), lengths(words) + 1)


def hashes_of_letters(letters: Array, sizes: Array) -> Array:
    """For words as `letters_of` has them. A size counts the zero."""
    starts = sizes.cumsum() - sizes
    places = np.arange(len(letters)) - starts.repeat(sizes)
    return np.add.reduceat(mixed((places << 21 | letters).view(np.uint64)), starts)


def joint_hash(*columns: Array | int) -> Array:
    """One hash of `KEY_BITS` bits for each row of these numbers: a feature conjunction."""
    combined = np.zeros(1, np.uint64)
    for column in columns:
        combined = mixed(combined ^ np.asarray(column).astype(np.uint64, copy=False))
    return (combined >> np.uint64(64 - KEY_BITS)).view(np.int64)


class AffixHashes:
    """The `hashes` of words' prefixes, suffixes and other substrings, without making those strings."""

    def __init__(self, words: Sequence[str]) -> None:
        self.points, self.sizes = letters_of(words), lengths(words)
        self.starts = np.cumsum(self.sizes + 1) - self.sizes - 1

    def first(self, most: int) -> Array:
        return self.parts(self.starts, np.minimum(self.sizes, most))

    def last(self, most: int) -> Array:
        sizes = np.minimum(self.sizes, most)
        return self.parts(self.starts + self.sizes - sizes, sizes)

    def parts(self, starts: Array, sizes: Array) -> Array:
        """`starts` are places in `points`."""
        points = self.points.take(spans(starts, sizes + 1)[1])
        points[np.cumsum(sizes + 1) - 1] = 0
        return hashes_of_letters(points, sizes + 1)
