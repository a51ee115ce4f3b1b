"""Approximate contrasts, in constant time for any split, to show where exact ones are worth computing.

A segment's counts are a difference of prefix sums. For that, splits are moved to the edges of blocks, only the
commonest variants are read, and a word type is capped by its count in a typical segment, and not in the segment itself.
"""

import numpy as np
from scipy import sparse

from varkit.arrays import Floats, Indices
from varkit.breaks.contrast import AIC_PENALTY, Statistic, in_batches
from varkit.corpus.stream import count_matrix
from varkit.learn.matrices import scale_rows

BLOCK = 100
MAX_VARIANTS = 96  # of each kind
TYPICAL_WORDS = 2000
SPLITS_AT_ONCE = 256
SCALE = 16  # for fixed-point sums, which stay exact in any text, and their differences even after an overflow


class ApproximateContrasts:
    def __init__(self, ids: Indices, statistics: list[Statistic]) -> None:
        counted, shape = np.flatnonzero(ids >= 0), (len(ids) // BLOCK + 2, statistics[0].table.shape[0])
        blocks = count_matrix(counted // BLOCK + 1, ids[counted], shape)
        self._words = np.cumsum(blocks.sum(axis=1), dtype=float)
        self._kinds = [_PrefixSums(statistic, blocks, min(TYPICAL_WORDS / len(ids), 1)) for statistic in statistics]

    def __call__(self, splits: Indices) -> Floats:
        """(splits, statistics), like `contrasts`."""
        return in_batches(self._of_blocks, (splits + BLOCK // 2) // BLOCK, SPLITS_AT_ONCE)

    def _of_blocks(self, splits: Indices) -> Floats:
        start, position, end = self._words[splits.T]
        share = ((position - start + 1) / (end - start + 2)).astype(np.float32)
        return np.column_stack([kind.contrast(splits, share[:, None]) for kind in self._kinds])


class _PrefixSums:
    """For each block, how often a statistic's commonest variants were chosen before it, and on how many occasions."""

    def __init__(self, statistic: Statistic, blocks: sparse.csr_array, typical_share: float) -> None:
        counts = blocks.sum(axis=0)
        totals = counts @ statistic.table
        times, occasions = totals[: len(statistic.names)], totals[statistic.occasion]
        kept = np.argsort(-np.minimum(times, occasions - times) * statistic.weights, kind="stable")[:MAX_VARIANTS]
        used, self.occasion = np.unique(statistic.occasion[kept], return_inverse=True)
        table = statistic.table[:, np.append(kept, used)]
        if statistic.max_count < np.inf:
            table = scale_rows(table, statistic.token_weights(counts * typical_share))
        self.sums = ((blocks @ table).toarray() * SCALE + 0.5).astype(np.int32)
        np.cumsum(self.sums, axis=0, out=self.sums)
        self.statistic, self.weights = statistic, statistic.weights[kept].astype(np.float32)

    def contrast(self, splits: Indices, share_before: Floats) -> Floats:
        """Pearson's statistic takes the place of the deviance."""
        start, position, end = (self.sums.take(edges, axis=0) for edges in splits.T)
        before, whole = ((edge - start).astype(np.float32) / SCALE for edge in (position, end))
        size = len(self.weights)
        k1, k = before[:, :size], whole[:, :size]
        n1, n = (counts.take(size + self.occasion, axis=1) for counts in (before, whole))
        n += 1e-2
        rate, pairs = k / n, n1 * (n - n1) / n
        # The constant keeps one occurrence of a rare variant from counting for more than it does in the deviance.
        chi_square = (k1 - n1 * rate) ** 2 / (pairs * rate * (1 - rate) + 0.05)
        if self.statistic.replacing:
            chi_square -= (n1 - n * share_before) ** 2 / (n * (share_before * (1 - share_before)) + 0.05)
        if self.statistic.overdispersion:
            chi_square /= 1 + self.statistic.overdispersion * pairs
        chi_square -= AIC_PENALTY
        return (chi_square + abs(chi_square)) @ self.weights / 2
