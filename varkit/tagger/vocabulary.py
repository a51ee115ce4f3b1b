"""What a tagger has worked out about the forms that it has met. A form is worked out once."""

from collections.abc import Collection, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np

from varkit.engine.arrays import Array, cheapest, distinct, hashes, numbered, picked, spans
from varkit.progress import tracked
from varkit.tagger.features import LEMMA_WEIGHT, cases, form_bags, lemma_keys, tag_bags
from varkit.tagger.lexicon import folded
from varkit.tagger.network import Network
from varkit.tagger.proposer import MAX_READINGS, Proposer

BATCH = 6000
BLOCK, BUNDLE = 20_000, 4  # words
WIDTHS = np.array([1, 2, 4, 7, 12, 20, 30, MAX_READINGS])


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
        self._lemma_numbers: dict[str, int] = {}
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
        self._lemma_numbers.update(zip(new, count(len(self.lemma_names))))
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

    def scored(self, forms: Array, states: Array, min_odds: float, most: int) -> Scored:
        """Each word's likeliest readings in the light of its state, best first."""
        blocks = (slice(start, start + BLOCK) for start in range(0, len(forms), BLOCK))
        parts = [self._scored(forms[block], states[block], min_odds, block.start) for block in blocks]
        rows, readings, chances = map(np.concatenate, zip(*parts, strict=True))
        kept = cheapest(rows, -16 * np.log(chances), most)
        return Scored(rows.take(kept), readings.take(kept), chances.take(kept))

    def _scored(self, forms: Array, states: Array, min_odds: float, first_row: int) -> Scored:
        """Words with about as many readings go together, and a word with just one needs no scores."""
        sizes, starts = self.sizes.rows.take(forms), self.starts.rows.take(forms)
        widths = WIDTHS.take(np.searchsorted(WIDTHS, sizes))
        lone = np.flatnonzero(widths == 1)
        parts = [(lone, starts.take(lone), np.ones(len(lone), np.float32))]
        for width in WIDTHS[1:].tolist():
            words = np.flatnonzero(widths == width)
            if not len(words):
                continue
            own, places = distinct(forms.take(words))
            columns = np.arange(width)
            is_there = columns < self.sizes.rows.take(own)[:, None]
            readings = self.starts.rows.take(own)[:, None] + columns * is_there
            vectors = self.tag_vectors.take(self.tags.rows.take(readings), axis=0)
            vectors += self.lemma_vectors.rows.take(self.lemmas.rows.take(readings), axis=0)
            scores = np.where(is_there, self.priors.rows.take(readings), -1000).take(places, axis=0)
            scores += _fits(vectors, places, states.take(words, axis=0))
            scores = np.ascontiguousarray(scores.T)  # NumPy is slow along a short last axis
            odds = np.exp(np.maximum(scores - scores.max(axis=0), -30))
            numbers, rows = np.divmod(kept := np.flatnonzero(odds >= min_odds), len(words))
            chances = odds.take(kept) / odds.sum(axis=0).take(rows)
            parts.append((words.take(rows), starts.take(words.take(rows)) + numbers, chances))
        rows, readings, chances = map(np.concatenate, zip(*parts, strict=True))
        return Scored(rows + first_row, readings, chances)

    def kinds(self, readings: Array) -> Array:
        """The same for readings with the same tag and lemma."""
        return self.lemmas.rows[readings] << 16 | self.tags.rows[readings]

    def lemma_words(self, readings: Array) -> list[str]:
        return picked(self.lemma_names, self.lemmas.rows[readings])


def _fits(vectors: Array, forms: Array, states: Array) -> Array:
    """Each state times its form's vectors. The states of a form are packed in bundles, which share one product."""
    counts = np.bincount(forms)
    bundles = -(-counts // BUNDLE)
    order = np.argsort(forms.astype(np.uint16), kind="stable")
    slots = np.empty(len(forms), np.int64)
    slots[order] = spans(BUNDLE * (np.cumsum(bundles) - bundles), counts)[1]
    packed = np.zeros((bundles.sum() * BUNDLE, states.shape[1]), np.float32)
    packed[slots] = states
    products = np.matmul(
        packed.reshape(-1, BUNDLE, states.shape[1]), np.repeat(vectors, bundles, axis=0).swapaxes(1, 2)
    )
    return products.reshape(len(packed), -1).take(slots, axis=0)
