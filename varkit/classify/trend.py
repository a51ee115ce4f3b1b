"""Dating by a straight trend, which says less than the date curve but still holds beyond the corpus's years.

A ridge regression's output is drawn towards the middle years. So its held-out output is regressed on the true year,
and that line is inverted: classical calibration.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from varkit.arrays import Floats, Indices, Mask
from varkit.classify.encoding import Encoded, EncodedCorpus, HeldOut
from varkit.classify.stacking import AuxiliaryRidge
from varkit.classify.targets import MIN_DATED_TEXTS
from varkit.classify.views import SPELLING
from varkit.learn.conditional_logit import log_lengths
from varkit.learn.estimator import Estimator

LEAST_SLOPE = 0.02
LEAST_DEVIATION = 1.0  # years
MUTE_DEVIATION, MOST_DEVIATION = 0.6, 2.0  # times the corpus's span
# A text of another genre has fewer of the words that the regression knows, so it shows less of the slope.
WIDENING, FLATTENING = 0.8, 0.35  # of the scatter and of the slope, if it is wholly atypical
# Standard deviations of unknown words, and the log likelihood ratio that they give a year outside the corpus.
NOVELTY, LOG_OUTSIDE = (-0.5, 1.5, 4.0), (-1.0, 1.0, 6.0)
GENRE_SHARE = 0.5  # of a text's novelty in phrases, which its novelty in words is expected to have too
OPEN = 0.05  # an interval is open at an end beyond which the text lies with this probability
# The prior odds of a year beyond one end are the least that open the interval for this share of a hidden end's texts,
ENDS_CAUGHT, END_SHARE, END_YEARS = 0.9, 0.12, 25
OUTSIDE_ODDS = (0.1, 0.25, 2.0)  # within the first and last of these, and the middle one if an end cannot be hidden,
MOST_OPEN, LEAST_ODDS = 0.39, 0.06  # but lowered until at most this share of its own texts get an open interval,
MOST_RULED_OUT = 0.4  # as long as no more of the hidden ends' texts get a closed one.

Folds = Sequence[tuple[Indices, HeldOut]]


class Opinion(NamedTuple):
    curves: Floats  # (texts, years), given that the text is from the corpus's years
    weight: Floats  # (texts,), beside a sharper curve
    outside: Floats  # (texts, 2): the probabilities of a year before the corpus, and after it


class Outputs(NamedTuple):
    """For each text: the regression's output, and what else the trend goes by."""

    values: Floats
    log_lengths: Floats
    atypicality: Floats
    genre: Floats  # the atypicality of its phrases alone
    log_outside: Floats  # the log likelihood ratio of a year outside the corpus, from the text's unknown words

    def select(self, rows: Indices | Mask) -> "Outputs":
        return Outputs(*(column[rows] for column in self))


@dataclass(eq=False, repr=False)
class Trend(Estimator):
    """It reads spelling alone, if the corpus has that view. The slope and the scatter vary with a text's length."""

    ridge_: AuxiliaryRidge = field(init=False)
    years_: Indices = field(init=False)  # the corpus's first and last
    mean_: float = field(init=False)
    log_lengths_: Floats = field(init=False)  # least, median and greatest
    line_: Floats = field(init=False)  # intercept, slope, and the slope's change with the log length
    scatter_: Floats = field(init=False)  # its logarithm, and that one's change with the log length
    outside_odds_: Floats = field(init=False)  # the prior odds of a year before the corpus, and after it

    def fit_held_out(
        self, corpus: EncodedCorpus, years: Indices, dated: Mask, folds: Folds, grid: Indices
    ) -> tuple[Opinion, dict[str, float]]:
        """Returns its opinion of the folds' unshifted texts, and how it does on those and on the hidden ends."""
        outputs, shown = self._fit(corpus, years, dated, folds), [shown for _, shown in folds]
        whole = np.concatenate([one.weight == 1 for one in shown])
        outputs = outputs.select(whole)
        within = self._outside_ratios(outputs)
        ends = [_hidden_end(corpus, years, dated, folds, side) for side in (0, 1)]
        least, usual, most = OUTSIDE_ODDS
        needed = [OPEN / (1 - OPEN) / (np.quantile(end, 1 - ENDS_CAUGHT) + 1e-9) if len(end) else usual for end in ends]
        self.outside_odds_ = np.clip(needed, least, most)

        def ruled_out(odds: Floats) -> float:
            missed = np.concatenate([end * one <= OPEN / (1 - OPEN) for end, one in zip(ends, odds, strict=True)])
            return float(missed.mean()) if len(missed) else 0.0

        # Where spelling says little of the year, most intervals have to stay open.
        while self._are_open(within).mean() > MOST_OPEN and self.outside_odds_.max() > LEAST_ODDS:
            lower = np.minimum(self.outside_odds_, 0.95 * self.outside_odds_.max())
            if ruled_out(lower) > MOST_RULED_OUT:
                break
            self.outside_odds_ = lower
        opinion = self._opinion(outputs, grid)
        quality = {"open": round(float((opinion.outside.max(axis=1) > OPEN).mean()), 3)}
        quality |= {"outside_ruled_out": round(ruled_out(self.outside_odds_), 3)} if any(map(len, ends)) else {}
        return opinion, quality

    def opinion(self, texts: Encoded, grid: Indices) -> Opinion:
        return self._opinion(self._outputs(texts), grid)

    def estimate(self, texts: Encoded) -> tuple[Floats, Floats]:
        """Each text's year and its standard deviation."""
        return self._estimate(self._outputs(texts))

    def _fit(self, corpus: EncodedCorpus, years: Indices, used: Mask, folds: Folds) -> Outputs:
        """Returns the held-out outputs."""
        view, self.mean_ = corpus.views.get(SPELLING, corpus), float(years[used].mean())
        self.years_, centred = np.array([years[used].min(), years[used].max()]), years - self.mean_
        found = []
        for held, shown in [*folds, (np.array([], np.intp), None)]:
            kept = used.copy()
            kept[held] = False
            kept = kept if kept.any() else used
            self.ridge_ = AuxiliaryRidge().fit([view], kept, centred[:, None])
            self.ridge_.offsets_ += centred[kept].mean()
            found += [self._outputs(shown.texts)] if shown else []
        outputs = Outputs(*map(np.concatenate, zip(*found, strict=True)))
        rows, weight = (np.concatenate([getattr(shown, name) for _, shown in folds]) for name in ("rows", "weight"))
        self._calibrate(*outputs.select(used[rows])[:2], centred[rows][used[rows]], weight[used[rows]])
        return outputs

    def _calibrate(self, outputs: Floats, sizes: Floats, years: Floats, weight: Floats) -> None:
        self.log_lengths_ = np.quantile(sizes, [0, 0.5, 1]) if len(sizes) else np.zeros(3)
        sizes, ones = sizes - self.log_lengths_[1], np.ones(len(sizes))
        terms = np.array([ones, years, years * sizes])
        self.line_ = _least_squares(
            terms, outputs, weight, np.array([0, 0, 5 * (years**2).mean() if len(years) else 1])
        )
        squares = (outputs - self.line_ @ terms) ** 2 + 1e-9
        change = _least_squares(np.array([ones, sizes]), np.log(squares) / 2, weight, np.array([0, 5]))[1]
        variance = weight @ (squares / np.exp(2 * change * sizes)) / max(weight.sum() - len(terms), 1)
        self.scatter_ = np.array([np.log(variance + 1e-9) / 2, change])

    def _outputs(self, texts: Encoded) -> Outputs:
        X = texts.views.get(SPELLING, texts.X)
        genre = log_outside = np.zeros(X.shape[0])
        if novelty := texts.novelty:
            unexplained = novelty.words - GENRE_SHARE * np.maximum(novelty.phrases - 1, 0)
            log_outside = np.interp(unexplained, NOVELTY, LOG_OUTSIDE)
            log_outside = np.where(novelty.misread > 0, np.maximum(log_outside, 0), log_outside)
            genre = novelty.by_phrases
        return Outputs(self.ridge_.scores([X])[0, :, 0], log_lengths(X), texts.atypicality, genre, log_outside)

    def _estimate(self, outputs: Outputs) -> tuple[Floats, Floats]:
        sizes = np.minimum(outputs.log_lengths, self.log_lengths_[2]) - self.log_lengths_[1]
        slope, (first, last) = np.maximum(self.line_[1] + self.line_[2] * sizes, LEAST_SLOPE), self.years_
        scatter = np.exp(self.scatter_[0] + self.scatter_[1] * sizes) * (
            1 + WIDENING * (outputs.genre + outputs.atypicality) / 2
        )
        slope = slope * (1 - FLATTENING * outputs.genre)
        deviations = np.clip(scatter / slope, LEAST_DEVIATION, max(MOST_DEVIATION * (last - first), LEAST_DEVIATION))
        # No spelling is so early or late as to say how far beyond the corpus it lies.
        years = np.clip(self.mean_ + (outputs.values - self.line_[0]) / slope, first - deviations, last + deviations)
        return years, deviations

    def _curves(self, outputs: Outputs, years: Indices) -> Floats:
        estimates, deviations = self._estimate(outputs)
        density = np.exp(-(((years - estimates[:, None]) / deviations[:, None]) ** 2) / 2)
        density *= (self.years_[0] <= years) & (years <= self.years_[1])
        return density / density.sum(axis=1, keepdims=True)

    def _outside_ratios(self, outputs: Outputs) -> Floats:
        """(texts, 2): the likelihood ratio of a year before the corpus, and of one after it, to a year within.

        A text from far outside spells much like one from the nearest end, but has more unknown words.
        """
        within = self._curves(outputs, np.arange(self.years_[0], self.years_[1] + 1))
        reach = np.minimum(self._estimate(outputs)[1], within.shape[1])
        return within[:, [0, -1]] * (reach * np.exp(outputs.log_outside))[:, None]

    def _outside(self, ratios: Floats) -> Floats:
        odds = ratios * self.outside_odds_
        return odds / (1 + odds.sum(axis=1, keepdims=True))

    def _are_open(self, ratios: Floats) -> Mask:
        return self._outside(ratios).max(axis=1) > OPEN

    def _opinion(self, outputs: Outputs, grid: Indices) -> Opinion:
        outside = self._outside(self._outside_ratios(outputs))
        # Spelling that cannot tell the corpus's first year from its last cannot rule out any other either.
        is_mute = self._estimate(outputs)[1] > MUTE_DEVIATION * np.ptp(self.years_)
        outside = np.where(is_mute[:, None], np.maximum(outside, 2 * OPEN), outside)
        outside /= np.maximum(outside.sum(axis=1, keepdims=True) + 1e-3, 1)
        return Opinion(self._curves(outputs, grid), outputs.atypicality, outside)


def hidden_end(years: Indices, dated: Mask, side: int) -> tuple[Mask, Mask] | None:
    """The earliest texts (side 0) or the latest (1), and those well inside them. None if either are too few."""
    signed = years if side else -years
    edge = np.quantile(signed[dated], 1 - END_SHARE, method="higher")
    far, kept = dated & (signed >= edge), dated & (signed < edge - min(END_YEARS, np.ptp(years[dated]) / 5))
    is_enough = far.sum() >= 3 and kept.sum() >= max(2 * MIN_DATED_TEXTS, dated.sum() / 4) and np.ptp(years[kept])
    return (far, kept) if is_enough else None


def _hidden_end(corpus: EncodedCorpus, years: Indices, dated: Mask, folds: Folds, side: int) -> Floats:
    """For the texts at one end of the corpus, the ratio for that side from a trend that has only years well inside."""
    masks = hidden_end(years, dated, side)
    if not masks or not any(masks[1][shown.rows].any() for _, shown in folds):
        return np.zeros(0)
    (far, kept), trend = masks, Trend()
    trend._fit(corpus, years, kept, folds)
    wanted = [(shown, np.flatnonzero(far[shown.rows] & (shown.weight == 1))) for _, shown in folds]
    novelty = corpus.novelty_without and corpus.novelty_without(kept)
    ratios: list[Floats] = [np.zeros(0)]
    for shown, rows in (pair for pair in wanted if len(pair[1])):
        texts = shown.texts.select(rows)._replace(novelty=novelty and novelty(shown.rows[rows]))
        ratios.append(trend._outside_ratios(trend._outputs(texts))[:, side])
    return np.concatenate(ratios)


def _least_squares(terms: Floats, values: Floats, weight: Floats, penalties: Floats) -> Floats:
    weighted = terms * weight
    return np.linalg.solve(weighted @ terms.T + np.diag(penalties + 1e-6), weighted @ values)
