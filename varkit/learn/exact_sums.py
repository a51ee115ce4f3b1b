"""Arithmetic whose result for a row does not depend on the other rows.

BLAS adds up a product in an order that depends on the size of the matrix. The last bits would then depend on the
batch, and now and then so would a printed digit or a choice.
"""

import numpy as np

from varkit.arrays import Array

# On these grids every sum of products below 32 is exact in single precision, in any order.
INPUT_GRID, WEIGHT_GRID = np.float32(3 << 22 - 9), np.float32(3 << 22 - 10)


def quantise(values: Array, grid: np.float32 = INPUT_GRID) -> Array:
    """Rounds single-precision numbers in place, by adding one so large that the finer bits fall off."""
    values += grid
    values -= grid
    return values
