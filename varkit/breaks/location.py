"""Where exactly a change lies: the posterior median of its position, and a credible interval."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from varkit.arrays import Floats, Indices

LEVEL = 0.9
FIRST_POSITIONS = 32
GAPS_AT_ONCE = 8
ROUNDS = 6
TEMPERATURE = 3.0  # a gap may hide a peak, so unlikely ones are refined more than their ends deserve


class Location(NamedTuple):
    """If there is a change, it lies from `first` to `last` with probability `LEVEL`."""

    median: int
    first: int
    last: int


def locate(log_likelihood: Callable[[Indices], Floats], first: int, last: int, rounds: int = ROUNDS) -> Location:
    """An adaptive grid: a few positions at first, refined where the posterior has mass, down to single words."""
    positions = np.unique(np.linspace(first, last, FIRST_POSITIONS).astype(np.intp))
    values = log_likelihood(positions)
    for _ in range(rounds):
        gaps, height = np.diff(positions), np.maximum(values[:-1], values[1:]) - values.max()
        mass = (gaps - 1) * np.exp(height / TEMPERATURE)
        chosen = np.argsort(-mass, kind="stable")[: min(GAPS_AT_ONCE, np.count_nonzero(mass > 1))]
        if not len(chosen):
            break
        new = np.setdiff1d(positions[chosen, None] + gaps[chosen, None] * np.arange(1, 4) // 4, positions)
        positions, order = np.unique(np.append(positions, new), return_index=True)
        values = np.append(values, log_likelihood(new))[order]
    every = np.arange(first, last + 1)
    cumulative = np.cumsum(np.exp(np.interp(every, positions, values - values.max())))
    quantiles = np.searchsorted(cumulative / cumulative[-1], [0.5, (1 - LEVEL) / 2, (1 + LEVEL) / 2])
    return Location(*every[quantiles].tolist())
