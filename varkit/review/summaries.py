"""Counts over a whole project: what the threshold does, how far each document is, and the values in use."""

import numpy as np

from varkit.arrays import picked
from varkit.errors import require_choice
from varkit.review.decisions import LAYERS
from varkit.review.token_table import SURE
from varkit.review.view import QUEUES, TokenView

THRESHOLDS = 101
DOUBT = 0.8


def threshold_curve(view: TokenView) -> tuple[list[int], list[float]]:
    """At each threshold from 0 to 1 in hundredths: how many open words change, and how many of those wrongly."""
    probabilities = view.proposed[view.proposed >= 0]
    counts, wrong = (
        np.bincount(probabilities // 10, weights, THRESHOLDS) for weights in (None, 1 - probabilities / SURE)
    )
    return np.cumsum(counts[::-1])[::-1].tolist(), np.cumsum(wrong[::-1])[::-1].round(1).tolist()


def document_counts(view: TokenView) -> list[tuple[int, int, int, int, float]]:
    """For each document: tokens, words, those decided, those open and doubtful, and the errors to be expected."""
    probability = np.minimum(*(np.where(*view.open_words(layer), SURE) for layer in QUEUES))
    kinds = (None, view.is_word, view.is_chosen.any(axis=1), probability < DOUBT * SURE)
    counts = [np.bincount(view.owners, kind, len(view.tables)).astype(int).tolist() for kind in kinds]
    errors = np.bincount(view.owners, 1 - probability / SURE, len(view.tables)).round(1).tolist()
    return list(zip(*counts, errors, strict=True))


def values_in_use(view: TokenView, layer: str, limit: int) -> list[str]:
    require_choice("layer", layer, LAYERS)
    counts = np.bincount(view.values[:, LAYERS.index(layer)], minlength=1)[1:]
    return picked(view.strings.texts, 1 + np.argsort(-counts, kind="stable")[: min(limit, np.count_nonzero(counts))])
