"""Open-set classification of a label such as the place: probabilities, verification, and "none of these"."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from typing_extensions import Self

from varkit.arrays import Floats, Indices, Mask, group_numbers
from varkit.classify.methods import catalogue as methods
from varkit.classify.methods.thesis import Scorer
from varkit.classify.sites import Sites
from varkit.classify.stacking import AuxiliaryRidge
from varkit.errors import InputError, some
from varkit.learn.calibration import smooth_probabilities, smoothing_rate
from varkit.learn.conditional_logit import ChoiceFeatures, ConditionalLogit, log_lengths
from varkit.learn.estimator import Estimator, as_matrix, as_targets, default_score, sklearn_tags
from varkit.learn.matrices import group_maxima, one_hot
from varkit.learn.measures import best_threshold, writer_threshold
from varkit.learn.ridge import RelevanceRidge
from varkit.learn.training_set import ESTABLISHED, FOLDS, TrainingSet, established
from varkit.progress import tracked
from varkit.storage.records import stored_as

MAX_LABELS = 3000
# The prior probability of a label that the model has not seen. Probabilities go by the training corpus,
# with a floor. Positions are warier, since real unknowns are often from an unseen place, and so are verdicts
# where the corpus has too few rare labels to go by.
LEAST_UNSEEN_PRIOR = 0.05
WARY_UNSEEN_PRIOR = 0.3
POSITION_UNSEEN_PRIOR = 0.5
ENOUGH_UNSEEN = 50


class LabelPrediction(NamedTuple):
    """Arrays of (texts, labels). With `elsewhere`, which is that of an unseen label, a text's probabilities make 1."""

    probabilities: Floats
    elsewhere: Floats  # (texts,)
    log_ratios: Floats
    accepted: Mask
    positions: Floats | None  # (texts, 3): latitude, longitude, radius in kilometres

    @property
    def closed_set(self) -> Floats:
        """The probabilities, given that the text has a known label."""
        probabilities = np.maximum(self.probabilities, 1e-300)
        return probabilities / probabilities.sum(axis=1, keepdims=True)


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

    def fit(self, X: Any, y: Any, *, positions: Floats | None = None) -> Self:
        """X is a matrix, or a `TrainingSet`. A label may be None, and a position (latitude, longitude) NaN."""
        X = X if isinstance(X, TrainingSet) else as_matrix(X)
        values = as_targets(y, (X.X if isinstance(X, TrainingSet) else X).shape[0])
        labels = self._encode(values)
        training = X if isinstance(X, TrainingSet) else TrainingSet(X, strata=group_numbers(values))
        self.n_features_in_ = training.X.shape[1]
        self.sites_ = None if positions is None else Sites.of(labels, self.sizes_, positions)
        folds, held_out = self._add_open_set_folds(labels, training.folds(labels >= 0)), []
        for held in tracked([*folds, np.array([], np.intp)], "Learning labels"):  # the last fit is on all texts
            kept = labels.copy()
            kept[held] = -1
            sizes = np.bincount(kept[kept >= 0], minlength=len(self.classes_))
            self._fit_scorers(training, kept, sizes)
            if len(held):
                rows, excerpts, views, sample_weight = training.calibration_sample(held, labels >= 0)
                answers = np.where(sizes[labels[rows]] > 0, labels[rows], len(sizes))
                held_out.append((*self._choice_features(excerpts, views, sizes), answers, labels[rows], sample_weight))
        features, *arrays = zip(*held_out, strict=True)
        self._calibrate(ChoiceFeatures.concatenate(features), *map(np.concatenate, arrays))
        return self

    def infer(self, X: Any, views: Sequence[sparse.csr_array] = ()) -> LabelPrediction:
        """`views` are like those of the `TrainingSet`, if it had any."""
        self._require_fitted()
        features, scores = self._choice_features(as_matrix(X, self), views, self.sizes_)
        features.possible[:, -1] = self.unseen_prior_ > 0
        posterior = self.logit_.probabilities(features)
        ratios, positions = self._log_ratios(posterior), None
        if isinstance(self.scorer_, Scorer) and self.scorer_.decides:
            accepted = self.scorer_.accepts(scores)
        else:
            accepted = (ratios > self.threshold_) & self._eligible(posterior)
        if self.sites_:
            positions = self.sites_.locate(self._shift_prior(POSITION_UNSEEN_PRIOR, posterior), scores)
            if not self.unseen_prior_:  # nothing shows how near is near
                positions[:, 2] = np.maximum(positions[:, 2], self.sites_.median_distance_)
        shifted = self._shift_prior(self.unseen_prior_, posterior)
        probabilities = smooth_probabilities(shifted[:, :-1], self.smoothing_)
        return LabelPrediction(probabilities, shifted[:, -1], ratios, accepted, positions)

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
        self.unseen_prior_ = float(np.clip(natural / counts.sum(), LEAST_UNSEEN_PRIOR, 0.9))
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

    def _fit_scorers(self, training: TrainingSet, labels: Indices, sizes: Indices) -> None:
        method, focus, self.auxiliary_ = methods.method_name(self.method), established(sizes), None
        if method == methods.DEFAULT_METHOD:
            self.scorer_ = RelevanceRidge().fit(training, labels, np.eye(len(sizes))[:, focus])
        else:
            self.scorer_ = methods.scorer(method, self.bounds).fit(training.X, labels, len(sizes))
        if training.views:
            members = one_hot(labels[labels >= 0], len(sizes))[:, focus]
            self.auxiliary_ = AuxiliaryRidge().fit(training.views, labels >= 0, members.toarray())

    def _choice_features(
        self, X: sparse.csr_array, views: Sequence[sparse.csr_array], sizes: Indices
    ) -> tuple[ChoiceFeatures, Floats]:
        """And the scores of (texts, labels), which are the first feature. The last answer is an unseen label."""
        if isinstance(self.scorer_, Scorer):
            parts = [self.scorer_.choice_features(X, sizes)]
        else:
            parts = self._ridge_features(self.scorer_, X, sizes)
        if self.auxiliary_:
            scores = np.zeros((len(views), X.shape[0], len(sizes)), np.float32)
            scores[:, :, established(sizes)] = self.auxiliary_.scores(views)
            parts.append((list(scores), []))
        placed: list[tuple[Floats, slice | int]] = []
        for for_labels, for_unseen in parts:
            placed += [(feature, slice(-1)) for feature in for_labels] + [(feature, -1) for feature in for_unseen]
        values = np.zeros((len(placed), X.shape[0], len(sizes) + 1), X.dtype)
        for number, (feature, answers) in enumerate(placed):
            values[number, :, answers] = feature
        possible = np.tile(np.append(sizes > 0, True), (X.shape[0], 1))
        return ChoiceFeatures(values, possible, log_lengths(X)), parts[0][0][0]

    def _ridge_features(
        self, ridge: RelevanceRidge, X: sparse.csr_array, sizes: Indices
    ) -> list[tuple[list[Floats], list[Floats]]]:
        """Pairs of features for each label and for an unseen one, in the order of the weights in model files."""
        similarities = ridge.similarities(X)
        scores = ridge.scores(similarities)
        nearest = group_maxima(similarities, ridge.groups_, len(sizes), 0)
        top = nearest.max(axis=1)
        for_labels = [
            scores,
            np.log(np.maximum(scores, 0) + 0.02),
            nearest / np.maximum(top, 1e-6)[:, None],
            np.log(np.maximum(sizes, 1)),
            *(self.sites_.neighbour_features(scores, sizes) if self.sites_ else []),
        ]
        for_unseen = [np.ones(len(scores)), top, log_lengths(X) - np.log(self.n_features_in_) / 2]
        # A uniform chancery gives its own texts a high score, so it should ask more of a text than a varied one.
        # An unseen place, which lies between the known ones, has a strong runner-up.
        runner_up = np.partition(scores, -2, axis=1)[:, -2]
        return [(for_labels, for_unseen), ([scores / ridge.own_scores_, np.log(ridge.own_scores_)], [runner_up])]

    def _calibrate(
        self, features: ChoiceFeatures, scores: Floats, answers: Indices, labels: Indices, sample_weight: Floats
    ) -> None:
        """On held-out texts. An answer is the text's label, or "unseen" where its fold hid the whole label."""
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
        posterior = self.logit_.probabilities(features)
        right = (posterior[:, :-1].argmax(axis=1) == answers)[whole & ~is_unseen]
        self.quality_ = {"held_out": len(right), "accuracy": round(float(right.mean()), 3)}
        self.smoothing_ = smoothing_rate(posterior[whole, :-1], answers[whole], sample_weight[whole])
        self._set_threshold(posterior[whole], answers[whole])
        if self.sites_:
            self.sites_.calibrate(scores[is_unseen & whole], labels[is_unseen & whole])

    def _set_threshold(self, posterior: Floats, answers: Indices) -> None:
        scores, is_unseen = self._log_ratios(posterior), answers == len(self.sizes_)
        scores[~self._eligible(posterior)] = -np.inf
        judged = np.intersect1d(answers, np.flatnonzero(self.sizes_ >= min(2 * ESTABLISHED, self.sizes_.max())))
        belongs, unseen = answers[~is_unseen, None] == judged, scores[is_unseen].max(axis=1, initial=-np.inf)
        own = scores[~is_unseen][:, judged]
        if self.reject_unseen is None and belongs.any() and self.method in methods.WRITER_METHODS:
            self.threshold_ = writer_threshold(own[belongs])
        else:
            self.threshold_ = best_threshold(own, belongs, unseen, self.reject_unseen)
        if len(unseen) and not (isinstance(self.scorer_, Scorer) and self.scorer_.decides):
            self.quality_["unseen_rejected"] = round(float(np.mean(unseen <= self.threshold_)), 3)

    def _log_ratios(self, posterior: Floats) -> Floats:
        """How much the text raises each label's odds: the logarithm of a likelihood ratio."""
        probabilities = np.clip(posterior[:, :-1], 1e-30, 1 - 1e-12)
        sizes = self.sizes_ if self.scorer_.favours_common else np.ones_like(self.sizes_)
        return np.log(probabilities / (1 - probabilities) * (sizes.sum() / sizes - 1))

    def _eligible(self, posterior: Floats) -> Mask:
        """A label with few texts is ranked, but accepted only when it is likelier than all the others together."""
        return (self.sizes_ >= ESTABLISHED) | (posterior[:, :-1] > 0.5)

    def _shift_prior(self, unseen_prior: float, posterior: Floats) -> Floats:
        """Prior shift: the logit's probabilities, for another prior of an unseen label than it was fitted with."""
        shifted = posterior.copy()
        shifted[:, -1] *= _odds(unseen_prior) / _odds(self.fitted_unseen_prior_)
        return shifted / shifted.sum(axis=1, keepdims=True)


def _odds(share: float) -> float:
    return share / (1 - share)
