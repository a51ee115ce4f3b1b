"""Looking over a whole project: search, the list of variants, the queue, and what the threshold does."""

import re
from dataclasses import dataclass
from fnmatch import translate

import numpy as np

from varkit.corpus.tokens import fold
from varkit.editing import sheet as s
from varkit.editing import view as v
from varkit.editing.decisions import LAYERS, MAX_VALUE
from varkit.editing.view import ReviewedWord, View
from varkit.engine.arrays import Array, picked
from varkit.errors import UsageError, require_choice

KINDS = ("variants", "decided", "modern")
QUEUES = ("norm", "tag")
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


@dataclass(frozen=True)
class Group:
    """The words of one form that are read alike. `errors` is how many of them are expected to be wrong, and `word`
    the most doubtful one."""

    count: int
    errors: float
    word: ReviewedWord


def matches(view: View, query: Query) -> Array:
    """The places of the words that it finds."""
    found = np.ones(len(view.rows), bool)
    columns = {"form": view.folds, **dict(zip(LAYERS, view.values.T, strict=True))}
    for name, column in columns.items():
        if pattern := getattr(query, name).strip():
            found &= _fitting(view.desk.strings, column, pattern, in_parts=name == "semantic")
    statuses = ((view.norm_status, view.norm_chance), (view.tag_status, view.tag_chance))
    if query.status == "open":
        found &= view.is_word & (_is_open(view.norm_status) | _is_open(view.tag_status))
    elif query.status:
        require_choice("status", query.status, ["open", *v.STATUSES[1:]])
        found &= np.logical_or(*(status == v.STATUSES.index(query.status) for status, _ in statuses))
    if query.below is not None:
        found &= np.logical_or(*(_is_open(status) & (chance < query.below * s.SURE) for status, chance in statuses))
    return np.flatnonzero(found)


def _fitting(strings: s.Strings, column: Array, pattern: str, *, in_parts: bool) -> Array:
    """A tag may itself hold a `*` or a `|`, so the pattern also finds its own text."""
    if len(pattern) > MAX_VALUE:
        raise UsageError(f"A pattern may have {MAX_VALUE} characters; got {len(pattern):,}.")
    options = [" ".join(fold(one).split()).replace("[", "[[]") for one in pattern.split("|")]
    fits = re.compile("|".join([*map(translate, options), re.escape(fold(pattern)) + r"\Z"])).match
    folds, is_used = strings.folds[column], np.zeros(len(strings), bool)
    is_used[folds] = True
    texts = picked(strings.texts, used := np.flatnonzero(is_used))
    is_used[used] = (
        [any(map(fits, re.split("[ /]", text))) for text in texts] if in_parts else list(map(bool, map(fits, texts)))
    )
    return is_used[folds]


def _is_open(status: Array) -> Array:
    return (status > v.NONE) & (status < v.OWN)


def reading_of(view: View, layer: str, places: Array | slice = slice(None)) -> Array:
    """A number that is the same for words that are read alike."""
    values = view.values[places]
    return (
        view.desk.strings.folds[values[:, 0]]
        if layer == "norm"
        else values[:, 1].astype(np.int64) * len(view.desk.strings) + values[:, 2]
    )


def open_words(view: View, layer: str) -> tuple[Array, Array]:
    """For each word, whether it is still open in this layer, and its chance of being right."""
    require_choice("layer", layer, QUEUES)
    status, chance = (view.norm_status, view.norm_chance) if layer == "norm" else (view.tag_status, view.tag_chance)
    return _is_open(status) & view.is_word, chance


def queue(view: View, layer: str, offset: int, limit: int) -> tuple[int, list[Group]]:
    """First the groups in which one decision is expected to put the most words right."""
    is_open, chance = open_words(view, layer)
    return _groups(view, np.flatnonzero(is_open), layer, chance, slice(offset, offset + limit), by_errors=True)


def variants(view: View, kind: str, form: str, offset: int, limit: int) -> tuple[int, list[Group]]:
    """VARD's three lists, the commonest first."""
    require_choice("kind", kind, KINDS)
    status, places = view.norm_status, matches(view, Query(form=form))
    kinds = (_is_open(status) & (status != v.UNCHANGED), status >= v.OWN, status == v.UNCHANGED)
    wanted = places[(kinds[KINDS.index(kind)] & view.is_word)[places]]
    return _groups(view, wanted, "norm", view.norm_chance, slice(offset, offset + limit), by_errors=False)


def _groups(
    view: View, places: Array, layer: str, chance: Array, shown: slice, *, by_errors: bool
) -> tuple[int, list[Group]]:
    """How many there are, and those that are shown."""
    folds, readings, doubt = view.folds[places], reading_of(view, layer, places), 1 - chance[places] / s.SURE
    # Most words have their form's last reading, and need no sorting.
    last = np.zeros(len(view.desk.strings), np.int64)
    last[folds] = readings
    others = np.flatnonzero(readings != last[folds])
    groups = folds.astype(np.int64)
    kinds = np.unique(readings[others], return_inverse=True)[1]
    groups[others] = len(last) + np.unique(kinds * len(last) + folds[others], return_inverse=True)[1]
    counts, errors = np.bincount(groups, minlength=1), np.bincount(groups, doubt, minlength=1)
    used = np.flatnonzero(counts)
    chosen = used[np.lexsort((-counts[used], -errors[used]) if by_errors else (-errors[used], -counts[used]))][shown]
    is_chosen = np.zeros(len(counts), bool)
    is_chosen[chosen] = True
    members = np.flatnonzero(is_chosen[groups])
    worst = np.zeros(len(counts), np.int64)
    np.maximum.at(
        worst,
        groups[members],
        (s.SURE - chance[places[members]].astype(np.int64)) << 32 | (len(view.rows) - places[members]),
    )
    words = view.words(len(view.rows) - (worst[chosen] & 0xFFFFFFFF), context=True)
    return len(used), list(map(Group, counts[chosen].tolist(), errors[chosen].round(2).tolist(), words))


def threshold_curve(view: View) -> tuple[list[int], list[float]]:
    """At each threshold from 0 to 1 in hundredths: how many open words change, and how many of those wrongly."""
    chances = view.proposed[view.proposed >= 0]
    counts, wrong = (np.bincount(chances // 10, weights, THRESHOLDS) for weights in (None, 1 - chances / s.SURE))
    return np.cumsum(counts[::-1])[::-1].tolist(), np.cumsum(wrong[::-1])[::-1].round(1).tolist()


def tallies(view: View) -> list[tuple[int, int, int, int, float]]:
    """For each sheet: tokens, words, those decided, those open and doubtful, and the errors to be expected."""
    chance = np.minimum(*(np.where(*open_words(view, layer), s.SURE) for layer in QUEUES))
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
