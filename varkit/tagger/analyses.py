"""What a tagger says about words: ranked readings, each a tag and a lemma with its probability."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Protocol, runtime_checkable

import numpy as np

from varkit.arrays import Array, cheapest, lengths, numbered, picked
from varkit.corpus.document import Reading
from varkit.errors import InputError

MAX_READINGS = 8
ALONE = -1

TokenLists = Sequence[Sequence[str]]


@dataclass(frozen=True)
class Analyses:
    """N-best lists. The arrays are (readings,), by word and then best first. Every word has at least one.

    `rows` number the words of all the texts, and `tags` and `lemmas` are places in the two lists of names.
    `wholes` (words,) gives each part of a word in several parts the number of its first part.
    """

    tag_names: Sequence[str]
    lemma_names: Sequence[str]
    rows: Array
    tags: Array
    lemmas: Array
    probabilities: Array
    wholes: Array | None = None

    @classmethod
    def of(cls, ranked: Iterable[Iterable[tuple[str, str, float]]]) -> "Analyses":
        """From each word's tags, lemmas and probabilities. A word may have none."""
        given = [list(readings) or [("", "", 0.0)] for readings in ranked]
        flat = [reading for readings in given for reading in readings]
        if any(isinstance(reading, str) or len(reading) != len(Reading._fields) for reading in flat):
            raise InputError("Each of a tagger's readings is a tag, a lemma and a probability.")
        (tag_names, tags), (lemma_names, lemmas) = numbered([r[0] for r in flat]), numbered([r[1] for r in flat])
        rows = np.repeat(np.arange(len(given)), lengths(given))
        return cls(tag_names, lemma_names, rows, tags, lemmas, np.array([r[2] for r in flat], np.float32)).ranked()

    @classmethod
    def joined(cls, parts: Sequence["Analyses"]) -> "Analyses":
        """Of one text after another, by a tagger whose tags have the same numbers in each."""
        if len(parts) < 2:
            return parts[0] if parts else cls.of([])
        words, names = (np.cumsum([0, *map(len, each)]) for each in (parts, [part.lemma_names for part in parts]))
        wholes = [np.full(len(part), ALONE) if part.wholes is None else part.wholes for part in parts]
        return cls(
            parts[0].tag_names,
            [name for part in parts for name in part.lemma_names],
            np.concatenate([part.rows + first for part, first in zip(parts, words, strict=False)]),
            np.concatenate([part.tags for part in parts]),
            np.concatenate([part.lemmas + first for part, first in zip(parts, names, strict=False)]),
            np.concatenate([part.probabilities for part in parts]),
            np.concatenate([np.where(own == ALONE, ALONE, own + n) for own, n in zip(wholes, words, strict=False)]),
        )

    def ranked(self) -> "Analyses":
        """With the readings in order, and only the best of them."""
        kept = cheapest(self.rows, -16 * np.log(self.probabilities + 1e-6), MAX_READINGS)
        return replace(
            self, **{name: getattr(self, name).take(kept) for name in ("rows", "tags", "lemmas", "probabilities")}
        )

    def with_certain(self, rows: Array, tags: Sequence[str], lemmas: Sequence[str]) -> "Analyses":
        """With each of these words given that tag and lemma as its only reading."""
        kept, added = ~np.isin(self.rows, rows), np.arange(len(rows))
        return Analyses(
            [*self.tag_names, *tags],
            [*self.lemma_names, *lemmas],
            np.append(self.rows[kept], rows),
            np.append(self.tags[kept], added + len(self.tag_names)),
            np.append(self.lemmas[kept], added + len(self.lemma_names)),
            np.append(self.probabilities[kept], np.ones(len(rows))),
            self.wholes,
        ).ranked()

    def __len__(self) -> int:
        return int(self.rows[-1]) + 1 if len(self.rows) else 0

    @cached_property
    def bounds(self) -> Array:
        """Where each word's readings start, and where the last end."""
        return np.append([0], np.cumsum(np.bincount(self.rows)))

    @property
    def best(self) -> Array:
        return self.bounds[:-1]

    @cached_property
    def chosen(self) -> tuple[list[str], list[str]]:
        """Each word's best tag, and its best lemma."""
        return picked(self.tag_names, self.tags[self.best]), picked(self.lemma_names, self.lemmas[self.best])


@runtime_checkable
class Tagger(Protocol):
    """What a plug-in provides. It gets each text as its tokens, as they are written, punctuation among them."""

    def analyse(self, texts: Sequence[Sequence[str]]) -> Analyses: ...
