"""Verifiers for a label such as the place: probabilities, verdicts, and "none of these"."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from varkit.corpus.stream import Indices, numbered
from varkit.errors import InputError, some
from varkit.progress import tracked
from varkit.verify import geography, methods
from varkit.verify.estimator import Estimator, Floats, Mask, as_matrix, learned
from varkit.verify.matrices import group_maxima, membership
from varkit.verify.measures import error_rates
from varkit.verify.pooling import Pool, Signs, sizes_of
from varkit.verify.ridge import RelevanceRidge
from varkit.verify.training import FOLDS, Training
from varkit.verify.thesis import Scorer

MAX_LABELS = 3000
# A label with fewer texts is ranked, but accepted only when it is likelier than all the others together.
ESTABLISHED = 5
FOCUS_LABELS = 96
# The least share of texts that is expected to come from a label the model has not seen.
STRANGER_SHARE = 0.05
# What accepting such a text costs when the threshold is set, beside an FRF of 1.
STRANGER_COST = 0.05
THRESHOLDS = np.arange(-3, 9, 0.1)
NEIGHBOURHOODS = (0.1, 0.3)  # as shares of the usual distance between two texts


class Judgement(NamedTuple):
    """Texts by labels. With `elsewhere`, the chance of a label never seen, each row of probabilities makes 1."""

    probabilities: Floats
    elsewhere: Floats
    scores: Floats
    accepted: Mask
    positions: Floats | None  # latitude, longitude, radius in kilometres


class _Trial(NamedTuple):
    signs: Signs
    answers: Indices
    importance: Floats
    shares: Floats
    labels: Indices


@dataclass(eq=False)
class Verifier(Estimator):
    """`bounds` are the columns at which the sets of features start and end, for the method `vote`."""

    method: str = methods.DEFAULT_METHOD
    bounds: Sequence[int] = ()
    classes_: NDArray[Any] = learned()
    n_features_in_: int = learned()
    sizes_: Indices = learned()
    sites_: Floats | None = learned()
    scorer_: RelevanceRidge | Scorer = learned()
    pool_: Pool = learned()
    threshold_: float = learned()
    usual_distance_: float = learned()
    stranger_errors_: Floats = learned()
    stranger_share_: float = learned()
    quality_: dict[str, float] = learned()

    def fit(self, X: Any, y: Any, *, positions: Floats | None = None) -> Self:
        """X is a matrix, or a `Training`. A label may be None, and a position (latitude, longitude) NaN."""
        training = X if isinstance(X, Training) else Training(X, strata=numbered(np.ravel(y).tolist()))
        labels = self._encode(training.values(y))
        self.n_features_in_ = training.X.shape[1]
        self._place_sites(labels, positions)
        folds = training.folds(labels >= 0)
        folds += self._stranger_folds(labels, folds)
        trials: list[_Trial] = []
        for held in tracked([*folds, np.array([], np.intp)], "Training"):
            kept = labels.copy()
            kept[held] = -1
            sizes = np.bincount(kept[kept >= 0], minlength=len(self.classes_))
            self.scorer_ = self._learn(training, kept, sizes)
            if len(held):
                rows, view, importance = training.probes(held, labels >= 0)
                signs, shares = self._signs(view, sizes)
                answers = np.where(sizes[labels[rows]] > 0, labels[rows], len(sizes))
                trials.append(_Trial(signs, answers, importance, shares, labels[rows]))
        self._calibrate(trials)
        return self

    def judge(self, X: Any) -> Judgement:
        self._require_fitted()
        signs, shares = self._signs(as_matrix(X, self.n_features_in_), self.sizes_)
        signs.possible[:, -1] = self.stranger_share_ > 0
        pooled = self.pool_.probabilities(signs)
        probabilities, scores = pooled[:, :-1], self._log_ratios(pooled)
        own = self.scorer_.accepts(shares) if isinstance(self.scorer_, Scorer) else None
        accepted = self._accepted(pooled, scores, self.threshold_) if own is None else own
        return Judgement(probabilities, pooled[:, -1], scores, accepted, self._locate(pooled, shares))

    def predict_proba(self, X: Any) -> Floats:
        """Given that the text has one of `classes_`, as scikit-learn expects."""
        probabilities = np.maximum(self.judge(X).probabilities, 1e-300)
        return np.asarray(probabilities / probabilities.sum(axis=1, keepdims=True))

    def predict(self, X: Any) -> NDArray[Any]:
        best = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[best])

    def verify(self, X: Any) -> Mask:
        """Texts by labels: whether that label's verifier accepts the text."""
        return self.judge(X).accepted

    def score(self, X: Any, y: Any) -> float:
        return float(np.mean(self.predict(X) == np.asarray(y)))

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags

        tags = super().__sklearn_tags__()
        tags.estimator_type, tags.classifier_tags, tags.target_tags.required = "classifier", ClassifierTags(), True
        return tags

    def _encode(self, values: list[Any]) -> Indices:
        names = sorted({value for value in values if value is not None})
        if len(names) < 2:
            found = f"only {names[0]!r}" if names else "none"
            raise InputError(f"Telling labels apart takes at least two, and the texts have {found}. Add texts of another.")
        if len(names) > MAX_LABELS:
            raise InputError(f"{len(names):,} labels are more than the limit of {MAX_LABELS:,}. Merge the rarest.")
        numbers = {name: number for number, name in enumerate(names)}
        labels = np.array([numbers.get(value, -1) for value in values])
        self.classes_, self.sizes_ = np.array(names), np.bincount(labels[labels >= 0])
        if self.sizes_.max() < 2:
            raise InputError(f"No label has more than one text ({some(list(map(str, names)))}). Add more texts of each.")
        return labels

    def _place_sites(self, labels: Indices, positions: Floats | None) -> None:
        """A label lies in the middle of its texts. One without coordinates has the zero vector."""
        self.sites_, self.usual_distance_ = None, 0
        if positions is None:
            return
        sites = geography.centre(membership(labels, len(self.classes_)).T, np.nan_to_num(geography.to_vectors(positions)))
        sizes = self.sizes_ * sites.any(axis=1)
        if len(np.unique(sites[sizes > 0].round(6), axis=0)) > 1 and sizes.sum() > self.sizes_.sum() / 2:
            self.sites_ = sites
            distances = self._site_distances().reshape(1, -1)
            pairs = np.outer(sizes, sizes).reshape(1, -1) * (distances > 0.1)
            self.usual_distance_ = float(geography.weighted_quantile(distances, pairs, 0.5)[0])

    def _site_distances(self) -> Floats:
        assert self.sites_ is not None
        return np.asarray(geography.EARTH_RADIUS_KM * np.arccos(np.clip(self.sites_ @ self.sites_.T, -1, 1)))

    def _stranger_folds(self, labels: Indices, folds: list[Indices]) -> list[Indices]:
        """Folds that hide whole labels, unless the ordinary folds hold enough texts whose label they hide."""
        counts = np.array([np.bincount(labels[held] + 1, minlength=len(self.sizes_) + 1)[1:] for held in folds])
        natural = counts[counts == self.sizes_].sum()
        self.stranger_share_ = max(natural / counts.sum(), STRANGER_SHARE)
        if len(self.sizes_) < 3:  # a model of one label shows nothing about a model of two
            self.stranger_share_ = 0
        if natural >= 50 or not self.stranger_share_:
            return []
        rank = np.argsort(np.argsort(self.sizes_, kind="stable"))
        hidden = [np.flatnonzero((labels >= 0) & (rank[labels] % FOLDS == n)) for n in range(len(folds))]
        return [held for held in hidden if len(held)]

    def _learn(self, training: Training, labels: Indices, sizes: Indices) -> RelevanceRidge | Scorer:
        method = methods.method_name(self.method)
        if method != methods.DEFAULT_METHOD:
            return methods.thesis_scorer(method, self.bounds).fit(training.X, labels, len(sizes))
        largest = np.argsort(-sizes, kind="stable")[:FOCUS_LABELS]
        established = largest[sizes[largest] >= ESTABLISHED]
        return RelevanceRidge().fit(training, labels, np.eye(len(sizes))[:, established if len(established) > 1 else largest])

    def _signs(self, X: sparse.csr_array, sizes: Indices) -> tuple[Signs, Floats]:
        """The last answer is "elsewhere"."""
        amount = sizes_of(X)
        if isinstance(self.scorer_, Scorer):
            shares = self.scorer_.scores(X)
            for_labels, for_elsewhere = [shares], [np.ones(len(shares))]
        else:
            similarities = self.scorer_.similarities(X)
            shares = self.scorer_.shares(similarities)
            nearest = group_maxima(similarities, self.scorer_.groups_, len(sizes), 0)
            top = nearest.max(axis=1)
            for_labels = [shares, np.log(np.maximum(shares, 0) + 0.02), nearest / np.maximum(top, 1e-6)[:, None]]
            for_labels += [np.log(np.maximum(sizes, 1)), *self._neighbour_signs(shares, sizes)]
            for_elsewhere = [np.ones(len(shares)), top, amount - np.log(self.n_features_in_) / 2]
        values = np.zeros((len(for_labels) + len(for_elsewhere), len(shares), len(sizes) + 1), np.float32)
        for number, sign in enumerate(for_labels):
            values[number, :, :-1] = sign
        values[len(for_labels) :, :, -1] = for_elsewhere
        return Signs(values, np.tile(np.append(sizes > 0, True), (len(shares), 1)), amount), shares

    def _neighbour_signs(self, shares: Floats, sizes: Indices) -> list[Floats]:
        """A place is likelier when its neighbours score well, which is what helps a place with few texts."""
        if self.sites_ is None:
            return []
        distances, signs = self._site_distances(), []
        np.fill_diagonal(distances, 0)
        for reach in NEIGHBOURHOODS:
            nearness = np.exp(-np.minimum(distances / (reach * self.usual_distance_), 30)).astype(np.float32)
            signs += [shares @ nearness, np.log(sizes / sizes.sum() @ nearness + 1e-4)]
        return signs

    def _calibrate(self, trials: list[_Trial]) -> None:
        signs = Signs.joined([trial.signs for trial in trials])
        answers, importance, shares, labels = (np.concatenate(part) for part in list(zip(*trials, strict=True))[1:])
        whole, strange = importance == 1, answers == len(self.sizes_)
        self.stranger_share_ *= bool(strange.any())
        odds = self.stranger_share_ / (1 - self.stranger_share_) if self.stranger_share_ < 1 else 1
        importance[strange] *= odds * max(importance[~strange].sum(), 1) / max(importance[strange].sum(), 1e-9)
        signs.possible[:, -1] = self.stranger_share_ > 0
        self.pool_ = Pool(supporting=1 if isinstance(self.scorer_, Scorer) else 3).fit(signs, answers, importance)
        pooled = self.pool_.probabilities(signs)
        self.threshold_ = self._best_threshold(pooled[whole], answers[whole])
        right = (pooled[:, :-1].argmax(axis=1) == answers)[whole & ~strange]
        self.quality_ = {"held_out": len(right), "accuracy": round(float(right.sum() / max(len(right), 1)), 3)}
        self.stranger_errors_ = np.zeros(0)
        if self.sites_ is not None:
            tried = strange & whole & self.sites_[labels].any(axis=1)
            errors = geography.kilometres(self._by_dialect(shares[tried]), self.sites_[labels[tried]])
            self.stranger_errors_ = np.quantile(errors, np.linspace(0.01, 0.99, 50)) if tried.any() else errors

    def _best_threshold(self, pooled: Floats, answers: Indices) -> float:
        scores, strange = self._log_ratios(pooled), answers == len(self.sizes_)
        judged = np.intersect1d(answers, np.flatnonzero(self.sizes_ >= min(2 * ESTABLISHED, self.sizes_.max())))
        if not len(judged):
            return 0.0

        def cost(threshold: float) -> float:
            accepted = self._accepted(pooled, scores, threshold)
            frf = error_rates(accepted[~strange][:, judged], answers[~strange, None] == judged)[2].mean()
            return float(frf + STRANGER_COST * accepted[strange].any(axis=1).sum() / max(strange.sum(), 1))

        # Few held-out texts make the cost jagged, so the threshold is taken where it is low all around.
        smoothed = np.convolve(np.pad([cost(threshold) for threshold in THRESHOLDS], 5, "edge"), np.ones(11), "valid")
        return float(np.median(THRESHOLDS[smoothed <= smoothed.min() + 1e-9]))

    def _log_ratios(self, pooled: Floats) -> Floats:
        """How much the text raises each label's odds: the logarithm of a likelihood ratio."""
        probabilities = np.clip(pooled[:, :-1], 1e-30, 1 - 1e-12)
        return np.asarray(np.log(probabilities / (1 - probabilities) * (self.sizes_.sum() / self.sizes_ - 1)))

    def _accepted(self, pooled: Floats, scores: Floats, threshold: float) -> Mask:
        return np.asarray((scores > threshold) & ((self.sizes_ >= ESTABLISHED) | (pooled[:, :-1] > 0.5)))

    def _by_dialect(self, shares: Floats) -> Floats:
        """Where a text would lie between the known places, if it is from none of them."""
        assert self.sites_ is not None
        located = np.where(self.sites_.any(axis=1), shares - np.median(shares, axis=1, keepdims=True), 0)
        return geography.centre(np.maximum(located, 0) ** 2 + 1e-9, self.sites_)

    def _locate(self, pooled: Floats, shares: Floats) -> Floats | None:
        """The middle of all the possibilities, and the radius that holds nine tenths of them."""
        if self.sites_ is None:
            return None
        located = self.sites_.any(axis=1)
        known = pooled[:, :-1] * located
        # Unknown texts come from unseen places far more often than a training corpus suggests: take even odds.
        boost = (1 - self.stranger_share_) / self.stranger_share_ if 0 < self.stranger_share_ < 0.5 else 1
        unknown = (pooled[:, -1] * boost + pooled[:, :-1] @ ~located + 1e-12)[:, None]
        dialect = self._by_dialect(shares)
        middle = known @ self.sites_ + unknown * dialect
        middle /= np.maximum(np.linalg.norm(middle, axis=1, keepdims=True), 1e-30)
        errors = self.stranger_errors_ if len(self.stranger_errors_) else np.array([self.usual_distance_])
        distances = [
            geography.kilometres(middle[:, None], self.sites_),
            np.hypot(geography.kilometres(middle, dialect)[:, None], errors),
        ]
        weights = np.hstack([known, np.repeat(unknown / len(errors), len(errors), axis=1)])
        radius = geography.weighted_quantile(np.hstack(distances), weights, geography.LEVEL)
        return np.column_stack([geography.to_positions(middle), np.maximum(radius, geography.LEAST_RADIUS_KM)])
