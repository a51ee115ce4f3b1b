"""Stored taggers of an earlier format, brought up to date."""

from typing import Any

import numpy as np

from varkit.tagger.separation.recurrence import SIGNS


def migrate(state: dict[str, Any], format_version: int) -> None:
    """In place. Before format 3, word separation knew nothing of recurrences, so those signs get no weight."""
    if format_version < 3 and (reviser := state["separator"] and state["separator"]["reviser"]):
        reviser["weights"] = np.pad(reviser["weights"], (0, SIGNS))
        reviser["hidden"] = np.pad(reviser["hidden"], ((0, SIGNS), (0, 0)))
