"""Fixed-point quantisation, so that a matrix product's result for a row does not depend on the other rows.

BLAS adds up a product in an order that depends on the size of the matrix. The last bits would then depend on the
batch, and now and then so would a printed digit or a choice.
"""

import numpy as np

from varkit.arrays import Array


def quantise(values: Array, bits: int, out: Array | None = None) -> Array:
    """Rounds to so many bits after the point, by adding a number so large that the finer bits fall off.

    If two factors have `a` and `b` such bits, float32 sums of their products are exact up to 2 ** (24 - a - b).
    """
    large = 3 * 2.0 ** (np.finfo(values.dtype).nmant - 1 - bits)
    rounded = np.add(values, large, out=out)
    rounded -= large
    return rounded
