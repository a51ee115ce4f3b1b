"""The methods of Van Uytvanck (2007), on z-scored features. Each scores texts against groups."""

from dataclasses import dataclass, field
from itertools import pairwise, product
from typing import Any, ClassVar

import numpy as np
from scipy import sparse
from typing_extensions import Self

from varkit.arrays import Floats, Indices, Mask
from varkit.errors import InputError
from varkit.learn.estimator import Estimator
from varkit.learn.matrices import (
    document_frequency,
    group_maxima,
    one_hot,
    products,
    row_norms,
    scale_columns,
    scale_rows,
)
from varkit.learn.measures import mean_equal_error_rate

PROFILING_EXPONENTS = list(product((0.5, 1.0, 2.0), (0.0, 0.5, 1.0)))  # D and S
# Rarer features have such large z-scores that they drown all others.
LEAST_TEXTS = 10
BACKGROUND_TEXTS = 300
MAX_DENSE_CELLS = 300_000_000


@dataclass(eq=False, repr=False)
class Scorer(Estimator):
    """Z-scores stay sparse as `X * scale_ - shift_`. Texts in group -1 are not learned from."""

    decides: ClassVar[bool] = True  # by `accepts`, and not by a threshold on its scores
    favours_common: ClassVar[bool] = True  # whether its probabilities go by the groups' sizes
    positive_weights: ClassVar[int] = 1  # of the conditional logit, for the first of its `choice_features`

    scale_: Floats = field(init=False)  # (features,)
    shift_: Floats = field(init=False)  # (features,)
    means_: sparse.csr_array = field(init=False)  # (groups, features)

    def fit(self, X: sparse.csr_array, groups: Indices, count: int) -> Self:
        rows = np.flatnonzero(groups >= 0)
        texts = X[rows]
        mean = texts.sum(axis=0, dtype=np.float64) / len(rows)
        variance = (texts.astype(np.float64) ** 2).sum(axis=0) / len(rows) - mean**2
        varies = (variance > 1e-6 * mean**2) & (document_frequency(texts) >= np.clip(len(rows) // 30, 1, LEAST_TEXTS))
        self.scale_ = (varies / np.sqrt(np.where(varies, variance, 1))).astype(np.float32)
        self.shift_ = (mean * self.scale_).astype(np.float32)
        scaled = scale_columns(texts, self.scale_)
        self.means_ = _group_means(scaled, groups[rows], count)
        self._learn(scaled, groups[rows], count)
        return self

    def scores(self, X: sparse.csr_array) -> Floats:
        """(texts, groups), in the precision of X."""
        return self._scores(scale_columns(X, self.scale_).astype(X.dtype, copy=False))

    def choice_features(self, X: sparse.csr_array, sizes: Indices) -> tuple[list[Floats], list[Floats]]:
        """For the conditional logit: those of each group, beginning with the scores, and those of an unseen one."""
        return [self.scores(X)], [np.ones(X.shape[0])]

    def accepts(self, scores: Floats) -> Mask:
        return np.arange(scores.shape[1]) == scores.argmax(axis=1)[:, None]

    def credit(self, X: sparse.csr_array, directions: Floats, chosen: Indices) -> sparse.csr_array:
        """What each feature of text `n` shares with the mean of the groups in `directions[:, chosen[n]]`."""
        scaled = scale_columns(X, self.scale_)
        wanted, column = np.unique(chosen, return_inverse=True)
        blend = (directions[:, wanted] / directions[:, wanted].sum(axis=0)).astype(np.float32)
        profiles = self.means_.T @ blend - self.shift_[:, None]
        scaled.data *= profiles[scaled.indices, np.repeat(column, np.diff(scaled.indptr))]
        lengths = np.maximum(np.linalg.norm(profiles, axis=0), 1e-9)[column]
        return scale_rows(scaled, 1 / row_norms(X, self.scale_) / lengths)

    def _learn(self, scaled: sparse.csr_array, groups: Indices, count: int) -> None:
        raise NotImplementedError

    def _scores(self, scaled: sparse.csr_array) -> Floats:
        raise NotImplementedError


@dataclass(eq=False, repr=False)
class NearestNeighbour(Scorer):
    """A group scores the cosine of its nearest text. Euclidean distance collapses on so many rare features."""

    support_: sparse.csc_array = field(init=False)
    groups_: Indices = field(init=False)
    count_: int = field(init=False)

    def _learn(self, scaled: sparse.csr_array, groups: Indices, count: int) -> None:
        self.support_, self.groups_, self.count_ = scaled.tocsc(), groups, count

    def _scores(self, scaled: sparse.csr_array) -> Floats:
        return self._nearest(scaled, slice(None))

    def _nearest(self, scaled: sparse.csr_array, columns: slice) -> Floats:
        sides, shift = (scaled[:, columns].tocsc(), self.support_[:, columns]), self.shift_[columns]
        cosines = z_products(*sides, shift) / np.outer(*(np.sqrt(z_squares(side, shift)) for side in sides))
        return group_maxima(cosines, self.groups_, self.count_, -1)


def z_products(left: sparse.csc_array, right: sparse.csc_array, shift: Floats) -> Floats:
    """`(left - shift) @ (right - shift).T`, without making either dense."""
    return products(left, right) - (left @ shift)[:, None] - right @ shift + shift @ shift


def z_squares(texts: sparse.csr_array | sparse.csc_array, shift: Floats) -> Floats:
    """The squared length of each row of `texts - shift`."""
    return np.maximum((texts**2).sum(axis=1) - 2 * (texts @ shift) + shift @ shift, 1e-9)


@dataclass(eq=False, repr=False)
class MajorityVote(NearestNeighbour):
    """A nearest neighbour for each set of features, which lie between `bounds`. Cosines break ties."""

    bounds: tuple[int, ...] = ()

    def _scores(self, scaled: sparse.csr_array) -> Floats:
        voters = [self._nearest(scaled, slice(*ends)) for ends in pairwise(self.bounds)]
        votes = sum(np.arange(self.count_) == voter.argmax(axis=1)[:, None] for voter in voters)
        return votes + 0.49 * np.mean(voters, axis=0)

    def accepts(self, scores: Floats) -> Mask:
        return np.round(scores) > (len(self.bounds) - 1) / 2


@dataclass(eq=False, repr=False)
class LinguisticProfiling(Scorer):
    """Van Halteren's score of a text against a group's mean profile, in standard deviations above other texts."""

    decides: ClassVar[bool] = False

    exponents_: tuple[float, float] = field(init=False)
    background_: Floats = field(init=False)  # (2, groups): the mean and standard deviation of other texts' scores

    def _learn(self, scaled: sparse.csr_array, groups: Indices, count: int) -> None:
        require_room(count, scaled.shape[1])
        order = np.random.default_rng(0).permutation(len(groups))
        tuning, rest = order[: min(len(order) // 5, BACKGROUND_TEXTS)], order[len(order) // 5 :]
        known = np.intersect1d(groups[tuning], groups[rest])
        profiles = self._profiles(_group_means(scaled[rest], groups[rest], count)[known])

        def error(exponents: tuple[float, float]) -> float:
            scores = profile_scores(scaled[tuning], self.shift_, profiles, *exponents)
            return mean_equal_error_rate(scores, groups[tuning, None] == known) if len(known) > 1 else 0

        self.exponents_ = min(PROFILING_EXPONENTS, key=error)
        sample = order[:BACKGROUND_TEXTS]
        scores = np.ma.array(
            profile_scores(scaled[sample], self.shift_, self._profiles(self.means_), *self.exponents_),
            mask=one_hot(groups[sample], count).toarray(),
        )
        spread = scores.std(axis=0).filled(0)
        self.background_ = np.array([scores.mean(axis=0).filled(0), np.where(spread > 0, spread, 1)])

    def _profiles(self, means: sparse.csr_array) -> Floats:
        return means.T.toarray() - self.shift_[:, None]

    def _scores(self, scaled: sparse.csr_array) -> Floats:
        raw = profile_scores(scaled, self.shift_, self._profiles(self.means_), *self.exponents_)
        return (raw - self.background_[0]) / self.background_[1]


def profile_scores(scaled: sparse.csr_array, shift: Floats, profiles: Floats, d: float, s: float) -> Floats:
    """(Σ|T|^(d+s))^(1/(d+s)) − (Σ|T−P|^d·|T|^s)^(1/(d+s)), for T = scaled − shift and each column P."""

    def terms(values: Floats, against: Floats) -> Floats:
        return np.abs(values[:, None] - against) ** d * np.abs(values[:, None]) ** s

    # The sums for a text with no features at all are corrected for those that each text has.
    profiles = np.column_stack([np.zeros(len(shift), np.float32), profiles])
    absent = terms(-shift, profiles)
    sums = np.tile(absent.sum(axis=0, dtype=np.float64), (scaled.shape[0], 1))
    for row, (start, end) in enumerate(pairwise(scaled.indptr)):
        present = scaled.indices[start:end]
        sums[row] += (terms(scaled.data[start:end] - shift[present], profiles[present]) - absent[present]).sum(axis=0)
    roots = np.maximum(sums, 0) ** (1 / (d + s))
    return roots[:, :1] - roots[:, 1:]


@dataclass(eq=False, repr=False)
class ScikitScorer(Scorer):
    """Naive Bayes, a decision tree or an RBF support vector machine. For comparison; they cannot be saved."""

    method: str = "svm"
    learner_: Any = field(init=False)
    count_: int = field(init=False)

    def _learn(self, scaled: sparse.csr_array, groups: Indices, count: int) -> None:
        from sklearn.dummy import DummyClassifier
        from sklearn.naive_bayes import BernoulliNB
        from sklearn.pipeline import make_pipeline
        from sklearn.preprocessing import Normalizer
        from sklearn.svm import SVC
        from sklearn.tree import DecisionTreeClassifier

        learner = {
            "bayes": BernoulliNB(alpha=0.1),
            "tree": DecisionTreeClassifier(criterion="entropy", random_state=0),
            "svm": make_pipeline(Normalizer(), SVC(C=10, break_ties=True)),
        }[self.method]
        self.learner_ = (learner if np.ptp(groups) else DummyClassifier()).fit(scaled, groups)
        self.count_ = count

    def _scores(self, scaled: sparse.csr_array) -> Floats:
        scores = np.zeros((scaled.shape[0], self.count_))
        if hasattr(self.learner_, "predict_proba"):
            scores[:, self.learner_.classes_] = self.learner_.predict_proba(scaled)
        else:
            votes = self.learner_.decision_function(scaled)
            scores[:] = -np.abs(votes).max()
            scores[:, self.learner_.classes_] = votes if votes.ndim > 1 else np.column_stack([-votes, votes])
        return scores


def _group_means(scaled: sparse.csr_array, groups: Indices, count: int) -> sparse.csr_array:
    members = one_hot(groups, count)
    return scale_rows((members.T @ scaled).tocsr(), 1 / np.maximum(members.sum(axis=0), 1))


def require_room(rows: int, columns: int) -> None:
    if rows * columns > MAX_DENSE_CELLS:
        raise InputError(
            f"{rows:,} profiles of {columns:,} features are too many. Use fewer features, such as trigrams."
        )
