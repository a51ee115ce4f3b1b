"""The year of a text, as a distribution over a grid of years, with a split conformal interval."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from typing_extensions import Self

from varkit.arrays import Floats, Indices, group_numbers
from varkit.classify.methods import catalogue as methods
from varkit.classify.methods.thesis import Scorer
from varkit.classify.stacking import AuxiliaryDateRidge
from varkit.errors import InputError, counted
from varkit.learn.conditional_logit import ChoiceFeatures, ConditionalLogit, log_lengths
from varkit.learn.estimator import Estimator, as_matrix, as_targets, default_score, sklearn_tags
from varkit.learn.matrices import laplacian_kernel, one_hot
from varkit.learn.ridge import RelevanceRidge
from varkit.learn.softmax import softmax
from varkit.learn.training_set import TrainingSet
from varkit.progress import tracked
from varkit.storage.records import stored_as

LEVEL = 0.9
MIN_DATED_TEXTS = 10
MAX_YEAR = 10_000
SCALED_SPAN, SCALED_STEPS = 20, 200  # fractions within so small a span are scaled years, which get a finer grid
MARGIN_YEARS = 25  # how far an answer can lie outside the training texts' years
SHARPNESS = 0.6
FOCUS_YEARS = 15
TAILS = np.geomspace(0.25, 1e-6, 500).tolist()
# An interval that ends near a long run of years without training texts reaches most of the way across it.
GAP_YEARS = 20
GAP_EDGE_YEARS = 10
GAP_REACH = 0.7


class DatePrediction(NamedTuple):
    years: Indices
    intervals: Indices  # (texts, 2)
    curves: Floats  # (texts, years of `Dater.grid_`), probabilities


@stored_as(logit_="pool_", auxiliary_="opinions_")
@dataclass(eq=False, repr=False)
class Dater(Estimator):
    """A scorer, whose held-out scores a conditional logit turns into a probability for each year.

    The thesis's methods choose a class: the year of the nearest text, or else a decade.
    """

    method: str = methods.DEFAULT_METHOD
    bounds: Sequence[int] = ()
    n_features_in_: int = field(init=False)
    grid_: Indices = field(init=False)
    prior_: Floats = field(init=False)  # the share of the training texts in each year of the grid
    periods_: Indices = field(init=False)  # the year that each of the scorer's groups stands for
    scorer_: RelevanceRidge | Scorer = field(init=False)
    logit_: ConditionalLogit = field(init=False)
    tail_: float = field(init=False)
    quality_: dict[str, float] = field(init=False)
    auxiliary_: AuxiliaryDateRidge | None = field(init=False)
    _step = 1  # of the grid, in units of `y`: a year, unless the years were scaled

    def fit(self, X: Any, y: Any, *, places: Sequence[str | None] | None = None) -> Self:
        """X is a matrix, or a `TrainingSet`, whose views can also learn from `places`. A year may be None."""
        training = X if isinstance(X, TrainingSet) else TrainingSet(X)
        given = as_targets(y, training.X.shape[0])
        if odd := [n for n in given if n is not None and not (isinstance(n, Real) and abs(float(n)) < MAX_YEAR)]:
            raise InputError(f"y must hold years, as numbers; got {odd[0]!r}.")
        dated = np.array([year is not None for year in given])
        exact = np.array([year or 0 for year in given], float)
        span: Any = np.ptp(exact[dated]) if dated.any() else 0
        self._step = span / SCALED_STEPS if 0 < span < SCALED_SPAN and (exact % 1).any() else 1
        years = np.rint(exact / self._step).astype(int)
        if dated.sum() < MIN_DATED_TEXTS or not np.ptp(years[dated]):
            raise InputError(
                f"Dating takes at least {MIN_DATED_TEXTS} dated texts, from different years; "
                f"got {counted(dated.sum(), 'sample')}. Add more."
            )
        self.n_features_in_ = training.X.shape[1]
        self.grid_ = np.arange(years[dated].min() - MARGIN_YEARS, years[dated].max() + MARGIN_YEARS + 1)
        self.prior_ = np.bincount(years[dated] - self.grid_[0], minlength=len(self.grid_)) / dated.sum()
        groups = self._group(years, dated)
        place = group_numbers([None, *(places or [None] * len(years))])[1:] - 1
        held_out, self.auxiliary_ = [], None
        for held in tracked([*training.folds(dated), np.array([], np.intp)], "Learning dates"):
            kept = groups.copy()
            kept[held] = -1
            self.scorer_ = self._learn(training, kept)
            if training.views:
                self.auxiliary_ = AuxiliaryDateRidge().fit(training.views, kept >= 0, years, place, self.grid_)
            if len(held):
                rows, excerpts, views, sample_weight = training.calibration_sample(held, dated)
                held_out.append((self._choice_features(excerpts, views), years[rows] - self.grid_[0], sample_weight))
        features, answers, sample_weight = zip(*held_out, strict=True)
        self._calibrate(ChoiceFeatures.concatenate(features), np.concatenate(answers), np.concatenate(sample_weight))
        return self

    def infer(self, X: Any, views: Sequence[sparse.csr_array] = ()) -> DatePrediction:
        """`views` are like those of the `TrainingSet`, if it had any."""
        self._require_fitted()
        curves = self.logit_.probabilities(self._choice_features(as_matrix(X, self), views))
        return DatePrediction(
            self._years(curves) * self._step, self._intervals(curves, self.tail_) * self._step, curves
        )

    def predict(self, X: Any) -> Indices:
        return self.infer(X).years

    def predict_interval(self, X: Any) -> Indices:
        """For each text, the first and last year of an interval that holds the true year nine times in ten."""
        return self.infer(X).intervals

    def score(self, X: Any, y: Any) -> float:
        """R², as for any regressor."""
        return default_score(self.predict(X), y, regression=True)

    def kernel(self, bandwidth: float, years: Indices | None = None) -> Floats:
        """(the scorer's groups, years)"""
        return laplacian_kernel(self.periods_, self.grid_ if years is None else years, bandwidth)

    def __sklearn_tags__(self) -> Any:
        return sklearn_tags("regressor", poor_score=self._period_years() > 1)  # a decade is too coarse a class for it

    def _period_years(self) -> int:
        return 1 if methods.method_name(self.method) in (methods.DEFAULT_METHOD, "nearest", "vote") else 10

    def _group(self, years: Indices, dated: Any) -> Indices:
        groups = np.full(len(years), -1)
        groups[dated] = np.unique(years[dated] // self._period_years(), return_inverse=True)[1]
        self.periods_ = np.round(np.bincount(groups[dated], years[dated]) / np.bincount(groups[dated])).astype(int)
        return groups

    def _learn(self, training: TrainingSet, groups: Indices) -> RelevanceRidge | Scorer:
        method = methods.method_name(self.method)
        if method == methods.DEFAULT_METHOD:
            focus = self.kernel(FOCUS_YEARS, self.grid_[MARGIN_YEARS : -MARGIN_YEARS + 9 : 10])
            return RelevanceRidge(SHARPNESS, for_labels=False).fit(training, groups, focus)
        return methods.scorer(method, self.bounds).fit(training.X, groups, len(self.periods_))

    def _choice_features(self, X: sparse.csr_array, views: Sequence[sparse.csr_array]) -> ChoiceFeatures:
        if isinstance(self.scorer_, Scorer):
            features = [-np.abs(self.periods_[self.scorer_.scores(X).argmax(axis=1), None] - self.grid_)]
        else:
            features = self._ridge_features(self.scorer_, self.scorer_.similarities(X))
        features += self.auxiliary_.choice_features(views) if self.auxiliary_ else []
        values = np.array(np.broadcast_arrays(*features), X.dtype)
        return ChoiceFeatures(values, np.ones(values.shape[1:], bool), log_lengths(X))

    def _ridge_features(self, ridge: RelevanceRidge, similarities: Floats) -> list[Floats]:
        scores = ridge.scores(similarities)
        mean = ridge.prior_ @ self.periods_
        standardised = similarities / (similarities.std(axis=1, keepdims=True) + 1e-9)
        neighbours = softmax(2 * standardised) @ one_hot(ridge.groups_, len(self.periods_))

        def excess(bandwidth: float) -> Floats:
            """How far the text scores above an average one, in a unit that allows for crowded years."""
            kernel = self.kernel(bandwidth)
            return (scores - ridge.prior_) @ kernel / np.sqrt(ridge.prior_ @ kernel + 0.01)

        return [
            # Together these two make a normal curve around a regression of the year.
            ((scores - ridge.prior_) @ (self.periods_ - mean))[:, None] * (self.grid_ - mean),
            -((self.grid_ - mean) ** 2),
            np.log(neighbours @ self.kernel(2) + 1e-3),
            np.log(ridge.prior_ @ self.kernel(2) + 1e-3),
            excess(40),
            excess(15),
            scores @ self.kernel(2),
        ]

    def _calibrate(self, features: ChoiceFeatures, answers: Indices, sample_weight: Floats) -> None:
        self.logit_ = ConditionalLogit(positive_weights=5).fit(features, answers, sample_weight)
        whole = sample_weight == 1
        curves, years = self.logit_.probabilities(features)[whole], self.grid_[answers[whole]]

        def covered(tail: float) -> int:
            first, last = self._intervals(curves, tail).T
            return int(((first <= years) & (years <= last)).sum())

        # Split conformal prediction: cut as much off the curve's tails as the held-out years allow.
        needed = min(len(years), LEVEL * (len(years) + 1))
        enough = bisect_left(TAILS, True, key=lambda tail: covered(tail) >= needed)
        self.tail_ = TAILS[min(enough, len(TAILS) - 1)]
        error = np.abs(self._years(curves) - years).mean()
        self.quality_ = {"held_out": len(years), "mean_error": round(float(error), 1)}

    def _years(self, curves: Floats) -> Indices:
        return self.grid_[curves.argmax(axis=1)] if isinstance(self.scorer_, Scorer) else self._quantile(curves, 0.5)

    def _quantile(self, curves: Floats, level: float) -> Indices:
        return self.grid_[np.minimum((curves.cumsum(axis=1) < level).sum(axis=1), len(self.grid_) - 1)]

    def _intervals(self, curves: Floats, tail: float) -> Indices:
        first = np.minimum(self._quantile(curves, tail), self._years(curves))
        last = np.maximum(self._quantile(curves, 1 - tail), self._years(curves))
        # A text from a gap in the corpus looks like those at its edge, and no held-out text can show that.
        for before, after in pairwise(self.grid_[self.prior_ > 0].tolist()):
            if after - before > GAP_YEARS:
                reach = round(GAP_REACH * (after - before))
                last[(before - GAP_EDGE_YEARS <= last) & (last < before + reach)] = before + reach
                first[(after - reach < first) & (first <= after + GAP_EDGE_YEARS)] = after - reach
        return np.column_stack([first, last])
