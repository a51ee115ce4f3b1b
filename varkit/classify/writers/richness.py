"""The measures of vocabulary richness in Van Halteren's slides, after Tweedie and Baayen."""

from typing import NamedTuple

import numpy as np

from varkit.arrays import Floats

BRUNET_A = 0.172


class Richness(NamedTuple):
    """A measure is None where it is undefined, as Honoré's is for a text that repeats no word."""

    type_token: float | None
    yule_k: float | None
    guiraud_r: float | None
    herdan_c: float | None
    honore_h: float | None
    sichel_s: float | None
    dugast_k: float | None
    tuldava_ln: float | None
    entropy: float | None
    brunet_w: float | None


def richness(counts: Floats) -> Richness:
    """From the frequency of each of a text's types. Logarithms are natural."""
    counts = counts.astype(float)
    tokens, types, once, twice = counts.sum(), np.float64(len(counts)), (counts == 1).sum(), (counts == 2).sum()
    with np.errstate(all="ignore"):
        values = (
            types / tokens,
            1e4 * (counts @ counts - tokens) / tokens**2,
            types / np.sqrt(tokens),
            np.log(types) / np.log(tokens),
            100 * np.log(tokens) / (1 - once / types),
            twice / types,
            np.log(types) / np.log(np.log(tokens)),
            (1 - types**2) / (types**2 * np.log(tokens)),
            -100 * (counts / tokens) @ np.log(counts / tokens),
            tokens**types**-BRUNET_A,
        )
    return Richness(*(round(float(value), 4) if np.isfinite(value) and tokens else None for value in values))
