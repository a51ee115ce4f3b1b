"""Hashes of parts of words, without making a string of each part."""

from collections.abc import Sequence

import numpy as np

from varkit.engine.arrays import Array, hashes_of_letters, lengths, letters_of


class Letters:
    """Each method gives what `hashes` would give for those parts."""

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
        ends = np.cumsum(sizes + 1)
        firsts = ends - sizes - 1
        places = np.arange(len(sizes) + sizes.sum()) - np.repeat(firsts, sizes + 1)
        points = self.points.take(places + np.repeat(starts, sizes + 1))
        points[ends - 1] = 0
        return hashes_of_letters(points, sizes + 1)
