"""The report on a text of which nothing is known: its changes of hand, and the spellings that show them."""

from dataclasses import replace
from functools import partial

import numpy as np

from varkit.arrays import Floats, Indices
from varkit.breaks.choices import Choices
from varkit.breaks.contrast import differences, sides_of
from varkit.breaks.habits import Habits
from varkit.breaks.results import SHOWN_FEATURES, Break, BreakReport, ChangedFeature, Curve, leading, rate_along
from varkit.breaks.search import find_changes, odds_along
from varkit.breaks.text import LongText

LEAST_TRUST = 0.5  # a pair that is more likely two words than one counts a little, but is not shown


def unlabelled_report(text: LongText, *, wording: bool = False) -> BreakReport:
    habits = Habits.of(text, wording=wording)
    changes, _ = find_changes(habits)
    kinds = [measure.choices for measure in habits.measures]
    telling = [_telling(habits, change.cut) for change in changes]
    breaks = [
        Break.at(text, place, 1 / (1 + float(np.exp(-odds))), [_changed(text, kinds[k], n, cut) for k, n in found])
        for (place, cut, odds), found in zip(changes, telling, strict=True)
    ]
    rates = [rate_along(kinds[k].names[n], *_at_each_word(text.ids, kinds[k], n)) for k, n in leading(telling)]
    # The copy is without the running counts of the search, which are large.
    evidence = partial(_evidence, replace(habits), [change.place.best for change in changes])
    return BreakReport(text.document.id, len(text), breaks, rates, evidence)


def _evidence(habits: Habits, breaks: list[int]) -> Curve:
    places, odds = odds_along(habits, breaks)
    return Curve("log-odds of a change", (places + 1).tolist(), odds.tolist())


def _telling(habits: Habits, cut: Indices) -> list[tuple[int, int]]:
    """The (measure, choice) that differ most across the cut."""
    sides = sides_of(habits.ids, cut[None])
    found = [
        (-evidence, number, choice)
        for number, measure in enumerate(habits.measures)
        for choice, _, evidence in zip(*(part.tolist() for part in differences(measure, sides)), strict=True)
        if evidence > 0 and measure.choices.trust[choice] >= LEAST_TRUST
    ]
    return [(number, choice) for _, number, choice in sorted(found)[:SHOWN_FEATURES]]


def _at_each_word(ids: Indices, choices: Choices, choice: int) -> tuple[Floats, Floats]:
    # A product picks a column of these tables several times as fast as indexing does.
    written, occasions = (
        table @ (np.arange(table.shape[1]) == column)
        for table, column in ((choices.written, choice), (choices.occasions, choices.occasion[choice]))
    )
    return written.take(ids), occasions.take(ids)


def _changed(text: LongText, choices: Choices, choice: int, cut: Indices) -> ChangedFeature:
    """Plain counts of every word, which a reader can check."""
    start, place, end = cut.tolist()
    written, occasions = _at_each_word(text.ids[start:end], choices, choice)
    sides = slice(place - start), slice(place - start, None)
    before, after = ((int(written[side].sum()), int(occasions[side].sum())) for side in sides)
    return ChangedFeature(choices.kind, choices.names[choice], before, after)
