"""Clustering stretches of text into spelling styles, by their letters alone: one scribe's *ew* is another's *ȯ*."""

from collections.abc import Iterator

import numpy as np

from varkit.arrays import Array, lengths, letters_of, mixed, spans
from varkit.corpus.passage import Passage

MAX_STYLES, STRETCHES_PER_STYLE = 16, 8
STRETCH, MIN_WORDS = 125, 30  # a text that is shorter has no style
ROUNDS = 10
_SLOTS, _PAIR_WEIGHT = 256, 0.3
_CHUNK = 100  # stretches whose arrays fit in the processor's cache


def cluster_styles(passage: Passage) -> Array:
    """The centres (styles, slots), by k-means. scikit-learn's would be slower to import than this is to run."""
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
