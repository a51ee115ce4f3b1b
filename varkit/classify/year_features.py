"""What a ridge regression on the corpus's years says about every year of the grid: features for a conditional logit."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from varkit.arrays import Floats, Indices
from varkit.learn.matrices import laplacian_kernel, one_hot
from varkit.learn.ridge import RelevanceRidge
from varkit.learn.softmax import softmax

BANDWIDTHS = (40, 15, 5, 2)  # years
RATIO_FEATURES = 8  # each can only speak for a year, and so has a positive weight
PRIOR_TEXTS = 2  # shrink a ratio towards that of the next broader bandwidth


class YearScores(NamedTuple):
    """Each method gives arrays that broadcast to (texts, years of the grid)."""

    scores: Floats  # (texts, periods)
    neighbours: Floats  # (texts, periods): the share of the nearest training texts
    shares: Floats  # (periods,): that of all training texts
    texts: int
    periods: Indices
    grid: Indices

    @classmethod
    def of(cls, ridge: RelevanceRidge, X: sparse.csr_array, periods: Indices, grid: Indices) -> "YearScores":
        similarities = ridge.similarities(X)
        standardised = similarities / (similarities.std(axis=1, keepdims=True) + 1e-9)
        neighbours = softmax(2 * standardised) @ one_hot(ridge.groups_, len(periods))
        return cls(ridge.scores(similarities), neighbours, ridge.prior_, len(ridge.groups_), periods, grid)

    def posterior_features(self) -> list[Floats]:
        """These favour the years that have many training texts."""
        return [
            *self._normal_curve(),
            np.log(self.neighbours @ self._kernel(2) + 1e-3),
            np.log(self.shares @ self._kernel(2) + 1e-3),
            self._excess(40),
            self._excess(15),
            self.scores @ self._kernel(2),
        ]

    def ratio_features(self) -> list[Floats]:
        """These set the text against an average one, year by year. Where the corpus has no texts, the narrow ones say
        nothing and the broad ones carry on."""
        ratios, shrinkage = [np.ones(1)], PRIOR_TEXTS / self.texts
        for kernel in map(self._kernel, BANDWIDTHS):
            ratios.append((self.neighbours @ kernel + shrinkage * ratios[-1]) / (self.shares @ kernel + shrinkage))
        nearest = [np.log(ratio + 0.02) for ratio in ratios[-2:]]
        excesses = [*map(self._excess, BANDWIDTHS[:-1]), (self.scores - self.shares) @ self._kernel(BANDWIDTHS[-1])]
        return [*self._normal_curve(), *nearest, *excesses]

    def _excess(self, bandwidth: float) -> Floats:
        """How far the text scores above an average one, in a unit that allows for crowded years."""
        kernel = self._kernel(bandwidth)
        return (self.scores - self.shares) @ kernel / np.sqrt(self.shares @ kernel + 0.01)

    def _normal_curve(self) -> list[Floats]:
        """Together these two make one, around a regression of the year."""
        mean = self.shares @ self.periods
        regression = (self.scores - self.shares) @ (self.periods - mean)
        return [regression[:, None] * (self.grid - mean), -((self.grid - mean) ** 2)]

    def _kernel(self, bandwidth: float) -> Floats:
        return laplacian_kernel(self.periods, self.grid, bandwidth)
