"""The context network: it reads a text in both directions, and says how well each reading fits at each place."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from varkit.arrays import Array, spans, starts_of
from varkit.learn.counts import HashIndex
from varkit.learn.exact_sums import WEIGHT_GRID, quantise
from varkit.tagger.context.features import Bags
from varkit.tagger.context.gru import FROZEN, GATES, KEEP, step

STRETCH, RUN_UP = 56, 12  # a long text is read in stretches side by side, each after a few words to get going
SIDE_BY_SIDE = 96


@dataclass(frozen=True)
class Table:
    """A vector for each feature, in a byte a number."""

    keys: HashIndex
    levels: Array
    scales: Array

    @classmethod
    def of(cls, keys: Array, vectors: Array) -> "Table":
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

    def sums(self, bags: Bags) -> Array:
        """For each row, of which none is empty."""
        starts = starts_of(bags.rows)
        sizes, sums = np.diff(starts, append=len(bags.rows)), np.empty((len(starts), self.levels.shape[1]), np.float32)
        (levels, scales), places = self._padded, self.keys.find(bags.keys)
        weights = scales.take(places) * bags.weights
        for size in np.flatnonzero(np.bincount(sizes)).tolist():
            rows = np.flatnonzero(sizes == size)
            own = starts[rows, None] + np.arange(size)
            sums[rows] = np.matmul(weights[own][:, None], levels.take(places[own], axis=0).astype(np.float32))[:, 0]
        return sums


class Layers(NamedTuple):
    """`entering` and `recurrent` have the axes gate and direction first. `mixing` takes both directions' states."""

    cases: Array
    entering: Array
    gate_biases: Array
    recurrent: Array
    mixing: Array
    direct: Array
    biases: Array
    roles: Array
    role_biases: Array


@dataclass(frozen=True)
class Network:
    inputs: Table
    outputs: Table
    layers: Layers

    @cached_property
    def _snapped(self) -> Layers:
        return Layers(*(quantise(part.astype(np.float32), WEIGHT_GRID) for part in self.layers))

    def read(self, vectors: Array, words: Array, sizes: Array) -> Array:
        """A state for each word. `words` number the `vectors`, and `sizes` are the lengths of the texts."""
        layers, units, vectors = self._snapped, self.layers.recurrent.shape[-1], quantise(vectors.copy())
        entering = np.empty((len(GATES), 2, len(vectors) + 1, units), np.float32)
        np.matmul(vectors, layers.entering, out=entering[:, :, :-1])
        entering[:, :, :-1] += layers.gate_biases
        entering[:, :, -1] = 0
        entering[KEEP, :, -1] = FROZEN
        tables = (np.arange(2 * len(GATES)) * (len(vectors) + 1)).reshape(-1, 2, 1)
        gate_rows, direct = entering.reshape(-1, units), vectors @ layers.direct + layers.biases
        ends = np.cumsum(sizes)
        is_whole = sizes <= STRETCH + RUN_UP  # such a text takes no more steps than a stretch
        texts, numbers = spans(np.zeros_like(sizes), np.where(is_whole, sizes > 0, -(-sizes // STRETCH)))
        first, end = (ends - sizes)[texts], ends[texts]
        starts = first + numbers * STRETCH
        stops = np.where(is_whole[texts], end, np.minimum(starts + STRETCH, end))
        end = np.minimum(end, stops + RUN_UP)
        order, padded = np.argsort(starts - stops, kind="stable"), np.append(words, [len(vectors)])
        states = np.empty((len(words) + 1, len(layers.biases)), np.float32)
        for batch in (order[n : n + SIDE_BY_SIDE] for n in range(0, len(order), SIDE_BY_SIDE)):
            size = int((stops - starts)[batch[0]])
            run_up = RUN_UP * (not is_whole[texts[batch]].all())
            steps = np.arange(-run_up, size)[:, None]
            places = np.stack([starts[batch] + steps, starts[batch] + size - 1 - steps], axis=1)
            places[(places < first[batch]) | (places >= end[batch])] = -1
            read = np.zeros((len(steps) + 1, 2, len(batch), units), np.float32)
            for n, now in enumerate(padded.take(places)):
                step(gate_rows.take(tables + now, axis=0), read[n], layers.recurrent, read[n + 1])
                quantise(read[n + 1])
            own = np.where(places[run_up:, 0] < stops[batch], places[run_up:, 0], -1)
            mixed = direct.take(padded.take(own), axis=0, mode="clip")
            mixed += np.matmul(read[run_up + 1 :, 0], layers.mixing[0])
            mixed += np.matmul(read[:run_up:-1, 1], layers.mixing[1])
            states[own] = np.maximum(mixed, 0, out=mixed)
        return states[:-1]

    def roles(self, states: Array) -> Array:
        """The log odds of each role in a word of several parts."""
        return (states.astype(np.float64) @ self.layers.roles + self.layers.role_biases).astype(np.float32)
