"""What a tagger has worked out about the forms that it has met. A form is worked out once."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np

from varkit.engine.arrays import Array, distinct, hashes, numbered, picked, spans
from varkit.progress import tracked
from varkit.tagger.features import LEMMA_WEIGHT, cases, form_bags, lemma_keys, tag_bags
from varkit.tagger.lexicon import folded
from varkit.tagger.network import Network
from varkit.tagger.proposer import Proposer

BATCH = 6000
MIN_TOKENS_FOR_A_PRODUCT = 12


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
    chances: Array


class Vocabulary:
    """Forms have a run of readings each, and readings number the tags and `lemma_names`."""

    def __init__(self, proposer: Proposer, network: Network, sources: Collection[str]) -> None:
        self.proposer, self.network, self.sources = proposer, network, sources
        self.numbers: dict[str, int] = {}
        self.lemma_names: list[str] = []
        self._lemma_numbers: dict[str, int] = defaultdict(count().__next__)
        self._tag_bags = tag_bags(proposer.lexicon.tags)
        self.tag_vectors, self.tag_hashes = network.outputs.sums(self._tag_bags), hashes(proposer.lexicon.tags)
        self.starts, self.sizes, self.tags, self.lemmas = (Growing(np.zeros(0, np.int64)) for _ in range(4))
        self.trust, self.counts, self.priors = (Growing(np.zeros(0, np.float32)) for _ in range(3))
        self.vectors = Growing(np.zeros((0, network.inputs.levels.shape[1]), np.float32))
        self.lemma_vectors, self.lemma_hashes = Growing(self.tag_vectors[:0]), Growing(self.tag_hashes[:0])
        self.lemma_counts = Growing(np.zeros(0, np.float32))

    def __len__(self) -> int:
        return len(self.numbers)

    def look_up(self, written: Sequence[str]) -> tuple[Array, Array]:
        """The number of each word's form, and the word as the network takes it."""
        forms, places = numbered(list(map(folded, written)))
        new = sorted((form for form in forms if form not in self.numbers), key=len)
        for start in tracked(range(0, len(new), BATCH), "Looking up forms"):
            self._add(new[start : start + BATCH])
        numbers = np.array([self.numbers[form] for form in forms], np.int64)[places]
        return numbers, self.vectors.rows[numbers] + self.network.layers.cases[cases(written)]

    def _add(self, forms: list[str]) -> None:
        proposals, lexicon = self.proposer.propose(forms, self.sources), self.proposer.lexicon
        vectors = self.network.inputs.sums(form_bags(forms, proposals, self._tag_bags))
        new = [word for word in dict.fromkeys(proposals.words) if word not in self._lemma_numbers]
        lemmas = np.array([self._lemma_numbers[word] for word in proposals.words], np.int64)
        self.lemma_names += new
        self.lemma_vectors.add(self.network.outputs.vectors(lemma_keys(new), LEMMA_WEIGHT))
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

    def scored(self, forms: Array, states: Array, min_chance: float) -> Scored:
        """Each word's readings in the light of its state. The words with equally many readings go together."""
        sizes = self.sizes.rows[forms]
        own_forms, places = distinct(forms)
        common = np.bincount(places)[places] >= MIN_TOKENS_FOR_A_PRODUCT
        kinds = distinct(np.where(common, places + sizes.max(), sizes - 1))[1]
        order = np.argsort(kinds.astype(np.min_scalar_type(kinds.max())), kind="stable")
        _, readings = spans(self.starts.rows[own_forms], self.sizes.rows[own_forms])
        vectors = self.tag_vectors.take(self.tags.rows[readings], axis=0)
        vectors += self.lemma_vectors.rows.take(self.lemmas.rows[readings], axis=0)
        firsts = (np.cumsum(self.sizes.rows[own_forms]) - self.sizes.rows[own_forms])[places[order]]
        sizes, states, fits = sizes[order], states.take(order, axis=0), []
        bounds = np.append(0, np.cumsum(np.bincount(kinds)))
        heads = bounds[:-1]
        columns = heads, bounds[1:], firsts[heads], sizes[heads], common[order[heads]]
        for start, end, first, size, shared in zip(*(column.tolist() for column in columns), strict=True):
            if shared:
                fits.append((states[start:end] @ vectors[first : first + size].T).ravel())
            else:
                own = vectors.take(firsts[start:end, None] + np.arange(size), axis=0)
                fits.append(np.matmul(own, states[start:end, :, None]).ravel())
        rows, readings = spans(self.starts.rows[forms[order]], sizes)
        scores, starts = np.concatenate(fits) + self.priors.rows.take(readings), np.cumsum(sizes) - sizes
        odds = np.exp(np.maximum(scores - np.maximum.reduceat(scores, starts).take(rows), -30))
        kept = np.flatnonzero(odds >= min_chance)
        chances, words = odds[kept] / np.add.reduceat(odds, starts)[rows[kept]], order[rows[kept]]
        back = np.argsort(words, kind="stable")
        return Scored(words[back], readings[kept[back]], chances[back])

    def kinds(self, readings: Array) -> Array:
        """The same for readings with the same tag and lemma."""
        return self.lemmas.rows[readings] << 16 | self.tags.rows[readings]

    def lemma_words(self, readings: Array) -> list[str]:
        return picked(self.lemma_names, self.lemmas.rows[readings])
