"""Adelheid's last two phases (Van Halteren): generating the spellings that a word may have, and placing the rest."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from varkit.arrays import cheapest, picked
from varkit.engine.alignment.letters import EditCosts
from varkit.engine.generation.variant_grid import Grid, general_rules, grids, surroundings, variation_costs
from varkit.engine.matching.matcher import is_matchable
from varkit.engine.matching.word_index import WordIndex
from varkit.engine.variants.lists import VariantList
from varkit.progress import tracked

DEFAULT_MIN_PROBABILITY = 0.02
MAX_SPELLINGS = 500  # made from one variant
MAX_NEAREST_EDITS, MAX_NEAREST_COST = 2, 1.0
UNATTESTED = 0.5  # the count of a modern form that no old text had
BATCH = 500

Changes = dict[tuple[int, str], dict[str, float]]  # at a place, what a letter or gap may become


class Spelling(NamedTuple):
    """`attested` is how often it was seen, and `expected` its part of the word's count once that is shared out."""

    form: str
    attested: int
    expected: float


class Nearest(NamedTuple):
    """`word` is the number of the list that has the nearest spelling."""

    word: int
    spelling: str
    cost: float


def with_modern_form(variants: VariantList) -> VariantList:
    """The list of a modern word, which starts variants of its own even if no old text had it."""
    return VariantList(variants.lemma, variants.tag, {variants.lemma: 0, **variants.forms})


@dataclass(frozen=True)
class Generator:
    """`changes` has a line for each rule: left, source, right, target and probability, with tabs between. `runs` are
    the runs of letters that can occur, a line each. As single strings they cost nothing until they are used."""

    costs: EditCosts
    changes: str
    runs: str

    @classmethod
    def fit(cls, lists: Sequence[VariantList]) -> "Generator":
        varying = [variants for variants in lists if len(variants.forms) > 1]
        costs = variation_costs(varying)
        changes = [
            "\t".join([left, rule.source, right, rule.target, f"{probability:.3f}"])
            for rule, probability in general_rules(grids(varying, costs), lists).items()
            for left, _, right in [rule.context.partition("_")]
        ]
        runs = {run for form in {form for variants in lists for form in variants.forms} for run in _runs(form)}
        return cls(costs, "\n".join(changes), "\n".join(sorted(runs)))

    @cached_property
    def _changes(self) -> dict[tuple[str, ...], list[tuple[str, float]]]:
        changes = defaultdict(list)
        for *where, target, probability in (line.split("\t") for line in self.changes.split("\n") if line):
            changes[tuple(where)].append((target, float(probability)))
        return changes

    @cached_property
    def _known_runs(self) -> set[str]:
        return set(self.runs.split("\n"))

    def expand(
        self, lists: Sequence[VariantList], min_probability: float = DEFAULT_MIN_PROBABILITY
    ) -> list[list[Spelling]]:
        """Phase 4: each word's spellings, the likeliest first."""
        aligned = grids(lists, self.costs)
        return [self._expand_grid(grid, min_probability) for grid in tracked(aligned, "Generating spellings")]

    def by_rules(self, form: str, min_probability: float = DEFAULT_MIN_PROBABILITY) -> dict[str, float]:
        """Phase 4 for a form on its own: what the general rules make of it, with the probability of each."""
        return self._spellings(form, {}, set(), min_probability)

    def _spellings(self, form: str, own: Changes, own_runs: set[str], min_probability: float) -> dict[str, float]:
        """What the changes make of the form, if each of its runs of letters is known, or is the word's own."""
        made = _combine_changes(form, self._changes_by_place(form, own), min_probability)
        return {one: made[one] for one in made if one and own_runs.issuperset(_runs(one) - self._known_runs)}

    def _expand_grid(self, grid: Grid, min_probability: float) -> list[Spelling]:
        observed, columns = grid.variants.forms, grid.choices()
        own_runs = {run for form in observed for run in _runs(form)}
        expected = defaultdict(float, {form: float(count) for form, count in observed.items() if form not in grid.rows})
        for form in grid.rows:
            possible = self._spellings(form, _own_changes(grid, columns, form), own_runs, min_probability)
            # The better a spelling is attested, the smaller the part of its count that it gives away.
            count, total = observed[form] or UNATTESTED, sum(possible.values())
            given = min(count, math.sqrt(count))
            expected[form] += count - given
            for spelling, probability in possible.items():
                expected[spelling] += given * probability / total
        spellings = [Spelling(form, observed.get(form, 0), count) for form, count in expected.items()]
        return sorted(spellings, key=lambda spelling: (-spelling.expected, spelling.form))

    def _changes_by_place(self, form: str, own: Changes) -> list[tuple[str, dict[str, float]]]:
        """Each gap and letter in turn, with each change's probability: from the word's own variants, or a rule."""
        options = []
        for place in range(len(form) + 1):
            for source in ("", *form[place : place + 1]):
                probabilities = own.get((place, source), {})
                for left, right in surroundings(form, place, source):
                    for target, probability in self._changes.get((left, source, right), ()):
                        probabilities[target] = max(probability, probabilities.get(target, 0))
                options.append((source, dict(sorted(probabilities.items()))))
        return options

    def nearest(
        self,
        forms: Sequence[str],
        expanded: Sequence[Sequence[Spelling]],
        fits: Callable[[int, int], bool] | None = None,
    ) -> list[Nearest | None]:
        """Phase 5: the nearest spelling to each form. `fits` takes a form's and a word's number, to test their tags."""
        owners = defaultdict(list)
        for word, spellings in enumerate(expanded):
            for spelling in spellings:
                owners[spelling.form].append((-spelling.expected, word))
        index = WordIndex(sorted(owners))
        found: list[Nearest | None] = [None] * len(forms)
        sought = [number for number, form in enumerate(forms) if is_matchable(form)]
        for start in tracked(range(0, len(sought), BATCH), "Finding the nearest forms"):
            batch = [forms[number] for number in sought[start : start + BATCH]]
            rows, near, _ = index.near(batch, MAX_NEAREST_EDITS)
            spellings_near = picked(index.words, near)
            costs = self.costs.distances(picked(batch, rows), spellings_near)
            for place in cheapest(rows, costs, 20)[::-1].tolist():
                number, spelling = sought[start + rows[place]], spellings_near[place]
                words = [word for _, word in sorted(owners[spelling]) if not fits or fits(number, word)]
                if words and costs[place] < MAX_NEAREST_COST:
                    found[number] = Nearest(words[0], spelling, float(costs[place]))
        return found


def _own_changes(grid: Grid, columns: list[Counter[str]], form: str) -> Changes:
    own: Changes = defaultdict(dict)
    for place, cell, number in grid.sites(form):
        column = columns[number]
        own[place, cell] |= {
            other: count / (column.total() + 1) for other, count in column.items() if count and other != cell
        }
    return own


def _combine_changes(
    form: str, options: list[tuple[str, dict[str, float]]], min_probability: float
) -> dict[str, float]:
    most_changes = math.isqrt(len(form))
    begun = [(1.0, 0, "")]
    pending = ""
    for source, probabilities in options:
        if not probabilities:
            pending += source
            continue
        changed = [
            (so_far * probability, changes + 1, start + pending + target)
            for target, probability in probabilities.items()
            for so_far, changes, start in begun
            if changes < most_changes and so_far * probability >= min_probability
        ]
        begun = [(so_far, changes, start + pending + source) for so_far, changes, start in begun] + changed
        begun, pending = heapq.nlargest(MAX_SPELLINGS, begun) if len(begun) > MAX_SPELLINGS else begun, ""
    return {start + pending: probability for probability, _, start in sorted(begun)}


def _runs(form: str) -> set[str]:
    """Its trigrams, and its last four characters, counting the edges."""
    edged = f"#{form}#"
    return {edged[-4:], *(edged[n : n + 3] for n in range(len(form)))}
