"""Filtering the words of a project by their forms, readings and status, and counting them."""

import re
from dataclasses import dataclass
from fnmatch import translate

import numpy as np

from varkit.arrays import Array, picked
from varkit.corpus.tokens import fold
from varkit.errors import UsageError, require_choice
from varkit.review.decisions import LAYERS, MAX_VALUE
from varkit.review.token_table import SURE, StringTable
from varkit.review.view import QUEUES, STATUSES, TokenView, is_open

THRESHOLDS = 101
DOUBT = 0.8


@dataclass(frozen=True)
class Query:
    """All that is given must hold. A pattern ignores case, has `*` for any letters and `?` for one, and `|` between
    alternatives. `status` is that of the normal form or the tag, or "open" for a word that nobody has settled, and
    `below` a confidence that one of the two is under."""

    form: str = ""
    norm: str = ""
    tag: str = ""
    lemma: str = ""
    semantic: str = ""
    document: str = ""
    status: str = ""
    below: float | None = None


def find_words(view: TokenView, query: Query) -> Array:
    """The places of the words that it finds."""
    found = np.ones(len(view.rows), bool)
    columns = {"form": view.folds, **dict(zip(LAYERS, view.values.T, strict=True))}
    for name, column in columns.items():
        if pattern := getattr(query, name).strip():
            found &= _match_pattern(view.strings, column, pattern, in_parts=name == "semantic")
    statuses = ((view.norm_status, view.norm_probability), (view.tag_status, view.tag_probability))
    if query.status == "open":
        found &= view.is_word & (is_open(view.norm_status) | is_open(view.tag_status))
    elif query.status:
        require_choice("status", query.status, ["open", *STATUSES[1:]])
        found &= np.logical_or(*(status == STATUSES.index(query.status) for status, _ in statuses))
    if query.below is not None:
        found &= np.logical_or(*(is_open(status) & (own < query.below * SURE) for status, own in statuses))
    return np.flatnonzero(found)


def _match_pattern(strings: StringTable, column: Array, pattern: str, *, in_parts: bool) -> Array:
    """A tag may itself hold a `*` or a `|`, so the pattern also finds its own text."""
    if len(pattern) > MAX_VALUE:
        raise UsageError(f"A pattern may have {MAX_VALUE} characters; got {len(pattern):,}.")
    options = [" ".join(fold(one).split()).replace("[", "[[]") for one in pattern.split("|")]
    fits = re.compile("|".join([*map(translate, options), re.escape(fold(pattern)) + r"\Z"])).match
    folds, is_used = strings.folds[column], np.zeros(len(strings), bool)
    is_used[folds] = True
    texts = picked(strings.texts, used := np.flatnonzero(is_used))
    is_used[used] = [any(map(fits, re.split("[ /]", text))) if in_parts else bool(fits(text)) for text in texts]
    return is_used[folds]


def threshold_curve(view: TokenView) -> tuple[list[int], list[float]]:
    """At each threshold from 0 to 1 in hundredths: how many open words change, and how many of those wrongly."""
    probabilities = view.proposed[view.proposed >= 0]
    counts = np.bincount(probabilities // 10, minlength=THRESHOLDS)
    wrong = np.bincount(probabilities // 10, 1 - probabilities / SURE, THRESHOLDS)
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
