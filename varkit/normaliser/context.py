"""Choosing between a word's readings by its neighbours: a log-linear model over hashed pairs of facts."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from varkit.arrays import Array
from varkit.learn.optimisers import AdaGrad
from varkit.learn.softmax import grouped_softmax
from varkit.normaliser.bigrams import Bigrams, counted, views_of
from varkit.normaliser.examples import Examples
from varkit.normaliser.facts import Facts, Rivals, starting_weights

STEP, MIN_WEIGHT = 1 / 48, 0.02  # a weight is kept in one byte, and the slightest are dropped
EPOCHS, BATCH, LEARNING_RATE, DAMPING = 5, 256, 0.08, 3.0
NEGLIGIBLE = 0.002
CHUNK = 4 * BATCH  # small enough for the processor's cache


@dataclass(frozen=True)
class Context:
    """`names` are the words that the word list has only with a capital."""

    weights: Array
    bigrams: Bigrams
    names: list[str]

    @classmethod
    def fit(cls, examples: Examples, facts: Facts, right: Array, usable: Array, names: list[str]) -> "Context":
        """`right` is each word's right choice, or -1 if it has none."""
        views = views_of(examples.folded_norms)[:, examples.answers]
        paired = np.append(examples.usable[:-1] & examples.usable[1:], False)
        counts = [
            counted(views, np.flatnonzero(paired & (facts.folds == fold))) for fold in range(facts.folds.max() + 1)
        ]
        whole, total = np.sum(counts, axis=0), int(paired.sum())
        others = Bigrams.of([whole - own for own in counts], total - total // len(counts))
        places = np.random.default_rng(0).permutation(facts.doubtful[usable[facts.doubtful]])
        chunks = [places[start : start + CHUNK] for start in range(0, len(places), CHUNK)]
        weights = _descended(
            [batch for chunk in chunks for batch in _batches(facts.about(chunk, others), right[chunk])]
        )
        return cls(in_steps(weights), Bigrams.of([whole], total), names)

    @cached_property
    def name_set(self) -> set[str]:
        return set(self.names)

    def revise(self, facts: Facts) -> None:
        """Change the chances of the readings that the facts are about."""
        for start in range(0, len(facts.doubtful), CHUNK):
            chunk = facts.doubtful[start : start + CHUNK]
            rows, columns, scores, slots, rest = facts.about(chunk, self.bigrams)
            revised = grouped_softmax(scores + self.weights.take(slots).sum(axis=1) * STEP, rows, rest)
            probabilities = (
                facts.readings.probabilities[chunk] * ((1 - np.bincount(rows, revised)) / np.exp(rest))[:, None]
            )
            probabilities[rows, columns] = revised
            facts.readings.probabilities[chunk] = probabilities


def in_steps(weights: Array) -> Array:
    steps = np.where(np.abs(weights) < MIN_WEIGHT, 0, np.rint(weights / STEP))
    return np.clip(steps, -127, 127).astype(np.int8)


def _batches(rivals: Rivals, right: Array) -> Iterator[tuple[Rivals, Array]]:
    """With a mark on each right reading."""
    rows, columns, scores, slots, rest = rivals
    for first in range(0, len(right), BATCH):
        own = slice(*np.searchsorted(rows, [first, first + BATCH]))
        batch = Rivals(rows[own], columns[own], scores[own], slots[own].astype(np.int32), rest[first : first + BATCH])
        yield batch, right[batch.rows] == batch.columns


def _descended(batches: list[tuple[Rivals, Array]]) -> Array:
    """By AdaGrad."""
    random = np.random.default_rng(0)
    optimiser = AdaGrad(weights := starting_weights(), DAMPING)
    for _ in range(EPOCHS):
        for number in random.permutation(len(batches)):
            (rows, _, scores, slots, rest), right = batches[number]
            errors = (grouped_softmax(scores + weights.take(slots).sum(axis=1), rows, rest) - right).astype(np.float32)
            telling = np.abs(errors) > NEGLIGIBLE
            used, errors = slots[telling].ravel().astype(np.int64), np.repeat(errors[telling], slots.shape[1])
            optimiser.step(used, errors, LEARNING_RATE)
    return weights
