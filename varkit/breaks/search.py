"""Finding changes with no labels: propose them in windows of many widths, then drop those that do not hold up."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from varkit.arrays import Floats, Indices, cheapest, lengths
from varkit.breaks.habits import Habits
from varkit.breaks.location import ROUNDS, Place, located
from varkit.progress import tracked

SHORTEST_STRETCH = 100
WIDTHS = [200 << doublings for doublings in range(8)]
REACH = WIDTHS[-1]  # what lies further off says more about a writer's drift than about this place
CLEAR_ODDS, WEAK_ODDS = 0.0, -1.0  # the clear changes first, so that weak proposals cannot crowd them out
# A change can lie far from the middle of every wide window, so weak proposals get this for each doubling of the width.
ALLOWANCE = 0.5
PROPOSING_ROUNDS = 2  # a proposal is placed roughly, since it is placed again if it is kept
SHORTLIST = 2  # windows of one width in a region, that get exact odds
REGION = 2 * REACH
CURVE_POINTS = 120


class Change(NamedTuple):
    place: Place
    cut: Indices  # the start of the stretch before, the place, and the end of the stretch after
    log_odds: float


class _Windows:
    """They lie on one grid for each width, whatever the stretch, so that only those at its ends are new."""

    def __init__(self, habits: Habits) -> None:
        grids = [np.arange(0, len(habits), width // 2) for width in WIDTHS]
        order = np.argsort(places := np.concatenate(grids), kind="stable")
        self.places, self.doublings = places[order], np.arange(len(WIDTHS)).repeat(lengths(grids))[order]
        self.habits, self.cuts, self.odds = habits, np.zeros((len(places), 3), np.intp), np.zeros(len(places))

    def likeliest(self, start: int, end: int) -> tuple[Indices, Indices]:
        """For each width and region of a stretch, the cuts with the best rough odds; and their widths' numbers."""
        own = slice(*np.searchsorted(self.places, [start + SHORTEST_STRETCH, end - SHORTEST_STRETCH + 1]))
        places, doublings = self.places[own], self.doublings[own]
        cuts = _within_reach(np.array(start), places, np.array(end), WIDTHS[0] << doublings)
        new = np.flatnonzero((cuts != self.cuts[own]).any(axis=1))
        self.cuts[own], self.odds[own][new] = cuts, self.habits.log_odds(cuts[new], rough=True)
        best = cheapest(places // REGION * len(WIDTHS) + doublings, -self.odds[own].clip(-200, 200), SHORTLIST)
        return cuts[best], doublings[best]


def find_changes(habits: Habits, allowance: float = ALLOWANCE) -> tuple[list[Change], list[Change]]:
    """The changes that are likelier than not, and the proposals that were dropped."""
    windows = _Windows(habits)
    kept: list[Change] = []
    dropped: list[Change] = []
    for least_odds in (np.full(len(WIDTHS), CLEAR_ODDS), WEAK_ODDS - allowance * np.arange(len(WIDTHS))):
        settled, unchanged = [change.place for change in kept], {tuple(change.cut) for change in kept}
        kept, more = _pruned(habits, _proposed(habits, windows, settled, least_odds))
        dropped += more
        if (places := [change.place for change in kept]) != settled:
            # A proposal was placed in a narrow window. Its whole stretches place it better, which changes its odds.
            for number in tracked(range(len(places)), "Placing the breaks"):
                cut = _cut(places, number, len(habits))
                if tuple(cut) not in unchanged:
                    places[number] = _placed(habits, cut)
            kept, more = _pruned(habits, places)
            dropped += more
    return kept, dropped


def odds_along(habits: Habits, breaks: list[int]) -> tuple[Indices, Floats]:
    """The log-odds of a change all along the text, if the nearest break were moved there."""
    places = np.linspace(SHORTEST_STRETCH, len(habits) - SHORTEST_STRETCH, CURVE_POINTS).astype(np.intp)
    places = np.union1d(places, np.array(breaks, np.intp))
    edges = np.array([0, *breaks, len(habits)])
    nearest = np.searchsorted((edges[1:-2] + edges[2:-1]) / 2, places)
    cuts = _within_reach(edges[nearest], places, edges[np.minimum(nearest + 2, len(edges) - 1)])
    return places, habits.log_odds(cuts)


def _proposed(habits: Habits, windows: _Windows, known: list[Place], least_odds: Floats) -> list[Place]:
    """Binary segmentation over windows of every width, so that a short stretch shows inside a long one."""
    places, stretches = list(known), list(pairwise([0, *(place.best for place in known), len(habits)]))
    while stretches:
        start, end = stretches.pop()
        cuts, doublings = windows.likeliest(start, end)
        if len(cuts) and (leads := habits.log_odds(cuts) - least_odds[doublings]).max() >= 0:
            place = _placed(habits, cuts[leads.argmax()], PROPOSING_ROUNDS)
            places.append(place)
            stretches += [(start, place.best), (place.best, end)]
    return sorted(places)


def _within_reach(starts: Indices, places: Indices, ends: Indices, reach: Indices | int = REACH) -> Indices:
    return np.column_stack([np.maximum(starts, places - reach), places, np.minimum(ends, places + reach)])


def _cut(places: list[Place], number: int, length: int) -> Indices:
    start = places[number - 1].best if number else 0
    end = places[number + 1].best if number + 1 < len(places) else length
    return _within_reach(np.array(start), np.array(places[number].best), np.array(end))[0]


def _placed(habits: Habits, cut: Indices, rounds: int = ROUNDS) -> Place:
    start, _, end = cut.tolist()
    return located(habits.log_likelihood(start, end), start + SHORTEST_STRETCH, end - SHORTEST_STRETCH, rounds)


def _pruned(habits: Habits, places: list[Place]) -> tuple[list[Change], list[Change]]:
    """The weakest goes first, since its neighbours then have longer stretches to compare."""
    places = list(places)

    def judged(numbers: range) -> list[Change]:
        cuts = np.array([_cut(places, number, len(habits)) for number in numbers], np.intp).reshape(-1, 3)
        return list(map(Change, places[numbers.start : numbers.stop], cuts, habits.log_odds(cuts).tolist()))

    changes, dropped = judged(range(len(places))), []
    odds = np.array([change.log_odds for change in changes])
    while changes and odds[weakest := int(odds.argmin())] < 0:
        dropped.append(changes.pop(weakest))
        del places[weakest]
        first, last = max(weakest - 1, 0), min(weakest + 1, len(places))
        changes[first:last] = judged(range(first, last))
        odds = np.delete(odds, weakest)
        odds[first:last] = [change.log_odds for change in changes[first:last]]
    return changes, dropped
