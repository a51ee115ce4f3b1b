"""Anchoring a decision in a text that may have changed, by its form and the context on either side.

To find no place is better than to find a wrong one.
"""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import chain

from rapidfuzz.distance import Prefix

from varkit.review.decisions import Ambiguity, Decision, Step, context_of

MIN_AGREEMENT = 16  # characters that must agree, on both sides together
Span = tuple[int, int]


class _Occurrences:
    """Of one form. Each of `sides` has their contexts sorted, read outwards, so that similar ones are neighbours."""

    def __init__(self, text: str, form: str, edges: tuple[bool, bool]) -> None:
        self.at: dict[tuple[str, str], list[Span]] = defaultdict(list)
        for found in re.finditer(r"\s+".join(map(re.escape, form.split())), text):
            if _edges(text[max(found.start() - 1, 0) : found.start()], text[found.end() : found.end() + 1]) == edges:
                self.at[context_of(text, *found.span())].append(found.span())
        self.sides = [sorted((_outwards(context)[side], context) for context in self.at) for side in (0, 1)]

    def nearest(self, context: tuple[str, str]) -> set[tuple[str, str]]:
        """Among these contexts are the two that agree longest with this one on each side."""
        places = ((side, bisect_left(side, (key,))) for side, key in zip(self.sides, _outwards(context), strict=True))
        return {other for side, place in places for _, other in side[max(place - 2, 0) : place + 2]}


class Anchors:
    """Finds decisions in one text: at their offset, at the last shift that was found, or else by their context."""

    def __init__(self, text: str) -> None:
        self.text, self._shift, self._forms = text, 0, dict[tuple[str, tuple[bool, bool]], _Occurrences]()

    def find(self, decision: Decision) -> Span | None:
        context, rivals = decision.context, decision.rivals or Ambiguity(0, 0, 0, 1)
        for start in dict.fromkeys([decision.start, decision.start + self._shift]) if rivals.repetitions == 1 else ():
            if self._stands_at(decision, start):
                return start, start + len(decision.form)
        occurrences = self._occurrences(decision)
        if (same := occurrences.at.get(context, [])) or rivals.repetitions > 1:
            found = [same[rivals.repetition]] if len(same) == rivals.repetitions else []
        else:
            others = occurrences.nearest(context)
            found = [span for other in others if _is_closer(context, other, rivals) for span in occurrences.at[other]]
        if len(found) != 1:
            return None
        self._shift = found[0][0] - decision.start
        return found[0]

    def with_ambiguity(self, decision: Decision) -> Decision:
        """Fills in `rivals`, if the decision was made on this text."""
        if decision.rivals or not self._stands_at(decision, decision.start):
            return decision
        occurrences, context = self._occurrences(decision), decision.context
        same, span = occurrences.at.get(context, []), (decision.start, decision.start + len(decision.form))
        if (place := bisect_left(same, span)) == len(same):  # it overlaps another occurrence
            return decision
        others = occurrences.nearest(context) - {context}
        before, after = map(max, zip((0, 0), *(_agreement(context, other) for other in others), strict=True))
        return decision._replace(rivals=Ambiguity(before, after, place, len(same)))

    def _stands_at(self, decision: Decision, start: int) -> bool:
        is_there = start >= 0 and self.text.startswith(decision.form, start)
        return is_there and context_of(self.text, start, start + len(decision.form)) == decision.context

    def _occurrences(self, decision: Decision) -> _Occurrences:
        key = decision.form, _edges(*decision.context)
        return self._forms.get(key) or self._forms.setdefault(key, _Occurrences(self.text, *key))


def with_ambiguity(steps: Iterable[Step], anchors: Callable[[str], Anchors | None]) -> list[Step]:
    """For when they leave their text: for a log, or before it is replaced. Doing so at each edit would be slow."""

    def expand(decision: Decision) -> list[Decision]:
        if (own := anchors(decision.document)) is None:
            return [decision]
        each = [decision._replace(others=())]
        for start in decision.others:
            before, after = context_of(own.text, start, start + len(decision.form))
            each.append(each[0]._replace(start=start, before=before, after=after))
        return list(map(own.with_ambiguity, each))

    return [replace(step, decisions=tuple(chain.from_iterable(map(expand, step.decisions)))) for step in steps]


def _edges(before: str, after: str) -> tuple[bool, bool]:
    """So that *haue* is not found in *behaue*."""
    return before[-1:].isalnum(), after[:1].isalnum()


def _outwards(context: tuple[str, str]) -> tuple[str, str]:
    return context[0][::-1], context[1]


def _agreement(one: tuple[str, str], other: tuple[str, str]) -> list[int]:
    return list(map(Prefix.similarity, _outwards(one), _outwards(other)))


def _is_closer(context: tuple[str, str], other: tuple[str, str], rivals: Ambiguity) -> bool:
    """In a formula, every instance agrees for a while."""
    before, after = _agreement(context, other)
    return before + after >= MIN_AGREEMENT and (before > rivals.before or after > rivals.after)
