"""Contrasts at a small cost that is the same for any cut, to show where exact ones are worth working out.

A stretch's counts are a difference of running counts. For that, cuts are moved to the edges of blocks, only the
commonest choices are read, and a word type is capped by how often a typical stretch has it, and not the stretch itself.
"""

import numpy as np
from scipy import sparse

from varkit.arrays import Floats, Indices
from varkit.breaks.contrast import CHANCE, Measure, in_batches
from varkit.corpus.stream import count_matrix
from varkit.learn.matrices import scale_rows

BLOCK = 100
CHOICES = 96  # of each kind
TYPICAL_WORDS = 2000
CUTS_AT_ONCE = 256
PARTS = 16  # of one. Whole numbers of these stay exact in any text, and their differences even after an overflow.


class RoughContrasts:
    def __init__(self, ids: Indices, measures: list[Measure]) -> None:
        counted, shape = np.flatnonzero(ids >= 0), (len(ids) // BLOCK + 2, measures[0].table.shape[0])
        blocks = count_matrix(counted // BLOCK + 1, ids[counted], shape)
        self._words = np.cumsum(blocks.sum(axis=1), dtype=float)
        self._kinds = [_Running(measure, blocks, min(TYPICAL_WORDS / len(ids), 1)) for measure in measures]

    def __call__(self, cuts: Indices) -> Floats:
        """Cuts by measures, like `contrasts`."""
        return in_batches(self._of_blocks, (cuts + BLOCK // 2) // BLOCK, CUTS_AT_ONCE)

    def _of_blocks(self, cuts: Indices) -> Floats:
        start, place, end = self._words[cuts.T]
        share = ((place - start + 1) / (end - start + 2)).astype(np.float32)
        return np.column_stack([kind.evidence(cuts, share[:, None]) for kind in self._kinds])


class _Running:
    """For each block, how often a measure's commonest choices were made before it, and on how many occasions."""

    def __init__(self, measure: Measure, blocks: sparse.csr_array, typical_share: float) -> None:
        choices, counts = measure.choices, blocks.sum(axis=0)
        times, occasions = counts @ choices.written, (counts @ choices.occasions)[choices.occasion]
        kept = np.argsort(-np.minimum(times, occasions - times) * choices.trust, kind="stable")[:CHOICES]
        used, self.occasion = np.unique(choices.occasion[kept], return_inverse=True)
        table = measure.table[:, np.append(kept, len(choices.names) + used)]
        if measure.repeats < np.inf:
            table = scale_rows(table, measure.shares(counts * typical_share))
        self.running = ((blocks @ table).toarray() * PARTS + 0.5).astype(np.int32)
        np.cumsum(self.running, axis=0, out=self.running)
        self.measure, self.trust = measure, choices.trust[kept].astype(np.float32)

    def evidence(self, cuts: Indices, share_before: Floats) -> Floats:
        """Pearson's statistic takes the place of the deviance."""
        start, place, end = (self.running.take(edges, axis=0) for edges in cuts.T)
        before, whole = ((edge - start).astype(np.float32) / PARTS for edge in (place, end))
        size = len(self.trust)
        k1, k = before[:, :size], whole[:, :size]
        n1, n = (counts.take(size + self.occasion, axis=1) for counts in (before, whole))
        n += 1e-2
        rate, pairs = k / n, n1 * (n - n1) / n
        # The constant keeps one occurrence of a rare choice from counting for more than it does in the deviance.
        evidence = (k1 - n1 * rate) ** 2 / (pairs * rate * (1 - rate) + 0.05)
        if self.measure.replacing:
            evidence -= (n1 - n * share_before) ** 2 / (n * (share_before * (1 - share_before)) + 0.05)
        if self.measure.drift:
            evidence /= 1 + self.measure.drift * pairs
        evidence -= CHANCE
        return (evidence + abs(evidence)) @ self.trust / 2
