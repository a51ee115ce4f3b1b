"""A cache of the forms that a tagger has met, each with its candidate readings and its input vector.

`cache.BatchCache` holds an object for each key. This holds rows of arrays, so that one `take` serves a whole text.
"""

from collections.abc import Collection, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np

from varkit.arrays import Array, picked, spans
from varkit.cache import BatchCache
from varkit.learn.counts import grouped_top_k
from varkit.learn.hashing import hashes
from varkit.learn.softmax import NO_NULL, grouped_softmax
from varkit.progress import tracked
from varkit.tagger.candidates.lexicon import folded
from varkit.tagger.candidates.proposer import Proposer
from varkit.tagger.context.features import CASES, LEMMA_WEIGHT, cases, form_bags, lemma_keys, tag_bags
from varkit.tagger.context.network import ContextNetwork

BATCH = 6000
BLOCK = 768  # readings, whose vectors stay in the processor's cache


class GrowingArray:
    """A dynamic array: adding a row takes amortised constant time."""

    def __init__(self, first: Array) -> None:
        self._buffer, self._size = first, len(first)

    @property
    def rows(self) -> Array:
        return self._buffer[: self._size]

    def add(self, rows: Array) -> None:
        if self._size + len(rows) > len(self._buffer):
            self._buffer = np.concatenate([self.rows, rows, np.empty_like(self.rows)], dtype=self._buffer.dtype)
        else:
            self._buffer[self._size : self._size + len(rows)] = rows
        self._size += len(rows)


class ScoredReadings(NamedTuple):
    """The likely readings of some words, by word. Each array is (readings,), and `readings` are rows of the cache."""

    rows: Array
    readings: Array
    probabilities: Array


class FormCache:
    """`starts`, `sizes`, `coverage` and `counts` are (forms,), and `vectors` is (forms, width). `tags`, `lemmas` and
    `priors` are (readings,), in a run for each form. The other arrays are by tag or by lemma."""

    def __init__(self, proposer: Proposer, network: ContextNetwork, sources: Collection[str]) -> None:
        self.proposer, self.network, self.sources = proposer, network, sources
        self.numbers: dict[str, int] = {}
        self._written: dict[str, int] = {}  # the form's number and the case, in one
        self.lemma_names: list[str] = []
        self.capitalised: BatchCache[int, str] = BatchCache()  # under twice a lemma's number, and one more for a name
        self._known_keys: BatchCache[str, bool] = BatchCache()
        self._lemma_numbers: dict[str, int] = {}
        self._tag_bags = tag_bags(proposer.lexicon.tags)
        self.tag_vectors, self.tag_hashes = network.outputs.sums(self._tag_bags), hashes(proposer.lexicon.tags)
        self.starts, self.sizes, self.tags, self.lemmas = (GrowingArray(np.zeros(0, np.int64)) for _ in range(4))
        self.coverage, self.counts, self.priors = (GrowingArray(np.zeros(0, np.float32)) for _ in range(3))
        self.vectors = GrowingArray(np.zeros((0, network.inputs.levels.shape[1]), np.float32))
        self._output_vectors = network.outputs.all_vectors(LEMMA_WEIGHT)
        self._lemma_outputs, self.lemma_hashes = GrowingArray(np.zeros(0, np.int64)), GrowingArray(self.tag_hashes[:0])
        self.lemma_counts = GrowingArray(np.zeros(0, np.float32))

    def __len__(self) -> int:
        return len(self._written)

    def look_up(self, written: Sequence[str]) -> tuple[Array, Array]:
        """The number of each distinct word's form, and its case."""
        if missing := [word for word in written if word not in self._written]:
            forms = list(map(folded, missing))
            new = sorted((form for form in dict.fromkeys(forms) if form not in self.numbers), key=len)
            for start in tracked(range(0, len(new), BATCH), "Looking up forms"):
                self._add(new[start : start + BATCH])
            numbers = np.array([self.numbers[form] for form in forms], np.int64)
            self._written.update(zip(missing, (numbers * CASES + cases(missing)).tolist(), strict=True))
        return np.divmod(np.fromiter(map(self._written.__getitem__, written), np.int64, len(written)), CASES)

    def have_known_keys(self, written: Sequence[str]) -> list[bool]:
        keys, rules = self.proposer.lexicon.by_key.index.numbers, self.proposer.lexicon.key_rules
        return self._known_keys.get(written, lambda new: [key in keys for key in rules.keys(list(map(folded, new)))])

    def _add(self, forms: list[str]) -> None:
        proposals, lexicon = self.proposer.propose(forms, self.sources), self.proposer.lexicon
        vectors = self.network.inputs.sums(form_bags(forms, proposals, self._tag_bags, lexicon.key_rules))
        new = [word for word in dict.fromkeys(proposals.words) if word not in self._lemma_numbers]
        self._lemma_numbers.update(zip(new, count(len(self.lemma_names))))
        lemmas = np.array([self._lemma_numbers[word] for word in proposals.words], np.int64)
        self.lemma_names += new
        self._lemma_outputs.add(self.network.outputs.keys.find(lemma_keys(new)))
        self.lemma_hashes.add(hashes(new))
        self.lemma_counts.add(lexicon.lemma_counts[lexicon.lemmas.find(new)])
        sizes = np.bincount(proposals.rows)
        self.starts.add(np.cumsum(sizes) - sizes + len(self.tags.rows))
        self.sizes.add(sizes)
        self.coverage.add(proposals.coverage)
        self.counts.add(proposals.counts)
        self.vectors.add(vectors)
        self.tags.add(proposals.tags)
        self.lemmas.add(lemmas[proposals.lemmas])
        self.priors.add(proposals.priors)
        self.numbers.update(zip(forms, count(len(self.numbers))))

    def score_readings(self, forms: Array, states: Array, min_odds: float, most: int) -> ScoredReadings:
        """Each word's likeliest readings, best first: a softmax over prior plus output vector times state."""
        rows, readings = spans(self.starts.rows.take(forms), self.sizes.rows.take(forms))
        tags, lemmas = self.tags.rows.take(readings), self._lemma_outputs.rows.take(self.lemmas.rows.take(readings))
        logits = np.empty(len(rows), np.float32)
        for block in (slice(start, start + BLOCK) for start in range(0, len(rows), BLOCK)):
            vectors = self.tag_vectors.take(tags[block], axis=0)
            vectors += self._output_vectors.take(lemmas[block], axis=0)
            np.einsum("ij,ij->i", vectors, states.take(rows[block], axis=0), out=logits[block])
        probabilities = grouped_softmax(logits + self.priors.rows.take(readings), rows, NO_NULL)
        kept = grouped_top_k(rows, probabilities, most, min_odds)
        return ScoredReadings(rows.take(kept), readings.take(kept), probabilities.take(kept))

    def reading_keys(self, readings: Array) -> Array:
        """The same for readings with the same tag and lemma."""
        return self.lemmas.rows[readings] << 16 | self.tags.rows[readings]

    def lemma_words(self, readings: Array) -> list[str]:
        return picked(self.lemma_names, self.lemmas.rows[readings])
