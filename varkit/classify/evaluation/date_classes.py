"""The periods that Van Uytvanck (2007, 4.4.1) verifies texts against."""

import numpy as np

from varkit.arrays import Indices
from varkit.corpus.dates import Period, period

WINDOW_TEXTS = 100
LEAST_TEXTS = 10


def sliding_windows(years: Indices, size: int = WINDOW_TEXTS) -> list[Period]:
    """From each attested year, as many whole years as it takes to hold `size` texts."""
    ordered = np.sort(years)
    starts = np.unique(ordered, return_index=True)[1]
    spans = [(int(ordered[start]), int(ordered[start + size - 1])) for start in starts if start + size <= len(ordered)]
    return [Period(f"{first}-{last}", first, last) for first, last in spans]


def date_classes(years: Indices) -> dict[str, list[Period]]:
    """By kind, the classes with enough texts inside and outside them to be scored."""
    attested = np.unique(years).tolist()
    kinds = {
        "centuries": sorted({period(year, 100) for year in attested}, key=lambda c: c.first),
        "decades": sorted({period(year, 10) for year in attested}, key=lambda c: c.first),
        "windows": sliding_windows(years),
        "halves": [Period(f"up to {year}", 0, year) for year in attested],
    }

    def can_be_scored(candidate: Period) -> bool:
        inside = int(((candidate.first <= years) & (years <= candidate.last)).sum())
        return min(inside, len(years) - inside) >= LEAST_TEXTS

    return {kind: kept for kind, classes in kinds.items() if (kept := list(filter(can_be_scored, classes)))}
