"""The periods that Van Uytvanck (2007, 4.4.1) verifies texts against."""

from typing import NamedTuple

import numpy as np

from varkit.corpus.stream import Indices

WINDOW_TEXTS = 100
LEAST_TEXTS = 10


class DateClass(NamedTuple):
    name: str
    first: int
    last: int


def period(year: int, length: int) -> DateClass:
    """Decades run from 1350 to 1359, but centuries and their parts from 1301 to 1400."""
    offset = 1 if length >= 25 else 0
    first = (year - offset) // length * length + offset
    return DateClass(f"{first}-{first + length - 1}" if length > 1 else str(year), first, first + length - 1)


def sliding_windows(years: Indices, size: int = WINDOW_TEXTS) -> list[DateClass]:
    """From each attested year, as many whole years as it takes to hold `size` texts."""
    ordered = np.sort(years)
    starts = np.unique(ordered, return_index=True)[1]
    spans = [(int(ordered[start]), int(ordered[start + size - 1])) for start in starts if start + size <= len(ordered)]
    return [DateClass(f"{first}-{last}", first, last) for first, last in spans]


def date_classes(years: Indices) -> dict[str, list[DateClass]]:
    """By kind, the classes with enough texts inside and outside them to be scored."""
    attested = np.unique(years).tolist()
    kinds = {
        "centuries": sorted({period(year, 100) for year in attested}, key=lambda c: c.first),
        "decades": sorted({period(year, 10) for year in attested}, key=lambda c: c.first),
        "windows": sliding_windows(years),
        "halves": [DateClass(f"up to {year}", 0, year) for year in attested],
    }

    def can_be_scored(candidate: DateClass) -> bool:
        inside = int(((candidate.first <= years) & (years <= candidate.last)).sum())
        return min(inside, len(years) - inside) >= LEAST_TEXTS

    return {kind: kept for kind, classes in kinds.items() if (kept := list(filter(can_be_scored, classes)))}
