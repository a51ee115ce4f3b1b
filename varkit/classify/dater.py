"""Dating: a probability for each year and for a year beyond the corpus, with a calibrated interval."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from typing_extensions import Self

from varkit.arrays import Floats, Indices, Mask, group_numbers
from varkit.classify.encoding import Encoded, EncodedCorpus, HeldOut
from varkit.classify.methods import catalogue as methods
from varkit.classify.methods.thesis import Scorer
from varkit.classify.stacking import AuxiliaryDateRidge
from varkit.classify.targets import MIN_DATED_TEXTS
from varkit.classify.trend import OPEN, Opinion, Trend
from varkit.classify.views import SPELLING
from varkit.classify.year_features import RATIO_FEATURES, YearScores
from varkit.errors import InputError, UsageError, counted, require_choice
from varkit.learn.conditional_logit import ChoiceFeatures, ConditionalLogit, log_lengths
from varkit.learn.estimator import Estimator, as_targets, default_score, sklearn_tags
from varkit.learn.matrices import laplacian_kernel
from varkit.learn.ridge import RelevanceRidge
from varkit.progress import tracked
from varkit.storage.records import stored_as

LEVEL = 0.9
TAIL = (1 - LEVEL) / 2
UNIFORM, CORPUS = PRIORS = ("uniform", "corpus")
MAX_YEAR = 10_000
SCALED_SPAN, SCALED_STEPS = 20, 200  # fractions within so small a span are scaled years, which get a finer grid
MARGIN_YEARS = 25  # of the grid, around the training texts' years
SHARPNESS = 0.6
FOCUS_YEARS = 15
FINE_YEARS, FINE_WEIGHT = 4, 1.5  # a feature is relevant too if it marks a few years, as a person's name does
POWERS = np.geomspace(4, 0.05, 300).tolist()
NORMAL_90 = 1.645
# An interval that ends near a long run of years without training texts reaches most of the way across.
GAP_YEARS = 20
GAP_EDGE_YEARS = 10
GAP_REACH = 0.7


class DatePrediction(NamedTuple):
    """An open end of an interval is infinite. A text's curve and its `outside` make 1."""

    years: Indices  # if the text is from the corpus's years
    intervals: Floats  # (texts, 2)
    curves: Floats  # (texts, years of `Dater.grid_`)
    outside: Floats  # (texts, 2): the probabilities of a year before the corpus's first, and after its last
    by_spelling: Floats | None  # (texts, 3): the year and interval from spelling alone
    prior: str

    @property
    def is_beyond(self) -> Mask:
        """Whether the text is probably from outside the corpus's years."""
        return self.outside.sum(axis=1) > 0.5


@dataclass
class Calibration:
    logit: ConditionalLogit
    power: float  # to which the logit's curve is raised
    tail: float  # of the curve, that an interval leaves out at each end


@stored_as(auxiliary_="opinions_")
@dataclass(eq=False, repr=False)
class Dater(Estimator):
    """A scorer, whose held-out scores a conditional logit turns into a probability for each year, for each of the
    `PRIORS`. A `Trend` takes over as a text gets less typical, and says how likely a year beyond the corpus is.

    The thesis's methods choose a class: the year of the nearest text, or else a decade.
    """

    method: str = methods.DEFAULT_METHOD
    bounds: Sequence[int] = ()
    prior: str = CORPUS  # as for any regressor; a `Classifier` asks for the other
    n_features_in_: int = field(init=False)
    grid_: Indices = field(init=False)
    prior_: Floats = field(init=False)  # the share of the training texts in each year of the grid
    periods_: Indices = field(init=False)  # the year that each of the scorer's groups stands for
    scorer_: RelevanceRidge | Scorer = field(init=False)
    calibrations_: dict[str, Calibration] = field(init=False)
    trend_: Trend | None = field(init=False)
    quality_: dict[str, float] = field(init=False)
    auxiliary_: AuxiliaryDateRidge | None = field(init=False)
    _step = 1  # of the grid, in units of `y`: a year, unless the years were scaled

    def fit(self, X: Any, y: Any, *, places: Sequence[str | None] | None = None) -> Self:
        """X is a matrix, or an `EncodedCorpus`, whose views can also learn from `places`. A year may be None."""
        require_choice("prior", self.prior, PRIORS)
        corpus = X if isinstance(X, EncodedCorpus) else EncodedCorpus(X)
        years, dated = self._encode(as_targets(y, corpus.X.shape[0]))
        self.n_features_in_ = corpus.X.shape[1]
        self.grid_ = np.arange(years[dated].min() - MARGIN_YEARS, years[dated].max() + MARGIN_YEARS + 1)
        self.prior_ = np.bincount(years[dated] - self.grid_[0], minlength=len(self.grid_)) / dated.sum()
        groups = self._group(years, dated)
        place = group_numbers([None, *(places or [None] * len(years))])[1:] - 1
        folds = [(held, corpus.held_out(held, dated)) for held in corpus.folds(dated)]
        features, self.auxiliary_ = [], None
        for held, shown in tracked([*folds, (np.array([], np.intp), None)], "Learning dates"):
            kept = groups.copy()
            kept[held] = -1
            self.scorer_ = self._learn(corpus, kept)
            if views := [*corpus.views.values()]:
                self.auxiliary_ = AuxiliaryDateRidge().fit(views, kept >= 0, years, place, self.grid_)
            if shown:
                features.append(self._choice_features(shown.texts, PRIORS))
        self._calibrate(corpus, years, dated, folds, features)
        return self

    def infer(self, X: Any, prior: str | None = None) -> DatePrediction:
        """X is a matrix, or `Encoded` like the corpus. `prior` is by default the dater's own."""
        self._require_fitted()
        texts, prior = Encoded.of(X, self), prior or self.prior
        require_choice("prior", prior, PRIORS)
        if prior not in self.calibrations_:
            raise UsageError(f"This model is from varkit 0.1, and has no {prior} prior. Train it again to get one.")
        calibration = self.calibrations_[prior]
        curves = calibration.logit.probabilities(self._choice_features(texts, [prior])[0])
        years, curves, outside = self._widened(
            curves**calibration.power, self.trend_.opinion(texts, self.grid_) if self.trend_ else None
        )
        intervals = self._intervals(years, curves, outside, calibration.tail)
        step = self._step
        return DatePrediction(years * step, intervals * step, curves, outside, self._by_spelling(texts), prior)

    def predict(self, X: Any) -> Indices:
        return self.infer(X).years

    def predict_interval(self, X: Any) -> Floats:
        """For each text, the first and last year of an interval that holds the true year nine times in ten. An end is
        infinite where the text may lie beyond the years of the training texts."""
        return self.infer(X).intervals

    def score(self, X: Any, y: Any) -> float:
        """R², as for any regressor."""
        return default_score(self.predict(X), y, regression=True)

    @property
    def years(self) -> tuple[int, int]:
        """The first and last of the training texts."""
        return int(self.grid_[MARGIN_YEARS]), int(self.grid_[-1 - MARGIN_YEARS])

    def kernel(self, bandwidth: float, years: Indices | None = None) -> Floats:
        """(the scorer's groups, years)"""
        return laplacian_kernel(self.periods_, self.grid_ if years is None else years, bandwidth)

    def __sklearn_tags__(self) -> Any:
        # A decade is too coarse a class for its test, and only the corpus's prior draws years towards their mean.
        return sklearn_tags("regressor", poor_score=self._period_years() > 1 or self.prior == UNIFORM)

    def _encode(self, given: list[Any]) -> tuple[Indices, Mask]:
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
        return years, dated

    def _period_years(self) -> int:
        return 1 if methods.method_name(self.method) in (methods.DEFAULT_METHOD, "nearest", "vote") else 10

    def _group(self, years: Indices, dated: Any) -> Indices:
        groups = np.full(len(years), -1)
        groups[dated] = np.unique(years[dated] // self._period_years(), return_inverse=True)[1]
        self.periods_ = np.round(np.bincount(groups[dated], years[dated]) / np.bincount(groups[dated])).astype(int)
        return groups

    def _learn(self, corpus: EncodedCorpus, groups: Indices) -> RelevanceRidge | Scorer:
        method = methods.method_name(self.method)
        if method == methods.DEFAULT_METHOD:
            broad, fine = (self.grid_[MARGIN_YEARS : -MARGIN_YEARS + step - 1 : step] for step in (10, 5))
            focus = np.hstack([self.kernel(FOCUS_YEARS, broad), FINE_WEIGHT * self.kernel(FINE_YEARS, fine)])
            return RelevanceRidge(SHARPNESS, for_labels=False).fit(corpus, groups, focus)
        return methods.scorer(method, self.bounds).fit(corpus.X, groups, len(self.periods_))

    def _choice_features(self, texts: Encoded, priors: Sequence[str]) -> list[ChoiceFeatures]:
        direct, sampled = self.auxiliary_.choice_features([*texts.views.values()]) if self.auxiliary_ else ([], [])
        if isinstance(self.scorer_, Scorer):
            nearness = -np.abs(self.periods_[self.scorer_.scores(texts.X).argmax(axis=1), None] - self.grid_)
            lists = [[nearness, *direct] for _ in priors]
        else:
            scores = YearScores.of(self.scorer_, texts.X, self.periods_, self.grid_)
            lists = [
                scores.posterior_features() + direct + sampled if prior == CORPUS else scores.ratio_features() + direct
                for prior in priors
            ]
        arrays = (np.array(np.broadcast_arrays(*features), texts.X.dtype) for features in lists)
        return [ChoiceFeatures(values, np.ones(values.shape[1:], bool), log_lengths(texts.X)) for values in arrays]

    def _calibrate(
        self,
        corpus: EncodedCorpus,
        years: Indices,
        dated: Mask,
        folds: list[tuple[Indices, HeldOut]],
        features: list[list[ChoiceFeatures]],
    ) -> None:
        self.trend_ = Trend()
        trend, self.quality_ = self.trend_.fit_held_out(corpus, years, dated, folds, self.grid_)
        rows, weight = (np.concatenate([getattr(shown, name) for _, shown in folds]) for name in ("rows", "weight"))
        whole, self.calibrations_ = weight == 1, {}
        truth, attested = years[rows[whole]], self.prior_ > 0
        for prior, parts in zip(PRIORS, zip(*features, strict=True), strict=True):
            every, answers, logit = ChoiceFeatures.concatenate(parts), years[rows] - self.grid_[0], ConditionalLogit(5)
            if prior == CORPUS:
                logit.fit(every, answers, weight)
            else:  # the corpus's sampling is an offset, so that the weights give a likelihood alone
                among = ChoiceFeatures(every.values[..., attested], every.possible[:, attested], every.log_lengths)
                logit.positive_weights = 1 if isinstance(self.scorer_, Scorer) else RATIO_FEATURES
                logit.fit(among, np.cumsum(attested)[answers] - 1, weight, np.log(self.prior_[attested]))
            curves = logit.probabilities(every)[whole]
            power, holds = self._conformal_power(curves, trend, truth)
            self.calibrations_[prior] = Calibration(logit, power, TAIL)
            if prior == self.prior:
                error = round(float(np.abs(self._widened(curves**power, trend)[0] - truth).mean()), 1)
                self.quality_ |= {"held_out": len(truth), "mean_error": error, "interval_holds": round(holds, 3)}

    def _conformal_power(self, curves: Floats, trend: Opinion, years: Indices) -> tuple[float, float]:
        """Split conformal prediction: the sharpest curves whose intervals hold enough years, and the share held."""

        def covered(power: float) -> int:
            first, last = self._intervals(*self._widened(curves**power, trend), TAIL).T
            return int(((first <= years) & (years <= last)).sum())

        needed = min(len(years), LEVEL * (len(years) + 1))
        power = POWERS[min(bisect_left(POWERS, True, key=lambda power: covered(power) >= needed), len(POWERS) - 1)]
        if (trend.outside.min(axis=1) > OPEN).mean() > 0.5:  # intervals without ends hold at any power
            power = min(power, 1)
        return power, covered(power) / len(years)

    def _widened(self, curves: Floats, trend: Opinion | None) -> tuple[Indices, Floats, Floats]:
        """The best year by the logit's curves; those mixed with the trend's; and what is left for years outside."""
        if trend is None:
            return self._years(curves), curves, np.zeros((len(curves), 2))
        (first, last), weight = self.years, trend.weight[:, None]
        curves = curves * ((first <= self.grid_) & (self.grid_ <= last)) + 1e-30 * trend.curves
        curves /= curves.sum(axis=1, keepdims=True)
        mixed = ((1 - weight) * curves + weight * trend.curves) * (1 - trend.outside.sum(axis=1, keepdims=True))
        return self._years(curves), mixed, trend.outside

    def _by_spelling(self, texts: Encoded) -> Floats | None:
        if not (self.trend_ and SPELLING in texts.views):
            return None
        years, deviations = self.trend_.estimate(texts)
        first, last = self.years
        start, end = np.minimum(years - NORMAL_90 * deviations, last), np.maximum(years + NORMAL_90 * deviations, first)
        ends = np.where(start < first, -np.inf, start), np.where(end > last, np.inf, end)
        return np.column_stack([np.clip(years, first, last), *ends]).round()

    def _years(self, curves: Floats) -> Indices:
        if isinstance(self.scorer_, Scorer):
            return self.grid_[curves.argmax(axis=1)]
        return self._quantile(curves, curves.sum(axis=1) / 2)

    def _quantile(self, curves: Floats, levels: Floats) -> Indices:
        years = self.grid_[np.minimum((curves.cumsum(axis=1) < levels[:, None]).sum(axis=1), len(self.grid_) - 1)]
        return np.clip(years, *self.years) if self.trend_ else years

    def _intervals(self, years: Indices, curves: Floats, outside: Floats, tail: float) -> Floats:
        is_open = outside > OPEN
        # An end that stays closed has ruled the years beyond it out, so the tails are shares of the rest.
        before, after = (outside * is_open).T
        total = before + curves.sum(axis=1) + after
        first, last = (self._quantile(curves, level * total - before) for level in (tail, 1 - tail))
        has_year = outside.sum(axis=1) <= 0.5
        first, last = np.where(has_year, [np.minimum(first, years), np.maximum(last, years)], [first, last])
        # A text from a gap in the corpus looks like those at its edge, and no held-out text can show that.
        for start, end in pairwise(self.grid_[self.prior_ > 0].tolist()):
            if end - start > GAP_YEARS:
                reach = round(GAP_REACH * (end - start))
                last[(start - GAP_EDGE_YEARS <= last) & (last < start + reach)] = start + reach
                first[(end - reach < first) & (first <= end + GAP_EDGE_YEARS)] = end - reach
        return np.where(is_open, [-np.inf, np.inf], np.column_stack([first, last]))
