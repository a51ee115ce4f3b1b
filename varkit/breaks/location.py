"""Where exactly a change lies, and how sure that is."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from varkit.arrays import Floats, Indices

LEVEL = 0.9
FIRST_PLACES = 32
GAPS_AT_ONCE = 8
ROUNDS = 6
CURIOSITY = 3.0  # a gap may hide a peak, so unlikely ones are looked into more than their ends deserve


class Place(NamedTuple):
    """If there is a change, it lies from `first` to `last` with probability `LEVEL`."""

    best: int
    first: int
    last: int


def located(log_likelihood: Callable[[Indices], Floats], first: int, last: int, rounds: int = ROUNDS) -> Place:
    """Tries a few places, and then more and more of them where the change is likely, down to single words."""
    places = np.unique(np.linspace(first, last, FIRST_PLACES).astype(np.intp))
    values = log_likelihood(places)
    for _ in range(rounds):
        gaps, height = np.diff(places), np.maximum(values[:-1], values[1:]) - values.max()
        promise = (gaps - 1) * np.exp(height / CURIOSITY)
        chosen = np.argsort(-promise, kind="stable")[: min(GAPS_AT_ONCE, np.count_nonzero(promise > 1))]
        if not len(chosen):
            break
        new = np.setdiff1d(places[chosen, None] + gaps[chosen, None] * np.arange(1, 4) // 4, places)
        places, order = np.unique(np.append(places, new), return_index=True)
        values = np.append(values, log_likelihood(new))[order]
    every = np.arange(first, last + 1)
    so_far = np.cumsum(np.exp(np.interp(every, places, values - values.max())))
    return Place(*every[np.searchsorted(so_far / so_far[-1], [0.5, (1 - LEVEL) / 2, (1 + LEVEL) / 2])].tolist())
