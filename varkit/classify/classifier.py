"""From documents to verdicts: features, the domain check, a verifier for each label, and a dater."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from typing_extensions import Self

from varkit.arrays import group_numbers
from varkit.classify import sites
from varkit.classify.attestations import Atlas
from varkit.classify.dater import FOCUS_YEARS, LEVEL, Dater, Dating
from varkit.classify.domain import MIN_WORDS, Domain
from varkit.classify.excerpts import excerpts
from varkit.classify.features.vectoriser import DEFAULT_FEATURES, Features, Texts
from varkit.classify.methods import catalogue as methods
from varkit.classify.opinions import MOST_TEXTS, Views
from varkit.classify.targets import Targets
from varkit.classify.verdicts import DateVerdict, EstimatedPosition, Evidence, LabelVerdict, Ranked, Verdict
from varkit.classify.verifier import Judgement, Verifier
from varkit.corpus.document import Document, Word
from varkit.corpus.stream import WordStream
from varkit.errors import InputError
from varkit.learn.estimator import Estimator
from varkit.learn.matrices import in_threads
from varkit.learn.training_set import TrainingSet
from varkit.progress import tracked

TEXTS_AT_ONCE = 1000
RANKED = 20
EVIDENCE = 10


class Findings(NamedTuple):
    """The numbers behind the verdicts on some texts."""

    features: sparse.csr_array
    objections: list[str | None]
    labels: dict[str, Judgement]
    date: Dating | None


@dataclass(eq=False, repr=False)
class Classifier(Estimator):
    """Learns `labels` from the documents' metadata: by default place and date. See `Features` for the rest."""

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
    atlas_: Atlas | None = field(init=False, default=None)
    views_: Views | None = field(init=False, default=None)
    fingerprints_: list[str] = field(init=False)
    summary_: dict[str, Any] = field(init=False)

    def fit(
        self, X: Texts, y: Targets | None = None, *, together: Sequence[Hashable] | None = None, atlas: bool = True
    ) -> Self:
        """Only explanations need the `atlas`."""
        stream = WordStream.of(X)
        targets = y or Targets.of(stream.documents, self.labels)
        if (stream.lengths >= MIN_WORDS).sum() < 2:
            raise InputError(f"The texts are too short to learn from: they need {MIN_WORDS} words or more.")
        method, names, weighting = self.settings()
        self.features_ = Features(names, weighting, self.rules, self.name_tags)
        self.fingerprints_, self.atlas_ = stream.fingerprints(), Atlas().fit(stream, targets) if atlas else None
        # A text that is there twice would vouch for itself if the copies fell in different folds.
        together = together or self.fingerprints_
        self.domain_ = Domain().fit(stream, group_numbers(together))
        training = TrainingSet(
            self.features_.fit_transform(stream),
            lambda rows: self.features_.transform(excerpts(stream, rows)),
            together,
            targets.strata(),
        )
        # Features that the user has narrowed down must stay all that the model reads.
        wants_views = method == methods.DEFAULT_METHOD and set(names) >= set(DEFAULT_FEATURES)
        self.views_ = Views(self.name_tags).fit(stream, training) if wants_views and len(stream) <= MOST_TEXTS else None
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
            "labels": {
                name: dict(zip(v.classes_.tolist(), v.sizes_.tolist(), strict=True))
                for name, v in self.verifiers_.items()
            },
            "years": [min(years), max(years)] if years else None,
        }
        return self

    def settings(self) -> methods.Settings:
        return methods.settings(self.labels, self.method, self.features)

    def quality(self) -> dict[str, dict[str, float]]:
        """On the texts that were held out for calibration."""
        date = {"date": self.dater_.quality_} if self.dater_ else {}
        return {name: verifier.quality_ for name, verifier in self.verifiers_.items()} | date

    def trained_on(self, stream: WordStream) -> list[str]:
        """The ids of the texts that are among the training texts."""
        known = set(self.fingerprints_)
        return [d.id for d, mark in zip(stream.documents, stream.fingerprints(), strict=True) if mark in known]

    def check(self) -> None:
        """Raises if the parts of a loaded model do not fit together."""
        self.examine(WordStream.of([Document.of_lines("", [[Word("text", "noun", "text")]])]))

    def examine(self, stream: WordStream) -> Findings:
        X = self.features_.transform(stream)
        objections = [
            objection or (None if features else "none of the features that the model reads occurs in it")
            for objection, features in zip(self.domain_.objections(stream), np.diff(X.indptr), strict=True)
        ]
        views = self.views_.transform(stream) if self.views_ else []
        labels = {name: verifier.judge(X, views) for name, verifier in self.verifiers_.items()}
        return Findings(X, objections, labels, self.dater_.judge(X, views) if self.dater_ else None)

    def predict(self, X: Iterable[Document | str]) -> list[Verdict]:
        self._require_fitted()
        documents = [Document(str(n), text) if isinstance(text, str) else text for n, text in enumerate(X, 1)]
        starts = tracked(range(0, len(documents), TEXTS_AT_ONCE), "Classifying")
        batches = (WordStream.of(documents[start : start + TEXTS_AT_ONCE]) for start in starts)
        return [verdict for stream in batches for verdict in self.verdicts(stream, self.examine(stream))]

    def verdicts(self, stream: WordStream, found: Findings) -> Iterator[Verdict]:
        evidence = self._evidence(stream, found)
        for row, (document, objection) in enumerate(zip(stream.documents, found.objections, strict=True)):
            labels = {
                name: LabelVerdict() if objection else self._label_verdict(name, judgement, row, evidence[name][row])
                for name, judgement in found.labels.items()
            }
            date = DateVerdict() if found.date else None
            if found.date and not objection:
                first, last = found.date.intervals[row].tolist()
                date = DateVerdict(int(found.date.years[row]), (first, last), LEVEL, evidence["date"][row])
            yield Verdict(document.id, int(stream.lengths[row]), objection, labels, date)

    def _label_verdict(self, name: str, judgement: Judgement, row: int, evidence: list[Evidence]) -> LabelVerdict:
        verifier, probabilities, accepted = (
            self.verifiers_[name],
            judgement.probabilities[row],
            judgement.accepted[row],
        )
        order = np.argsort(-probabilities, kind="stable")
        shown = order[(np.arange(len(order)) < RANKED) | accepted[order]]
        columns = (verifier.classes_[shown], probabilities[shown].round(4), accepted[shown])
        ranking = list(map(Ranked, *(column.tolist() for column in columns)))
        position = None
        if judgement.positions is not None and not np.isnan(judgement.positions[row, 0]):
            lat, lon, radius = judgement.positions[row].tolist()
            position = EstimatedPosition(round(lat, 2), round(lon, 2), round(radius), sites.LEVEL)
        elsewhere = round(float(judgement.elsewhere[row]), 4) if verifier.stranger_share_ else None
        names = [ranked.label for ranked in ranking if ranked.accepted]
        return LabelVerdict(ranking[0].label, ranking[0].probability, names, ranking, elsewhere, position, evidence)

    def _evidence(self, stream: WordStream, found: Findings) -> dict[str, list[list[Evidence]]]:
        """The words whose features did most for the best label, and for the years around the estimate."""
        asked: dict[str, Any] = {
            name: (verifier.scorer_, np.eye(len(verifier.classes_)), found.labels[name].probabilities.argmax(axis=1))
            for name, verifier in self.verifiers_.items()
        }
        if self.dater_ and found.date:
            decades, chosen = np.unique(found.date.years // 10 * 10 + 5, return_inverse=True)
            asked["date"] = self.dater_.scorer_, self.dater_.nearness(FOCUS_YEARS, decades), chosen
        credits = in_threads(
            lambda ask: ask[0].credit(found.features, *ask[1:]), [*asked.values()], stream.lengths.sum()
        )
        by_word = self.features_.credit_words(stream, credits)
        return {
            name: [_telling(stream, words, row) for row in range(len(stream))]
            for name, words in zip(asked, by_word, strict=True)
        }


def _telling(stream: WordStream, credit: sparse.csr_array, row: int) -> list[Evidence]:
    start, end = credit.indptr[row : row + 2]
    best = start + np.argsort(-credit.data[start:end], kind="stable")[:EVIDENCE]
    found = zip(
        credit.indices[best].tolist(),
        stream.counts.data[best].tolist(),
        credit.data[best].tolist(),
        strict=True,
    )
    return [
        Evidence(stream.types[word], int(count), round(weight, 4)) for word, count, weight in found if weight >= 1e-4
    ]
