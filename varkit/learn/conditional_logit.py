"""The conditional logit: a softmax over answers that each have their own features, with one weight for each feature."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from scipy import sparse
from typing_extensions import Self

from varkit.arrays import Floats, Indices, Mask
from varkit.learn.estimator import Estimator
from varkit.learn.softmax import exponentiate, softmax
from varkit.storage.records import stored_as

L2_PENALTY = 0.3
LEAST_WEIGHT = 0.02
IMPOSSIBLE = -60.0


def log_lengths(X: sparse.csr_array) -> Floats:
    """The logarithm of the number of features that each text has."""
    return np.log1p(np.diff(X.indptr))


class ChoiceFeatures(NamedTuple):
    values: Floats  # (features, texts, answers)
    possible: Mask  # (texts, answers)
    log_lengths: Floats  # (texts,)

    @classmethod
    def concatenate(cls, parts: "tuple[ChoiceFeatures, ...]") -> "ChoiceFeatures":
        values, possible, lengths = zip(*parts, strict=True)
        return cls(np.concatenate(values, axis=1), np.concatenate(possible), np.concatenate(lengths))


@stored_as("Pool", positive_weights="supporting", length_exponent_="size_effect_", log_lengths_="sizes_")
@dataclass(eq=False, repr=False)
class ConditionalLogit(Estimator):
    """Fitted by L-BFGS-B, which keeps the first `positive_weights` above zero, however few the texts.

    The inverse temperature is a power of the text's length, so that short texts get flatter probabilities.
    """

    positive_weights: int = 1
    weights_: Floats = field(init=False)  # (features,)
    length_exponent_: float = field(init=False)
    log_lengths_: Floats = field(init=False)  # least, median and greatest

    def fit(
        self, features: ChoiceFeatures, answers: Indices, sample_weight: Floats, offsets: Floats | float = 0
    ) -> Self:
        """`offsets` are added to the answers' logits while fitting: a log prior that the weights should not learn."""
        from scipy.optimize import minimize

        self.log_lengths_ = np.quantile(features.log_lengths, [0, 0.5, 1])
        scale = np.array([(one - one.mean(axis=1, keepdims=True)).std() for one in features.values]) + 1e-6
        flat, rows = features.values.reshape(len(scale), -1), np.arange(len(answers))
        mask = np.where(features.possible, offsets, IMPOSSIBLE).astype(np.float32)
        length = (features.log_lengths - self.log_lengths_[1]).astype(np.float32)[:, None]

        def loss(parameters: Floats) -> tuple[float, Floats]:
            """The penalised cross-entropy, and its gradient."""
            sharpness = np.exp(np.float32(parameters[-1]) * length)
            logits = ((parameters[:-1] / scale).astype(np.float32) @ flat).reshape(mask.shape) * sharpness
            errors = logits + mask
            own = errors[rows, answers] - errors.max(axis=1)
            totals = exponentiate(errors, floor=IMPOSSIBLE / 2).sum(axis=1)
            entropy = sample_weight @ (np.log(totals) - own)
            errors /= totals[:, None]
            errors[rows, answers] -= 1
            errors *= sample_weight[:, None].astype(np.float32)
            gradient = flat @ (errors * sharpness).ravel() / scale, np.einsum("ij,ij->i", errors, logits) @ length
            penalty = L2_PENALTY * parameters @ parameters
            return float(entropy + penalty), np.append(*gradient) + 2 * L2_PENALTY * parameters

        bounds = [*((LEAST_WEIGHT if n < self.positive_weights else None, None) for n in range(len(scale))), (-1, 1)]
        start = np.append(np.full(len(scale), LEAST_WEIGHT), [0])
        best = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds, options={"ftol": 1e-5, "maxcor": 20}).x
        self.weights_, self.length_exponent_ = (best[:-1] / scale).astype(np.float32), float(best[-1])
        return self

    def probabilities(self, features: ChoiceFeatures) -> Floats:
        """(texts, answers)"""
        length = np.minimum(features.log_lengths, self.log_lengths_[2]) - self.log_lengths_[1]
        logits = np.tensordot(self.weights_, features.values, 1) * np.exp(self.length_exponent_ * length)[:, None]
        return softmax(np.where(features.possible, logits, -np.inf).astype(np.float64))
