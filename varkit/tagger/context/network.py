"""The context network: embedding bags, a bidirectional GRU and a ReLU layer, whose state scores each reading."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from varkit.arrays import Array, spans, starts_of
from varkit.learn.counts import HashIndex
from varkit.learn.exact_sums import quantise
from varkit.tagger.context.features import FeatureBags
from varkit.tagger.context.gru import GATES, PADDING, UPDATE, step

WINDOW, BURN_IN = 56, 12  # a long text is read in windows side by side, each after a few words of context
BATCH_WINDOWS = 96
INPUT_BITS, WEIGHT_BITS = 9, 10  # sums of their products are exact up to 32


@dataclass(frozen=True)
class EmbeddingTable:
    """Embeddings of hashed features, quantised to `levels` (features, width) in int8 and `scales` (features,)."""

    keys: HashIndex
    levels: Array
    scales: Array

    @classmethod
    def of(cls, keys: Array, vectors: Array) -> "EmbeddingTable":
        scales = (np.abs(vectors).max(axis=1, initial=0) / 63 + 1e-4).astype(np.float16).astype(np.float32)
        return cls(HashIndex(keys), np.rint(vectors / scales[:, None]).astype(np.int8), scales)

    @cached_property
    def _padded(self) -> tuple[Array, Array]:
        return np.pad(self.levels, ((0, 1), (0, 0))), np.append(self.scales, np.float32(0))

    def vectors(self, keys: Array) -> Array:
        """Zeros for a feature that was not learned."""
        return self.all_vectors(1).take(self.keys.find(keys), axis=0)

    def all_vectors(self, weight: float) -> Array:
        """In the order of `keys`, and then zeros."""
        levels, scales = self._padded
        return levels * (scales * weight)[:, None]

    def sums(self, bags: FeatureBags) -> Array:
        """(rows, width): the weighted sum of each bag, of which none is empty."""
        starts = starts_of(bags.rows)
        sizes, sums = np.diff(starts, append=len(bags.rows)), np.empty((len(starts), self.levels.shape[1]), np.float32)
        (levels, scales), places = self._padded, self.keys.find(bags.keys)
        weights = scales.take(places) * bags.weights
        for size in np.flatnonzero(np.bincount(sizes)).tolist():
            rows = np.flatnonzero(sizes == size)
            own = starts[rows, None] + np.arange(size)
            sums[rows] = np.matmul(weights[own][:, None], levels.take(places[own], axis=0).astype(np.float32))[:, 0]
        return sums


class ContextLayers(NamedTuple):
    """`cases` is (cases, width), `input_gates` (gates, 2, width, units), `recurrent` (gates, 2, units, units),
    `projection` (2, units, state), `skip` (width, state), and `roles` (state, roles)."""

    cases: Array
    input_gates: Array
    gate_biases: Array
    recurrent: Array
    projection: Array
    skip: Array
    biases: Array
    roles: Array
    role_biases: Array


@dataclass(frozen=True)
class ContextNetwork:
    inputs: EmbeddingTable
    outputs: EmbeddingTable
    layers: ContextLayers

    @cached_property
    def _quantised(self) -> ContextLayers:
        return ContextLayers(*(quantise(part.astype(np.float32), WEIGHT_BITS) for part in self.layers))

    def encode(self, vectors: Array, words: Array, sizes: Array) -> Array:
        """(words, state). `words` number the `vectors` (forms, width), and `sizes` are the lengths of the texts."""
        layers, units, vectors = self._quantised, self.layers.recurrent.shape[-1], quantise(vectors, INPUT_BITS)
        input_gates = np.empty((len(GATES), 2, len(vectors) + 1, units), np.float32)
        np.matmul(vectors, layers.input_gates, out=input_gates[:, :, :-1])
        input_gates[:, :, :-1] += layers.gate_biases
        input_gates[:, :, -1] = 0
        input_gates[UPDATE, :, -1] = PADDING
        tables = (np.arange(2 * len(GATES)) * (len(vectors) + 1)).reshape(-1, 2, 1)
        gate_rows, skip = input_gates.reshape(-1, units), vectors @ layers.skip + layers.biases
        ends = np.cumsum(sizes)
        is_whole = sizes <= WINDOW + BURN_IN  # such a text takes no more steps than a window
        texts, numbers = spans(np.zeros_like(sizes), np.where(is_whole, sizes > 0, -(-sizes // WINDOW)))
        first, end = (ends - sizes)[texts], ends[texts]
        starts = first + numbers * WINDOW
        stops = np.where(is_whole[texts], end, np.minimum(starts + WINDOW, end))
        end = np.minimum(end, stops + BURN_IN)
        order, padded = np.argsort(starts - stops, kind="stable"), np.append(words, [len(vectors)])
        states = np.empty((len(words) + 1, len(layers.biases)), np.float32)
        for batch in (order[n : n + BATCH_WINDOWS] for n in range(0, len(order), BATCH_WINDOWS)):
            size = int((stops - starts)[batch[0]])
            burn_in = BURN_IN * (not is_whole[texts[batch]].all())
            steps = np.arange(-burn_in, size)[:, None]
            places = np.stack([starts[batch] + steps, starts[batch] + size - 1 - steps], axis=1)
            places[(places < first[batch]) | (places >= end[batch])] = -1
            hidden = np.zeros((len(steps) + 1, 2, len(batch), units), np.float32)
            for n, now in enumerate(padded.take(places)):
                step(gate_rows.take(tables + now, axis=0), hidden[n], layers.recurrent, hidden[n + 1])
                quantise(hidden[n + 1], INPUT_BITS, out=hidden[n + 1])
            own = np.where(places[burn_in:, 0] < stops[batch], places[burn_in:, 0], -1)
            mixed = skip.take(padded.take(own), axis=0, mode="clip")
            mixed += np.matmul(hidden[burn_in + 1 :, 0], layers.projection[0])
            mixed += np.matmul(hidden[:burn_in:-1, 1], layers.projection[1])
            states[own] = np.maximum(mixed, 0, out=mixed)
        return states[:-1]

    def roles(self, states: Array) -> Array:
        """(words, roles): the log odds of each role in a word of several parts."""
        return (states.astype(np.float64) @ self.layers.roles + self.layers.role_biases).astype(np.float32)
