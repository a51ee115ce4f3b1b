"""From texts to verdicts: a vectoriser, the out-of-domain check, a verifier for each label, and a dater."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from typing_extensions import Self

from varkit.arrays import Floats, Indices, group_numbers
from varkit.classify import sites
from varkit.classify.attestations import AttestationIndex
from varkit.classify.dater import FOCUS_YEARS, LEVEL, DatePrediction, Dater
from varkit.classify.domain import MIN_WORDS, Domain
from varkit.classify.features.vectoriser import DEFAULT_FEATURES, Features
from varkit.classify.methods import catalogue as methods
from varkit.classify.stacking import MAX_STACKED_TEXTS, AuxiliaryViews
from varkit.classify.targets import Targets, target_fields
from varkit.classify.verdicts import DateVerdict, EstimatedPosition, Evidence, LabelVerdict, Ranked, Verdict
from varkit.classify.verifier import LabelPrediction, Verifier
from varkit.corpus.document import Document, Word
from varkit.corpus.stream import WordStream
from varkit.corpus.texts import Texts, as_documents
from varkit.errors import InputError, UsageError
from varkit.learn.estimator import Estimator, as_targets, default_score, sklearn_tags
from varkit.learn.matrices import in_threads
from varkit.learn.training_set import TrainingSet
from varkit.progress import tracked
from varkit.storage.records import stored_as

TEXTS_AT_ONCE = 1000
RANKED = 20
EVIDENCE = 10
DATING_CLAUSE_WORDS = 40


class Inference(NamedTuple):
    """The numbers behind the verdicts on some texts. `refusals` say why a text is out of domain, if it is."""

    X: sparse.csr_array
    refusals: list[str | None]
    labels: dict[str, LabelPrediction]
    date: DatePrediction | None


@stored_as(attestations_="atlas_")
@dataclass(eq=False, repr=False)
class Classifier(Estimator):
    """A text pipeline. `fit(texts, y)` learns the labels in `y`, or with `labels="date"` its years.

    `fit(documents)` learns the fields in `labels` from the metadata, by default place and date, and `predict` then
    gives verdicts. See `Features` and `Verifier` for the other parameters.
    """

    labels: Sequence[str] = ()
    features: str | Sequence[str] | None = None
    method: str | None = None
    rules: Sequence[Sequence[str]] | None = None
    name_tags: Sequence[str] = ()
    reject_unseen: float | None = None
    features_: Features = field(init=False)
    domain_: Domain = field(init=False)
    verifiers_: dict[str, Verifier] = field(init=False)
    dater_: Dater | None = field(init=False)
    attestations_: AttestationIndex | None = field(init=False)
    views_: AuxiliaryViews | None = field(init=False)
    fingerprints_: list[str] = field(init=False)
    summary_: dict[str, Any] = field(init=False)
    _has_y = False  # no field, since a model file holds only what was learned from metadata

    def fit(self, X: Texts, y: Any = None, *, groups: Sequence[Hashable] | None = None) -> Self:
        """Texts with the same value in `groups` are held out together for calibration."""
        stream, fields = WordStream.of(X), target_fields(self.labels)
        groups = None if groups is None else as_targets(groups, len(stream))
        if y is None:
            if not any(document.metadata for document in stream.documents):
                raise UsageError("The texts have no metadata to learn from. Give their labels: fit(texts, y).")
            return self.fit_targets(stream, Targets.of(stream.documents, fields), groups)
        if len(fields) > 1:
            raise UsageError(f"y holds one label, but labels names {' and '.join(fields)}. Leave out y, or labels.")
        name, values = next(iter(fields), "label"), as_targets(y, len(stream))
        self._fit(stream, Targets({}, values, None) if name == "date" else Targets({name: values}, None, None), groups)
        self._has_y, self.attestations_ = True, None
        return self

    def fit_targets(
        self, stream: WordStream, targets: Targets, groups: Sequence[Hashable] | None, *, explainable: bool = True
    ) -> Self:
        if (stream.lengths >= MIN_WORDS).sum() < 2:
            raise InputError(f"The texts are too short to learn from: they need {MIN_WORDS} words or more.")
        self._fit(stream, targets, groups)
        self._has_y, self.attestations_ = False, AttestationIndex().fit(stream, targets) if explainable else None
        return self

    def _fit(self, stream: WordStream, targets: Targets, groups: Sequence[Hashable] | None) -> None:
        method, names, weighting = self.settings()
        self.features_ = Features(names, weighting, self.rules, self.name_tags)
        X, self.fingerprints_ = self.features_.fit_transform(stream), stream.fingerprints()
        # A text that is there twice would vouch for itself if the copies fell in different folds.
        groups = groups or self.fingerprints_
        self.domain_ = Domain().fit(stream, group_numbers(groups))
        excerpts = partial(_excerpts, stream)
        training = TrainingSet(X, lambda rows: self.features_.transform(excerpts(rows)), groups, targets.strata())
        # Features that the user has narrowed down must stay all that the model reads.
        is_default = method == methods.DEFAULT_METHOD and {*names} >= {*DEFAULT_FEATURES}
        stacks = is_default and len(stream) <= MAX_STACKED_TEXTS
        self.views_ = AuxiliaryViews(self.name_tags).fit(stream, training, excerpts) if stacks else None
        bounds, places = self.features_.bounds_, targets.labels.get("place")
        self.verifiers_ = {
            name: Verifier(method, bounds, self.reject_unseen).fit(
                training, values, positions=targets.positions if name == "place" else None
            )
            for name, values in targets.labels.items()
        }
        self.dater_ = Dater(method, bounds).fit(training, targets.years, places=places) if targets.years else None
        years = [year for year in targets.years or () if year is not None]
        self.summary_ = {
            "documents": len(stream),
            "words": len(stream.ids),
            "labels": {name: verifier.by_label(verifier.sizes_) for name, verifier in self.verifiers_.items()},
            "years": [min(years), max(years)] if years else None,
        }

    @property
    def classes_(self) -> NDArray[Any]:
        """Like `predict_proba` and `score`, of the first label if there are several."""
        return self._verifier().classes_

    def predict(self, X: Texts) -> Any:
        """A label or year for every text, even out of domain. Without a `y` in `fit`, the `verdicts`."""
        return self._predict(X) if self._has_y else self.verdicts(X)

    def predict_proba(self, X: Texts) -> Floats:
        """(texts, classes)"""
        verifier = self._verifier()
        return np.concatenate([verifier.infer(*self._transform(batch)).closed_set for batch in self._batches(X)])

    def score(self, X: Texts, y: Any) -> float:
        """Accuracy, or R² for years."""
        return default_score(self._predict(X), y, regression=not self.verifiers_)

    def verdicts(self, X: Texts) -> list[Verdict]:
        return [v for batch in self._batches(X) if len(batch) for v in self.verdicts_of(batch, self.infer(batch))]

    def __sklearn_tags__(self) -> Any:
        return sklearn_tags("regressor" if target_fields(self.labels) == ["date"] else "classifier", on_texts=True)

    def _verifier(self) -> Verifier:
        self._require_fitted()
        if not self.verifiers_:
            raise AttributeError("This Classifier has learned only years, so it has no classes.")
        return next(iter(self.verifiers_.values()))

    def _predict(self, X: Texts) -> NDArray[Any]:
        self._require_fitted()
        if self.dater_ and not self.verifiers_:
            return np.concatenate([self.dater_.infer(*self._transform(batch)).years for batch in self._batches(X)])
        return self.classes_[self.predict_proba(X).argmax(axis=1)]

    def _batches(self, X: Texts) -> Iterator[WordStream]:
        self._require_fitted()
        documents = list(as_documents(X))
        for start in tracked(range(0, len(documents) or 1, TEXTS_AT_ONCE), "Classifying"):
            yield WordStream.of(documents[start : start + TEXTS_AT_ONCE])

    def _transform(self, stream: WordStream) -> tuple[sparse.csr_array, list[sparse.csr_array]]:
        return self.features_.transform(stream), self.views_.transform(stream) if self.views_ else []

    def settings(self) -> methods.MethodSettings:
        return methods.settings(target_fields(self.labels), self.method, self.features)

    def trained_on(self, stream: WordStream) -> list[str]:
        """The ids of the texts that are among the training texts."""
        known = set(self.fingerprints_)
        return [d.id for d, mark in zip(stream.documents, stream.fingerprints(), strict=True) if mark in known]

    def check(self) -> None:
        """Raises if the parts of a loaded model do not fit together."""
        self.infer(WordStream.of([Document.of_lines("", [[Word("text", "noun", "text")]])]))

    def infer(self, stream: WordStream) -> Inference:
        X, views = self._transform(stream)
        refusals = [
            refusal or (None if features else "none of the features that the model reads occurs in it")
            for refusal, features in zip(self.domain_.refusals(stream), np.diff(X.indptr), strict=True)
        ]
        labels = {name: verifier.infer(X, views) for name, verifier in self.verifiers_.items()}
        return Inference(X, refusals, labels, self.dater_.infer(X, views) if self.dater_ else None)

    def verdicts_of(self, stream: WordStream, found: Inference) -> Iterator[Verdict]:
        evidence = self._evidence(stream, found)
        for row, (document, refusal) in enumerate(zip(stream.documents, found.refusals, strict=True)):
            labels = {
                name: LabelVerdict() if refusal else _label_verdict(v, found.labels[name], row, evidence[name][row])
                for name, v in self.verifiers_.items()
            }
            date = DateVerdict() if found.date else None
            if found.date and not refusal:
                first, last = found.date.intervals[row].tolist()
                date = DateVerdict(int(found.date.years[row]), (first, last), LEVEL, evidence["date"][row])
            yield Verdict(document.id, int(stream.lengths[row]), refusal, labels, date)

    def _evidence(self, stream: WordStream, found: Inference) -> dict[str, list[list[Evidence]]]:
        """Feature attribution: the words that did most for the best label, and for the years around the estimate."""
        jobs: dict[str, Any] = {
            name: (verifier.scorer_, np.eye(len(verifier.classes_)), found.labels[name].probabilities.argmax(axis=1))
            for name, verifier in self.verifiers_.items()
        }
        if self.dater_ and found.date:
            decades, chosen = np.unique(found.date.years // 10 * 10 + 5, return_inverse=True)
            jobs["date"] = self.dater_.scorer_, self.dater_.kernel(FOCUS_YEARS, decades), chosen
        credits = in_threads(lambda job: job[0].credit(found.X, *job[1:]), [*jobs.values()], stream.lengths.sum())
        by_word = zip(jobs, self.features_.credit_words(stream, credits), strict=True)
        return {name: [_top_words(stream, words, row) for row in range(len(stream))] for name, words in by_word}


def _excerpts(stream: WordStream, rows: Indices) -> WordStream:
    """For calibration, texts as unknown ones come: without their dating clause, and then again as a mere fragment."""
    lengths = stream.lengths[rows]
    body = lengths - np.minimum(DATING_CLAUSE_WORDS, lengths // 8)
    random = np.random.default_rng(0)
    least = np.clip(body, 1, MIN_WORDS)
    fragment = np.minimum(least * np.maximum(body / 2 / least, 1) ** random.random(len(rows)), body).astype(np.intp)
    starts = np.append(np.zeros_like(body), random.integers(0, body - fragment + 1))
    return stream.select(np.tile(rows, 2), starts, np.append(body, fragment))


def _label_verdict(verifier: Verifier, found: LabelPrediction, row: int, evidence: list[Evidence]) -> LabelVerdict:
    probabilities, accepted = found.probabilities[row], found.accepted[row]
    order = np.argsort(-probabilities, kind="stable")
    shown = order[(np.arange(len(order)) < RANKED) | accepted[order]]
    columns = (verifier.classes_[shown], probabilities[shown].round(4), accepted[shown])
    ranking = list(map(Ranked, *(column.tolist() for column in columns)))
    position = None
    if found.positions is not None and not np.isnan(found.positions[row, 0]):
        lat, lon, radius = found.positions[row].tolist()
        position = EstimatedPosition(round(lat, 2), round(lon, 2), round(radius), sites.LEVEL)
    elsewhere = round(float(found.elsewhere[row]), 4) if verifier.unseen_prior_ else None
    names = [ranked.label for ranked in ranking if ranked.accepted]
    return LabelVerdict(ranking[0].label, ranking[0].probability, names, ranking, elsewhere, position, evidence)


def _top_words(stream: WordStream, credit: sparse.csr_array, row: int) -> list[Evidence]:
    start, end = credit.indptr[row : row + 2]
    best = start + np.argsort(-credit.data[start:end], kind="stable")[:EVIDENCE]
    found = zip(*(column[best].tolist() for column in (credit.indices, stream.counts.data, credit.data)), strict=True)
    return [Evidence(stream.types[n], int(count), round(weight, 4)) for n, count, weight in found if weight >= 1e-4]
