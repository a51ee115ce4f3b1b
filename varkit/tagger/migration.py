"""Stored taggers of an earlier layout, brought up to date so that they give the answers that they gave."""

from typing import Any

import numpy as np

from varkit.storage.records import to_tree
from varkit.tagger.limits import Limits
from varkit.tagger.recurrence import SIGNS

FIRST_LIMITS = Limits(4, 8, 5, 3, 8, 6, 0.002, 40, 0.001, -100.0)


def migrate(state: dict[str, Any]) -> None:
    """In place, for a `TrainedTagger` and its separator. One without limits also knew nothing of recurrences."""
    sources = state["tagger"]["proposer"]["sources"]["lemmas"]
    if "limits" in sources:
        return
    sources["limits"] = to_tree(FIRST_LIMITS)
    if reviser := state["separator"] and state["separator"]["reviser"]:
        reviser["weights"] = np.pad(reviser["weights"], (0, SIGNS))
        reviser["hidden"] = np.pad(reviser["hidden"], ((0, SIGNS), (0, 0)))
