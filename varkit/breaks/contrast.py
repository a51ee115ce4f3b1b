"""The contrast function: how far two neighbouring segments differ in their variants, as a sum of binomial deviances.

A split is a row of (start, position, end), in words: the two segments meet at the position.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np
from scipy import sparse

from varkit.arrays import Floats, Indices
from varkit.engine.choices import Variables

AIC_PENALTY = 2.0  # taken off each variant's deviance, for its second rate
SPLITS_AT_ONCE = 32
WORTH_SKIPPING = 50_000  # words between two splits, which take longer to count than a batch does to start


class Statistic:
    """How the marked variants of one kind add up to a contrast.

    `weights` (marked variants,) are the probabilities that each is a variant at all, and not another word.
    `max_count` is the most that one word type counts for, so that a name does not pass for a habit of its letters.
    `overdispersion` is how much a rate varies within one writer: however long the text, a small change proves nothing.
    `replacing` wants one form to take the place of the other. A change in how often either is needed counts against it.
    """

    def __init__(
        self,
        kind: str,
        variables: Variables,
        weights: Floats | None = None,
        *,
        max_count: float = np.inf,
        overdispersion: float = 0.0,
        replacing: bool = False,
    ) -> None:
        marked = variables.only_marked()
        self.kind, self.names = kind, marked.names
        self.weights = np.ones(len(marked.names)) if weights is None else weights
        self.max_count, self.overdispersion, self.replacing = max_count, overdispersion, replacing
        # (types, marked variants + variables), and for each variant the column of its occasions
        self.table = sparse.hstack([marked.written, variables.written @ variables.membership], format="csr")
        self.occasion = len(marked.names) + marked.variable

    def token_weights(self, counts: Floats) -> Floats:
        """What each token of a type with such a count counts for."""
        return np.float32(self.max_count) / np.maximum(counts, np.float32(self.max_count))


class Deviances(NamedTuple):
    """The penalised deviances that may be above 0: of which variant, at which split, and how large."""

    variant: Indices
    split: Indices
    value: Floats


class _Active(NamedTuple):
    """A statistic's table for some word types, transposed, and the variants that can differ among those."""

    table: sparse.csc_array
    variants: Indices


def deviances(ids: Indices, statistics: list[Statistic], splits: Indices) -> Iterator[Deviances]:
    """For each statistic. Words with a negative number are not counted."""
    edges, edge = np.unique(splits, return_inverse=True)
    types, words = _renumber(ids[edges[0] : edges[-1]])
    cumulative = _cumulative_counts(words, len(types), edges - edges[0])
    start, position, end = cumulative[edge.reshape(-1, 3).T]
    sides = np.ascontiguousarray((position - start).T), np.ascontiguousarray((end - position).T)  # (types, splits)
    for statistic in statistics:
        active, (before, after) = _active(statistic, types), sides
        if statistic.max_count < np.inf:
            weights = statistic.token_weights(before + after)
            before, after = before * weights, after * weights
        sizes = (before.sum(axis=0), after.sum(axis=0)) if statistic.replacing else None
        yield _deviances(statistic, active, active.table @ before, active.table @ after, sizes)


def _renumber(ids: Indices) -> tuple[Indices, Indices]:
    """The types that occur, and each word's number among them. An uncounted word gets the number after the last."""
    types = np.flatnonzero(np.bincount(ids + 1)[1:] > 0)
    numbers = np.full(ids.max(initial=0) + 2, len(types))
    numbers[types] = np.arange(len(types))
    return types, numbers.take(ids)


def _cumulative_counts(words: Indices, types: int, positions: Indices) -> Floats:
    """(positions, types): the counts before each position. The positions are in order."""
    counts = np.empty((len(positions), types + 1), np.float32)
    total, start = np.zeros(types + 1, np.float32), 0
    for row, position in zip(counts, positions.tolist(), strict=True):  # several times as fast as a cumulative sum
        np.add.at(total, words[start:position], np.float32(1))
        row[:], start = total, position
    return counts[:, :-1]


def _active(statistic: Statistic, types: Indices) -> _Active:
    """A variant can differ if the types show it, but not on every occasion."""
    table = statistic.table[types].T
    totals = table @ np.ones(len(types), np.float32)
    times = totals[: len(statistic.names)]
    return _Active(table, np.flatnonzero((times > 0) & (times < totals[statistic.occasion])))


def _deviances(
    statistic: Statistic, active: _Active, before: Floats, after: Floats, words: tuple[Floats, Floats] | None
) -> Deviances:
    """`before` and `after` are (rows of `active.table`, splits). `words` are the sizes of the two segments."""
    variants, occasions = active.variants, statistic.occasion.take(active.variants)
    k1, k2, n1, n2 = (side.take(rows, axis=0) for rows in (variants, occasions) for side in (before, after))
    # Pearson's statistic needs no logarithms, and rules out most cells.
    k, n = k1 + k2, n1 + n2
    cells = np.flatnonzero((k1 * n2 - k2 * n1) ** 2 * n > AIC_PENALTY / 2 * n1 * n2 * k * (n - k) + 1e-3)
    row = cells // before.shape[1]
    variant, split = variants.take(row), cells - row * before.shape[1]
    k1, k2, n1, n2 = (counts.take(cells) for counts in (k1, k2, n1, n2))
    value = deviance(k1, n1, k2, n2)
    if words and statistic.replacing:
        value -= deviance(n1, words[0].take(split), n2, words[1].take(split))
    if statistic.overdispersion:
        value /= 1 + statistic.overdispersion * n1 * n2 / (n1 + n2)
    return Deviances(variant, split, np.maximum(value - AIC_PENALTY, 0) * statistic.weights.take(variant))


def deviance(k1: Floats, n1: Floats, k2: Floats, n2: Floats) -> Floats:
    """The G statistic: twice the log-likelihood gained by giving k1 of n1 and k2 of n2 a rate each."""
    rate = (k1 + k2) / (n1 + n2)
    cells = ((k1, n1 * rate), (k2, n2 * rate), (n1 - k1, n1 * (1 - rate)), (n2 - k2, n2 * (1 - rate)))
    a, b, c, d = (observed * np.log((abs(observed) + 1e-6) / (abs(expected) + 1e-6)) for observed, expected in cells)
    return 2 * (a + b + c + d)


def _totals(found: Iterable[Deviances], splits: int) -> Floats:
    return np.column_stack([np.bincount(one.split, one.value, splits) for one in found])


def in_batches(work: Callable[[Indices], Floats], splits: Indices, size: int) -> Floats:
    return np.concatenate([work(splits[first : first + size]) for first in range(0, max(len(splits), 1), size)])


def contrasts(ids: Indices, statistics: list[Statistic], splits: Indices) -> Floats:
    """(splits, statistics): the sum of all the variants' deviances. Quickest when neighbouring splits lie close."""

    def totals(batch: Indices) -> Floats:
        return _totals(deviances(ids, statistics, batch), len(batch))

    apart = np.flatnonzero(splits[1:, 0] > np.maximum.accumulate(splits[:-1, 2]) + WORTH_SKIPPING) + 1
    return np.concatenate([in_batches(totals, near, SPLITS_AT_ONCE) for near in np.split(splits, apart)])


def sliding_contrasts(ids: Indices, statistics: list[Statistic]) -> Callable[[Indices], Floats]:
    """Like `contrasts`, for positions in order that each split all of `ids` in two. What they share is done once."""
    types, words = _renumber(ids)
    counts = np.bincount(words, minlength=len(types))[: len(types)].astype(np.float32)
    actives = [_active(statistic, types) for statistic in statistics]
    for statistic, active in zip(statistics, actives, strict=True):
        if statistic.max_count < np.inf:
            active.table.data *= statistic.token_weights(counts).repeat(np.diff(active.table.indptr))
    totals = [(active.table @ counts)[:, None] for active in actives]

    def at(positions: Indices) -> Floats:
        cumulative = np.ascontiguousarray(_cumulative_counts(words, len(types), positions).T)
        sizes, found = cumulative.sum(axis=0), []
        for statistic, active, total in zip(statistics, actives, totals, strict=True):
            before = active.table @ cumulative
            found.append(_deviances(statistic, active, before, total - before, (sizes, counts.sum() - sizes)))
        return _totals(found, len(positions))

    return at
