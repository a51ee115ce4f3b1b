"""A training matrix with what all the fits on it share: held-out folds and a kernel."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
from scipy import sparse

from varkit.arrays import Floats, Indices, Mask
from varkit.errors import InputError
from varkit.learn.estimator import as_matrix
from varkit.learn.folds import stratified_group_folds
from varkit.learn.matrices import lower_kernel, row_norms, scale_rows

FOLDS = 5
ENOUGH_HELD_OUT = 700  # a large corpus needs only some of its folds
MOST_HELD_OUT = 1000
ESTABLISHED = 5  # texts of a label
FOCUS_LABELS = 96
# A kernel grows with the square of its texts. A larger corpus is dealt into blocks, whose models are averaged.
BLOCK_TEXTS = 4000


class TrainingSet:
    """Texts of one of the `groups` are held out together, and each of the `strata` is spread over the folds."""

    def __init__(self, X: Any, groups: Sequence[Hashable] | None = None, strata: Indices | None = None) -> None:
        self.X = as_matrix(X).astype(np.float32, copy=False)
        count = self.X.shape[0]
        order = np.random.default_rng(0).permutation(count)
        self.blocks = [np.sort(block) for block in np.array_split(order, -(-count // BLOCK_TEXTS) or 1)]
        self._fold = stratified_group_folds(groups or range(count), FOLDS, strata)
        self._cosines: dict[int, Floats] = {}

    @classmethod
    def of_rows(cls, X: sparse.csr_array, rows: Indices, count: int) -> "TrainingSet":
        """One block of a set of `count` texts. X has these rows, which are in order, and the others stay empty."""
        starts = X.indptr[np.searchsorted(rows, np.arange(count + 1))]
        training = cls(sparse.csr_array((X.data, X.indices, starts), shape=(count, X.shape[1])))
        training.blocks = [rows]
        return training

    def folds(self, labelled: Mask) -> list[Indices]:
        folds: list[Indices] = []
        for number in range(FOLDS):
            held = subsample(np.flatnonzero(self._fold == number), labelled)
            if 0 < labelled[held].sum() < labelled.sum() and sum(labelled[f].sum() for f in folds) < ENOUGH_HELD_OUT:
                folds.append(held)
        if not folds:
            raise InputError("All the labelled texts are copies of each other, or in one group. Add other texts.")
        return folds

    def normalised(self, rows: Indices) -> sparse.csr_array:
        """At unit length."""
        texts = self.X[rows]
        return scale_rows(texts, 1 / row_norms(texts))

    def cosines(self, block: int, used: Mask) -> Floats:
        """The lower triangle of the cosine kernel, for the used texts of one block."""
        if block not in self._cosines:
            kernel = lower_kernel(self.normalised(self.blocks[block]).tocsc())
            # Half precision is ample beside the ridge's penalty, and matters when there are many blocks.
            self._cosines[block] = kernel if len(self.blocks) == 1 else kernel.astype(np.float16)
        within = np.flatnonzero(used[self.blocks[block]])
        return self._cosines[block].take(within, axis=0).take(within, axis=1).astype(np.float32, copy=False)


def established(sizes: Indices) -> Indices:
    """The labels that are worth a regression of their own, largest first."""
    largest = np.argsort(-sizes, kind="stable")[:FOCUS_LABELS]
    enough = largest[sizes[largest] >= ESTABLISHED]
    return enough if len(enough) > 1 else largest


def subsample(rows: Indices, labelled: Mask) -> Indices:
    """Evenly spaced, with about `MOST_HELD_OUT` labelled ones at most."""
    kept = min(len(rows), len(rows) * MOST_HELD_OUT // max(labelled[rows].sum(), 1))
    return rows[np.linspace(0, len(rows), kept, endpoint=False).astype(np.intp)]
