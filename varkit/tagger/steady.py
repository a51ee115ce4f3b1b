"""Arithmetic whose result for a row does not depend on the other rows.

BLAS adds up a product in an order that depends on the size of the matrix. The last bits would then depend on the
batch, and now and then so would a printed digit or a choice.
"""

import numpy as np

from varkit.engine.arrays import Array
from varkit.engine.ranker import Ranker, shares

# On these grids every sum of products below 32 is exact in single precision, in any order.
INPUT_GRID, WEIGHT_GRID = np.float32(3 << 22 - 9), np.float32(3 << 22 - 10)
ROWS = 1024  # at a time, which stay in the processor's cache


def snap(values: Array, grid: np.float32 = INPUT_GRID) -> Array:
    """Rounds single-precision numbers in place, by adding one so large that the finer bits fall off."""
    values += grid
    values -= grid
    return values


def scores(ranker: Ranker, evidence: Array) -> Array:
    """In double precision, whose last bits are then rounded away."""
    found = np.empty(len(evidence), np.float32)
    for start in range(0, len(evidence), ROWS):
        found[start : start + ROWS] = ranker.scores(evidence[start : start + ROWS].astype(np.float64))
    return found


def probabilities(ranker: Ranker, evidence: Array, rows: Array) -> Array:
    return shares(scores(ranker, evidence), rows)
