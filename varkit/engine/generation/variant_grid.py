"""The first three of Adelheid's phases (Van Halteren): what changes cost, how a word's variants line up, and which
changes hold across words."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, islice

import numpy as np
from rapidfuzz.distance import Levenshtein

from varkit.engine.alignment.letters import UNIT, EditCosts
from varkit.engine.matching.matcher import is_matchable
from varkit.engine.variants.lists import VariantList
from varkit.engine.variants.rules import Rule

DECAY = 0.997  # each sighting of a change makes it this much cheaper
MAX_FORMS = 200  # of one word
CONTEXTS = ((1, 1), (2, 1), (1, 2), (2, 2), (3, 1))  # letters to the left and right, the word's edge among them
MIN_WORDS = 3
MIN_RULE_PROBABILITY = 0.02


def _aligned_forms(variants: VariantList) -> list[str]:
    return list(islice(filter(is_matchable, variants.forms), MAX_FORMS))


def variation_costs(lists: Sequence[VariantList]) -> EditCosts:
    """Phase 1, from the pairs of variants that have one difference. A change costs the same in both directions."""
    plain = EditCosts.plain([form for variants in lists for form in variants.forms])
    pairs = [
        pair
        for variants in lists
        for pair in combinations(_aligned_forms(variants), 2)
        if Levenshtein.distance(*pair, score_cutoff=1) == 1
    ]
    replaced, inserted, deleted, _ = plain.count([one for one, _ in pairs], [other for _, other in pairs])
    substitution = np.maximum(UNIT * DECAY ** (replaced + replaced.T), 1) * (plain.substitution > 0)
    seen = inserted + deleted
    seen[1] += seen[0]  # doubling a letter is inserting it too
    gap = np.maximum(UNIT * DECAY**seen, 1).astype(np.int32)
    return EditCosts(plain.alphabet, substitution.astype(np.int32), gap, gap)


@dataclass(frozen=True)
class Grid:
    """Phase 2: for each variant, a cell in every column, which holds a letter or nothing."""

    variants: VariantList
    rows: dict[str, tuple[str, ...]]

    def choices(self) -> list[Counter[str]]:
        """For each column, how many tokens have each cell."""
        columns: list[Counter[str]] = [Counter() for _ in next(iter(self.rows.values()), ())]
        for form, row in self.rows.items():
            for column, cell in zip(columns, row, strict=True):
                column[cell] += self.variants.forms[form]
        return columns

    def sites(self, form: str) -> Iterator[tuple[int, str, int]]:
        """For each column: the place in the form, the form's cell, and the column's number."""
        place = 0
        for number, cell in enumerate(self.rows[form]):
            yield place, cell, number
            place += len(cell)


def grids(lists: Sequence[VariantList], costs: EditCosts) -> list[Grid]:
    """Each variant is aligned with the commonest, and letters that this lacks get columns of their own."""
    forms = list(map(_aligned_forms, lists))
    cut = iter(costs.pieces([own[0] for own in forms for _ in own], [form for own in forms for form in own]))
    found = []
    for variants, own in zip(lists, forms, strict=True):
        pieces = list(islice(cut, len(own)))
        widths = [max(map(len, column)) for column in zip(*pieces, strict=True)]
        rows = [
            tuple(piece[n : n + 1] for piece, width in zip(row, widths, strict=True) for n in range(width))
            for row in pieces
        ]
        found.append(Grid(variants, dict(zip(own, rows, strict=True))))
    return found


def surroundings(form: str, place: int, source: str) -> set[tuple[str, str]]:
    """The contexts of the letter, or of the gap, at this place."""
    left, right = "#" + form[:place], form[place + len(source) :] + "#"
    return {(left[-before:], right[:after]) for before, after in CONTEXTS}


def general_rules(found: Sequence[Grid], lists: Sequence[VariantList]) -> dict[Rule, float]:
    """Phase 3: each rule with the share of the words that make its change, of those that have its context."""
    changing: Counter[tuple[str, str, str, str]] = Counter()
    for grid in found:
        cells = [{cell for cell, count in column.items() if count} for column in grid.choices()]
        changing.update(
            {
                (left, cell, right, other)
                for form in grid.rows
                for place, cell, column in grid.sites(form)
                if cells[column] != {cell}
                for left, right in surroundings(form, place, cell)
                for other in cells[column] - {cell}
            }
        )
    general = defaultdict(list)
    for (left, source, right, target), words in changing.items():
        if words >= MIN_WORDS:
            general[left + source + right].append((Rule(source, target, f"{left}_{right}"), words))
    having: Counter[str] = Counter()
    for variants in lists:
        edged = [f"#{form}#" for form in variants.forms]
        runs = {form[n : n + size] for form in edged for size in range(2, 6) for n in range(len(form) - 1)}
        having.update(runs & general.keys())
    shares = {rule: words / (having[letters] + 2) for letters, rules in general.items() for rule, words in rules}
    return {rule: share for rule, share in sorted(shares.items()) if share >= MIN_RULE_PROBABILITY}
