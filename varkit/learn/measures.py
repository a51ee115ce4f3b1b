"""Verification: false acceptance and rejection rates (FAR, FRR), and choosing a decision threshold by them."""

import numpy as np

from varkit.arrays import Floats, Mask
from varkit.errors import UsageError

CANDIDATES = np.arange(-3, 12, 0.1)  # thresholds, on log likelihood ratios
UNSEEN_REJECTED, UNSEEN_REJECTED_IF_STRICT = 0.79, 0.86
AFFORDABLE_FRF, AFFORDABLE_IF_DISTINCT = 0.07, 0.4
OWN_REJECTED = 0.05
MAX_WRITER_THRESHOLD = 7.0  # odds raised a thousandfold are always enough


def error_rates(accepted: Mask, belongs: Mask) -> tuple[Floats, Floats, Floats]:
    """FAR, FRR and FRF of each verifier, from arrays of (texts, verifiers).

    The thesis's FRF is one minus the harmonic mean of 1 − FAR and 1 − FRR. 0 is perfect.
    """
    far = (accepted & ~belongs).sum(axis=0) / np.maximum((~belongs).sum(axis=0), 1)
    frr = (~accepted & belongs).sum(axis=0) / np.maximum(belongs.sum(axis=0), 1)
    return far, frr, 1 - 2 * (1 - far) * (1 - frr) / np.maximum(2 - far - frr, 1e-12)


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


def best_threshold(
    scores: Floats,
    belongs: Mask,
    unseen: Floats,
    reject_unseen: float | None = None,
    *,
    distinct: bool = False,
    strict: bool = False,
) -> float:
    """The threshold with the lowest FRF, raised until it rejects a share of the texts from unseen labels.

    `unseen` are those texts' best scores. By default the share is `UNSEEN_REJECTED`, if that costs little FRF, or
    for `distinct` labels not too much. Where they are too alike, it would reject most of what is genuine too.
    """
    if reject_unseen is not None and not 0 <= reject_unseen < 1:
        raise UsageError(f"reject_unseen must be a share from 0 up to 1; got {reject_unseen}.")
    if not belongs.size:
        return 0.0
    frf = [error_rates(scores > threshold, belongs)[2].mean() for threshold in CANDIDATES]
    # Few held-out texts make the curve jagged, so the threshold is taken where it is low all around.
    smoothed = np.convolve(np.pad(frf, 5, "edge"), np.ones(11) / 11, "valid")
    lowest = float(np.median(CANDIDATES[smoothed <= smoothed.min() + 1e-9]))
    if not len(unseen) or reject_unseen == 0:
        return lowest
    share = reject_unseen or (UNSEEN_REJECTED_IF_STRICT if strict else UNSEEN_REJECTED)
    raised = max(lowest, float(np.quantile(unseen, share, method="higher")))
    cost = np.interp(raised, CANDIDATES, smoothed) - smoothed.min()
    return raised if reject_unseen or cost <= (AFFORDABLE_IF_DISTINCT if distinct else AFFORDABLE_FRF) else lowest


def writer_threshold(own: Floats, unseen: Floats) -> float:
    """Where as many of the writers' own texts are rejected as strangers' are accepted, or else a few of their own."""
    threshold = np.quantile(own, OWN_REJECTED, method="lower")
    if len(unseen):
        far, frr = (unseen[:, None] > CANDIDATES).mean(axis=0), (own[:, None] <= CANDIDATES).mean(axis=0)
        gaps = np.abs(far - frr)
        threshold = max(np.median(CANDIDATES[gaps <= gaps.min() + 1e-9]), min(threshold, MAX_WRITER_THRESHOLD))
    return float(np.clip(threshold, 0, CANDIDATES[-1] if len(unseen) else MAX_WRITER_THRESHOLD))
