"""Word vectors by skip-gram with negative sampling (Mikolov et al. 2013), and the sparse updates that it needs."""

import numpy as np

from varkit.engine.arrays import Array, distinct
from varkit.progress import tracked

EPOCHS = 3
BATCH = 1024
NEGATIVES = 5
SHARED_NEGATIVES = 64
LEARNING_RATE = 0.05
FREQUENT_SHARE = 1e-3
INERTIA = 1e-3


def summed(rows: Array, values: Array, count: int) -> Array:
    """The total of the values in each of `count` rows. Many times as fast as `np.add.at`."""
    from scipy import sparse  # slow to import, and only training needs it

    marks = (np.ones(len(rows), np.float32), rows, np.arange(len(rows) + 1))
    return sparse.csc_array(marks, shape=(count, len(rows))) @ values


class Table:
    """Vectors of which a batch uses few, so only those are updated: by AdaGrad, with one step size for each."""

    def __init__(self, vectors: Array) -> None:
        self.vectors = vectors
        self._squares = np.full(len(vectors), INERTIA, np.float32)

    def descend(self, rows: Array, gradients: Array, rate: float) -> None:
        """A row may occur more than once."""
        used, places = distinct(rows)
        self.descend_distinct(used, summed(places, gradients, len(used)), rate)

    def descend_distinct(self, used: Array, totals: Array, rate: float) -> None:
        self._squares[used] += np.einsum("ij,ij->i", totals, totals) / totals.shape[1]
        totals *= (rate / np.sqrt(self._squares[used]))[:, None]
        self.vectors[used] -= totals


def skip_gram(words: Array, neighbours: Array, count: int, width: int, chance: np.random.Generator) -> Array:
    """A vector of length 1 for each of `count` words. `neighbours` has a row of words for each of `words`."""
    own = Table(chance.uniform(-0.05, 0.05, (count, width)).astype(np.float32))
    as_neighbour = Table(chance.uniform(-0.05, 0.05, (count, width)).astype(np.float32))
    frequencies = np.bincount(words, minlength=count)
    noise = np.cumsum(frequencies**0.75)
    kept_share = np.sqrt(FREQUENT_SHARE * len(words) / frequencies[words])
    for _ in tracked(range(EPOCHS), "Learning word vectors"):
        order = chance.permutation(np.flatnonzero(chance.random(len(words)) < kept_share))
        for start in range(0, len(order), BATCH):
            batch = order[start : start + BATCH]
            negatives = np.searchsorted(noise, chance.random(SHARED_NEGATIVES) * noise[-1])
            _step(own, as_neighbour, words[batch], neighbours[batch], negatives)
    return own.vectors / np.linalg.norm(own.vectors, axis=1, keepdims=True)


def _step(own: Table, as_neighbour: Table, words: Array, neighbours: Array, negatives: Array) -> None:
    """The whole batch shares its negative samples, so that they cost one matrix product."""
    centres, real, noise = own.vectors[words], as_neighbour.vectors[neighbours], as_neighbour.vectors[negatives]
    real_errors = _logistic(np.einsum("iw,inw->in", centres, real)) - 1
    noise_errors = _logistic(centres @ noise.T) * (NEGATIVES * neighbours.shape[1] / len(negatives))
    own.descend(words, np.einsum("in,inw->iw", real_errors, real) + noise_errors @ noise, LEARNING_RATE)
    real_gradients = (real_errors[:, :, None] * centres[:, None]).reshape(neighbours.size, -1)
    gradients = np.vstack([real_gradients, noise_errors.T @ centres])
    as_neighbour.descend(np.append(neighbours, negatives), gradients, LEARNING_RATE)


def _logistic(scores: Array) -> Array:
    return 0.5 + 0.5 * np.tanh(scores / 2)
