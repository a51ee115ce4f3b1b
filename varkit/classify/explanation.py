"""The evidence behind verdicts, gathered for a reader."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from varkit.arrays import Floats
from varkit.classify.attestations import AttestationIndex
from varkit.classify.classifier import Classifier
from varkit.classify.question import Question
from varkit.classify.verdicts import Verdict
from varkit.corpus import geography
from varkit.corpus.dates import periods_of
from varkit.corpus.document import Document, Position
from varkit.corpus.stream import WordStream
from varkit.errors import InputError, brief_repr
from varkit.learn.matrices import one_hot_labels

NEAREST = 6
SHARED_SPELLINGS = 6


class Neighbour(NamedTuple):
    """A training text. `shared` are the rarest spellings that it has in common with the text in question."""

    id: str
    labels: dict[str, str | None]
    year: int | None
    likeness: float
    shared: list[str]


@dataclass(frozen=True)
class Case:
    """`chances` has every label's probability, and `curve` every year's."""

    document: Document = field(repr=False)
    verdict: Verdict
    chances: dict[str, dict[str, float]] = field(repr=False)
    curve: dict[int, float] = field(repr=False)
    nearest: list[Neighbour] = field(repr=False)


@dataclass(frozen=True)
class Spread:
    """Over the values of one field: how many training texts each has, and how many of those have each spelling."""

    texts: dict[str, int]
    spellings: dict[str, dict[str, int]]


@dataclass(frozen=True)
class Explanation:
    """`spreads` are by each label, and under `date` by period."""

    cases: list[Case]
    sites: dict[str, Position]
    spreads: dict[str, Spread]
    manifest: dict[str, Any]
    training_texts: list[str]  # the ids of the cases that the model was trained on
    __repr__ = brief_repr

    @property
    def verdicts(self) -> list[Verdict]:
        return [case.verdict for case in self.cases]


def explain_texts(
    classifier: Classifier, documents: Sequence[Document], manifest: dict[str, Any], question: Question
) -> Explanation:
    stream, index = WordStream.of(documents), classifier.attestations_
    if index is None:
        raise InputError("This classifier holds no attestations. Train it with train_classifier.")
    found, transcription, cases = classifier.infer(stream, question), classifier.domain_.word_keys.transcription, []
    shown = stream.followed_by(found.read)  # with the words that misread ones were read as
    plain = replace(shown, types=transcription.plain(shown.types))
    attested = index.attestations(plain)
    likeness = index.similarities(transcription.plain_stream(stream))
    columns = documents, classifier.verdicts_of(found), _nearest(index, shown, attested, likeness)
    for row, (document, verdict, nearest) in enumerate(zip(*columns, strict=True)):
        labels = {name: v.by_label(found.labels[name].probabilities[row]) for name, v in classifier.verifiers_.items()}
        curve = {}
        if classifier.dater_ and found.date:
            curve = dict(zip(classifier.dater_.grid_.tolist(), found.date.curves[row].tolist(), strict=True))
        cases.append(Case(document, verdict, *((labels, curve, nearest) if verdict.is_answered else ({}, {}, []))))
    spreads = dict(_spreads(index, shown, attested))
    return Explanation(cases, _sites(classifier), spreads, manifest, classifier.trained_on(stream))


def _sites(classifier: Classifier) -> dict[str, Position]:
    verifier = classifier.verifiers_.get("place")
    if not (verifier and verifier.sites_):
        return {}
    positions = geography.positions_of(verifier.sites_.vectors_)
    return {name: at for name, at in zip(verifier.classes_.tolist(), positions, strict=True) if at}


def _nearest(
    index: AttestationIndex, stream: WordStream, attested: sparse.csr_array, similarities: Floats
) -> Iterator[list[Neighbour]]:
    frequency = attested.sum(axis=1)
    for row, likeness in enumerate(similarities):
        types = stream.counts.indices[slice(*stream.counts.indptr[row : row + 2])]
        types = types[np.argsort(frequency[types], kind="stable")]
        best = np.argsort(-likeness, kind="stable")[:NEAREST]
        yield [
            Neighbour(
                index.ids_[known],
                {name: values[known] for name, values in index.labels_.items()},
                index.years_[known],
                float(likeness[known]),
                [stream.types[number] for number in types[has > 0][:SHARED_SPELLINGS]],
            )
            for known, has in zip(best, attested[types][:, best].toarray().T, strict=True)
        ]


def _spreads(index: AttestationIndex, stream: WordStream, attested: sparse.csr_array) -> Iterator[tuple[str, Spread]]:
    fields = {name: one_hot_labels(values) for name, values in index.labels_.items()}
    if any(index.years_):
        fields["date"] = one_hot_labels(*periods_of(index.years_))
    for name, (order, members) in fields.items():
        texts = dict(zip(order, members.sum(axis=0).astype(int).tolist(), strict=True))
        counts = (attested @ members).tocoo()
        spellings: dict[str, dict[str, int]] = {}
        for form, value, count in zip(counts.row.tolist(), counts.col.tolist(), counts.data.tolist(), strict=True):
            spellings.setdefault(stream.types[form], {})[order[value]] = int(count)
        yield name, Spread(texts, spellings)
