"""Change points by binary segmentation over windows of many widths, followed by backward elimination."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from varkit.arrays import Floats, Indices, cheapest, lengths
from varkit.breaks.change_model import ChangeModel
from varkit.breaks.location import ROUNDS, Location, locate
from varkit.breaks.results import Curve
from varkit.progress import tracked

MIN_SEGMENT = 100
WIDTHS = [200 << doublings for doublings in range(8)]
MAX_WIDTH = WIDTHS[-1]  # what lies further off says more about a writer's drift than about this position
CLEAR_ODDS, WEAK_ODDS = 0.0, -1.0  # the clear changes first, so that weak proposals cannot crowd them out
# A change can lie far from the middle of every wide window, so weak proposals get this for each doubling of the width.
ALLOWANCE = 0.5
PROPOSING_ROUNDS = 2  # a proposal is located roughly, since it is located again if it is kept
SHORTLIST = 2  # windows of one width in a region, that get exact odds
REGION = 2 * MAX_WIDTH
CURVE_POINTS = 120


class ChangePoint(NamedTuple):
    location: Location
    split: Indices
    log_odds: float


class _Windows:
    """They lie on one grid for each width, whatever the segment, so that only those at its ends are new."""

    def __init__(self, model: ChangeModel) -> None:
        grids = [np.arange(0, len(model), width // 2) for width in WIDTHS]
        order = np.argsort(positions := np.concatenate(grids), kind="stable")
        self.positions, self.doublings = positions[order], np.arange(len(WIDTHS)).repeat(lengths(grids))[order]
        self.model, self.splits, self.odds = model, np.zeros((len(positions), 3), np.intp), np.zeros(len(positions))

    def likeliest(self, start: int, end: int) -> tuple[Indices, Indices]:
        """For each width and region, the splits with the best approximate odds; and their widths' numbers."""
        own = slice(*np.searchsorted(self.positions, [start + MIN_SEGMENT, end - MIN_SEGMENT + 1]))
        positions, doublings = self.positions[own], self.doublings[own]
        splits = _clip_splits(np.array(start), positions, np.array(end), WIDTHS[0] << doublings)
        new = np.flatnonzero((splits != self.splits[own]).any(axis=1))
        self.splits[own], self.odds[own][new] = splits, self.model.log_odds(splits[new], approximate=True)
        best = cheapest(positions // REGION * len(WIDTHS) + doublings, -self.odds[own].clip(-200, 200), SHORTLIST)
        return splits[best], doublings[best]


def find_changes(model: ChangeModel, allowance: float = ALLOWANCE) -> tuple[list[ChangePoint], list[ChangePoint]]:
    """The changes that are likelier than not, and the proposals that were dropped."""
    windows = _Windows(model)
    kept: list[ChangePoint] = []
    dropped: list[ChangePoint] = []
    for thresholds in (np.full(len(WIDTHS), CLEAR_ODDS), WEAK_ODDS - allowance * np.arange(len(WIDTHS))):
        settled, unchanged = [change.location for change in kept], {tuple(change.split) for change in kept}
        kept, more = _backward_elimination(model, _binary_segmentation(model, windows, settled, thresholds))
        dropped += more
        if (locations := [change.location for change in kept]) != settled:
            # A proposal was located in a narrow window. Its whole segments do that better, which changes its odds.
            for number in tracked(range(len(locations)), "Placing the breaks"):
                split = _split_at(locations, number, len(model))
                if tuple(split) not in unchanged:
                    locations[number] = _locate_in(model, split)
            kept, more = _backward_elimination(model, locations)
            dropped += more
    return kept, dropped


def odds_along(model: ChangeModel, breaks: list[int]) -> Curve:
    """The log-odds of a change all along the text, if the nearest break were moved there."""
    positions = np.linspace(MIN_SEGMENT, len(model) - MIN_SEGMENT, CURVE_POINTS).astype(np.intp)
    positions = np.union1d(positions, np.array(breaks, np.intp))
    edges = np.array([0, *breaks, len(model)])
    nearest = np.searchsorted((edges[1:-2] + edges[2:-1]) / 2, positions)
    splits = _clip_splits(edges[nearest], positions, edges[np.minimum(nearest + 2, len(edges) - 1)])
    return Curve("log-odds of a change", (positions + 1).tolist(), model.log_odds(splits).tolist())


def _binary_segmentation(
    model: ChangeModel, windows: _Windows, known: list[Location], thresholds: Floats
) -> list[Location]:
    """Windows of every width are tried, so that a short segment shows inside a long one."""
    locations, segments = list(known), list(pairwise([0, *(location.median for location in known), len(model)]))
    while segments:
        start, end = segments.pop()
        splits, doublings = windows.likeliest(start, end)
        if len(splits) and (margins := model.log_odds(splits) - thresholds[doublings]).max() >= 0:
            location = _locate_in(model, splits[margins.argmax()], PROPOSING_ROUNDS)
            locations.append(location)
            segments += [(start, location.median), (location.median, end)]
    return sorted(locations)


def _clip_splits(starts: Indices, positions: Indices, ends: Indices, width: Indices | int = MAX_WIDTH) -> Indices:
    return np.column_stack([np.maximum(starts, positions - width), positions, np.minimum(ends, positions + width)])


def _split_at(locations: list[Location], number: int, length: int) -> Indices:
    start = locations[number - 1].median if number else 0
    end = locations[number + 1].median if number + 1 < len(locations) else length
    return _clip_splits(np.array(start), np.array(locations[number].median), np.array(end))[0]


def _locate_in(model: ChangeModel, split: Indices, rounds: int = ROUNDS) -> Location:
    start, _, end = split.tolist()
    return locate(model.log_likelihood(start, end), start + MIN_SEGMENT, end - MIN_SEGMENT, rounds)


def _backward_elimination(model: ChangeModel, locations: list[Location]) -> tuple[list[ChangePoint], list[ChangePoint]]:
    """The weakest goes first, since its neighbours then have longer segments to compare."""
    locations = list(locations)

    def score(numbers: range) -> list[ChangePoint]:
        splits = np.array([_split_at(locations, number, len(model)) for number in numbers], np.intp).reshape(-1, 3)
        return list(map(ChangePoint, locations[numbers.start : numbers.stop], splits, model.log_odds(splits).tolist()))

    changes, dropped = score(range(len(locations))), []
    odds = np.array([change.log_odds for change in changes])
    while changes and odds[weakest := int(odds.argmin())] < 0:
        dropped.append(changes.pop(weakest))
        del locations[weakest]
        first, last = max(weakest - 1, 0), min(weakest + 1, len(locations))
        changes[first:last] = score(range(first, last))
        odds = np.delete(odds, weakest)
        odds[first:last] = [change.log_odds for change in changes[first:last]]
    return changes, dropped
