"""The default method: kernel ridge regression, twice.

The squared primal weights of a first regression give each feature's relevance. The second, on features weighted by
that, gives the scores. Most of a charter's features reflect its subject, and this turns them down.
"""

from dataclasses import dataclass, field
from functools import partial
from typing import ClassVar, NamedTuple

import numpy as np
from scipy import sparse
from typing_extensions import Self

from varkit.arrays import Floats, Indices
from varkit.learn.estimator import Estimator
from varkit.learn.matrices import (
    document_frequency,
    half_precision,
    in_threads,
    lower_kernel,
    one_hot,
    products,
    row_norms,
    scale_columns,
    scale_rows,
    with_values,
)
from varkit.learn.training_set import TrainingSet
from varkit.storage.records import stored_as

PENALTY = 0.05
RELEVANCE_FLOOR = 0.1
# The least relevant features are dropped, down to this share of the matrix's entries. It costs no accuracy.
KEPT_SHARE = 0.3
KEPT_AT_LEAST = 400_000
TARGETS_AT_ONCE = 16
PRIOR_TEXTS = 2  # shrinks a group's own score towards that of all groups


@stored_as(own_scores_="usual_")
@dataclass(eq=False, repr=False)
class RelevanceRidge(Estimator):
    """Regression on one-hot groups. `sharpness` is the power to which relevance is raised."""

    favours_common: ClassVar[bool] = True  # see `Scorer`
    positive_weights: ClassVar[int] = 3

    sharpness: float = 0.8
    for_labels: bool = True  # and not for years, which need no `own_scores_`
    columns_: Indices = field(init=False)  # the features that are kept
    weights_: Floats = field(init=False)  # (columns,)
    support_: sparse.csc_array = field(init=False)  # (training texts, columns)
    groups_: Indices = field(init=False)  # (training texts,)
    duals_: Floats = field(init=False)  # (training texts, groups)
    prior_: Floats = field(init=False)  # (groups,)
    offsets_: Floats = field(init=False)  # (groups,)
    own_scores_: Floats | float = field(init=False, default=1.0)  # each group's mean leave-one-out score

    def fit(self, training: TrainingSet, groups: Indices, focus: Floats) -> Self:
        """Texts in group -1 are not learned from. `focus` is (groups, targets), for the first regression."""
        blocks = {n: rows for n, block in enumerate(training.blocks) if len(rows := block[groups[block] >= 0])}
        used = np.concatenate(list(blocks.values()))
        self.groups_ = groups[used]
        self.prior_ = (np.bincount(self.groups_, minlength=len(focus)) / len(used)).astype(np.float32)
        centred = focus - self.prior_ @ focus
        self._weigh_features(training, blocks, groups, centred)
        supports, fits = [], []
        for rows in blocks.values():
            support = self._apply_weights(training.X[rows])
            support.data = half_precision(support.data)
            self.support_ = support.tocsc()
            targets = one_hot(groups[rows], len(focus)).toarray() - self.prior_
            fits.append(kernel_ridge(lower_kernel(self.support_), targets, leave_out=self.for_labels))
            supports.append(support)
        if len(supports) > 1:
            self.support_ = sparse.vstack(supports).tocsc()
        self.duals_ = half_precision(np.concatenate([fit.duals for fit in fits]) / len(blocks))
        self.offsets_ = np.mean([fit.offsets for fit in fits], axis=0)
        if self.for_labels:
            own = 1 - np.concatenate([fit.left_out for fit in fits])[np.arange(len(used)), self.groups_]
            sums, sizes = (np.bincount(self.groups_, values, len(focus)) for values in (own, None))
            self.own_scores_ = np.maximum((sums + PRIOR_TEXTS * own.mean()) / (sizes + PRIOR_TEXTS), 0.05)
        return self

    def similarities(self, X: sparse.csr_array) -> Floats:
        """(texts, training texts): the cosine kernel on the weighted features, in the precision of X."""
        return products(self._apply_weights(X).astype(X.dtype, copy=False).tocsc(), self.support_)

    def scores(self, similarities: Floats) -> Floats:
        """(texts, groups): about 1 for the text's own group and about 0 for the others."""
        return similarities @ self.duals_ + self.offsets_ + self.prior_

    def credit(self, X: sparse.csr_array, directions: Floats, chosen: Indices) -> sparse.csr_array:
        """What each feature of text `n` adds to `scores @ directions[:, chosen[n]]`."""
        texts = self._apply_weights(X)
        present = document_frequency(texts) > 0
        wanted, column = np.unique(chosen, return_inverse=True)
        primal = self.support_[:, np.flatnonzero(present)].T @ (self.duals_ @ directions[:, wanted].astype(np.float32))
        credit = texts.data * primal[(np.cumsum(present) - 1)[texts.indices], np.repeat(column, np.diff(texts.indptr))]
        return sparse.csr_array((credit, self.columns_[texts.indices], texts.indptr), shape=X.shape)

    def _weigh_features(
        self, training: TrainingSet, blocks: dict[int, Indices], groups: Indices, focus: Floats
    ) -> None:
        width = training.X.shape[1]
        starts = range(0, focus.shape[1], TARGETS_AT_ONCE)
        primal: dict[int, Floats] = {}
        frequency, energy = np.zeros(width, np.intp), np.full(width, 1e-12, np.float32)

        def add_primal(texts: sparse.csr_array, duals: Floats, start: int) -> None:
            part = texts.T @ duals[:, start : start + TARGETS_AT_ONCE]
            primal[start] = primal[start] + part if start in primal else part

        for number, rows in blocks.items():
            texts = training.normalised(rows)
            duals = kernel_ridge(training.cosines(number, groups >= 0), focus[groups[rows]]).duals
            in_threads(partial(add_primal, texts, duals), starts)
            frequency += document_frequency(texts)
            energy += with_values(texts, texts.data**2).T @ np.ones(len(rows), np.float32)
        squares = sum(np.einsum("ij,ij->i", primal[start], primal[start]) for start in starts)
        # A feature of one text says nothing about others, and features shared with held-out texts must not count.
        shared = np.flatnonzero(frequency > 1 if (frequency > 1).any() else frequency >= 0)
        relevance = (squares / energy)[shared]
        weights = np.minimum(relevance / (relevance.mean() or 1) + RELEVANCE_FLOOR, 1e4) ** self.sharpness
        order = np.argsort(-(weights**2) * energy[shared] / np.maximum(frequency[shared], 1), kind="stable")
        kept = np.sort(order[np.cumsum(frequency[shared][order]) <= max(KEPT_SHARE * frequency.sum(), KEPT_AT_LEAST)])
        self.columns_, self.weights_ = shared[kept].astype(np.int32), half_precision(weights[kept])

    def _apply_weights(self, X: sparse.csr_array) -> sparse.csr_array:
        weighted = scale_columns(X[:, self.columns_], self.weights_)
        return scale_rows(weighted, 1 / row_norms(weighted))


class RidgeSolution(NamedTuple):
    """It answers `similarities @ duals + offsets`. `left_out` are the leave-one-out residuals."""

    duals: Floats
    offsets: Floats
    left_out: Floats


def kernel_ridge(kernel: Floats, targets: Floats, *, leave_out: bool = False) -> RidgeSolution:
    """Kernel ridge with an intercept, from a lower kernel, which it overwrites."""
    from scipy.linalg import cho_factor, cho_solve, get_lapack_funcs

    kernel[np.diag_indices_from(kernel)] += PENALTY
    factor = cho_factor(kernel.T, overwrite_a=True, check_finite=False)
    wanted = np.column_stack([targets, np.ones(len(targets))]).astype(np.float32)
    solved, for_ones = np.split(cho_solve(factor, wanted, check_finite=False), [-1], axis=1)
    offsets = solved.sum(axis=0) / for_ones.sum()
    duals = solved - for_ones * offsets
    if not leave_out:
        return RidgeSolution(duals, offsets, duals[:0])
    inverse = np.triu(get_lapack_funcs("trtri", factor[:1])(factor[0], overwrite_c=True)[0])
    return RidgeSolution(duals, offsets, duals / np.einsum("ij,ij->i", inverse, inverse)[:, None])
