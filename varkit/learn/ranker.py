"""A listwise ranker: a linear model plus one hidden ReLU layer, with a softmax over each form's candidates.

`features` is (candidates, features), and `rows` (candidates,) says in runs which form each candidate is for.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from varkit.arrays import Array, spans, starts_of
from varkit.learn.exact_sums import quantise
from varkit.learn.optimisers import Adam
from varkit.learn.softmax import grouped_softmax

HIDDEN = 96
BATCH = 128
STEPS = 2500
MAX_EPOCHS = 30
LEARNING_RATE = 0.01
PRIOR_STRENGTH = 6.0  # in examples: with few, the weights stay near those they started from
_FEATURE_BITS, _WEIGHT_BITS = 7, 9  # sums of their products are exact up to 256
_CHUNK = 512  # rows whose activations fit in the processor's cache

RankingExamples = tuple[Array, Array, Array, Array]  # features, rows, right and importance, as `fitted` takes them


@dataclass(frozen=True)
class Ranker:
    """`weights` is (features,), `hidden` (features, units), `biases` and `output` (units,), and `offset` (1,)."""

    weights: Array
    hidden: Array
    biases: Array
    output: Array
    offset: Array

    @classmethod
    def starting_from(cls, weights: Iterable[float], offset: float = 1.0, units: int = HIDDEN) -> "Ranker":
        linear = np.fromiter(weights, np.float32)
        hidden = np.random.default_rng(0).normal(0, 0.25, (len(linear), units))
        parts = (linear, hidden, np.zeros(units), np.zeros(units), np.full(1, offset))
        return cls(*(part.astype(np.float32) for part in parts))

    def exact_scores(self, features: Array) -> Array:
        """(candidates,). They are quantised, so a row's score is the same to the last bit in any batch."""
        layer, biases = self._quantised
        scores = np.empty(len(features), np.float32)
        for start in range(0, len(features), _CHUNK):
            sums = quantise(features[start : start + _CHUNK], _FEATURE_BITS) @ layer
            # max(sum + bias, 0) is max(sum, -bias) + bias, and the biases' part is the same for every row.
            np.maximum(sums, -biases, out=sums)
            scores[start : start + _CHUNK] = np.einsum("ij,j->i", sums[:, :-1], self.output) + sums[:, -1]
        return scores + (self.biases * self.output).sum() + self.offset

    @cached_property
    def _quantised(self) -> tuple[Array, Array]:
        """The hidden layer, with the weighted sum as a last unit that is never rectified."""
        layer = quantise(np.column_stack([self.hidden, self.weights]), _WEIGHT_BITS)
        return layer.astype(np.float32), np.append(self.biases, [np.inf]).astype(np.float32)

    def probabilities(self, features: Array, rows: Array) -> Array:
        """Those of one form add up to less than 1, by the probability that the right word is not among them."""
        return grouped_softmax(self.exact_scores(features), rows)

    def fitted(self, features: Array, rows: Array, right: Array, importance: Array, steps: int = STEPS) -> "Ranker":
        """Cross-entropy by Adam, with an L2 penalty towards this ranker. `right` (candidates,) is the share of its
        form's tokens that each is right for, and `importance` (forms,) weighs the forms."""
        starts = starts_of(rows)
        sizes, random = np.diff(starts, append=len(rows)), np.random.default_rng(0)
        importance = (importance / importance.mean()).astype(np.float32)
        fitted = Ranker(*(part.copy() for part in self._parts))
        origins = (self.weights, *(np.zeros_like(part) for part in self._parts[1:-1]), self.offset)
        optimisers = [Adam(part, epsilon=1e-8) for part in fitted._parts]
        steps = min(steps, MAX_EPOCHS * (len(starts) // BATCH + 4))
        for step in range(1, steps + 1):
            forms = random.integers(len(starts), size=BATCH)
            owners, taken = spans(starts[forms], sizes[forms])
            gradients = fitted._gradients(features[taken], owners, right[taken], importance[forms][owners] / BATCH)
            for adam, origin, gradient in zip(optimisers, origins, gradients, strict=True):
                penalty = PRIOR_STRENGTH / len(starts) * (adam.weights - origin)
                adam.step(gradient + penalty, LEARNING_RATE * (1 - (step - 1) / steps))
                if step % 20 == 0:
                    adam.flush_to_zero()
        return Ranker(*(np.where(np.abs(part) < 1e-6, 0, part) for part in fitted._parts))

    def fitted_to_batches(self, batches: Sequence[RankingExamples], steps: int) -> "Ranker":
        """`fitted`, where each batch numbers its forms from 0. Without any examples, the ranker stays as it is."""
        features, rows, right, importance = map(np.concatenate, zip(*batches, strict=True))
        rows = rows + np.repeat(np.arange(len(batches), dtype=np.int64) << 32, [len(batch[1]) for batch in batches])
        return self.fitted(features, rows, right, importance, steps) if len(rows) else self

    def corrected(self, features: Array, right: Array, rate: float) -> "Ranker":
        """After one gradient step on one form's candidates. Only the linear weights move."""
        gradient = self._gradients(features, np.zeros(len(right), np.int64), right, np.ones(len(right)))[0]
        return Ranker((self.weights - rate * gradient).astype(np.float32), *self._parts[1:])

    @property
    def _parts(self) -> tuple[Array, ...]:
        return self.weights, self.hidden, self.biases, self.output, self.offset

    def _gradients(self, features: Array, rows: Array, right: Array, importance: Array) -> tuple[Array, ...]:
        activations = np.maximum(features @ self.hidden + self.biases, 0)
        scores = features @ self.weights + activations @ self.output + self.offset
        errors = ((grouped_softmax(scores, rows) - right) * importance).astype(np.float32)
        at_hidden = np.outer(errors, self.output) * (activations > 0)
        return (
            errors @ features,
            features.T @ at_hidden,
            at_hidden.sum(axis=0),
            errors @ activations,
            errors.sum(keepdims=True),
        )
