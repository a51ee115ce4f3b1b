"""The evidence behind verdicts, gathered for a reader."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from varkit.classify.attestations import Atlas
from varkit.classify.classifier import Classifier
from varkit.classify.verdicts import Verdict
from varkit.corpus import geography
from varkit.corpus.dates import periods_of
from varkit.corpus.document import Document, Position
from varkit.corpus.stream import WordStream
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

    document: Document
    verdict: Verdict
    chances: dict[str, dict[str, float]]
    curve: dict[int, float]
    nearest: list[Neighbour]


@dataclass(frozen=True)
class Spread:
    """Over the values of one field: how many training texts each has, and how many of those have each spelling."""

    texts: dict[str, int]
    spellings: dict[str, dict[str, int]]


@dataclass(frozen=True)
class Explanation:
    """`spreads` are by each label, and under `date` by period. A model of format 1 has none, and no nearest texts."""

    cases: list[Case]
    sites: dict[str, Position]
    spreads: dict[str, Spread]
    manifest: dict[str, Any]
    training_texts: list[str]  # the ids of the cases that the model was trained on

    @property
    def verdicts(self) -> list[Verdict]:
        return [case.verdict for case in self.cases]


def explained(classifier: Classifier, documents: Sequence[Document], manifest: dict[str, Any]) -> Explanation:
    stream, atlas = WordStream.of(documents), classifier.atlas_
    found = classifier.examine(stream)
    attested = atlas.attestations(stream) if atlas else None
    nearest = list(_nearest(atlas, stream, attested)) if atlas else [[] for _ in documents]
    cases = []
    for row, (document, verdict) in enumerate(zip(documents, classifier.verdicts(stream, found), strict=True)):
        chances = {
            name: dict(zip(v.classes_.tolist(), found.labels[name].probabilities[row].tolist(), strict=True))
            for name, v in classifier.verifiers_.items()
        }
        curve = {}
        if classifier.dater_ and found.date:
            curve = dict(zip(classifier.dater_.grid_.tolist(), found.date.curves[row].tolist(), strict=True))
        cases.append(Case(document, verdict, *((chances, curve, nearest[row]) if verdict.in_domain else ({}, {}, []))))
    spreads = dict(_spreads(atlas, stream, attested)) if atlas else {}
    return Explanation(cases, _sites(classifier), spreads, manifest, classifier.trained_on(stream))


def _sites(classifier: Classifier) -> dict[str, Position]:
    verifier = classifier.verifiers_.get("place")
    if not (verifier and verifier.sites_):
        return {}
    positions = geography.positions_of(verifier.sites_.vectors_)
    return {name: at for name, at in zip(verifier.classes_.tolist(), positions, strict=True) if at}


def _nearest(atlas: Atlas, stream: WordStream, attested: sparse.csr_array) -> Iterator[list[Neighbour]]:
    spread = attested.sum(axis=1)
    for row, likeness in enumerate(atlas.likeness(stream)):
        types = stream.counts.indices[slice(*stream.counts.indptr[row : row + 2])]
        types = types[np.argsort(spread[types], kind="stable")]
        best = np.argsort(-likeness, kind="stable")[:NEAREST]
        yield [
            Neighbour(
                atlas.ids_[known],
                {name: values[known] for name, values in atlas.labels_.items()},
                atlas.years_[known],
                float(likeness[known]),
                [stream.types[number] for number in types[has > 0][:SHARED_SPELLINGS]],
            )
            for known, has in zip(best, attested[types][:, best].toarray().T, strict=True)
        ]


def _spreads(atlas: Atlas, stream: WordStream, attested: sparse.csr_array) -> Iterator[tuple[str, Spread]]:
    fields = {name: one_hot_labels(values) for name, values in atlas.labels_.items()}
    if any(atlas.years_):
        fields["date"] = one_hot_labels(*periods_of(atlas.years_))
    for name, (order, members) in fields.items():
        texts = dict(zip(order, members.sum(axis=0).astype(int).tolist(), strict=True))
        counts = (attested @ members).tocoo()
        spellings: dict[str, dict[str, int]] = {}
        for form, value, count in zip(counts.row.tolist(), counts.col.tolist(), counts.data.tolist(), strict=True):
            spellings.setdefault(stream.types[form], {})[order[value]] = int(count)
        yield name, Spread(texts, spellings)
