"""Aligning two tokenisations of one text by character offset."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence

Span = tuple[int, int]


def overlaps(spans: Iterable[Span], others: Sequence[Span]) -> list[slice]:
    """For each span, the others that share a character with it. Those are in order, and do not overlap.

    `corpus.split.overlapping` only says whether there is any, but takes stretches in any order, and nested ones."""
    starts, ends = [start for start, _ in others], [end for _, end in others]
    return [slice(bisect_right(ends, start), bisect_left(starts, end)) for start, end in spans]
