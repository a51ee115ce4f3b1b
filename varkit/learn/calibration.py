"""Calibration: how far probabilities are from the share that is right, and a correction for overconfidence."""

import numpy as np

from varkit.arrays import Floats, Indices, Mask

MAX_SMOOTHING = 0.5
CALIBRATION_BINS = 10


def smoothing_rate(probabilities: Floats, answers: Indices, sample_weight: Floats) -> float:
    """The weight of a uniform distribution to mix in, so that the best one is right as often as it claims.

    Some charters were issued far from their scribe's home, however clear their spelling, and a logit cannot
    allow for that. An excess of confidence within one standard error is left alone.
    """
    shares, best = sample_weight / sample_weight.sum(), probabilities.max(axis=1)
    excess = best - (probabilities.argmax(axis=1) == answers)
    mean = shares @ excess
    if mean <= np.linalg.norm(shares * (excess - mean)):
        return 0.0
    return float(min(mean / max(shares @ (best - probabilities.mean(axis=1)), 1e-9), MAX_SMOOTHING))


def smooth_probabilities(probabilities: Floats, rate: float) -> Floats:
    """Each row keeps its sum and its order."""
    return (1 - rate) * probabilities + rate * probabilities.mean(axis=1, keepdims=True)


def calibration_error(confidence: Floats, right: Mask) -> float:
    """Expected calibration error: the mean gap between confidence and accuracy, in bins of equal width."""
    bins = np.minimum((confidence * CALIBRATION_BINS).astype(int), CALIBRATION_BINS - 1)
    return float(np.abs(np.bincount(bins, confidence - right)).sum() / max(len(confidence), 1))
