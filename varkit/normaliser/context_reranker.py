"""Reranking a doubtful word's candidates by its neighbours: a log-linear model, trained by AdaGrad.

Its features are hashed conjunctions of a candidate and a property of the context.
"""

from collections.abc import Container, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from varkit.arrays import SPREAD, Array, lengths, mixed, picked
from varkit.corpus.passage import SENTENCE, Passage
from varkit.learn.optimisers import AdaGrad
from varkit.learn.softmax import grouped_softmax
from varkit.normaliser.bigrams import BINS_PER_NAT, PMI_BINS, SUFFIX, VIEWS, WORD, BigramSketch, hash_pair, hash_views
from varkit.normaliser.examples import TrainingWords
from varkit.normaliser.readings import CHOICES, MIN_PROBABILITY, Readings

BITS = 22
SETTLED = 0.994  # a word that is this sure to stay is not reranked
PMI_WEIGHT = 0.5
OFFSETS = (-7, -6, -5, -4, -3, -2, -1, 1, 2, 3)
STEP, MIN_WEIGHT = 1 / 48, 0.02  # a weight is kept in one byte, and the slightest are dropped
EPOCHS, BATCH, LEARNING_RATE, DAMPING = 5, 256, 0.08, 3.0
NEGLIGIBLE = 0.002
CHUNK = 4 * BATCH  # small enough for the processor's cache


class CandidateSlots(NamedTuple):
    """For each candidate: its word in `rows`, its choice in `columns`, its log probability so far, and in `slots`
    (candidates, templates) its features. `rest` (words,) is the log probability of everything else."""

    rows: Array
    columns: Array
    scores: Array
    slots: Array
    rest: Array


class ContextFeaturiser:
    """A word's neighbours count as their own likeliest readings."""

    def __init__(
        self, passage: Passage, readings: Readings, seen: Array, density: Array, listing: Array, styles: Array | None
    ) -> None:
        """`seen` says whether each word's form is known, `density` is from `density_bins`, and `listing` from
        `listing_of`. `styles` are None in a model without a style reranker."""
        self.passage, self.readings, self.styles = passage, readings, styles
        self.seen, self.density = seen.astype(np.uint8), density.astype(np.uint8)
        self.listing = listing.astype(np.uint64)
        candidates = sum((column > MIN_PROBABILITY).view(np.int8) for column in readings.probabilities.T)
        self.doubtful = np.flatnonzero((readings.probabilities[:, 0] < SETTLED) & (candidates > 1))
        self.best = readings.best()
        self.folds = np.zeros(len(passage), np.int64)
        needed = np.zeros(len(readings.choices), bool)
        rows, columns = np.nonzero(readings.probabilities[self.doubtful] > MIN_PROBABILITY)
        needed[readings.types[self.doubtful[rows]] * CHOICES + columns] = needed[self.best] = needed[::CHOICES] = True
        self.hashes = np.zeros((4, len(needed) + 1), np.uint64)  # the last stands for what is outside the text
        used = np.flatnonzero(needed)
        self.hashes[:, used] = hash_views(picked(readings.choices, used))

    def features(self, places: Array, bigrams: BigramSketch) -> CandidateSlots:
        probabilities = self.readings.probabilities[places]
        rows, columns = np.nonzero(probabilities > MIN_PROBABILITY)
        own = self.readings.types[places][rows] * CHOICES
        near = {offset: self.passage.beside(self.best, places, offset) for offset in OFFSETS}
        seen = self.seen[places][rows].astype(np.uint64)
        word_class = self.listing[own + columns] * np.uint64(4) + seen * np.uint64(2) + (columns == 0)
        slots: list[Array] = []
        template = 0
        for candidate, properties in self._templates(places, own, own + columns, word_class, near):
            salts = np.arange(template, template := template + len(properties), dtype=np.uint64)
            slots.append(mixed(np.column_stack(properties) * SPREAD + salts).take(rows, axis=0) ^ candidate[:, None])
        # A bag of words on each side: far before, just before, or after.
        sides = np.searchsorted([-3, 0], OFFSETS, side="right").astype(np.uint64)
        bag = np.column_stack([self.hashes[WORD].take(near[offset]) for offset in OFFSETS])
        slots.append(mixed(bag + sides).take(rows, axis=0) ^ self.hashes[WORD, own + columns, None])
        three = [self.hashes[: SUFFIX + 1].take(at, axis=1) for at in (near[-1][rows], own + columns, near[1][rows])]
        slots.append(_pmi_features(bigrams.pmi_bins(three, self.folds[places[rows]]), seen[:, None]))
        rest = np.log(np.maximum(1 - np.bincount(rows, probabilities[rows, columns]), 1e-4))
        return CandidateSlots(rows, columns, np.log(probabilities[rows, columns]), _slots(np.hstack(slots)), rest)

    def _templates(
        self, places: Array, own: Array, choice: Array, word_class: Array, near: dict[int, Array]
    ) -> list[tuple[Array, list[Array]]]:
        """Each property of the candidates, with the properties of the context that it is conjoined with."""
        passage, (words, suffixes, last_letters, long_suffixes) = self.passage, self.hashes
        word, end = ({offset: self.hashes[view].take(at) for offset, at in near.items()} for view in (WORD, SUFFIX))
        form = {
            offset: words.take(np.where(near[offset] < 0, -1, near[offset] // CHOICES * CHOICES)) for offset in (-1, 1)
        }
        before = passage.gaps[places].astype(np.uint64)
        after = passage.beside(passage.gaps, places, 1, SENTENCE).astype(np.uint64)
        has_capital = passage.capitalised[places].astype(np.uint64)
        capital = has_capital * (before + np.uint64(1))
        next_capital = passage.beside(passage.capitalised, places, 1, False).astype(np.uint64)
        always, density = np.zeros(len(places), np.uint64), self.density[places].astype(np.uint64)
        neighbours = [word[-1], word[1], word[-2], word[2], end[-1], end[1], end[-2], end[2], form[-1], form[1]]
        pairs = [hash_pair(word[-1], word[1]), hash_pair(word[-2], word[-1]), hash_pair(word[1], word[2])]
        breaks = [hash_pair(word[1], after), hash_pair(word[-1], before), hash_pair(before, after)]
        templates = [
            (hash_pair(words[own], words[choice]), [always, word[-1], word[1], capital, before, after, density]),
            (words[choice], [*neighbours, *pairs, *breaks, capital, next_capital]),
            (suffixes[choice], [word[-1], word[1], word[-2], end[-1], end[1], hash_pair(word[-1], end[1]), after]),
            (last_letters[choice], [word[-1], word[1], end[-1], end[1], next_capital]),
            (long_suffixes[choice], [always, word[-1], end[1]]),
            (hash_pair(last_letters[own], suffixes[choice]), [always, word[-1], density]),
            (mixed(word_class), [capital, has_capital, density, hash_pair(capital, next_capital)]),
        ]
        if self.styles is not None:
            style = [self.styles[places].astype(np.uint64)]
            templates += [(hash_pair(view[own], view[choice]), style) for view in (words, suffixes)]
        return templates


def _starting_weights() -> Array:
    """The PMI of two whole words has a weight from the start, since too few doubtful words show it."""
    weights, bins = np.zeros(1 << BITS, np.float32), np.arange(PMI_BINS, dtype=np.uint64)[:, None]
    for seen in np.arange(2, dtype=np.uint64):
        slots = _slots(_pmi_features(bins, seen))[:, :: len(VIEWS)]
        weights[slots] = PMI_WEIGHT * (bins.astype(float) - PMI_BINS / 2) / BINS_PER_NAT
    return weights


def _pmi_features(bins: Array, seen: Array | np.uint64) -> Array:
    """A column for each view, before the word and then after it."""
    return mixed((bins * np.uint64(2 * len(VIEWS)) + np.arange(2 * len(VIEWS), dtype=np.uint64)) * np.uint64(2) + seen)


def _slots(keys: Array) -> Array:
    keys *= SPREAD
    keys >>= np.uint64(64 - BITS)
    return keys.view(np.int64)


def listing_of(choices: list[str], listed: Container[str], names: Container[str]) -> Array:
    """For each choice, 0 if it is unlisted, 1 for a common word and 2 for a name."""
    listing, given = np.zeros(len(choices), np.int64), lengths(choices).nonzero()[0]
    listing[given] = [(word in listed) + (word in names) for word in filter(None, choices)]
    return listing


@dataclass(frozen=True)
class ContextReranker:
    """`names` are the words that the word list has only with a capital."""

    weights: Array
    bigrams: BigramSketch
    names: list[str]

    @classmethod
    def fit(
        cls, examples: TrainingWords, featuriser: ContextFeaturiser, right: Array, usable: Array, names: list[str]
    ) -> "ContextReranker":
        """`right` is each word's right choice, or -1 if it has none."""
        hashes = hash_views(examples.folded_norms)[:, examples.answers]
        paired = np.append(examples.usable[:-1] & examples.usable[1:], False)
        bigrams, held_out = BigramSketch.fit(hashes, paired, featuriser.folds)
        places = np.random.default_rng(0).permutation(featuriser.doubtful[usable[featuriser.doubtful]])
        chunks = [places[start : start + CHUNK] for start in range(0, len(places), CHUNK)]
        batches = [batch for chunk in chunks for batch in _batches(featuriser.features(chunk, held_out), right[chunk])]
        return cls(quantise(_fit_weights(batches)), bigrams, names)

    @cached_property
    def name_set(self) -> set[str]:
        return set(self.names)

    def rerank(self, featuriser: ContextFeaturiser) -> None:
        """Change the probabilities of the features' readings in place."""
        probabilities = featuriser.readings.probabilities
        for start in range(0, len(featuriser.doubtful), CHUNK):
            chunk = featuriser.doubtful[start : start + CHUNK]
            rows, columns, scores, slots, rest = featuriser.features(chunk, self.bigrams)
            reranked = grouped_softmax(scores + self.weights.take(slots).sum(axis=1) * STEP, rows, rest)
            probabilities[chunk] *= ((1 - np.bincount(rows, reranked)) / np.exp(rest))[:, None]
            probabilities[chunk[rows], columns] = reranked


def quantise(weights: Array) -> Array:
    steps = np.where(np.abs(weights) < MIN_WEIGHT, 0, np.rint(weights / STEP))
    return np.clip(steps, -127, 127).astype(np.int8)


def _batches(hashed: CandidateSlots, right: Array) -> Iterator[tuple[CandidateSlots, Array]]:
    """With a mark on each right reading."""
    rows, columns, scores, slots, rest = hashed
    for first in range(0, len(right), BATCH):
        own = slice(*np.searchsorted(rows, [first, first + BATCH]))
        words = slice(first, first + BATCH)
        batch = CandidateSlots(rows[own], columns[own], scores[own], slots[own].astype(np.int32), rest[words])
        yield batch, right[batch.rows] == batch.columns


def _fit_weights(batches: list[tuple[CandidateSlots, Array]]) -> Array:
    random = np.random.default_rng(0)
    optimiser = AdaGrad(weights := _starting_weights(), DAMPING)
    for _ in range(EPOCHS):
        for number in random.permutation(len(batches)):
            (rows, _, scores, slots, rest), right = batches[number]
            errors = (grouped_softmax(scores + weights.take(slots).sum(axis=1), rows, rest) - right).astype(np.float32)
            large = np.abs(errors) > NEGLIGIBLE
            used, errors = slots[large].ravel().astype(np.int64), np.repeat(errors[large], slots.shape[1])
            optimiser.step(used, errors, LEARNING_RATE)
    return weights
