"""Reranking a word's candidates by its neighbours: a log-linear model over hashed features, trained by AdaGrad."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from varkit.arrays import Array
from varkit.learn.optimisers import AdaGrad
from varkit.learn.softmax import grouped_softmax
from varkit.normaliser.bigrams import BigramSketch, count_bigrams, hash_views
from varkit.normaliser.context_features import CandidateSlots, ContextFeaturiser, starting_weights
from varkit.normaliser.examples import TrainingWords

STEP, MIN_WEIGHT = 1 / 48, 0.02  # a weight is kept in one byte, and the slightest are dropped
EPOCHS, BATCH, LEARNING_RATE, DAMPING = 5, 256, 0.08, 3.0
NEGLIGIBLE = 0.002
CHUNK = 4 * BATCH  # small enough for the processor's cache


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
        counts = [
            count_bigrams(hashes, np.flatnonzero(paired & (featuriser.folds == fold)))
            for fold in range(featuriser.folds.max() + 1)
        ]
        whole, total = np.sum(counts, axis=0), int(paired.sum())
        held_out = BigramSketch.of([whole - own for own in counts], total - total // len(counts))
        places = np.random.default_rng(0).permutation(featuriser.doubtful[usable[featuriser.doubtful]])
        chunks = [places[start : start + CHUNK] for start in range(0, len(places), CHUNK)]
        batches = [batch for chunk in chunks for batch in _batches(featuriser.features(chunk, held_out), right[chunk])]
        return cls(quantise(_fit_weights(batches)), BigramSketch.of([whole], total), names)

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
        batch = CandidateSlots(
            rows[own], columns[own], scores[own], slots[own].astype(np.int32), rest[first : first + BATCH]
        )
        yield batch, right[batch.rows] == batch.columns


def _fit_weights(batches: list[tuple[CandidateSlots, Array]]) -> Array:
    random = np.random.default_rng(0)
    optimiser = AdaGrad(weights := starting_weights(), DAMPING)
    for _ in range(EPOCHS):
        for number in random.permutation(len(batches)):
            (rows, _, scores, slots, rest), right = batches[number]
            errors = (grouped_softmax(scores + weights.take(slots).sum(axis=1), rows, rest) - right).astype(np.float32)
            large = np.abs(errors) > NEGLIGIBLE
            used, errors = slots[large].ravel().astype(np.int64), np.repeat(errors[large], slots.shape[1])
            optimiser.step(used, errors, LEARNING_RATE)
    return weights
