"""The default method for scribes: a text's likelihood ratio, of one hand against all together."""

from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np
from scipy import sparse
from typing_extensions import Self

from varkit.arrays import Floats, Indices
from varkit.classify.methods.thesis import Scorer, require_room
from varkit.learn.estimator import Estimator
from varkit.learn.matrices import document_frequency, half_precision, one_hot, scale_rows, sublinear_tf, with_values
from varkit.storage.records import stored_as

SMOOTHING = 0.5
COMMON_FEATURES = 1500
MOST_TEXTS = 5000  # are enough to show how a hand varies
PRIOR_TEXTS = 3  # shrinks a hand's variance towards that of all hands


@stored_as("Habits", own_misfit_="usual_")
@dataclass(eq=False, repr=False)
class GoodnessOfFit(Estimator):
    """A weighted chi-squared distance from a hand's rates of the commonest features.

    A likelihood ratio says only which hand is nearest. This also notices a feature that the text lacks.
    """

    columns_: Indices = field(init=False)
    counts_: Floats = field(init=False)  # (groups, columns)
    sizes_: Floats = field(init=False)
    weights_: Floats = field(init=False)
    own_misfit_: Floats = field(init=False)  # (2, groups): the mean and standard deviation on a group's own texts

    def fit(self, texts: sparse.csr_array, groups: Indices, count: int) -> Self:
        self.columns_ = np.argsort(-document_frequency(texts), kind="stable")[:COMMON_FEATURES]
        common, lengths, members = texts[:, self.columns_], texts.sum(axis=1), one_hot(groups, count).T
        self.counts_, self.sizes_ = (members @ common).toarray(), members @ lengths
        rows = np.flatnonzero(np.bincount(groups)[groups] > 1)
        rows = np.random.default_rng(0).permutation(rows if len(rows) else len(groups))[:MOST_TEXTS]
        found, lengths, groups = common[rows].toarray(), lengths[rows], groups[rows]
        own = _squared_residuals(found, lengths, self.counts_[groups] - found, self.sizes_[groups] - lengths)
        pooled = _squared_residuals(found, lengths, self.counts_.sum(axis=0), self.sizes_.sum(keepdims=True))
        within, overall = own.mean(axis=0) + 1e-6, pooled.mean(axis=0)
        # A feature counts by how much more it varies between hands than within one.
        self.weights_ = np.sqrt(np.maximum(overall / within - 1, 1e-6)) / within
        misfits, sizes = np.log(own @ self.weights_ + 1e-9), np.bincount(groups, minlength=count)
        means = np.where(sizes > 0, np.bincount(groups, misfits, count) / np.maximum(sizes, 1), misfits.mean())
        squares = np.bincount(groups, (misfits - means[groups]) ** 2, count)
        variances = (squares + PRIOR_TEXTS * squares.sum() / len(groups)) / (sizes + PRIOR_TEXTS)
        self.own_misfit_ = np.array([means, np.sqrt(variances) + 0.01])
        return self

    def misfit(self, texts: sparse.csr_array, groups: Indices) -> Floats:
        """Of each text to its group, in standard deviations above the group's own texts."""
        found = texts[:, self.columns_].toarray()
        residuals = _squared_residuals(found, texts.sum(axis=1), self.counts_[groups], self.sizes_[groups])
        mean, spread = self.own_misfit_[:, groups]
        return (np.log(residuals @ self.weights_ + 1e-9) - mean) / spread


def _squared_residuals(found: Floats, lengths: Floats, known: Floats, sizes: Floats) -> Floats:
    """Squared differences from the expected counts, on Anscombe's scale, where all counts have the same variance."""
    share = (lengths / np.maximum(sizes, 1))[:, None]
    return (np.sqrt(found + 3 / 8) - np.sqrt(np.maximum(known, 0) * share + 3 / 8)) ** 2 / (1 + share)


@stored_as(goodness_="habits_")
@dataclass(eq=False, repr=False)
class Likelihood(Scorer):
    """Multinomial naive Bayes on counts. A feature that a hand had few occasions to show says nothing about it."""

    decides: ClassVar[bool] = False
    favours_common: ClassVar[bool] = False

    ratios_: Floats = field(init=False)  # (features, groups), logarithms
    goodness_: GoodnessOfFit = field(init=False)

    def fit(self, X: sparse.csr_array, groups: Indices, count: int) -> Self:
        require_room(count, X.shape[1])
        texts, groups = X[np.flatnonzero(groups >= 0)], groups[groups >= 0]
        # Features shared with held-out texts alone must not count.
        self.scale_ = (document_frequency(texts) > 1).astype(np.float32)
        self.shift_, self.means_ = np.zeros(0, np.float32), sparse.csr_array((count, 0), dtype=np.float32)
        counts = self._counts(texts)
        observed = (sublinear_tf(counts).T @ one_hot(groups, count)).toarray()
        rates = observed.sum(axis=1) / max(observed.sum(), 1)
        ratios = (observed + SMOOTHING) / (np.outer(rates, observed.sum(axis=0)) + SMOOTHING)
        self.ratios_ = half_precision(np.log(ratios / np.maximum(rates @ ratios, 1e-9)))
        self.goodness_ = GoodnessOfFit().fit(counts, groups, count)
        return self

    def scores(self, X: sparse.csr_array) -> Floats:
        """The mean log ratio of a text's features."""
        return self._shares(X) @ self.ratios_

    def choice_features(self, X: sparse.csr_array, sizes: Indices) -> tuple[list[Floats], list[Floats]]:
        """An unseen hand fits the nearest hand badly, or is nearly as close to the next hand.

        How high the nearest scores is no guide: a neighbour of a hand with few texts can outscore the hand itself.
        """
        scores = self.scores(X)
        order = np.argsort(np.where(sizes > 0, -scores, np.inf), axis=1)
        best, second = np.take_along_axis(scores, order[:, :2], 1).T
        misfit = np.clip(self.goodness_.misfit(self._counts(X).astype(X.dtype, copy=False), order[:, 0]), -1, 8)
        return [scores - best[:, None]], [np.ones(len(scores)), best - second, misfit]

    def credit(self, X: sparse.csr_array, directions: Floats, chosen: Indices) -> sparse.csr_array:
        ratios = self.ratios_ @ (directions / directions.sum(axis=0)).astype(np.float32)
        return with_values(X, self._shares(X).data * ratios[X.indices, np.repeat(chosen, np.diff(X.indptr))])

    def _counts(self, X: sparse.csr_array) -> sparse.csr_array:
        return with_values(X, np.maximum(X.data, 0) * self.scale_[X.indices])

    def _shares(self, X: sparse.csr_array) -> sparse.csr_array:
        damped = sublinear_tf(self._counts(X))
        return scale_rows(damped, 1 / np.maximum(damped.sum(axis=1), 1))
