"""Counts over a whole project: what the threshold does, how far each document is, and the values in use."""

import numpy as np

from varkit.arrays import picked
from varkit.errors import require_choice
from varkit.review import word_table as s
from varkit.review.decisions import LAYERS
from varkit.review.view import QUEUES, View

THRESHOLDS = 101
DOUBT = 0.8


def threshold_curve(view: View) -> tuple[list[int], list[float]]:
    """At each threshold from 0 to 1 in hundredths: how many open words change, and how many of those wrongly."""
    chances = view.proposed[view.proposed >= 0]
    counts, wrong = (np.bincount(chances // 10, weights, THRESHOLDS) for weights in (None, 1 - chances / s.SURE))
    return np.cumsum(counts[::-1])[::-1].tolist(), np.cumsum(wrong[::-1])[::-1].round(1).tolist()


def tallies(view: View) -> list[tuple[int, int, int, int, float]]:
    """For each sheet: tokens, words, those decided, those open and doubtful, and the errors to be expected."""
    chance = np.minimum(*(np.where(*view.open_words(layer), s.SURE) for layer in QUEUES))
    kinds = (None, view.is_word, view.is_chosen.any(axis=1), chance < DOUBT * s.SURE)
    counts = [np.bincount(view.owners, kind, len(view.sheets)).astype(int).tolist() for kind in kinds]
    errors = np.bincount(view.owners, 1 - chance / s.SURE, len(view.sheets)).round(1).tolist()
    return list(zip(*counts, errors, strict=True))


def values_in_use(view: View, layer: str, limit: int) -> list[str]:
    require_choice("layer", layer, LAYERS)
    counts = np.bincount(view.values[:, LAYERS.index(layer)], minlength=1)[1:]
    return picked(
        view.desk.strings.texts, 1 + np.argsort(-counts, kind="stable")[: min(limit, np.count_nonzero(counts))]
    )
