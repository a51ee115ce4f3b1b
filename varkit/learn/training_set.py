"""A training matrix with what all the fits on it share: held-out folds, excerpts, and a kernel."""

from collections.abc import Callable, Hashable, Sequence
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
FRAGMENT_WEIGHT = 0.3
ESTABLISHED = 5  # texts of a label
FOCUS_LABELS = 96
# A kernel grows with the square of its texts. A larger corpus is dealt into blocks, whose models are averaged.
BLOCK_TEXTS = 4000


class TrainingSet:
    """`excerpts` gives, for some rows, a matrix for parts of those texts: for each the part that is most like
    an unknown text, and below those a fragment of each. Texts with the same value in `groups` are held out
    together, and each of the `strata` is spread over the folds. `views` hold other features of the same texts.
    """

    def __init__(
        self,
        X: Any,
        excerpts: Callable[[Indices], sparse.csr_array] | None = None,
        groups: Sequence[Hashable] | None = None,
        strata: Indices | None = None,
    ) -> None:
        self.X = as_matrix(X).astype(np.float32, copy=False)
        count = self.X.shape[0]
        order = np.random.default_rng(0).permutation(count)
        self.blocks = [np.sort(block) for block in np.array_split(order, -(-count // BLOCK_TEXTS) or 1)]
        self._fold = stratified_group_folds(groups or range(count), FOLDS, strata)
        self._excerpts = excerpts or (lambda rows: self.X[rows])
        self._excerpt_cache: dict[bytes, sparse.csr_array] = {}
        self._cosines: dict[int, Floats] = {}
        self.views: list[TrainingSet] = []

    def _cached_excerpts(self, rows: Indices) -> sparse.csr_array:
        if rows.tobytes() not in self._excerpt_cache:
            self._excerpt_cache[rows.tobytes()] = self._excerpts(rows)
        return self._excerpt_cache[rows.tobytes()]

    def folds(self, labelled: Mask) -> list[Indices]:
        folds: list[Indices] = []
        for number in range(FOLDS):
            held = _subsample(np.flatnonzero(self._fold == number), labelled)
            if 0 < labelled[held].sum() < labelled.sum() and sum(labelled[f].sum() for f in folds) < ENOUGH_HELD_OUT:
                folds.append(held)
        if not folds:
            raise InputError("All the labelled texts are copies of each other, or in one group. Add other texts.")
        return folds

    def calibration_sample(
        self, held: Indices, labelled: Mask
    ) -> tuple[Indices, sparse.csr_array, list[sparse.csr_array], Floats]:
        """Excerpts of the labelled texts in `held`: their rows, matrix, views and sample weights."""
        held = _subsample(held, labelled)
        rows = np.resize(held, self._cached_excerpts(held).shape[0])
        wanted = np.flatnonzero(labelled[rows])
        X, *views = (training._cached_excerpts(held)[wanted] for training in (self, *self.views))
        return rows[wanted], X, views, np.where(wanted < len(held), 1, FRAGMENT_WEIGHT)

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


def _subsample(rows: Indices, labelled: Mask) -> Indices:
    """Evenly spaced, with about `MOST_HELD_OUT` labelled ones at most."""
    kept = min(len(rows), len(rows) * MOST_HELD_OUT // max(labelled[rows].sum(), 1))
    return rows[np.linspace(0, len(rows), kept, endpoint=False).astype(np.intp)]
