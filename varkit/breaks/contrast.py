"""How far two neighbouring stretches differ in their choices."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from varkit.arrays import Floats, Indices
from varkit.breaks.choices import Choices

CHANCE = 2.0  # of a choice's deviance, this much is put down to chance: Akaike's price of one more rate
CUTS_AT_ONCE = 32
WORTH_SKIPPING = 50_000  # words between two cuts, which take longer to count than a batch does to start


@dataclass(frozen=True)
class Measure:
    """How one kind of choice is weighed.

    `repeats` is the most that one word type counts for, so that a name does not pass for a habit of its letters.
    `drift` is how much a rate varies within one writer: however long the text, a small difference proves nothing.
    `replacing` wants one form to take the place of the other. A change in how often either is needed counts against it.
    """

    choices: Choices
    repeats: float = np.inf
    drift: float = 0.0
    replacing: bool = False

    @cached_property
    def table(self) -> sparse.csr_array:
        """Word types by choices, and then by occasions."""
        return sparse.hstack([self.choices.written, self.choices.occasions], format="csr")

    def shares(self, counts: Floats) -> Floats:
        """What each occurrence counts for."""
        return np.float32(self.repeats) / np.maximum(counts, np.float32(self.repeats))


class Sides(NamedTuple):
    """Word types by cuts: the counts before and after each cut, for the `types` that occur at all."""

    types: Indices
    before: Floats
    after: Floats


class Differences(NamedTuple):
    """The choices that differ by more than chance: which, at which cut, and by how much."""

    choice: Indices
    cut: Indices
    evidence: Floats


class _Met(NamedTuple):
    """A measure's table for some word types, and the choices that can differ among those."""

    table: sparse.csc_array  # all the choices and then the occasions, by the word types
    choices: Indices
    occasion: Indices  # for each of `choices`, its occasion's row


def sides_of(ids: Indices, cuts: Indices) -> Sides:
    """`cuts` are rows of (start, place, end). Words with a negative number are not counted."""
    edges, edge = np.unique(cuts, return_inverse=True)
    types, words = _renumbered(ids[edges[0] : edges[-1]])
    so_far = _so_far(words, len(types), edges - edges[0])
    start, place, end = so_far[edge.reshape(-1, 3).T]
    return Sides(types, np.ascontiguousarray((place - start).T), np.ascontiguousarray((end - place).T))


def _renumbered(ids: Indices) -> tuple[Indices, Indices]:
    """The types that occur, and each word's number among them. An uncounted word gets the number after the last."""
    types = np.flatnonzero(np.bincount(ids + 1)[1:] > 0)
    numbers = np.full(ids.max(initial=0) + 2, len(types))
    numbers[types] = np.arange(len(types))
    return types, numbers.take(ids)


def _so_far(words: Indices, types: int, places: Indices) -> Floats:
    """Places by types: the counts before each place. The places are in order."""
    counts = np.empty((len(places), types + 1), np.float32)
    total, start = np.zeros(types + 1, np.float32), 0
    for row, place in zip(counts, places.tolist(), strict=True):  # several times as fast as a cumulative sum
        np.add.at(total, words[start:place], np.float32(1))
        row[:], start = total, place
    return counts[:, :-1]


def _met(measure: Measure, types: Indices) -> _Met:
    """A choice can differ if the types make it, but not on every occasion."""
    table, occasion = measure.table[types].T, measure.choices.occasion + len(measure.choices.names)
    totals = table @ np.ones(len(types), np.float32)
    times = totals[: len(occasion)]
    choices = np.flatnonzero((times > 0) & (times < totals[occasion]))
    return _Met(table, choices, occasion[choices])


def differences(measure: Measure, sides: Sides) -> Differences:
    types, before, after = sides
    met = _met(measure, types)
    if measure.repeats < np.inf:
        share = measure.shares(before + after)
        before, after = before * share, after * share
    words = (before.sum(axis=0), after.sum(axis=0)) if measure.replacing else None
    return _differences(measure, met, met.table @ before, met.table @ after, words)


def _differences(
    measure: Measure, met: _Met, before: Floats, after: Floats, words: tuple[Floats, Floats] | None
) -> Differences:
    """From the rows of `met.table` by cuts, and the number of words on each side."""
    k1, k2, n1, n2 = (side.take(rows, axis=0) for rows in (met.choices, met.occasion) for side in (before, after))
    # Pearson's statistic needs no logarithms, and rules out most cells.
    k, n = k1 + k2, n1 + n2
    cells = np.flatnonzero((k1 * n2 - k2 * n1) ** 2 * n > CHANCE / 2 * n1 * n2 * k * (n - k) + 1e-3)
    row = cells // before.shape[1]
    choice, cut = met.choices.take(row), cells - row * before.shape[1]
    k1, k2, n1, n2 = (counts.take(cells) for counts in (k1, k2, n1, n2))
    evidence = deviance(k1, n1, k2, n2)
    if words and measure.replacing:
        evidence -= deviance(n1, words[0].take(cut), n2, words[1].take(cut))
    if measure.drift:
        evidence /= 1 + measure.drift * n1 * n2 / (n1 + n2)
    return Differences(choice, cut, np.maximum(evidence - CHANCE, 0) * measure.choices.trust.take(choice))


def deviance(k1: Floats, n1: Floats, k2: Floats, n2: Floats) -> Floats:
    """Twice the log-likelihood gained by giving k1 of n1 and k2 of n2 a rate each."""
    rate = (k1 + k2) / (n1 + n2)
    cells = ((k1, n1 * rate), (k2, n2 * rate), (n1 - k1, n1 * (1 - rate)), (n2 - k2, n2 * (1 - rate)))
    a, b, c, d = (seen * np.log((abs(seen) + 1e-6) / (abs(due) + 1e-6)) for seen, due in cells)
    return 2 * (a + b + c + d)


def _totals(found: Iterable[Differences], cuts: int) -> Floats:
    return np.column_stack([np.bincount(one.cut, one.evidence, cuts) for one in found])


def in_batches(work: Callable[[Indices], Floats], cuts: Indices, size: int) -> Floats:
    return np.concatenate([work(cuts[first : first + size]) for first in range(0, max(len(cuts), 1), size)])


def contrasts(ids: Indices, measures: list[Measure], cuts: Indices) -> Floats:
    """Cuts by measures: the evidence of all the choices together. Quickest when neighbouring cuts lie close."""

    def totals(batch: Indices) -> Floats:
        sides = sides_of(ids, batch)
        return _totals((differences(measure, sides) for measure in measures), len(batch))

    apart = np.flatnonzero(cuts[1:, 0] > np.maximum.accumulate(cuts[:-1, 2]) + WORTH_SKIPPING) + 1
    return np.concatenate([in_batches(totals, near, CUTS_AT_ONCE) for near in np.split(cuts, apart)])


def sliding_contrasts(ids: Indices, measures: list[Measure]) -> Callable[[Indices], Floats]:
    """Like `contrasts`, for places in order that each cut all of `ids` in two. What they share is done once."""
    types, words = _renumbered(ids)
    counts = np.bincount(words, minlength=len(types))[: len(types)].astype(np.float32)
    mets = [_met(measure, types) for measure in measures]
    for measure, met in zip(measures, mets, strict=True):
        if measure.repeats < np.inf:
            met.table.data *= measure.shares(counts).repeat(np.diff(met.table.indptr))
    totals = [(met.table @ counts)[:, None] for met in mets]

    def at(places: Indices) -> Floats:
        so_far = np.ascontiguousarray(_so_far(words, len(types), places).T)
        sizes, found = so_far.sum(axis=0), []
        for measure, met, total in zip(measures, mets, totals, strict=True):
            before = met.table @ so_far
            found.append(_differences(measure, met, before, total - before, (sizes, counts.sum() - sizes)))
        return _totals(found, len(places))

    return at
