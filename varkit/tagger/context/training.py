"""Training the context network, by Adam on stretches of the corpus."""

from functools import cache
from typing import NamedTuple

import numpy as np
from scipy import sparse

from varkit.arrays import Array, distinct, spans, starts_of
from varkit.learn.counts import HashIndex
from varkit.learn.matrices import row_sums
from varkit.learn.optimisers import AdaGrad, Adam
from varkit.learn.softmax import NO_NULL, exponentiate, grouped_softmax, logistic
from varkit.progress import tracked
from varkit.tagger.context import gru as recurrent
from varkit.tagger.context.examples import Examples
from varkit.tagger.context.features import CASES, LEMMA_WEIGHT, Bags
from varkit.tagger.context.network import Layers, Network, Table
from varkit.tagger.parts.groups import ROLES

WIDTH, UNITS, STATE = 64, 64, 64
LENGTH, SEQUENCES = 24, 24
RATE, TABLE_RATE = 0.005, 0.04
DROPOUT, STATE_DROPOUT, FEATURE_DROPOUT, WORD_DROPOUT = 0.15, 0.1, 0.2, 0.03
MIN_FORMS = 3  # that have a feature
COMMON_TAGS, GUESSING = 150, 0.5


class _Embedding:
    """Bags of features and their vectors, which learn by Adagrad: a rare feature then takes large steps."""

    def __init__(self, bags: Bags, count: int, wanted: Array, start: Table | None, scale: float, width: int) -> None:
        self.keys = np.union1d(wanted, start.keys.keys) if start else wanted
        random = np.random.default_rng(0)
        fresh = scale * random.standard_normal((len(self.keys), width), np.float32)
        self.vectors = start.vectors(self.keys) if start else fresh
        self.optimiser = AdaGrad(self.vectors, 1e-2 if start else 1e-3)
        places = HashIndex(self.keys).find(bags.keys)
        kept = places >= 0
        self.places, self.weights, self.sizes = (
            places[kept],
            bags.weights[kept],
            np.bincount(bags.rows[kept], None, count),
        )
        self.starts = np.cumsum(self.sizes) - self.sizes

    def sums(self, rows: Array, random: np.random.Generator | None = None) -> Array:
        """With dropout, if there is a source of chance."""
        _, places = spans(self.starts[rows], self.sizes[rows])
        weights = self.weights.take(places)
        if random:
            weights *= _kept(random, weights.shape, FEATURE_DROPOUT)
        self.used, columns = distinct(self.places.take(places))
        bounds = np.append([0], np.cumsum(self.sizes[rows]))
        self.matrix = sparse.csr_array((weights, columns, bounds), shape=(len(rows), len(self.used)))
        return self.matrix @ self.vectors.take(self.used, axis=0)

    def learn(self, errors: Array, rate: float) -> None:
        self.optimiser.step_vectors(self.used, self.matrix.T @ errors, rate)


def _kept(random: np.random.Generator, shape: tuple[int, ...], dropout: float) -> Array:
    """A stretch of one long mask, which is far cheaper than drawing a new one."""
    size = int(np.prod(shape))
    masks = _masks(dropout, size.bit_length())
    start = random.integers(len(masks) - size)
    return masks[start : start + size].reshape(shape)


@cache
def _masks(dropout: float, bits: int) -> Array:
    return (np.random.default_rng(bits).random(4 << bits, np.float32) >= dropout) * np.float32(1 / (1 - dropout))


def _common(keys: Array, least: int) -> Array:
    found, places = distinct(keys)
    return found[np.bincount(places) >= least]


class _Guesser(NamedTuple):
    """Naming the tag unaided gives every word something to teach, also one with a single reading."""

    weights: Array
    biases: Array


class Trainer:
    def __init__(self, examples: Examples, start: Network | None = None) -> None:
        self.examples, self.random = examples, np.random.default_rng(0)
        bags, tags, lemmas = examples.bags, examples.tag_bags, examples.lemma_keys
        self.tag_count, wanted = int(tags.rows[-1]) + 1, _common(bags.keys, MIN_FORMS)
        self.inputs = _Embedding(bags, len(examples.sizes), wanted, start.inputs if start else None, 0.1, WIDTH)
        readings = Bags.of([tags, (np.arange(len(lemmas)) + self.tag_count, lemmas, LEMMA_WEIGHT)])
        wanted = np.union1d(tags.keys, _common(lemmas[examples.gold_lemmas], 3))
        self.outputs = _Embedding(
            readings, self.tag_count + len(lemmas), wanted, start.outputs if start else None, 0.02, STATE
        )
        ranks = np.argsort(np.argsort(-np.bincount(examples.gold_tags), kind="stable"))
        self.classes = ranks.clip(max=COMMON_TAGS)[examples.gold_tags]
        classes = int(self.classes.max()) + 1
        guesser = self._drawn(STATE, classes), np.zeros(classes, np.float32)
        parts = [*(start.layers if start else self._fresh_layers()), *guesser]
        # One flat array, so that Adam's step is a few operations.
        flat = np.concatenate([part.ravel() for part in parts])
        cut = np.split(flat, np.cumsum([part.size for part in parts])[:-1])
        views = [piece.reshape(part.shape) for piece, part in zip(cut, parts, strict=True)]
        self.layers, self.guesser = Layers(*views[:-2]), _Guesser(*views[-2:])
        self.optimiser = Adam(flat, epsilon=1e-4)
        self.guessing = 0.0 if start else GUESSING
        self.reading_starts = np.cumsum(examples.sizes) - examples.sizes

    def _drawn(self, *shape: int) -> Array:
        return self.random.standard_normal(shape, np.float32) * np.float32(0.7 / shape[-2] ** 0.5)

    def _fresh_layers(self) -> Layers:
        gates = len(recurrent.GATES)

        def zeros(*shape: int) -> Array:
            return np.zeros(shape, np.float32)

        return Layers(
            zeros(CASES, WIDTH),
            self._drawn(gates, 2, WIDTH, UNITS),
            zeros(gates, 2, 1, UNITS),
            self._drawn(gates, 2, UNITS, UNITS),
            self._drawn(2, UNITS, STATE),
            self._drawn(WIDTH, STATE),
            zeros(STATE),
            zeros(STATE, len(ROLES)),
            zeros(len(ROLES)) - 4,
        )

    def network(self) -> Network:
        layers = Layers(*(part.astype(np.float16).astype(np.float32) for part in self.layers))
        inputs, outputs = (Table.of(own.keys, own.vectors) for own in (self.inputs, self.outputs))
        return Network(inputs, outputs, layers)

    def run(self, words: int, rates: Array, task: str) -> None:
        """On the first so many words, with a step at each of these shares of the full rate."""
        length, starts = min(LENGTH, words), np.zeros(0, np.int64)
        for rate in tracked(rates.tolist(), task):
            while len(starts) < SEQUENCES:
                every = np.arange(-self.random.integers(length), words, length).clip(0, words - length)
                starts = np.append(starts, self.random.permutation(every))
            self._step(starts[:SEQUENCES] + np.arange(length)[:, None], rate)
            starts = starts[SEQUENCES:]

    def _step(self, places: Array, rate: float) -> None:
        examples, layers, random = self.examples, self.layers, self.random
        words, shape = places.ravel(), places.shape
        forms, own_forms = distinct(examples.forms[words])
        own_cases = examples.cases[words]
        mask = _kept(random, (len(words), WIDTH), DROPOUT) * _kept(random, (len(words), 1), WORD_DROPOUT)
        vectors = (self.inputs.sums(forms, random)[own_forms] + layers.cases[own_cases]) * mask
        both = np.stack([vectors, _reversed(vectors, shape)])
        entering = (np.matmul(both, layers.entering) + layers.gate_biases).reshape(-1, 2, *shape, UNITS)
        trace = recurrent.forwards(np.ascontiguousarray(entering.transpose(2, 0, 1, 3, 4)), layers.recurrent)
        read_mask = _kept(random, (2, len(words), UNITS), STATE_DROPOUT)
        read = np.stack([trace.states[1:, 0], trace.states[:0:-1, 1]]).reshape(2, -1, UNITS) * read_mask
        states = np.maximum(np.matmul(read, layers.mixing).sum(axis=0) + vectors @ layers.direct + layers.biases, 0)

        wrong_roles = logistic(states @ layers.roles + layers.role_biases) - examples.roles[words]
        wrong_guesses = self._guessing_errors(states, words)
        errors = self._choosing_errors(states, words, rate)
        errors += wrong_roles @ layers.roles.T + wrong_guesses @ self.guesser.weights.T
        errors *= states > 0

        of_read = (np.matmul(errors, layers.mixing.swapaxes(1, 2)) * read_mask).reshape(2, *shape, UNITS)
        slopes, of_recurrent = recurrent.backwards(trace, layers.recurrent, np.stack([of_read[0], of_read[1, ::-1]], 1))
        slopes = slopes.transpose(1, 2, 0, 3, 4).reshape(-1, 2, len(words), UNITS)
        of_both = np.matmul(slopes, layers.entering.swapaxes(2, 3)).sum(axis=0)
        of_vectors = (errors @ layers.direct.T + of_both[0] + _reversed(of_both[1], shape)) * mask
        self.inputs.learn(row_sums(own_forms, of_vectors, len(forms)), rate * TABLE_RATE)
        gradients = [
            np.eye(CASES, dtype=np.float32)[:, own_cases] @ of_vectors,
            np.matmul(both.swapaxes(1, 2), slopes),
            np.ones(len(words), np.float32) @ slopes,
            of_recurrent,
            np.matmul(read.swapaxes(1, 2), errors),
            vectors.T @ errors,
            errors.sum(axis=0),
            states.T @ wrong_roles,
            wrong_roles.sum(axis=0),
            states.T @ wrong_guesses,
            wrong_guesses.sum(axis=0),
        ]
        # Without the small term, the averages of an idle unit decay into denormal numbers.
        self.optimiser.step(np.concatenate([gradient.ravel() for gradient in gradients]) + 1e-10, rate * RATE)

    def _guessing_errors(self, states: Array, words: Array) -> Array:
        odds = exponentiate(states @ self.guesser.weights + self.guesser.biases, floor=-30)
        odds *= self.guessing / odds.sum(axis=1, keepdims=True)
        odds[np.arange(len(words)), self.classes[words]] -= self.guessing
        return odds

    def _choosing_errors(self, states: Array, words: Array, rate: float) -> Array:
        """The tag and the lemma each count where they were on offer, so a word with an unheard-of lemma teaches too."""
        examples, forms = self.examples, self.examples.forms[words]
        rows, readings = spans(self.reading_starts[forms], examples.sizes[forms])
        tags, lemmas, starts = examples.tags[readings], examples.lemmas[readings], starts_of(rows)
        used, columns = distinct(np.append(tags, lemmas + self.tag_count))
        vectors, columns = self.outputs.sums(used), columns.reshape(2, -1)
        summed = vectors.take(columns[0], axis=0) + vectors.take(columns[1], axis=0)
        scores = examples.priors[readings] + np.einsum("ij,ij->i", states.take(rows, axis=0), summed)
        probabilities, errors = (
            grouped_softmax(scores.astype(np.float64), rows, NO_NULL) + 1e-12,
            np.zeros(len(rows), np.float32),
        )
        for right in (tags == examples.gold_tags[words][rows], lemmas == examples.gold_lemmas[words][rows]):
            total = np.add.reduceat(probabilities * right, starts)[rows]
            errors += probabilities * ((total > 0) - right / np.maximum(total, 1e-12))
        bounds = 2 * np.append(starts, [len(rows)])
        matrix = sparse.csr_array((np.repeat(errors, 2), columns.T.ravel(), bounds), shape=(len(words), len(used)))
        self.outputs.learn(matrix.T @ states, rate * TABLE_RATE)
        return matrix @ vectors


def _reversed(rows: Array, shape: tuple[int, ...]) -> Array:
    return rows.reshape(*shape, -1)[::-1].reshape(rows.shape)
