"""Made-up registers in one hand or several. `examples/two-hands.txt` is `copied(WEST, 6) + copied(EAST, 6, seed=1)`."""

import random

from examples.make_charters import TOWNS, charter

WEST, EAST, NORTH = (TOWNS[town][1] for town in ("Westhaven", "Oosterbrink", "Noordmolen"))


def copied(habits, charters, seed=0):
    rng = random.Random(seed)
    return "".join(charter(habits, 1350, rng) for _ in range(charters))
