"""A normalised text, in which every word links back to its original."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from itertools import islice, pairwise, repeat, starmap
from operator import itemgetter
from typing import Any

import numpy as np

from varkit.arrays import Array, picked
from varkit.corpus.annotated import Annotated
from varkit.corpus.document import Document
from varkit.corpus.passage import ILLEGIBLE_STRETCH
from varkit.normaliser.batch import NormalisedBatch, WordColumns
from varkit.normaliser.decisions import STATUSES

MIN_ALTERNATIVE = 0.005
_PROBABILITIES = [f"{thousandths / 1000:.3f}" for thousandths in range(1001)]
_PIECE = 10_000  # words
_json = json.JSONEncoder(ensure_ascii=False).encode
_MARK = re.compile(rf"{ILLEGIBLE_STRETCH.pattern}|\S")


@dataclass(frozen=True, slots=True)
class NormalisedWord:
    """`original` stands in the source from `start` to `end`, and may be several tokens. `confidence` is the probability
    that `normalised` is right, and `alternatives` are the model's readings, in lower case, the likeliest first."""

    original: str
    normalised: str
    start: int
    end: int
    confidence: float
    status: str
    alternatives: list[tuple[str, float]]


def ranked_choices(choices: Sequence[Sequence[str]], probabilities: Array) -> list[list[tuple[str, float]]]:
    """For each word, the readings that are worth showing."""
    rows, columns = np.nonzero(probabilities >= MIN_ALTERNATIVE)
    shown = probabilities[rows, columns].astype(np.float64).round(3)
    order = np.lexsort((-shown, rows))
    words = [choices[row][column] for row, column in zip(rows.tolist(), columns[order].tolist(), strict=True)]
    readings = list(zip(words, shown[order].tolist(), strict=True))
    bounds = rows.searchsorted(np.arange(len(probabilities) + 1)).tolist()
    return [readings[start:end] for start, end in pairwise(bounds)]


class Normalised:
    """One text. `text` has the source's lines, spacing and punctuation, and `words` link it to the `source`."""

    def __init__(self, document: Document, batch: NormalisedBatch, number: int) -> None:
        self.id, self.source = document.id, document.text
        self._document, self._batch, self._number = document, batch, number
        self.is_tokens = batch.passage.texts[number].given_spans is not None

    def __repr__(self) -> str:
        return f"Normalised({self.id!r}, {self.text[:60] + '…' * (len(self.text) > 60)!r})"

    @property
    def text(self) -> str:
        return self._batch.text(self._number)

    @cached_property
    def words(self) -> list[NormalisedWord]:
        """Punctuation is not among them."""
        return list(starmap(NormalisedWord, self._rows()))

    def _rows(self) -> Iterator[tuple[Any, ...]]:
        columns = self._batch.columns_of(self._number)
        for start in range(0, len(columns.originals), _PIECE):
            own = WordColumns._make([column[start : start + _PIECE] for column in columns])
            numbers = (column.tolist() for column in (own.starts, own.ends, own.confidence))
            alternatives = ranked_choices(own.choices, own.probabilities)
            yield from zip(own.originals, own.norms, *numbers, picked(STATUSES, own.status), alternatives, strict=True)

    def pieces(self) -> Iterator[tuple[str, str, str]]:
        """The text before each word, its original and its normalised form; and last the text that is left."""
        batch = self._batch
        own = slice(*batch.bounds[self._number : self._number + 2])
        yield from filter(itemgetter(1), zip(batch.gaps[own], batch.originals[own], batch.surfaces[own], strict=True))
        yield batch.passage.texts[self._number].gaps[-1], "", ""

    def tokens(self) -> Iterator[tuple[str, str]]:
        """Each token with its normalised form, punctuation too. Given sentences end in a pair of empty strings."""
        for gap, original, surface in self.pieces():
            if self.is_tokens and "\n" in gap:
                yield "", ""
            elif gap != " " and not self.is_tokens:
                yield from ((mark, mark) for mark in _MARK.findall(gap))
            if original:
                yield original, surface

    def annotated(self) -> Annotated:
        """Given tokens that are punctuation have no normal form."""
        batch, number = self._batch, self._number
        own = batch.columns_of(number)
        confidence = picked(_PROBABILITIES, np.rint(own.confidence * 1000).astype(np.int64))
        tokens, places = slice(*batch.bounds[number : number + 2]), batch.word_places(number)
        forms, spans = np.array(batch.originals[tokens], object), batch.passage.texts[number].spans()
        spread = np.full((2, len(forms)), "", object)
        spread[:, places], spans[places, 1] = np.array([own.norms, confidence], object), own.ends
        kept = forms != ""  # a join leaves empty ones behind
        layers = dict(zip(("norm", "confidence"), spread[:, kept].tolist(), strict=True))
        return Annotated(self._document, layers, (forms[kept].tolist(), spans[kept]))

    def _records(self) -> Iterator[dict[str, Any]]:
        names = [field.name for field in fields(NormalisedWord)]
        return map(dict, map(zip, repeat(names), self._rows()))

    def to_dict(self) -> dict[str, Any]:
        """As `varkit normalise --format jsonl` writes it."""
        return {"id": self.id, "text": self.text, "words": list(self._records())}

    def json_pieces(self) -> Iterator[str]:
        """`to_dict` as JSON, a part at a time, for a text whose words would not all fit in memory as dictionaries."""
        yield _json({"id": self.id, "text": self.text, "words": []}).removesuffix("]}")
        records, separator = self._records(), ""
        while piece := list(islice(records, _PIECE)):
            yield separator + _json(piece)[1:-1]
            separator = ", "
        yield "]}"
