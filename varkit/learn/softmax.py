"""From scores to probabilities. SciPy has these too, but importing it would slow every command down."""

import numpy as np

from varkit.arrays import Array, starts_of

NO_NULL = -1e4  # the score of "none of these" where that is no answer


def softmax(logits: Array) -> Array:
    """Along the rows of (examples, classes)."""
    numerators = exponentiate(logits.copy(order="K"))
    return numerators / numerators.sum(axis=1, keepdims=True)


def exponentiate(logits: Array, floor: float = -np.inf) -> Array:
    """The numerators of `softmax`, in place. A `floor` under each row's highest logit avoids slow denormal numbers."""
    logits -= logits.max(axis=1, keepdims=True)
    return np.exp(np.maximum(logits, floor, out=logits), out=logits)


def grouped_softmax(scores: Array, groups: Array, null: Array | float = 0.0) -> Array:
    """A softmax within each run of equal `groups`. `null` is the score of "none of these", which takes the rest."""
    starts = starts_of(groups)
    owners = np.arange(len(starts)).repeat(np.append(starts[1:], [len(groups)]) - starts)
    top = np.maximum(np.maximum.reduceat(scores, starts), null)
    odds = np.exp(np.maximum(scores - top[owners], -40))
    return odds / (np.add.reduceat(odds, starts) + np.exp(null - top))[owners]


def logistic(scores: Array) -> Array:
    """The sigmoid, in a form that cannot overflow."""
    return 0.5 + 0.5 * np.tanh(scores / 2)
