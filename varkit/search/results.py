"""A concordance: the hits of a search as keywords in context, and their counts by spelling, place and period."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from varkit.arrays import Array, distinct, numbered, picked
from varkit.corpus.groups import group_labels
from varkit.corpus.tokens import chunks, fold
from varkit.errors import require_range
from varkit.search.finds import ScoredSpans
from varkit.search.index import SearchIndex

PER = 10_000
BLOCK_SIZE = 2000  # hits


class Hit(NamedTuple):
    """`spelling` stands in its document's text from `start` to `end`. `line` and `word` count from 1, words at spaces.
    `confidence` is the probability that it is the word that was sought."""

    id: str
    place: str | None
    year: int | None
    line: int
    word: int
    start: int
    end: int
    left: str
    spelling: str
    right: str
    reason: str
    confidence: float


class SpellingCount(NamedTuple):
    """`spelling` is in lower case, and `confidence` is the mean of its hits."""

    spelling: str
    hits: int
    share: float
    documents: int
    confidence: float


class GroupCount(NamedTuple):
    """`group` is None for the documents without a certain label. `rate` is hits in 10,000 words."""

    group: str | None
    hits: int
    words: int
    rate: float
    documents: int
    spellings: dict[str, int]


@dataclass(frozen=True)
class Concordance:
    """`understood` says what each word of the query was taken for. `doubtful` counts the places below the threshold."""

    query: str
    understood: list[str]
    doubtful: int
    _index: SearchIndex = field(repr=False)
    _spans: ScoredSpans = field(repr=False)
    _context: int = field(repr=False)

    def __len__(self) -> int:
        return len(self._spans.starts)

    @cached_property
    def hits(self) -> list[Hit]:
        """In the order of the corpus."""
        return list(map(Hit._make, self.rows()))

    def rows(self, most: int | None = None) -> Iterator[tuple[Any, ...]]:
        """The fields of the first hits. They are made as they are needed, so a great many take little memory."""
        documents, size = self._index.documents, len(self._documents[:most])
        places, dates = group_labels(documents, "place"), {n: documents[n].date for n in set(self._documents[:most])}
        about = {n: (documents[n].id, places[n], date.year if date else None) for n, date in dates.items()}
        blocks = (slice(first, min(first + BLOCK_SIZE, size)) for first in range(0, size, BLOCK_SIZE))
        return chain.from_iterable(self._rows(self._spans.select(block), about) for block in blocks)

    def _rows(self, spans: ScoredSpans, about: Mapping[int, tuple[object, ...]]) -> Iterator[tuple[Any, ...]]:
        index, (starts, ends, probabilities, reasons) = self._index, spans
        numbers = index.document_at(starts)
        left, right = (map(_on_one_line, side) for side in index.around(starts, ends, self._context))
        offsets = index.offsets[numbers]
        figures = index.line_at(starts), index.word_at(starts), starts - offsets, ends - offsets
        return zip(
            *zip(*map(about.__getitem__, numbers.tolist()), strict=True),
            *(column.tolist() for column in figures),
            left,
            index.between(starts, ends),
            right,
            reasons.tolist(),
            probabilities.round(3).tolist(),
            strict=True,
        )

    def spellings(self) -> list[SpellingCount]:
        """The commonest first."""
        (forms, kinds), size = self._forms, len(self._index.documents)
        hits, probabilities = (np.bincount(kinds, weights).tolist() for weights in (None, self._spans.probabilities))
        documents = np.bincount(distinct(kinds * size + np.array(self._documents, np.int64))[0] // size).tolist()
        counts = [
            SpellingCount(form, own, own / len(self), spread, probability / own)
            for form, own, spread, probability in zip(forms, hits, documents, probabilities, strict=True)
        ]
        return sorted(counts, key=lambda count: (-count.hits, count.spelling))

    def by(self, name: str, period_years: int | None = None) -> list[GroupCount]:
        """By a field, or by `period`, `decade`, `century` or `year`. Groups without hits are there too."""
        require_range("period_years", period_years, 1)
        labels = group_labels(self._index.documents, name, period_years)
        words: Counter[str | None] = Counter()
        for label, size in zip(labels, np.diff(self._index.bounds).tolist(), strict=True):
            words[label] += size
        forms: dict[str | None, Counter[str]] = defaultdict(Counter)
        for number, form in zip(self._documents, picked(*self._forms), strict=True):
            forms[labels[number]][form] += 1
        documents = Counter(labels[number] for number in set(self._documents))
        return [
            GroupCount(label, hits, size, PER * hits / max(size, 1), documents[label], dict(forms[label].most_common()))
            for label, size in sorted(words.items(), key=lambda item: _order(item[0]))
            for hits in [forms[label].total()]
        ]

    @cached_property
    def _documents(self) -> list[int]:
        return self._index.document_at(self._spans.starts).tolist()

    @cached_property
    def _forms(self) -> tuple[list[str], Array]:
        """The distinct spellings, and the number of each hit's."""
        written, kinds = numbered(self._index.between(self._spans.starts, self._spans.ends))
        forms, places = numbered([" ".join(filter(None, map(fold, chunks(own)))) for own in written])
        return forms, places[kinds]


def _on_one_line(context: str) -> str:
    """A space beside the hit stays, so that *van* in *vander* shows as such."""
    return context if context.isprintable() else " ".join(f"|{context}|".split())[1:-1]


def _order(label: str | None) -> tuple[bool, int, str]:
    """Periods by their first year, and the unlabelled last."""
    first = (label or "").partition("-")[0]
    return label is None, int(first) if first.isdecimal() else 0, (label or "").casefold()
