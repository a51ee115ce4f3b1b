"""From the evidence about rival candidates to probabilities: a weighted sum, corrected by one hidden layer."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from varkit.engine.arrays import Array, spans, starts_of

HIDDEN = 96
BATCH = 128
STEPS = 2500
MAX_EPOCHS = 30
LEARNING_RATE = 0.01
PRIOR_STRENGTH = 6.0  # in examples: with few, the weights stay near those they started from
_EVIDENCE_GRAIN, _WEIGHT_GRAIN = 128, 512  # sums of their products are exact in 32 bits, up to 256
_CHUNK = 512  # rows whose activity fits in the processor's cache


def shares(scores: Array, rows: Array, rest: Array | float = 0.0) -> Array:
    """A softmax over each run of rows, in which `rest` is the score of "none of these"."""
    starts = starts_of(rows)
    owners = np.arange(len(starts)).repeat(np.append(starts[1:], [len(rows)]) - starts)
    top = np.maximum(np.maximum.reduceat(scores, starts), rest)
    odds = np.exp(np.maximum(scores - top[owners], -40))
    return odds / (np.add.reduceat(odds, starts) + np.exp(rest - top))[owners]


def logistic(scores: Array) -> Array:
    """The probability of a candidate without rivals."""
    return 0.5 + 0.5 * np.tanh(scores / 2)


@dataclass(frozen=True)
class Ranker:
    weights: Array
    hidden: Array
    biases: Array
    output: Array
    offset: Array

    @classmethod
    def starting_from(cls, weights: Array, offset: float = 1.0, units: int = HIDDEN) -> "Ranker":
        hidden = np.random.default_rng(0).normal(0, 0.25, (len(weights), units))
        parts = (weights, hidden, np.zeros(units), np.zeros(units), np.full(1, offset))
        return cls(*(part.astype(np.float32) for part in parts))

    def scores(self, evidence: Array) -> Array:
        return evidence @ self.weights + self._activity(evidence) @ self.output + self.offset

    def steady_scores(self, evidence: Array) -> Array:
        """`scores`, but for a row the same to the last bit whatever rows stand beside it. BLAS adds in an order that
        depends on the size of the matrix, so it gets numbers so coarse that their sums need no rounding."""
        layer, biases = self._coarse
        scores = np.empty(len(evidence), np.float32)
        for start in range(0, len(evidence), _CHUNK):
            sums = np.rint(evidence[start : start + _CHUNK] * _EVIDENCE_GRAIN) @ layer
            # max(sum + bias, 0) is max(sum, -bias) + bias, and the biases' part is the same for every row.
            np.maximum(sums, -biases, out=sums)
            scores[start : start + _CHUNK] = np.einsum("ij,j->i", sums[:, :-1], self.output) + sums[:, -1]
        return scores + (self.biases * self.output).sum() + self.offset

    @cached_property
    def _coarse(self) -> tuple[Array, Array]:
        """The hidden layer, with the weighted sum as a last unit that is never cut off."""
        layer = np.rint(np.column_stack([self.hidden, self.weights]) * _WEIGHT_GRAIN) / _WEIGHT_GRAIN / _EVIDENCE_GRAIN
        return layer.astype(np.float32), np.append(self.biases, [np.inf]).astype(np.float32)

    def probabilities(self, evidence: Array, rows: Array) -> Array:
        """Those of one form add up to less than 1, by the chance that the right word is not among them."""
        return shares(self.steady_scores(evidence), rows)

    def fitted(self, evidence: Array, rows: Array, right: Array, importance: Array, steps: int = STEPS) -> "Ranker":
        """By Adam. `right` is the share of a form's tokens that each candidate is right for."""
        starts = starts_of(rows)
        sizes, random = np.diff(starts, append=len(rows)), np.random.default_rng(0)
        importance = (importance / importance.mean()).astype(np.float32)
        fitted = Ranker(*(part.copy() for part in self._parts))
        origins = (self.weights, *(np.zeros_like(part) for part in self._parts[1:-1]), self.offset)
        means, squares = ([np.zeros_like(part) for part in self._parts] for _ in range(2))
        steps = min(steps, MAX_EPOCHS * (len(starts) // BATCH + 4))
        for step in range(1, steps + 1):
            forms = random.integers(len(starts), size=BATCH)
            owners, taken = spans(starts[forms], sizes[forms])
            gradients = fitted._gradients(evidence[taken], owners, right[taken], importance[forms][owners] / BATCH)
            rate = LEARNING_RATE * (1 - (step - 1) / steps) * (1 - 0.99**step) ** 0.5 / (1 - 0.9**step)
            for part, origin, gradient, mean, square in zip(
                fitted._parts, origins, gradients, means, squares, strict=True
            ):
                pull = gradient + PRIOR_STRENGTH / len(starts) * (part - origin)
                mean[:] += 0.1 * (pull - mean)
                square[:] += 0.01 * (pull**2 - square)
                part[:] -= rate * mean / (np.sqrt(square) + 1e-8)
                if step % 20 == 0:  # an idle unit decays into denormal numbers, which are slow
                    part[np.abs(part) < 1e-6] = mean[np.abs(mean) < 1e-12] = square[square < 1e-24] = 0
        return Ranker(*(np.where(np.abs(part) < 1e-6, 0, part) for part in fitted._parts))

    def corrected(self, evidence: Array, right: Array, rate: float) -> "Ranker":
        """After one decision about one form's candidates. Only the weighted sum moves."""
        gradient = self._gradients(evidence, np.zeros(len(right), np.int64), right, np.ones(len(right)))[0]
        return Ranker((self.weights - rate * gradient).astype(np.float32), *self._parts[1:])

    @property
    def _parts(self) -> tuple[Array, ...]:
        return self.weights, self.hidden, self.biases, self.output, self.offset

    def _activity(self, evidence: Array) -> Array:
        return np.maximum(evidence @ self.hidden + self.biases, 0)

    def _gradients(self, evidence: Array, rows: Array, right: Array, importance: Array) -> tuple[Array, ...]:
        activity = self._activity(evidence)
        scores = evidence @ self.weights + activity @ self.output + self.offset
        errors = ((shares(scores, rows) - right) * importance).astype(np.float32)
        within = np.outer(errors, self.output) * (activity > 0)
        return errors @ evidence, evidence.T @ within, within.sum(axis=0), errors @ activity, errors.sum(keepdims=True)
