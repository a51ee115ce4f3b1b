"""Choosing between the readings of an unseen form by what the hand around it does with each letter.

It is a log-linear model over hashed runs of the character model's units, which learns from the ranker's mistakes.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from varkit.arrays import Array, distinct, mixed, picked, spans, starts_of
from varkit.engine.alignment.letters import EditCosts
from varkit.engine.matching.character_model import PIECE_BITS, aligned_units
from varkit.learn.optimisers import AdaGrad
from varkit.learn.softmax import NO_NULL, grouped_softmax
from varkit.normaliser.context import STEP, in_steps
from varkit.normaliser.facts import RIVAL
from varkit.normaliser.hands import MAX_HANDS
from varkit.normaliser.readings import CHOICES, Readings

BITS = 20
EPOCHS, BATCH, LEARNING_RATE, DAMPING = 2, 128, 0.1, 1.0
CHUNK = 20_000  # words


class _Cases(NamedTuple):
    """A case is a form in one hand. `numbers` has each word's case, and `places` a word for each case. Every rival
    reading has its case in `rows`, its choice in `columns`, and `sizes` of the `slots`."""

    numbers: Array
    places: Array
    rows: Array
    columns: Array
    probabilities: Array
    sizes: Array
    slots: Array


@dataclass(frozen=True)
class Habits:
    """`hands` are the profiles of `typical_hands`. `costs` stay as they were learned when a model is adapted."""

    hands: Array
    costs: EditCosts
    weights: Array

    @classmethod
    def fit(
        cls, centres: Array, costs: EditCosts, readings: Readings, hands: Array, unseen: Array, right: Array
    ) -> "Habits":
        """By AdaGrad. `right` is each word's right choice, or -1 if it has none."""
        optimiser = AdaGrad(weights := np.zeros(1 << BITS), DAMPING)
        offered = (right >= 0) & (readings.probabilities[np.arange(len(right)), right] > RIVAL)
        if len(places := _disputed(readings, unseen & offered)):
            cases, random = _cases(costs, readings, hands, places), np.random.default_rng(0)
            is_right, first_slots = right[cases.places][cases.rows] == cases.columns, cases.sizes.cumsum() - cases.sizes
            starts, rivals = starts_of(cases.rows), np.bincount(cases.rows)
            order = np.concatenate([random.permutation(len(starts)) for _ in range(EPOCHS)])
            for batch in np.array_split(order, len(order) // BATCH + 1):
                rows, taken = spans(starts[batch], rivals[batch])
                owners, at = spans(first_slots[taken], cases.sizes[taken])
                scores = np.log(cases.probabilities[taken]) + np.bincount(owners, weights[cases.slots[at]])
                used, numbers = distinct(cases.slots[at])
                gradient = np.bincount(numbers, (grouped_softmax(scores, rows, NO_NULL) - is_right[taken])[owners])
                optimiser.step(used, gradient, LEARNING_RATE)
        return cls(centres, costs, in_steps(weights))

    def revise(self, readings: Readings, hands: Array, unseen: Array) -> None:
        """Share out anew what the rival readings have between them. Words of one kind must still have equal chances."""
        disputed = _disputed(readings, unseen)
        for start in range(0, len(disputed), CHUNK):
            places = disputed[start : start + CHUNK]
            cases = _cases(self.costs, readings, hands, places)
            steps = np.add.reduceat(self.weights.take(cases.slots), cases.sizes.cumsum() - cases.sizes, dtype=np.int64)
            revised = grouped_softmax(np.log(cases.probabilities) + steps * STEP, cases.rows, NO_NULL)
            probabilities = readings.probabilities[cases.places]
            probabilities[cases.rows, cases.columns] = (
                revised * np.bincount(cases.rows, cases.probabilities)[cases.rows]
            )
            readings.probabilities[places] = probabilities[cases.numbers]


def _disputed(readings: Readings, among: Array) -> Array:
    places = np.flatnonzero(among)
    return places[(readings.probabilities[places] > RIVAL).sum(axis=1) > 1]


def _cases(costs: EditCosts, readings: Readings, hands: Array, words: Array) -> _Cases:
    keys = readings.kinds[words] * (MAX_HANDS + 1) + hands[words]
    _, firsts, numbers = np.unique(keys, return_index=True, return_inverse=True)
    places = words[firsts]
    rows, columns = np.nonzero(readings.probabilities[places] > RIVAL)
    own = readings.kinds[places][rows] * CHOICES
    units = aligned_units(costs, picked(readings.choices, own), picked(readings.choices, own + columns))
    sizes = (units >= 0).sum(axis=1) + 1  # with the end of the word
    owners, at = spans(np.arange(len(units)) * (units.shape[1] + 2), sizes)
    padded = np.pad(units, ((0, 0), (0, 2)), constant_values=-1).view(np.uint64)
    unit, following, after_that = (padded.take(at + offset) for offset in range(3))
    piece, second, third = (one & np.uint64((1 << PIECE_BITS) - 1) for one in (unit, following, after_that))
    hand = hands[places][rows][owners].astype(np.uint64)
    templates = (
        (piece, second),
        (piece, second, third),
        (unit, following >> np.uint64(PIECE_BITS)),
        (unit, third),
        (unit, hand),
        (unit, following, hand),
    )
    slots = np.empty((len(at), len(templates)), np.int64)
    for number, parts in enumerate(templates):
        key = mixed(np.array([number], np.uint64))
        for part in parts:
            key = mixed(key + part)
        slots[:, number] = key >> np.uint64(64 - BITS)
    probabilities = readings.probabilities[places[rows], columns].astype(float)
    return _Cases(numbers, places, rows, columns, probabilities, sizes * len(templates), slots.ravel())
