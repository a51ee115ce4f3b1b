"""Open-set classification of a label such as the place: probabilities, verification, and "none of these"."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from typing_extensions import Self

from varkit.arrays import Floats, Indices, Mask, group_numbers
from varkit.classify import caution, label_features
from varkit.classify.encoding import Encoded, EncodedCorpus
from varkit.classify.label_features import Scored
from varkit.classify.methods import catalogue as methods
from varkit.classify.methods.choices import ChoiceLikelihood
from varkit.classify.methods.thesis import Scorer
from varkit.classify.sites import Sites
from varkit.classify.stacking import AuxiliaryRidge
from varkit.classify.views import FORMS, SPELLING
from varkit.errors import InputError, some
from varkit.learn.calibration import smooth_probabilities, smoothing_rate
from varkit.learn.conditional_logit import ChoiceFeatures, ConditionalLogit
from varkit.learn.estimator import Estimator, as_matrix, as_targets, default_score, sklearn_tags
from varkit.learn.measures import best_threshold, writer_threshold
from varkit.learn.ridge import RelevanceRidge
from varkit.learn.training_set import ESTABLISHED, FOLDS, established
from varkit.progress import tracked
from varkit.storage.records import stored_as

MAX_LABELS = 3000
# The prior probability of a label that the model has not seen. Probabilities go by the training corpus,
# with a floor. Positions are warier, since real unknowns are often from an unseen place, and so are verdicts
# where the corpus has too few rare labels to go by.
LEAST_UNSEEN_PRIOR, LEAST_UNSEEN_WRITER_PRIOR = 0.05, 0.25
WARY_UNSEEN_PRIOR = 0.3
POSITION_UNSEEN_PRIOR = 0.5
ENOUGH_UNSEEN = 50
DISTINCT_ACCURACY = 0.75  # labels that are told apart this well are worth guarding against unseen ones, at some cost


class LabelPrediction(NamedTuple):
    """Arrays of (texts, labels). With `elsewhere`, which is that of an unseen label, a text's probabilities make 1."""

    probabilities: Floats
    elsewhere: Floats  # (texts,)
    log_ratios: Floats
    accepted: Mask
    positions: Floats | None  # (texts, 3): latitude, longitude, radius in kilometres
    by_spelling: Floats | None  # the probabilities from spelling alone, given that the text has a known label
    disputed: Mask  # where spelling alone speaks against the label
    atypicality: Floats  # (texts,)

    @property
    def closed_set(self) -> Floats:
        """The probabilities, given that the text has a known label."""
        probabilities = np.maximum(self.probabilities, 1e-300)
        return probabilities / probabilities.sum(axis=1, keepdims=True)


class Judged(NamedTuple):
    """`posterior` has the prior of an unseen label that the logit was fitted with, in its last column."""

    posterior: Floats
    atypicality: Floats
    by_spelling: Floats | None
    disputed: Mask
    eligible: Mask


@stored_as(
    logit_="pool_",
    unseen_prior_="stranger_share_",
    fitted_unseen_prior_="pooled_share_",
    auxiliary_="opinions_",
    smoothing_="lapse_",
)
@dataclass(eq=False, repr=False)
class Verifier(Estimator):
    """A scorer, whose held-out scores a conditional logit turns into probabilities, and a threshold on those.

    `bounds` are the columns at which the sets of features start and end, for the method `vote`.
    `reject_unseen` is the share of texts from unseen labels that no verifier should accept; see `best_threshold`.
    """

    method: str = methods.DEFAULT_METHOD
    bounds: Sequence[int] = ()
    reject_unseen: float | None = None
    classes_: NDArray[Any] = field(init=False)
    n_features_in_: int = field(init=False)
    sizes_: Indices = field(init=False)  # the number of texts of each label
    sites_: Sites | None = field(init=False)
    scorer_: RelevanceRidge | Scorer = field(init=False)
    logit_: ConditionalLogit = field(init=False)
    threshold_: float = field(init=False)
    unseen_prior_: float = field(init=False)
    fitted_unseen_prior_: float = field(init=False)  # among the texts that the logit was fitted on
    quality_: dict[str, float] = field(init=False)
    auxiliary_: AuxiliaryRidge | None = field(init=False)
    smoothing_: float = field(init=False)  # see `smoothing_rate`
    choices_: dict[str, ChoiceLikelihood] = field(init=False)
    spelling_logit_: ConditionalLogit | None = field(init=False)
    oddness_: Floats = field(init=False)  # of each label: the novelty of its own texts' phrases

    def fit(self, X: Any, y: Any, *, positions: Floats | None = None, strict: bool = False) -> Self:
        """X is a matrix, or an `EncodedCorpus`. A label may be None, and a position (latitude, longitude) NaN.

        A `strict` verifier is to reject more texts of unseen labels, as suits features on which neighbours look alike.
        """
        X = X if isinstance(X, EncodedCorpus) else as_matrix(X)
        values = as_targets(y, (X.X if isinstance(X, EncodedCorpus) else X).shape[0])
        labels = self._encode(values)
        corpus = X if isinstance(X, EncodedCorpus) else EncodedCorpus(X, strata=group_numbers(values))
        self.n_features_in_ = corpus.X.shape[1]
        self.sites_ = None if positions is None else Sites.of(labels, self.sizes_, positions)
        folds, scored, known = self._add_open_set_folds(labels, corpus.folds(labels >= 0)), [], []
        for held in tracked([*folds, np.array([], np.intp)], "Learning labels"):  # the last fit is on all texts
            kept = labels.copy()
            kept[held] = -1
            sizes = np.bincount(kept[kept >= 0], minlength=len(self.classes_))
            self._fit_scorers(corpus, kept, sizes)
            if len(held):
                rows, texts, weight = corpus.held_out(held, labels >= 0)
                scored.append(self._score(texts, sizes))
                known.append((np.where(sizes[labels[rows]] > 0, labels[rows], len(sizes)), labels[rows], weight))
        self._calibrate(Scored.concatenate(scored), *map(np.concatenate, zip(*known, strict=True)), strict=strict)
        return self

    def infer(self, X: Any) -> LabelPrediction:
        """X is a matrix, or `Encoded` like the corpus."""
        self._require_fitted()
        scored = self._score(Encoded.of(X, self), self.sizes_)
        scored.features.possible[:, -1] = self.unseen_prior_ > 0
        posterior, atypicality, by_spelling, disputed, eligible = self._judge(scored)
        ratios, positions = self._log_ratios(posterior), None
        if isinstance(self.scorer_, Scorer) and self.scorer_.decides:
            accepted = self.scorer_.accepts(scored.scores) & (atypicality < 0.5)[:, None]
        else:
            accepted = (ratios > self.threshold_) & eligible
        if self.sites_:
            wary = self._shift_prior(POSITION_UNSEEN_PRIOR, posterior)
            positions = self.sites_.locate(wary, scored.scores, atypicality)
            if not self.unseen_prior_:  # nothing shows how near is near
                positions[:, 2] = np.maximum(positions[:, 2], self.sites_.median_distance_)
        otherwise = np.append(np.zeros(len(self.sizes_)), 1) if self.unseen_prior_ else np.append(self.sizes_, 0)
        shifted = caution.withheld(self._shift_prior(self.unseen_prior_, posterior), atypicality, otherwise)
        probabilities = smooth_probabilities(shifted[:, :-1], self.smoothing_)
        return LabelPrediction(
            probabilities, shifted[:, -1], ratios, accepted, positions, by_spelling, disputed, atypicality
        )

    def predict_proba(self, X: Any) -> Floats:
        """Given that the text has one of `classes_`, as scikit-learn expects."""
        return self.infer(X).closed_set

    def predict(self, X: Any) -> NDArray[Any]:
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def decision_function(self, X: Any) -> Floats:
        """Log probabilities. For two labels, as scikit-learn expects, the second's lead over the first."""
        scores = np.log(self.predict_proba(X))
        return scores if scores.shape[1] > 2 else scores[:, 1] - scores[:, 0]

    def verify(self, X: Any) -> Mask:
        """(texts, labels): whether that label's verifier accepts the text."""
        return self.infer(X).accepted

    def score(self, X: Any, y: Any) -> float:
        """Accuracy."""
        return default_score(self.predict(X), y, regression=False)

    def by_label(self, values: NDArray[Any]) -> dict[Any, Any]:
        return dict(zip(self.classes_.tolist(), values.tolist(), strict=True))

    def __sklearn_tags__(self) -> Any:
        return sklearn_tags("classifier", poor_score=self.method == "likelihood")  # it is for counts, as MultinomialNB

    def _encode(self, values: list[Any]) -> Indices:
        given = {value for value in values if value is not None}
        is_whole = [isinstance(value, Real | np.bool_) and float(value).is_integer() for value in given]
        if not (all(is_whole) or all(isinstance(value, str) for value in given)):
            raise InputError("Unknown label type: labels must all be strings, or all whole numbers and not continuous.")
        names = sorted(given)
        if len(names) < 2:
            found = f"one class only, {names[0]!r}" if names else "none"
            raise InputError(
                f"Telling labels apart takes two or more, and the texts have {found}. Add texts of another."
            )
        if len(names) > MAX_LABELS:
            raise InputError(f"{len(names):,} labels are more than the limit of {MAX_LABELS:,}. Merge the rarest.")
        numbers = {name: number for number, name in enumerate(names)}
        labels = np.array([numbers.get(value, -1) for value in values])
        self.classes_, self.sizes_ = np.array(names), np.bincount(labels[labels >= 0])
        if self.sizes_.max() < 2:
            raise InputError(f"No label has more than one text ({some([*map(str, names)])}). Add more texts of each.")
        return labels

    def _add_open_set_folds(self, labels: Indices, folds: list[Indices]) -> list[Indices]:
        """The folds, and others that hide whole labels, unless they hide enough rare ones as it is."""
        counts = np.array([np.bincount(labels[held] + 1, minlength=len(self.sizes_) + 1)[1:] for held in folds])
        natural = counts[counts == self.sizes_].sum()
        least = LEAST_UNSEEN_WRITER_PRIOR if self.method in methods.WRITER_METHODS else LEAST_UNSEEN_PRIOR
        self.unseen_prior_ = float(np.clip(natural / counts.sum(), least, 0.9))
        self.fitted_unseen_prior_ = self.unseen_prior_ if natural >= ENOUGH_UNSEEN else WARY_UNSEEN_PRIOR
        if len(self.sizes_) < 3:  # a model of one label shows nothing about a model of two
            self.unseen_prior_ = 0
        if natural >= ENOUGH_UNSEEN or not self.unseen_prior_:
            return folds
        rank = np.where(labels >= 0, np.argsort(np.argsort(self.sizes_, kind="stable"))[labels], -1)
        if len(folds) == 1 and len(self.sizes_) > 4 * FOLDS:  # in a large corpus, one fit serves both ends
            return [np.union1d(folds[0], np.flatnonzero((rank % (2 * FOLDS) == 0) & (rank < 0.9 * len(self.sizes_))))]
        hidden = [np.flatnonzero((rank >= 0) & (rank % FOLDS == n)) for n in range(len(folds))]
        return folds + [held for held in hidden if len(held)]

    def _fit_scorers(self, corpus: EncodedCorpus, labels: Indices, sizes: Indices) -> None:
        method, focus = methods.method_name(self.method), np.eye(len(sizes), dtype=np.float32)[:, established(sizes)]
        if method == methods.DEFAULT_METHOD:
            self.scorer_ = RelevanceRidge().fit(corpus, labels, focus)
        else:
            self.scorer_ = methods.scorer(method, self.bounds).fit(corpus.X, labels, len(sizes))
        self.auxiliary_ = None
        if views := [*corpus.views.values()]:
            self.auxiliary_ = AuxiliaryRidge().fit(views, labels >= 0, focus[labels])
        self.choices_ = {
            name: ChoiceLikelihood().fit(*choices, labels, len(sizes)) for name, choices in corpus.choices.items()
        }

    def _score(self, texts: Encoded, sizes: Indices) -> Scored:
        X, spelling = texts.X, []
        if isinstance(self.scorer_, Scorer):
            parts = [self.scorer_.choice_features(X, sizes)]
        else:
            parts = label_features.ridge_parts(self.scorer_, X, sizes, self.sites_)
        if self.auxiliary_:
            scores = np.zeros((len(texts.views), X.shape[0], len(sizes)), np.float32)
            scores[:, :, established(sizes)] = self.auxiliary_.scores([*texts.views.values()])
            parts.append((list(scores), []))
            spelling += [found for name, found in zip(texts.views, scores, strict=True) if name == SPELLING]
        for name, likelihood in self.choices_.items():
            spelling.append(ratios := likelihood.scores(texts.choices[name]))
            parts.append(
                label_features.forms_part(ratios, sizes) if name == FORMS else label_features.signs_part(ratios)
            )
        if texts.novelty:
            parts.append(([], [texts.novelty.misread]))
        alone = (
            label_features.closed_set_features(spelling, texts.choices[FORMS], sizes)
            if FORMS in self.choices_
            else None
        )
        return Scored(label_features.open_set_features(parts, X, sizes), alone, parts[0][0][0], texts.novelty)

    def _calibrate(
        self, scored: Scored, answers: Indices, labels: Indices, sample_weight: Floats, *, strict: bool
    ) -> None:
        """On held-out texts. An answer is the text's label, or "unseen" where its fold hid the whole label."""
        features = scored.features
        whole, is_unseen = sample_weight == 1, answers == len(self.sizes_)
        if is_unseen.all():
            raise InputError("No label is left when its texts are held out. Each needs texts in two groups or more.")
        if is_unseen.any() and self.unseen_prior_:
            wanted = _odds(self.fitted_unseen_prior_) * sample_weight[~is_unseen].sum()
            sample_weight[is_unseen] *= wanted / sample_weight[is_unseen].sum()
        else:
            sample_weight[is_unseen] = self.unseen_prior_ = 0
            features.possible[:, -1] = False
        self.logit_ = ConditionalLogit(self.scorer_.positive_weights).fit(features, answers, sample_weight)
        self.spelling_logit_ = None
        if alone := scored.spelling_features:
            known = ChoiceFeatures(alone.values[:, ~is_unseen], *(part[~is_unseen] for part in alone[1:]))
            self.spelling_logit_ = ConditionalLogit(len(alone.values) - 1)
            self.spelling_logit_.fit(known, answers[~is_unseen], sample_weight[~is_unseen])
        novelty = scored.novelty.phrases if scored.novelty else np.zeros(len(labels))
        self.oddness_ = caution.oddness(novelty[whole], labels[whole], len(self.sizes_))
        posterior, *_, eligible = self._judge(scored)
        right = (posterior[:, :-1].argmax(axis=1) == answers)[whole & ~is_unseen]
        self.quality_ = {"held_out": len(right), "accuracy": round(float(right.mean()), 3)}
        self.smoothing_ = smoothing_rate(posterior[whole, :-1], answers[whole], sample_weight[whole])
        self._set_threshold(np.where(eligible, self._log_ratios(posterior), -np.inf), answers, whole, strict)
        if self.sites_:
            self.sites_.calibrate(scored.scores[is_unseen & whole], labels[is_unseen & whole])

    def _set_threshold(self, ratios: Floats, answers: Indices, whole: Mask, strict: bool) -> None:
        is_unseen = answers == len(self.sizes_)
        judged = np.intersect1d(answers, np.flatnonzero(self.sizes_ >= min(2 * ESTABLISHED, self.sizes_.max())))
        belongs, best = answers[:, None] == judged, ratios.max(axis=1)
        own, unseen = whole & belongs.any(axis=1), best[is_unseen & whole]
        if self.reject_unseen is None and belongs.any() and self.method in methods.WRITER_METHODS:
            self.threshold_ = writer_threshold(ratios[:, judged][belongs], best[is_unseen])
        else:
            known = whole & ~is_unseen
            # The other methods have no feature by which to know an unseen label.
            distinct = isinstance(self.scorer_, RelevanceRidge) and self.quality_["accuracy"] >= DISTINCT_ACCURACY
            self.threshold_ = best_threshold(
                ratios[known][:, judged], belongs[known], unseen, self.reject_unseen, distinct=distinct, strict=strict
            )
        if isinstance(self.scorer_, Scorer) and self.scorer_.decides:
            return
        if own.any():
            self.quality_["accepted"] = round(float(np.mean(ratios[own, answers[own]] > self.threshold_)), 3)
        if len(unseen):
            self.quality_["unseen_rejected"] = round(float(np.mean(unseen <= self.threshold_)), 3)

    def _judge(self, scored: Scored) -> Judged:
        posterior = self.logit_.probabilities(scored.features)
        atypicality: Floats = np.zeros(len(posterior))
        if scored.novelty and self.method in methods.WRITER_METHODS:  # a writer is to be known on any subject
            atypicality = scored.novelty.by_words
        elif scored.novelty:
            best = posterior[:, :-1].argmax(axis=1)
            odd = self.oddness_[best] * caution.brevity(self.logit_.log_lengths_[1] - scored.features.log_lengths)
            atypicality = caution.atypicality(scored.novelty, best, odd, self.scorer_, scored.scores)
        posterior = caution.tempered(posterior, atypicality, open_set=True)
        by_spelling, disputed = None, np.zeros(scored.scores.shape, bool)
        if self.spelling_logit_ and scored.spelling_features:
            alone = self.spelling_logit_.probabilities(scored.spelling_features)
            by_spelling = caution.tempered(alone, atypicality, open_set=False)
            disputed = caution.spelling_ratios(alone, self.sizes_) < caution.DISPUTED_RATIO
            posterior = caution.reconciled(posterior, alone, self.sizes_)
        # A label with few texts is ranked, but accepted only when it is likelier than all the others together.
        eligible = ((self.sizes_ >= ESTABLISHED) | (posterior[:, :-1] > 0.5)) & ~disputed & (atypicality < 0.5)[:, None]
        return Judged(posterior, atypicality, by_spelling, disputed, eligible)

    def _log_ratios(self, posterior: Floats) -> Floats:
        """How much the text raises each label's odds: the logarithm of a likelihood ratio."""
        probabilities = np.clip(posterior[:, :-1], 1e-30, 1 - 1e-12)
        sizes = self.sizes_ if self.scorer_.favours_common else np.ones_like(self.sizes_)
        return np.log(probabilities / (1 - probabilities) * (sizes.sum() / sizes - 1))

    def _shift_prior(self, unseen_prior: float, posterior: Floats) -> Floats:
        """Prior shift: the logit's probabilities, for another prior of an unseen label than it was fitted with."""
        shifted = posterior.copy()
        shifted[:, -1] *= _odds(unseen_prior) / _odds(self.fitted_unseen_prior_)
        return shifted / shifted.sum(axis=1, keepdims=True)


def _odds(share: float) -> float:
    return share / (1 - share)
