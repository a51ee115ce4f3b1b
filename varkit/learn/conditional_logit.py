"""Turning several signs into one calibrated probability, by a conditional logit fitted on held-out texts."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from scipy import sparse
from typing_extensions import Self

from varkit.arrays import Floats, Indices, Mask
from varkit.learn.estimator import Estimator
from varkit.learn.softmax import exponentiate, softmax
from varkit.storage.records import stored_as

PENALTY = 0.3
LEAST_WEIGHT = 0.02
IMPOSSIBLE = -60.0


def sizes_of(X: sparse.csr_array) -> Floats:
    """The logarithm of how much each text gives to go on."""
    return np.log1p(np.diff(X.indptr))


class ChoiceFeatures(NamedTuple):
    """What speaks for each answer (a column) for each text (a row)."""

    values: Floats  # signs by texts by answers
    possible: Mask
    sizes: Floats  # see `sizes_of`

    @classmethod
    def joined(cls, parts: "list[ChoiceFeatures]") -> "ChoiceFeatures":
        values, possible, sizes = zip(*parts, strict=True)
        return cls(np.concatenate(values, axis=1), np.concatenate(possible), np.concatenate(sizes))


@stored_as("Pool")
@dataclass(eq=False, repr=False)
class ConditionalLogit(Estimator):
    """The first `supporting` signs can only count for an answer, however few the held-out texts."""

    supporting: int = 1
    weights_: Floats = field(init=False)
    size_effect_: float = field(init=False)
    sizes_: Floats = field(init=False)  # least, usual and greatest

    def fit(self, signs: ChoiceFeatures, answers: Indices, importance: Floats) -> Self:
        from scipy.optimize import minimize

        self.sizes_ = np.quantile(signs.sizes, [0, 0.5, 1])
        spread = np.array([(sign - sign.mean(axis=1, keepdims=True)).std() for sign in signs.values]) + 1e-6
        flat = signs.values.reshape(len(spread), -1)
        barred = np.where(signs.possible, 0, IMPOSSIBLE).astype(np.float32)
        rows, size = np.arange(len(answers)), (signs.sizes - self.sizes_[1]).astype(np.float32)[:, None]

        def loss(parameters: Floats) -> tuple[float, Floats]:
            sharpness = np.exp(np.float32(parameters[-1]) * size)
            logits = ((parameters[:-1] / spread).astype(np.float32) @ flat).reshape(barred.shape) * sharpness
            slopes = logits + barred
            own = slopes[rows, answers] - slopes.max(axis=1)
            totals = exponentiate(slopes, floor=IMPOSSIBLE / 2).sum(axis=1)
            surprise = importance @ (np.log(totals) - own)
            slopes /= totals[:, None]
            slopes[rows, answers] -= 1
            slopes *= importance[:, None].astype(np.float32)
            gradient = np.append(
                flat @ (slopes * sharpness).ravel() / spread, np.einsum("ij,ij->i", slopes, logits) @ size
            )
            return float(surprise + PENALTY * parameters @ parameters), gradient + 2 * PENALTY * parameters

        bounds = [(LEAST_WEIGHT if n < self.supporting else None, None) for n in range(len(spread))]
        start = np.append(np.full(len(spread), LEAST_WEIGHT), [0])
        best = minimize(
            loss,
            start,
            jac=True,
            method="L-BFGS-B",
            bounds=[*bounds, (-1, 1)],
            options={"ftol": 1e-5, "maxcor": 20},
        ).x
        self.weights_, self.size_effect_ = (best[:-1] / spread).astype(np.float32), float(best[-1])
        return self

    def probabilities(self, signs: ChoiceFeatures) -> Floats:
        size = np.minimum(signs.sizes, self.sizes_[2]) - self.sizes_[1]
        known = signs.values[: len(self.weights_)]  # new signs go last, and an older model does without them
        logits = np.tensordot(self.weights_, known, 1) * np.exp(self.size_effect_ * size)[:, None]
        return softmax(np.where(signs.possible, logits, -np.inf).astype(np.float64))
