"""Verifiers for a label such as the place: probabilities, verdicts, and "none of these"."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from typing_extensions import Self

from varkit.arrays import Floats, Indices, Mask, group_numbers
from varkit.classify.methods import catalogue as methods
from varkit.classify.methods.thesis import Scorer
from varkit.classify.opinions import Opinions
from varkit.classify.sites import Sites
from varkit.classify.threshold import best_threshold, writer_threshold
from varkit.errors import InputError, some
from varkit.learn.calibration import lapse_rate, with_lapses
from varkit.learn.conditional_logit import ChoiceFeatures, ConditionalLogit, sizes_of
from varkit.learn.estimator import Estimator, as_matrix
from varkit.learn.matrices import group_maxima, one_hot
from varkit.learn.ridge import RelevanceRidge
from varkit.learn.training_set import ESTABLISHED, FOLDS, TrainingSet, established
from varkit.progress import tracked

MAX_LABELS = 3000
# The share of texts expected from labels that the model has not seen. Probabilities go by the training corpus,
# with a floor. Positions are warier, since real unknowns are often from an unseen place, and so are verdicts
# where the corpus has too few rare labels to go by.
LEAST_STRANGER_SHARE = 0.05
WARY_SHARE = 0.3
POSITION_SHARE = 0.5
ENOUGH_STRANGERS = 50


class Judgement(NamedTuple):
    """Texts by labels. With `elsewhere`, the chance of a label never seen, each row of probabilities makes 1."""

    probabilities: Floats
    elsewhere: Floats
    scores: Floats
    accepted: Mask
    positions: Floats | None  # latitude, longitude, radius in kilometres


class _Trial(NamedTuple):
    signs: ChoiceFeatures
    answers: Indices
    importance: Floats
    shares: Floats
    labels: Indices


@dataclass(eq=False, repr=False)
class Verifier(Estimator):
    """`bounds` are the columns at which the sets of features start and end, for the method `vote`.

    `reject_unseen` is the share of texts from unseen labels that no verifier should accept; see `best_threshold`.
    """

    method: str = methods.DEFAULT_METHOD
    bounds: Sequence[int] = ()
    reject_unseen: float | None = None
    classes_: NDArray[Any] = field(init=False)
    n_features_in_: int = field(init=False)
    sizes_: Indices = field(init=False)
    sites_: Sites | None = field(init=False)
    scorer_: RelevanceRidge | Scorer = field(init=False)
    pool_: ConditionalLogit = field(init=False)
    threshold_: float = field(init=False)
    stranger_share_: float = field(init=False)
    pooled_share_: float = field(init=False)  # of strangers, among the texts that the pool was fitted on
    quality_: dict[str, float] = field(init=False)
    opinions_: Opinions | None = field(init=False, default=None)
    lapse_: float = field(init=False, default=0.0)  # see `lapse_rate`

    def fit(self, X: Any, y: Any, *, positions: Floats | None = None) -> Self:
        """X is a matrix, or a `TrainingSet`. A label may be None, and a position (latitude, longitude) NaN."""
        training = X if isinstance(X, TrainingSet) else TrainingSet(X, strata=group_numbers(np.ravel(y).tolist()))
        labels = self._encode(training.values(y))
        self.n_features_in_ = training.X.shape[1]
        self.sites_ = None if positions is None else Sites.of(labels, self.sizes_, positions)
        folds = training.folds(labels >= 0)
        folds = self._with_strangers(labels, folds)
        trials: list[_Trial] = []
        for held in tracked([*folds, np.array([], np.intp)], "Learning labels"):
            kept = labels.copy()
            kept[held] = -1
            sizes = np.bincount(kept[kept >= 0], minlength=len(self.classes_))
            self.scorer_ = self._learn(training, kept, sizes)
            self.opinions_ = _opinions(training.views, kept, sizes) if training.views else None
            if len(held):
                rows, probes, views, importance = training.probes(held, labels >= 0)
                signs, shares = self._signs(probes, views, sizes)
                answers = np.where(sizes[labels[rows]] > 0, labels[rows], len(sizes))
                trials.append(_Trial(signs, answers, importance, shares, labels[rows]))
        self._calibrate(trials)
        return self

    def judge(self, X: Any, views: Sequence[sparse.csr_array] = ()) -> Judgement:
        """`views` are like those of the `TrainingSet`, if it had any."""
        self._require_fitted()
        signs, shares = self._signs(as_matrix(X, self.n_features_in_), views, self.sizes_)
        signs.possible[:, -1] = self.stranger_share_ > 0
        pooled = self.pool_.probabilities(signs)
        scores = self._log_ratios(pooled)
        if isinstance(self.scorer_, Scorer) and self.scorer_.decides:
            accepted = self.scorer_.accepts(shares)
        else:
            accepted = (scores > self.threshold_) & self._eligible(pooled)
        positions = self.sites_.locate(self._expecting(POSITION_SHARE, pooled), shares) if self.sites_ else None
        if positions is not None and self.sites_ and not self.stranger_share_:  # nothing shows how near is near
            positions[:, 2] = np.maximum(positions[:, 2], self.sites_.usual_distance_)
        expected = self._expecting(self.stranger_share_, pooled)
        return Judgement(with_lapses(expected[:, :-1], self.lapse_), expected[:, -1], scores, accepted, positions)

    def predict_proba(self, X: Any) -> Floats:
        """Given that the text has one of `classes_`, as scikit-learn expects."""
        probabilities = np.maximum(self.judge(X).probabilities, 1e-300)
        return probabilities / probabilities.sum(axis=1, keepdims=True)

    def predict(self, X: Any) -> NDArray[Any]:
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def decision_function(self, X: Any) -> Floats:
        """Log probabilities. For two labels, as scikit-learn expects, the second's lead over the first."""
        scores = np.log(self.predict_proba(X))
        return scores if scores.shape[1] > 2 else scores[:, 1] - scores[:, 0]

    def verify(self, X: Any) -> Mask:
        """Texts by labels: whether that label's verifier accepts the text."""
        return self.judge(X).accepted

    def score(self, X: Any, y: Any) -> float:
        return float(np.mean(self.predict(X) == np.asarray(y)))

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags

        tags = super().__sklearn_tags__()
        tags.estimator_type, tags.classifier_tags, tags.target_tags.required = (
            "classifier",
            ClassifierTags(),
            True,
        )
        return tags

    def _encode(self, values: list[Any]) -> Indices:
        names = sorted({value for value in values if value is not None})
        if len(names) < 2:
            found = f"only {names[0]!r}" if names else "none"
            raise InputError(
                f"Telling labels apart takes at least two, and the texts have {found}. Add texts of another."
            )
        if len(names) > MAX_LABELS:
            raise InputError(f"{len(names):,} labels are more than the limit of {MAX_LABELS:,}. Merge the rarest.")
        numbers = {name: number for number, name in enumerate(names)}
        labels = np.array([numbers.get(value, -1) for value in values])
        self.classes_, self.sizes_ = np.array(names), np.bincount(labels[labels >= 0])
        if self.sizes_.max() < 2:
            raise InputError(
                f"No label has more than one text ({some(list(map(str, names)))}). Add more texts of each."
            )
        return labels

    def _with_strangers(self, labels: Indices, folds: list[Indices]) -> list[Indices]:
        """The folds, and others that hide whole labels, unless they hide enough rare ones as it is."""
        counts = np.array([np.bincount(labels[held] + 1, minlength=len(self.sizes_) + 1)[1:] for held in folds])
        natural = counts[counts == self.sizes_].sum()
        self.stranger_share_ = float(np.clip(natural / counts.sum(), LEAST_STRANGER_SHARE, 0.9))
        self.pooled_share_ = self.stranger_share_ if natural >= ENOUGH_STRANGERS else WARY_SHARE
        if len(self.sizes_) < 3:  # a model of one label shows nothing about a model of two
            self.stranger_share_ = 0
        if natural >= ENOUGH_STRANGERS or not self.stranger_share_:
            return folds
        rank = np.where(labels >= 0, np.argsort(np.argsort(self.sizes_, kind="stable"))[labels], -1)
        if len(folds) == 1 and len(self.sizes_) > 4 * FOLDS:  # in a large corpus, one fit serves both ends
            return [np.union1d(folds[0], np.flatnonzero((rank % (2 * FOLDS) == 0) & (rank < 0.9 * len(self.sizes_))))]
        hidden = [np.flatnonzero((rank >= 0) & (rank % FOLDS == n)) for n in range(len(folds))]
        return folds + [held for held in hidden if len(held)]

    def _learn(self, training: TrainingSet, labels: Indices, sizes: Indices) -> RelevanceRidge | Scorer:
        method = methods.method_name(self.method)
        if method != methods.DEFAULT_METHOD:
            return methods.scorer(method, self.bounds).fit(training.X, labels, len(sizes))
        return RelevanceRidge().fit(training, labels, np.eye(len(sizes))[:, established(sizes)])

    def _signs(
        self, X: sparse.csr_array, views: Sequence[sparse.csr_array], sizes: Indices
    ) -> tuple[ChoiceFeatures, Floats]:
        """And the labels' shares, which are the first sign."""
        if isinstance(self.scorer_, Scorer):
            parts = [self.scorer_.signs(X, sizes)]
        else:
            parts = self._ridge_signs(self.scorer_, X, sizes)
        if self.opinions_:
            scores = np.zeros((len(views), X.shape[0], len(sizes)), np.float32)
            scores[:, :, established(sizes)] = self.opinions_.scores(views)
            parts.append((list(scores), []))
        values = np.concatenate([_laid_out(*part, X.shape[0], len(sizes)) for part in parts])
        return ChoiceFeatures(values, np.tile(np.append(sizes > 0, True), (X.shape[0], 1)), sizes_of(X)), parts[0][0][0]

    def _ridge_signs(
        self, ridge: RelevanceRidge, X: sparse.csr_array, sizes: Indices
    ) -> list[tuple[list[Floats], list[Floats]]]:
        """Pairs of what speaks for each label and what speaks for none, in the order of stored pools' weights."""
        similarities = ridge.similarities(X)
        shares = ridge.shares(similarities)
        nearest = group_maxima(similarities, ridge.groups_, len(sizes), 0)
        top = nearest.max(axis=1)
        for_labels = [
            shares,
            np.log(np.maximum(shares, 0) + 0.02),
            nearest / np.maximum(top, 1e-6)[:, None],
            np.log(np.maximum(sizes, 1)),
            *(self.sites_.neighbour_signs(shares, sizes) if self.sites_ else []),
        ]
        for_elsewhere = [np.ones(len(shares)), top, sizes_of(X) - np.log(self.n_features_in_) / 2]
        # A uniform chancery gives its own texts a high share, so it should ask more of a text than a varied one.
        # A stranger, who lies between the known places, has a strong runner-up.
        runner_up = np.partition(shares, -2, axis=1)[:, -2]
        return [(for_labels, for_elsewhere), ([shares / ridge.usual_, np.log(ridge.usual_)], [runner_up])]

    def _calibrate(self, trials: list[_Trial]) -> None:
        signs = ChoiceFeatures.joined([trial.signs for trial in trials])
        answers, importance, shares, labels = (np.concatenate(part) for part in list(zip(*trials, strict=True))[1:])
        whole, strange = importance == 1, answers == len(self.sizes_)
        if strange.all():
            raise InputError("No label is left when its texts are held out. Each needs texts in two groups or more.")
        if strange.any() and self.stranger_share_:
            importance[strange] *= _odds(self.pooled_share_) * importance[~strange].sum() / importance[strange].sum()
        else:
            importance[strange] = self.stranger_share_ = 0
            signs.possible[:, -1] = False
        self.pool_ = ConditionalLogit(self.scorer_.supporting).fit(signs, answers, importance)
        pooled = self.pool_.probabilities(signs)
        right = (pooled[:, :-1].argmax(axis=1) == answers)[whole & ~strange]
        self.quality_ = {"held_out": len(right), "accuracy": round(float(right.mean()), 3)}
        self.lapse_ = lapse_rate(pooled[whole, :-1], answers[whole], importance[whole])
        self._set_threshold(pooled[whole], answers[whole])
        if self.sites_:
            self.sites_.calibrate(shares[strange & whole], labels[strange & whole])

    def _set_threshold(self, pooled: Floats, answers: Indices) -> None:
        scores, strange = self._log_ratios(pooled), answers == len(self.sizes_)
        scores[~self._eligible(pooled)] = -np.inf
        judged = np.intersect1d(answers, np.flatnonzero(self.sizes_ >= min(2 * ESTABLISHED, self.sizes_.max())))
        belongs, strangers = answers[~strange, None] == judged, scores[strange].max(axis=1, initial=-np.inf)
        own = scores[~strange][:, judged]
        if self.reject_unseen is None and belongs.any() and self.method in methods.WRITER_METHODS:
            self.threshold_ = writer_threshold(own[belongs])
        else:
            self.threshold_ = best_threshold(own, belongs, strangers, self.reject_unseen)
        if len(strangers) and not (isinstance(self.scorer_, Scorer) and self.scorer_.decides):
            self.quality_["unseen_rejected"] = round(float(np.mean(strangers <= self.threshold_)), 3)

    def _log_ratios(self, pooled: Floats) -> Floats:
        """How much the text raises each label's odds: the logarithm of a likelihood ratio."""
        probabilities = np.clip(pooled[:, :-1], 1e-30, 1 - 1e-12)
        sizes = self.sizes_ if self.scorer_.favours_common else np.ones_like(self.sizes_)
        return np.log(probabilities / (1 - probabilities) * (sizes.sum() / sizes - 1))

    def _eligible(self, pooled: Floats) -> Mask:
        """A label with few texts is ranked, but accepted only when it is likelier than all the others together."""
        return (self.sizes_ >= ESTABLISHED) | (pooled[:, :-1] > 0.5)

    def _expecting(self, stranger_share: float, pooled: Floats) -> Floats:
        """The pool's probabilities, for another share of texts from unseen labels than it was fitted with."""
        shifted = pooled * np.append(np.ones(len(self.sizes_)), _odds(stranger_share) / _odds(self.pooled_share_))
        return shifted / shifted.sum(axis=1, keepdims=True)


def _opinions(views: Sequence[TrainingSet], labels: Indices, sizes: Indices) -> Opinions:
    members = one_hot(labels[labels >= 0], len(sizes))[:, established(sizes)]
    return Opinions().fit(views, labels >= 0, members.toarray())


def _laid_out(for_labels: Sequence[Floats], for_elsewhere: Sequence[Floats], texts: int, labels: int) -> Floats:
    """Signs by texts by answers. The last answer is "elsewhere"."""
    values = np.zeros((len(for_labels) + len(for_elsewhere), texts, labels + 1), np.float32)
    for number, sign in enumerate(for_labels):
        values[number, :, :-1] = sign
    for number, sign in enumerate(for_elsewhere, len(for_labels)):
        values[number, :, -1] = sign
    return values


def _odds(share: float) -> float:
    return share / (1 - share)
