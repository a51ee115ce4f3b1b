"""Dividing data for cross-validation.

scikit-learn's splitters are not used: importing them takes a second, and none deals out runs of words in turn.
"""

from collections.abc import Hashable, Sequence
from typing import TypeVar

import numpy as np

from varkit.arrays import Indices, Mask, group_numbers

Item = TypeVar("Item")


def stratified_group_folds(
    keys: Sequence[Hashable], folds: int, strata: Indices | None = None, seed: int = 0
) -> Indices:
    """A fold for each text. Texts with the same key share one, and each stratum is spread over all."""
    group = group_numbers(keys)
    sizes = np.bincount(group)
    stratum = np.zeros(len(sizes), np.intp)
    stratum[group] = 0 if strata is None else strata
    fold_of, filled = np.zeros(len(sizes), np.intp), np.zeros(folds, np.intp)
    for number in np.lexsort((np.random.default_rng(seed).random(len(sizes)), stratum, -sizes)):
        fold_of[number] = filled.argmin()
        filled[fold_of[number]] += sizes[number]
    return fold_of[group]


def contiguous_folds(count: int, folds: int) -> list[slice]:
    """Stretches of equal length, so that a fold holds its own names and subjects."""
    return [slice(count * number // folds, count * (number + 1) // folds) for number in range(folds)]


def interleaved_folds(items: Sequence[Item], folds: int, stretches: int) -> list[list[Sequence[Item]]]:
    """So many contiguous stretches for each fold, dealt out in turn. Few items make fewer folds."""
    parts = [items[part] for part in contiguous_folds(len(items), folds * stretches) if part.stop > part.start]
    return [parts[first::folds] for first in range(min(folds, len(parts)))]


def blocked_folds(counted: Mask, folds: int, block: int) -> Indices:
    """A fold for each item. Unlike `interleaved_folds`, this fixes a stretch's length: `block` items that count."""
    return (np.cumsum(counted) - 1) // block % folds
