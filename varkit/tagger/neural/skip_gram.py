"""Skip-gram with negative sampling (Mikolov et al. 2013), and a sampled softmax over many classes."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from varkit.arrays import Array, distinct, lengths, numbered
from varkit.learn.matrices import row_sums
from varkit.learn.optimisers import AdaGrad
from varkit.learn.softmax import exponentiate, logistic
from varkit.progress import tracked

EPOCHS = 3
BATCH = 1024
NEGATIVES = 5
SHARED_NEGATIVES = 64
LEARNING_RATE = 0.05
FREQUENT_SHARE = 1e-3
INITIAL_ACCUMULATOR = 1e-3  # keeps a vector's first small gradient from moving it a whole step
SAMPLED_CLASSES = 400
NGRAM_WEIGHT = 0.5


class Embedding(AdaGrad):
    """`weights` (rows, width) that are learned a few rows at a time."""

    def __init__(self, weights: Array) -> None:
        super().__init__(weights, INITIAL_ACCUMULATOR)

    def descend(self, rows: Array, gradients: Array, rate: float) -> None:
        """A row may occur more than once."""
        used, places = distinct(rows)
        self.step_vectors(used, row_sums(places, gradients, len(used)), rate)


def skip_gram(words: Array, neighbours: Array, count: int, width: int, rng: np.random.Generator) -> Array:
    """(count, width): a vector of length 1 for each word. `neighbours` has a row of words for each of `words`."""
    own = Embedding(rng.uniform(-0.05, 0.05, (count, width)).astype(np.float32))
    as_neighbour = Embedding(rng.uniform(-0.05, 0.05, (count, width)).astype(np.float32))
    frequencies = np.bincount(words, minlength=count)
    noise = np.cumsum(frequencies**0.75)
    kept_share = np.sqrt(FREQUENT_SHARE * len(words) / frequencies[words])
    for _ in tracked(range(EPOCHS), "Learning word vectors"):
        order = rng.permutation(np.flatnonzero(rng.random(len(words)) < kept_share))
        for start in range(0, len(order), BATCH):
            batch = order[start : start + BATCH]
            negatives = np.searchsorted(noise, rng.random(SHARED_NEGATIVES) * noise[-1])
            _step(own, as_neighbour, words[batch], neighbours[batch], negatives)
    return own.weights / np.linalg.norm(own.weights, axis=1, keepdims=True)


def _step(own: Embedding, as_neighbour: Embedding, words: Array, neighbours: Array, negatives: Array) -> None:
    """The whole batch shares its negative samples, so that they cost one matrix product."""
    centres, real, noise = own.weights[words], as_neighbour.weights[neighbours], as_neighbour.weights[negatives]
    real_errors = logistic(np.einsum("iw,inw->in", centres, real)) - 1
    noise_errors = logistic(centres @ noise.T) * (NEGATIVES * neighbours.shape[1] / len(negatives))
    own.descend(words, np.einsum("in,inw->iw", real_errors, real) + noise_errors @ noise, LEARNING_RATE)
    real_gradients = (real_errors[:, :, None] * centres[:, None]).reshape(neighbours.size, -1)
    gradients = np.vstack([real_gradients, noise_errors.T @ centres])
    as_neighbour.descend(np.append(neighbours, negatives), gradients, LEARNING_RATE)


class SampledSoftmax:
    """Learns a softmax from each batch's own classes and a sample of the rest. An answer of -1 teaches nothing.

    A class's weights are its own plus those of the character bigrams and trigrams in its name. So a lemma that occurs
    once profits from others that are spelt like it.
    """

    def __init__(self, names: Sequence[str], answers: Array, shares: Array, width: int, batch: int) -> None:
        self._answers, self._ngrams = answers, _ngrams(names)
        self._table = Embedding(np.zeros((self._ngrams.shape[1], width), np.float32))
        expected = np.bincount(answers[answers >= 0], shares[answers >= 0], len(names))
        self._sampling_rates = (SAMPLED_CLASSES * np.sqrt(expected) / max(np.sqrt(expected).sum(), 1)).clip(1e-3, 1)
        absent = (1 - self._sampling_rates) * np.exp(-batch * expected / shares.sum())
        # The log-Q correction: a class that is seldom in the sample also stands for the times that it is not.
        self._correction = -np.log(1 - absent).astype(np.float32)

    @property
    def weights(self) -> Array:
        return self._ngrams @ self._table.weights

    def learn(self, examples: Array, vectors: Array, rate: float, rng: np.random.Generator) -> Array:
        """Takes a step, and returns the gradient for the examples' vectors."""
        answers = self._answers[examples]
        known = np.flatnonzero(answers >= 0)
        if not len(known):
            return np.zeros_like(vectors)
        sampled = rng.random(len(self._sampling_rates)) < self._sampling_rates
        sampled[answers[known]] = True
        classes = np.flatnonzero(sampled)
        right = known, np.searchsorted(classes, answers[known])
        ngrams = self._ngrams[classes]
        weights = ngrams @ self._table.weights
        errors = vectors @ weights.T
        errors += self._correction[classes]
        errors[right] -= self._correction[answers[known]]
        exponentiate(errors, floor=-30)
        errors *= (answers >= 0)[:, None] / errors.sum(axis=1, keepdims=True)
        errors[right] -= 1
        used, places = distinct(ngrams.indices.astype(np.int64))
        totals = sparse.csc_array((ngrams.data, places, ngrams.indptr)) @ (errors.T @ vectors)
        self._table.step_vectors(used, totals, rate)
        return errors @ weights


def _ngrams(names: Sequence[str]) -> sparse.csr_array:
    """(names, n-grams), with each one's weight. A name's first is the whole name."""
    rows = [
        [f"whole {name}", *(f"<{name}>"[at : at + size] for size in (2, 3) for at in range(len(name) + 3 - size))]
        for name in names
    ]
    _, columns = numbered([ngram for row in rows for ngram in row])
    bounds = np.append([0], np.cumsum(lengths(rows)))
    weights = np.full(len(columns), NGRAM_WEIGHT, np.float32)
    weights[bounds[:-1]] = 1
    return sparse.csr_array((weights, columns, bounds))
