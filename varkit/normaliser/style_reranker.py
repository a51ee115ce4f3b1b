"""Reranking an unseen form's candidates by what the spelling style around it does with each letter.

It is a log-linear model over hashed n-grams of the character model's units, which learns from the ranker's mistakes.
Unlike in `context_reranker`, a candidate has any number of features, and "none of these" keeps its probability.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from varkit.arrays import Array, distinct, lengths, letters_of, mixed, picked, spans, starts_of
from varkit.cache import BatchCache
from varkit.corpus.passage import Passage
from varkit.engine.alignment.letters import EditCosts
from varkit.engine.matching.character_model import PIECE_BITS, aligned_units
from varkit.learn.optimisers import AdaGrad
from varkit.learn.softmax import NO_NULL, grouped_softmax
from varkit.normaliser.context_reranker import STEP, quantise
from varkit.normaliser.readings import CHOICES, MIN_PROBABILITY, Readings
from varkit.storage.records import stored_as

BITS = 20
EPOCHS, BATCH, LEARNING_RATE, DAMPING = 2, 128, 0.1, 1.0
MAX_STYLES, STRETCHES_PER_STYLE = 16, 8
STRETCH, MIN_WORDS = 125, 30  # a text that is shorter has no style
ROUNDS = 10  # of k-means
_SLOTS, _PAIR_WEIGHT = 256, 0.3
_CHUNK = 100  # stretches whose arrays fit in the processor's cache

Candidate = tuple[str, str, int]  # a form, a modern word and a style


class _Cases(NamedTuple):
    """A case is a form in one style. `numbers` has each word's case, and `places` a word for each case. Every
    one of the `candidates` has its case in `rows`, and its choice in `columns`."""

    numbers: Array
    places: Array
    rows: Array
    columns: Array
    probabilities: Array
    candidates: list[Candidate]


@stored_as(centres="hands")
@dataclass(frozen=True)
class StyleReranker:
    """`centres` are from `cluster_styles`. `costs` stay as they were learned when a model is adapted.
    With a `max_distance`, words in a stretch that is further from its centre are not reranked."""

    centres: Array
    costs: EditCosts
    weights: Array
    max_distance: float | None = None

    @classmethod
    def fit(
        cls, centres: Array, costs: EditCosts, readings: Readings, styles: Array, unseen: Array, right: Array
    ) -> "StyleReranker":
        """By AdaGrad. `right` is each word's right choice, or -1 if it has none."""
        optimiser = AdaGrad(weights := np.zeros(1 << BITS), DAMPING)
        offered = (right >= 0) & (readings.probabilities[np.arange(len(right)), right] > MIN_PROBABILITY)
        if len(places := _ambiguous(readings, unseen & offered)):
            cases, random = _cases(readings, styles, places), np.random.default_rng(0)
            slots, slot_counts = _features(costs, cases.candidates)
            is_right, first_slots = right[cases.places][cases.rows] == cases.columns, slot_counts.cumsum() - slot_counts
            starts, sizes = starts_of(cases.rows), np.bincount(cases.rows)
            order = np.concatenate([random.permutation(len(starts)) for _ in range(EPOCHS)])
            for batch in np.array_split(order, len(order) // BATCH + 1):
                rows, taken = spans(starts[batch], sizes[batch])
                owners, at = spans(first_slots[taken], slot_counts[taken])
                scores = np.log(cases.probabilities[taken]) + np.bincount(owners, weights[slots[at]])
                used, numbers = distinct(slots[at])
                gradient = np.bincount(numbers, (grouped_softmax(scores, rows, NO_NULL) - is_right[taken])[owners])
                optimiser.step(used, gradient, LEARNING_RATE)
        return cls(centres, costs, quantise(weights))

    def rerank(self, readings: Readings, styles: Array, distances: Array, unseen: Array) -> None:
        """In place. It must come first, while the words of one type still have equal probabilities."""
        if len(places := _ambiguous(readings, unseen & (distances <= (self.max_distance or np.inf)))):
            cases = _cases(readings, styles, places)
            scores = np.array(self._cache.get(cases.candidates, self._scores))
            reranked = grouped_softmax(np.log(cases.probabilities) + scores, cases.rows, NO_NULL)
            probabilities, mass = readings.probabilities[cases.places], np.bincount(cases.rows, cases.probabilities)
            probabilities[cases.rows, cases.columns] = reranked * mass[cases.rows]
            readings.probabilities[places] = probabilities[cases.numbers]

    @cached_property
    def _cache(self) -> BatchCache[Candidate, float]:
        return BatchCache()

    def _scores(self, candidates: list[Candidate]) -> list[float]:
        slots, counts = _features(self.costs, candidates)
        return (np.add.reduceat(self.weights.take(slots), counts.cumsum() - counts, dtype=np.int64) * STEP).tolist()


def _ambiguous(readings: Readings, among: Array) -> Array:
    places = np.flatnonzero(among)
    return places[(readings.probabilities[places] > MIN_PROBABILITY).sum(axis=1) > 1]


def _cases(readings: Readings, styles: Array, words: Array) -> _Cases:
    keys = readings.types[words] * (MAX_STYLES + 1) + styles[words]
    _, firsts, numbers = np.unique(keys, return_index=True, return_inverse=True)
    places = words[firsts]
    rows, columns = np.nonzero(readings.probabilities[places] > MIN_PROBABILITY)
    own = readings.types[places][rows] * CHOICES
    forms, modern = picked(readings.choices, own), picked(readings.choices, own + columns)
    candidates = list(zip(forms, modern, styles[places][rows].tolist(), strict=True))
    probabilities = readings.probabilities[places[rows], columns].astype(float)
    return _Cases(numbers, places, rows, columns, probabilities, candidates)


def _features(costs: EditCosts, candidates: list[Candidate]) -> tuple[Array, Array]:
    """The slots of all the candidates' features in a row, and how many each candidate has."""
    forms, modern, styles = zip(*candidates, strict=True)
    units = aligned_units(costs, forms, modern)
    sizes = (units >= 0).sum(axis=1) + 1  # with the end of the word
    owners, at = spans(np.arange(len(units)) * (units.shape[1] + 2), sizes)
    padded = np.pad(units, ((0, 0), (0, 2)), constant_values=-1).view(np.uint64)
    unit, following, after_that = (padded.take(at + offset) for offset in range(3))
    piece, second, third = (one & np.uint64((1 << PIECE_BITS) - 1) for one in (unit, following, after_that))
    style = np.array(styles, np.uint64)[owners]
    templates = (
        (piece, second),
        (piece, second, third),
        (unit, following >> np.uint64(PIECE_BITS)),
        (unit, third),
        (unit, style),
        (unit, following, style),
    )
    slots = np.empty((len(at), len(templates)), np.int64)
    for number, parts in enumerate(templates):
        key = mixed(np.array([number], np.uint64))
        for part in parts:
            key = mixed(key + part)
        slots[:, number] = key >> np.uint64(64 - BITS)
    return slots.ravel(), sizes * len(templates)


def cluster_styles(passage: Passage) -> Array:
    """The centres (styles, slots), by k-means on the letters of stretches of text: one scribe's *ew* is another's *ȯ*.
    scikit-learn's would be slower to import than this is to run."""
    profiles = np.concatenate([np.zeros((0, 2 * _SLOTS)), *(own for _, _, own in _profiles(passage))])
    count = min(MAX_STYLES, len(profiles) // STRETCHES_PER_STYLE)
    centres = profiles[np.linspace(0, len(profiles) - 1, count).astype(int)]
    for _ in range(ROUNDS if count else 0):
        nearest = _nearest(profiles, centres)
        for style in np.unique(nearest):
            centres[style] = np.rint(profiles[nearest == style].mean(axis=0))
    return centres.astype(np.uint8)


def styles_of(passage: Passage, centres: Array) -> tuple[Array, Array]:
    """For each word the number of its style, from 1, or else 0; and its stretch's distance from that centre."""
    styles, distances = np.zeros(len(passage), np.uint8), np.full(len(passage), np.inf)
    for stretches, places, profiles in _profiles(passage) if len(centres) else ():
        nearest = _nearest(profiles, centres.astype(float))
        styles[places] = 1 + nearest[stretches]
        distances[places] = np.linalg.norm(profiles - centres[nearest], axis=1)[stretches]
    return styles, distances


def _nearest(profiles: Array, centres: Array) -> Array:
    return (profiles @ centres.T - (centres**2).sum(axis=1) / 2).argmax(axis=1)


def _profiles(passage: Passage) -> Iterator[tuple[Array, Array, Array]]:
    """Some words' stretches and places, and each stretch's shares of letters and pairs of letters. Those are in whole
    numbers, whose products do not depend on the batch."""
    bounds = np.searchsorted(passage.tokens, passage.token_bounds)
    words = np.diff(bounds)
    counts = np.maximum(words // STRETCH, words >= MIN_WORDS)
    texts, numbers = spans(np.zeros_like(counts), counts)
    starts, ends = (bounds[texts] + (numbers + n) * words[texts] // counts[texts] for n in (0, 1))
    letters, sizes = letters_of(passage.folded).astype(np.uint64), lengths(passage.folded) + 1
    keys = (letters, letters << np.uint64(21) | np.roll(letters, 1))
    slots, firsts = [(mixed(own) >> np.uint64(56)).astype(np.uint8) for own in keys], sizes.cumsum() - sizes
    for first in range(0, len(starts), _CHUNK):
        own = slice(first, first + _CHUNK)
        stretches, places = spans(starts[own], ends[own] - starts[own])
        owners, at = spans(firsts[passage.ids[places]], sizes[passage.ids[places]])
        rows, size = stretches.take(owners) * _SLOTS, len(starts[own]) * _SLOTS
        single, pairs = (np.bincount(rows + one.take(at), minlength=size).reshape(-1, _SLOTS) for one in slots)
        shares = np.hstack([single, _PAIR_WEIGHT * pairs]) / ((1 + _PAIR_WEIGHT) * single.sum(axis=1, keepdims=True))
        yield stretches, places, np.rint(255 * np.sqrt(shares))
