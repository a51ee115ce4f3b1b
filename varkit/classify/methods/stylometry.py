"""Methods of authorship studies: Burrows's Delta, and Van Halteren's support vector regression and combination."""

from dataclasses import dataclass, field
from itertools import pairwise
from typing import ClassVar

import numpy as np
from scipy import sparse
from typing_extensions import Self

from varkit.arrays import Floats, Indices
from varkit.classify.methods.thesis import LinguisticProfiling, Scorer, require_room, z_products, z_squares
from varkit.learn.matrices import scale_columns, with_values

FREQUENT_WORDS = 300
COST, MARGIN = 10.0, 0.01  # with so many features, the regression can afford to fit every text closely
BLOCK_TEXTS = 2000  # a larger corpus is dealt into blocks, whose regressions are averaged


def delta_distances(texts: Floats, profiles: Floats) -> Floats:
    """The mean absolute difference between z-scores, for each text and each profile."""
    return np.array([np.abs(texts - profile).mean(axis=1) for profile in profiles]).reshape(-1, len(texts)).T


@dataclass(eq=False, repr=False)
class Delta(Scorer):
    """A group scores by how much less the text's Delta is to its mean than to that of all texts.

    Delta itself, which is on the most frequent features, is large for any short text.
    """

    decides: ClassVar[bool] = False

    columns_: Indices = field(init=False)

    def _learn(self, scaled: sparse.csr_array, groups: Indices, count: int) -> None:
        frequencies = self.shift_ / np.where(self.scale_ > 0, self.scale_, 1)
        self.columns_ = np.argsort(-frequencies, kind="stable")[:FREQUENT_WORDS]

    def _scores(self, scaled: sparse.csr_array) -> Floats:
        texts, means = scaled[:, self.columns_].toarray(), self.means_[:, self.columns_].toarray()
        return delta_distances(texts, self.shift_[None, self.columns_]) - delta_distances(texts, means)


@dataclass(eq=False, repr=False)
class SupportVectors(Scorer):
    """Linear support vector regression for each group. Each set of features, between `bounds`, gets one length."""

    decides: ClassVar[bool] = False

    bounds: tuple[int, ...] = ()
    weights_: Floats = field(init=False)  # (features, groups)

    def _learn(self, scaled: sparse.csr_array, groups: Indices, count: int) -> None:
        from sklearn.svm import SVR

        require_room(count, scaled.shape[1])
        self.weights_ = np.zeros((scaled.shape[1], count), np.float32)
        order = np.random.default_rng(0).permutation(len(groups))
        blocks = np.array_split(order, -(-len(order) // BLOCK_TEXTS))
        for rows in blocks:
            parts = self._parts(scaled[rows])
            by_feature = ((texts.tocsc(), self.shift_[columns], lengths) for columns, texts, lengths in parts)
            kernel = sum(z_products(texts, texts, shift) / np.outer(n, n) for texts, shift, n in by_feature)
            duals = np.zeros((len(rows), count), np.float32)
            for group in np.unique(groups[rows]):
                fitted = SVR(kernel="precomputed", C=COST, epsilon=MARGIN).fit(kernel, groups[rows] == group)
                duals[fitted.support_, group] = fitted.dual_coef_[0]
            # At one length, a writer with few texts can score as high as one with many.
            duals /= np.sqrt(np.maximum((duals * (kernel @ duals)).sum(axis=0), 1e-9)) * len(blocks)
            for columns, texts, lengths in parts:
                primal = duals / lengths[:, None]
                self.weights_[columns] += texts.T @ primal - np.outer(self.shift_[columns], primal.sum(axis=0))

    def _scores(self, scaled: sparse.csr_array) -> Floats:
        """Cosines with the regressions: 0 is what the average text scores."""
        parts = [
            (texts @ self.weights_[columns] - self.shift_[columns] @ self.weights_[columns]) / lengths[:, None]
            for columns, texts, lengths in self._parts(scaled)
        ]
        return np.sum(parts, axis=0)

    def choice_features(self, X: sparse.csr_array, sizes: Indices) -> tuple[list[Floats], list[Floats]]:
        for_labels, for_unseen = super().choice_features(X, sizes)
        return [*for_labels, np.log(np.maximum(sizes, 1))], for_unseen

    def credit(self, X: sparse.csr_array, directions: Floats, chosen: Indices) -> sparse.csr_array:
        scaled = scale_columns(X, self.scale_)
        rows = np.repeat(np.arange(X.shape[0]), np.diff(X.indptr))
        weights = self.weights_ @ (directions / directions.sum(axis=0)).astype(np.float32)
        parts = self._parts(scaled)
        part = np.searchsorted([columns.stop for columns, _, _ in parts], X.indices, "right")
        lengths = np.array([lengths for _, _, lengths in parts])[part, rows]
        excess = np.maximum(scaled.data - self.shift_[X.indices], 0)
        return with_values(X, excess * weights[X.indices, chosen[rows]] / lengths)

    def _parts(self, scaled: sparse.csr_array) -> list[tuple[slice, sparse.csr_array, Floats]]:
        """For each set of features: its columns, the texts, and what their z-scores are divided by."""
        sets = [slice(*ends) for ends in pairwise(self.bounds or (0, scaled.shape[1]))]
        parts = []
        for columns in sets:
            texts = scaled[:, columns]
            parts.append((columns, texts, np.sqrt(z_squares(texts, self.shift_[columns]) * len(sets))))
        return parts


@dataclass(eq=False, repr=False)
class Combination(SupportVectors):
    """Linguistic Profiling and support vector regression, weighed against each other on held-out texts."""

    positive_weights: ClassVar[int] = 2

    profiling_: LinguisticProfiling = field(init=False)

    def fit(self, X: sparse.csr_array, groups: Indices, count: int) -> Self:
        self.profiling_ = LinguisticProfiling().fit(X, groups, count)
        return super().fit(X, groups, count)

    def choice_features(self, X: sparse.csr_array, sizes: Indices) -> tuple[list[Floats], list[Floats]]:
        (scores, *others), for_unseen = super().choice_features(X, sizes)
        return [scores, self.profiling_.scores(X), *others], for_unseen
