"""What a tagger has worked out about the forms that it has met. A form is worked out once."""

from collections.abc import Collection, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np

from varkit.arrays import Array, picked, spans
from varkit.cache import BatchCache
from varkit.learn.counts import likeliest
from varkit.learn.hashing import hashes
from varkit.learn.softmax import grouped_softmax
from varkit.progress import tracked
from varkit.tagger.candidates.lexicon import folded
from varkit.tagger.candidates.proposer import Proposer
from varkit.tagger.context.features import CASES, LEMMA_WEIGHT, cases, form_bags, lemma_keys, tag_bags
from varkit.tagger.context.network import Network

BATCH = 6000
BLOCK = 768  # readings, whose vectors stay in the processor's cache


class Growing:
    """An array that is added to in constant time for each row."""

    def __init__(self, first: Array) -> None:
        self._room, self._size = first, len(first)

    @property
    def rows(self) -> Array:
        return self._room[: self._size]

    def add(self, rows: Array) -> None:
        if self._size + len(rows) > len(self._room):
            self._room = np.concatenate([self.rows, rows, np.empty_like(self.rows)], dtype=self._room.dtype)
        else:
            self._room[self._size : self._size + len(rows)] = rows
        self._size += len(rows)


class Scored(NamedTuple):
    """The likely readings of some words, by word: their places in the vocabulary, and their probabilities."""

    rows: Array
    readings: Array
    probabilities: Array


class Vocabulary:
    """Forms have a run of readings each, and readings number the tags and `lemma_names`."""

    def __init__(self, proposer: Proposer, network: Network, sources: Collection[str]) -> None:
        self.proposer, self.network, self.sources = proposer, network, sources
        self.numbers: dict[str, int] = {}
        self._written: dict[str, int] = {}  # the form's number and the case, in one
        self.lemma_names: list[str] = []
        self.capitalised: BatchCache[int, str] = BatchCache()  # under twice a lemma's number, and one more for a name
        self._known: BatchCache[str, bool] = BatchCache()
        self._lemma_numbers: dict[str, int] = {}
        self._tag_bags = tag_bags(proposer.lexicon.tags)
        self.tag_vectors, self.tag_hashes = network.outputs.sums(self._tag_bags), hashes(proposer.lexicon.tags)
        self.starts, self.sizes, self.tags, self.lemmas = (Growing(np.zeros(0, np.int64)) for _ in range(4))
        self.trust, self.counts, self.priors = (Growing(np.zeros(0, np.float32)) for _ in range(3))
        self.vectors = Growing(np.zeros((0, network.inputs.levels.shape[1]), np.float32))
        self._output_vectors = network.outputs.all_vectors(LEMMA_WEIGHT)
        self._lemma_outputs, self.lemma_hashes = Growing(np.zeros(0, np.int64)), Growing(self.tag_hashes[:0])
        self.lemma_counts = Growing(np.zeros(0, np.float32))

    def __len__(self) -> int:
        return len(self._written)

    def look_up(self, written: Sequence[str]) -> tuple[Array, Array]:
        """The number of each distinct word's form, and its case."""
        if unmet := [word for word in written if word not in self._written]:
            forms = list(map(folded, unmet))
            new = sorted((form for form in dict.fromkeys(forms) if form not in self.numbers), key=len)
            for start in tracked(range(0, len(new), BATCH), "Looking up forms"):
                self._add(new[start : start + BATCH])
            numbers = np.array([self.numbers[form] for form in forms], np.int64)
            self._written.update(zip(unmet, (numbers * CASES + cases(unmet)).tolist(), strict=True))
        return np.divmod(np.fromiter(map(self._written.__getitem__, written), np.int64, len(written)), CASES)

    def have_known_keys(self, written: Sequence[str]) -> list[bool]:
        keys, rules = self.proposer.lexicon.by_key.index.numbers, self.proposer.lexicon.key_rules
        return self._known.get(written, lambda new: [key in keys for key in rules.keys(list(map(folded, new)))])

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
        self.trust.add(proposals.trust)
        self.counts.add(proposals.counts)
        self.vectors.add(vectors)
        self.tags.add(proposals.tags)
        self.lemmas.add(lemmas[proposals.lemmas])
        self.priors.add(proposals.priors)
        self.numbers.update(zip(forms, count(len(self.numbers))))

    def scored(self, forms: Array, states: Array, min_odds: float, most: int) -> Scored:
        """Each word's likeliest readings in the light of its state, best first."""
        rows, readings = spans(self.starts.rows.take(forms), self.sizes.rows.take(forms))
        tags, lemmas = self.tags.rows.take(readings), self._lemma_outputs.rows.take(self.lemmas.rows.take(readings))
        fits = np.empty(len(rows), np.float32)
        for block in (slice(start, start + BLOCK) for start in range(0, len(rows), BLOCK)):
            vectors = self.tag_vectors.take(tags[block], axis=0)
            vectors += self._output_vectors.take(lemmas[block], axis=0)
            np.einsum("ij,ij->i", vectors, states.take(rows[block], axis=0), out=fits[block])
        probabilities = grouped_softmax(fits + self.priors.rows.take(readings), rows, -1e4)
        kept = likeliest(rows, probabilities, most, min_odds)
        return Scored(rows.take(kept), readings.take(kept), probabilities.take(kept))

    def kinds(self, readings: Array) -> Array:
        """The same for readings with the same tag and lemma."""
        return self.lemmas.rows[readings] << 16 | self.tags.rows[readings]

    def lemma_words(self, readings: Array) -> list[str]:
        return picked(self.lemma_names, self.lemmas.rows[readings])
