"""The default method for scribes: how much likelier a text's letters are from one hand than from all together."""

from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np
from scipy import sparse
from typing_extensions import Self

from varkit.arrays import Floats, Indices
from varkit.classify.methods.thesis import Scorer, require_room
from varkit.learn.estimator import Estimator
from varkit.learn.matrices import document_frequency, one_hot, scale_rows, sublinear_tf, with_values

SMOOTHING = 0.5
COMMON_FEATURES = 1500
MOST_TEXTS = 5000  # are enough to show how a hand varies
BORROWED_TEXTS = 3  # a hand's own spread is drawn towards that of all hands, as if by so many texts


@dataclass(eq=False, repr=False)
class Habits(Estimator):
    """How closely a text keeps to a hand's rates of the commonest features.

    A likelihood ratio says only which hand is nearest. This also notices a habit that the text lacks.
    """

    columns_: Indices = field(init=False)
    counts_: Floats = field(init=False)  # groups by features
    sizes_: Floats = field(init=False)
    weights_: Floats = field(init=False)
    usual_: Floats = field(init=False)  # the mean and spread of each group's own texts' misfit

    def fit(self, texts: sparse.csr_array, groups: Indices, count: int) -> Self:
        self.columns_ = np.argsort(-document_frequency(texts), kind="stable")[:COMMON_FEATURES]
        common, lengths, members = texts[:, self.columns_], texts.sum(axis=1), one_hot(groups, count).T
        self.counts_, self.sizes_ = (members @ common).toarray(), members @ lengths
        rows = np.flatnonzero(np.bincount(groups)[groups] > 1)
        rows = np.random.default_rng(0).permutation(rows if len(rows) else len(groups))[:MOST_TEXTS]
        found, lengths, groups = common[rows].toarray(), lengths[rows], groups[rows]
        own = _gaps(found, lengths, self.counts_[groups] - found, self.sizes_[groups] - lengths)
        within = own.mean(axis=0) + 1e-6
        overall = _gaps(found, lengths, self.counts_.sum(axis=0), self.sizes_.sum(keepdims=True)).mean(axis=0)
        # A feature counts by how much more it varies between hands than within one.
        self.weights_ = np.sqrt(np.maximum(overall / within - 1, 1e-6)) / within
        misfits, sizes = np.log(own @ self.weights_ + 1e-9), np.bincount(groups, minlength=count)
        means = np.where(sizes > 0, np.bincount(groups, misfits, count) / np.maximum(sizes, 1), misfits.mean())
        squares = np.bincount(groups, (misfits - means[groups]) ** 2, count)
        variances = (squares + BORROWED_TEXTS * squares.sum() / len(groups)) / (sizes + BORROWED_TEXTS)
        self.usual_ = np.array([means, np.sqrt(variances) + 0.01])
        return self

    def misfit(self, texts: sparse.csr_array, groups: Indices) -> Floats:
        """Of each text to its group, in standard deviations above the group's own texts."""
        gaps = _gaps(texts[:, self.columns_].toarray(), texts.sum(axis=1), self.counts_[groups], self.sizes_[groups])
        mean, spread = self.usual_[:, groups]
        return (np.log(gaps @ self.weights_ + 1e-9) - mean) / spread


def _gaps(found: Floats, lengths: Floats, known: Floats, sizes: Floats) -> Floats:
    """Squared differences from the expected counts, on Anscombe's scale, where chance is the same for any count."""
    share = (lengths / np.maximum(sizes, 1))[:, None]
    return (np.sqrt(found + 3 / 8) - np.sqrt(np.maximum(known, 0) * share + 3 / 8)) ** 2 / (1 + share)


@dataclass(eq=False, repr=False)
class Likelihood(Scorer):
    """Multinomial naive Bayes on counts. A feature that a hand had little chance to show says nothing about it."""

    decides: ClassVar[bool] = False
    favours_common: ClassVar[bool] = False

    ratios_: Floats = field(init=False)  # features by groups, logarithms
    habits_: Habits = field(init=False)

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
        self.ratios_ = np.log(ratios / np.maximum(rates @ ratios, 1e-9)).astype(np.float16).astype(np.float32)
        self.habits_ = Habits().fit(counts, groups, count)
        return self

    def scores(self, X: sparse.csr_array) -> Floats:
        """The mean log ratio of a text's features."""
        return self._shares(X) @ self.ratios_

    def signs(self, X: sparse.csr_array, sizes: Indices) -> tuple[list[Floats], list[Floats]]:
        """A stranger misses the nearest hand's habits, or is nearly as close to the next hand.

        How high the nearest scores is no guide: a neighbour of a hand with few texts can outscore the hand itself.
        """
        scores = self.scores(X)
        order = np.argsort(np.where(sizes > 0, -scores, np.inf), axis=1)
        best, second = np.take_along_axis(scores, order[:, :2], 1).T
        misfit = np.clip(self.habits_.misfit(self._counts(X), order[:, 0]), -1, 8)
        return [scores - best[:, None]], [np.ones(len(scores)), best - second, misfit]

    def credit(self, X: sparse.csr_array, directions: Floats, chosen: Indices) -> sparse.csr_array:
        ratios = self.ratios_ @ (directions / directions.sum(axis=0)).astype(np.float32)
        return with_values(X, self._shares(X).data * ratios[X.indices, np.repeat(chosen, np.diff(X.indptr))])

    def _counts(self, X: sparse.csr_array) -> sparse.csr_array:
        return with_values(X, np.maximum(X.data, 0) * self.scale_[X.indices])

    def _shares(self, X: sparse.csr_array) -> sparse.csr_array:
        damped = sublinear_tf(self._counts(X))
        return scale_rows(damped, 1 / np.maximum(damped.sum(axis=1), 1))
