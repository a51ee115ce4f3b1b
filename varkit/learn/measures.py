"""Measures of verification: false acceptance and rejection rates (FAR, FRR), and an interval for a rate."""

import numpy as np

from varkit.arrays import Floats, Mask


def false_rate_f(far: Floats | float, frr: Floats | float) -> Floats:
    """The thesis's FRF: one minus the harmonic mean of 1 − FAR and 1 − FRR. 0 is perfect."""
    return 1 - 2 * (1 - far) * (1 - frr) / np.maximum(2 - far - frr, 1e-12)


def error_rates(accepted: Mask, belongs: Mask) -> tuple[Floats, Floats, Floats]:
    """FAR, FRR and FRF of each verifier, from arrays of (texts, verifiers)."""
    far = (accepted & ~belongs).sum(axis=0) / np.maximum((~belongs).sum(axis=0), 1)
    frr = (~accepted & belongs).sum(axis=0) / np.maximum(belongs.sum(axis=0), 1)
    return far, frr, false_rate_f(far, frr)


def equal_error_rate(scores: Floats, belongs: Mask) -> float:
    """Where FAR and FRR cross as the threshold moves."""
    thresholds = np.append(np.unique(scores), [np.inf])
    own, others = np.sort(scores[belongs]), np.sort(scores[~belongs])
    frr = np.searchsorted(own, thresholds) / max(len(own), 1)
    far = 1 - np.searchsorted(others, thresholds) / max(len(others), 1)
    return float(np.interp(0, frr - far, frr))


def mean_equal_error_rate(scores: Floats, belongs: Mask) -> float:
    """Over the verifiers, from arrays of (texts, verifiers)."""
    return float(np.mean(list(map(equal_error_rate, scores.T, belongs.T))))


def wilson_interval(right: int, count: int, z: float = 1.96) -> tuple[float, float]:
    """The Wilson score interval of a proportion, by default at 95%."""
    middle, reach = right + z**2 / 2, z * (right * (count - right) / count + z**2 / 4) ** 0.5
    return (middle - reach) / (count + z**2), (middle + reach) / (count + z**2)
