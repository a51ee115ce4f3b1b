"""How far two neighbouring stretches differ in their choices."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from varkit.corpus.stream import Indices
from varkit.verify.breaks.choices import Choices
from varkit.verify.estimator import Floats
from varkit.verify.matrices import in_threads

CHANCE = 2.0  # of a choice's deviance, this much is put down to chance: Akaike's price of one more rate
CUTS_AT_ONCE = 64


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


def sides_of(ids: Indices, cuts: Indices) -> Sides:
    """`cuts` are rows of (start, place, end). Words with a negative number are not counted."""
    edges, edge = np.unique(cuts, return_inverse=True)
    words = ids[edges[0] : edges[-1]]
    piece = np.repeat(np.arange(1, len(edges)), np.diff(edges))[words >= 0]
    words = words[words >= 0]
    present = np.bincount(words) > 0
    types = np.flatnonzero(present)
    cells = np.bincount((np.cumsum(present) - 1)[words] * len(edges) + piece, minlength=len(types) * len(edges))
    so_far = cells.reshape(len(types), len(edges)).cumsum(axis=1, dtype=np.float32)
    start, place, end = (so_far.take(column, axis=1) for column in edge.reshape(-1, 3).T)
    return Sides(types, place - start, end - place)


def differences(measure: Measure, sides: Sides) -> Differences:
    choices, (types, before, after) = measure.choices, sides
    if measure.repeats < np.inf:
        share = np.minimum(1, measure.repeats / np.maximum(before + after, 1))
        before, after = before * share, after * share
    written, occasions = choices.written[types].T, choices.occasions[types].T
    # A choice can differ only if these words make it, and also have an occasion on which they do not.
    times = np.bincount(written.indices, written.data, written.shape[0])
    offered = np.bincount(occasions.indices, occasions.data, occasions.shape[0])[choices.occasion]
    met = np.flatnonzero((times > 0) & (times < offered))
    needed, occasion = np.unique(choices.occasion[met], return_inverse=True)
    written, occasions = written.tocsr()[met], occasions.tocsr()[needed]
    k1, k2, n1, n2 = written @ before, written @ after, (occasions @ before)[occasion], (occasions @ after)[occasion]
    # Pearson's statistic needs no logarithms, and rules out most cells.
    k, n = k1 + k2, n1 + n2
    cells = np.flatnonzero((k1 * n2 - k2 * n1) ** 2 * n > CHANCE / 2 * n1 * n2 * k * (n - k) + 1e-3)
    row, cut = np.divmod(cells, before.shape[1])
    k1, k2, n1, n2 = (counts.take(cells) for counts in (k1, k2, n1, n2))
    evidence = deviance(k1, n1, k2, n2)
    if measure.replacing:
        evidence -= deviance(n1, before.sum(axis=0)[cut], n2, after.sum(axis=0)[cut])
    evidence = evidence / (1 + measure.drift * n1 * n2 / (n1 + n2)) - CHANCE
    return Differences(met[row], cut, np.maximum(evidence, 0) * choices.trust[met[row]])


def deviance(k1: Floats, n1: Floats, k2: Floats, n2: Floats) -> Floats:
    """Twice the log-likelihood gained by giving k1 of n1 and k2 of n2 a rate each."""
    rate = (k1 + k2) / (n1 + n2)
    cells = ((k1, n1 * rate), (k2, n2 * rate), (n1 - k1, n1 * (1 - rate)), (n2 - k2, n2 * (1 - rate)))
    return 2 * np.sum([seen * np.log(np.maximum(seen, 1e-6) / np.maximum(due, 1e-6)) for seen, due in cells], axis=0)


def contrasts(ids: Indices, measures: list[Measure], cuts: Indices) -> Floats:
    """Cuts by measures: the evidence of all the choices together. Quickest when neighbouring cuts lie close."""

    def totals(batch: Indices) -> Floats:
        sides = sides_of(ids, batch)
        found = [differences(measure, sides) for measure in measures]
        return np.column_stack([np.bincount(one.cut, one.evidence, len(batch)) for one in found])

    batches = [cuts[first : first + CUTS_AT_ONCE] for first in range(0, len(cuts), CUTS_AT_ONCE)]
    return np.concatenate(in_threads(totals, batches))
