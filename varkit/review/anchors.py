"""Finding a decision's word again in a text that may have changed. To find none is better than to find another."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import chain

from rapidfuzz.distance import Prefix

from varkit.review.decisions import Decision, Rivals, Step, context_of

ENOUGH = 16  # characters that must agree, on both sides together
Span = tuple[int, int]


class _Occurrences:
    """Of one form. Each of `sides` has their contexts in order, read outwards, so that alike ones are neighbours."""

    def __init__(self, text: str, form: str, edges: tuple[bool, bool]) -> None:
        self.alike: dict[tuple[str, str], list[Span]] = defaultdict(list)
        for found in re.finditer(r"\s+".join(map(re.escape, form.split())), text):
            if _edges(text[max(found.start() - 1, 0) : found.start()], text[found.end() : found.end() + 1]) == edges:
                self.alike[context_of(text, *found.span())].append(found.span())
        self.sides = [sorted((_outwards(context)[side], context) for context in self.alike) for side in (0, 1)]

    def nearest(self, context: tuple[str, str], side: int) -> list[tuple[str, str]]:
        """Among them are the two that agree longest on this side."""
        place = bisect_left(self.sides[side], (_outwards(context)[side],))
        return [other for _, other in self.sides[side][max(place - 2, 0) : place + 2]]


class Anchors:
    """For one text."""

    def __init__(self, text: str) -> None:
        self.text, self._shift, self._forms = text, 0, dict[tuple[str, tuple[bool, bool]], _Occurrences]()

    def find(self, decision: Decision) -> Span | None:
        context, rivals = (decision.before, decision.after), decision.rivals or Rivals(0, 0, 0, 1)
        for start in dict.fromkeys([decision.start, decision.start + self._shift]) if rivals.repetitions == 1 else ():
            if self._stands_at(decision, start):
                return start, start + len(decision.form)
        occurrences = self._occurrences(decision)
        if (same := occurrences.alike.get(context, [])) or rivals.repetitions > 1:
            found = [same[rivals.repetition]] if len(same) == rivals.repetitions else []
        else:
            others = {*occurrences.nearest(context, 0), *occurrences.nearest(context, 1)}
            found = [
                span for other in others if _is_closer(context, other, rivals) for span in occurrences.alike[other]
            ]
        if len(found) != 1:
            return None
        self._shift = found[0][0] - decision.start
        return found[0]

    def with_rivals(self, decision: Decision) -> Decision:
        """If it was made on this text."""
        if decision.rivals or not self._stands_at(decision, decision.start):
            return decision
        occurrences, context = self._occurrences(decision), (decision.before, decision.after)
        same, span = occurrences.alike.get(context, []), (decision.start, decision.start + len(decision.form))
        if (place := bisect_left(same, span)) == len(same):  # it overlaps another occurrence
            return decision
        before, after = (
            max(
                (_agreement(context, other)[side] for other in occurrences.nearest(context, side) if other != context),
                default=0,
            )
            for side in (0, 1)
        )
        return decision._replace(rivals=Rivals(before, after, place, len(same)))

    def _stands_at(self, decision: Decision, start: int) -> bool:
        is_there = start >= 0 and self.text.startswith(decision.form, start)
        return is_there and context_of(self.text, start, start + len(decision.form)) == (
            decision.before,
            decision.after,
        )

    def _occurrences(self, decision: Decision) -> _Occurrences:
        key = decision.form, _edges(decision.before, decision.after)
        return self._forms.get(key) or self._forms.setdefault(key, _Occurrences(self.text, *key))


def with_rivals(steps: Iterable[Step], anchors: Callable[[str], Anchors | None]) -> list[Step]:
    """For when they leave their text: for a log, or before it is replaced. Doing so at each edit would be slow."""

    def completed(decision: Decision) -> list[Decision]:
        if (own := anchors(decision.document)) is None:
            return [decision]
        each = [decision._replace(others=())]
        for start in decision.others:
            before, after = context_of(own.text, start, start + len(decision.form))
            each.append(each[0]._replace(start=start, before=before, after=after))
        return list(map(own.with_rivals, each))

    return [replace(step, decisions=tuple(chain.from_iterable(map(completed, step.decisions)))) for step in steps]


def _edges(before: str, after: str) -> tuple[bool, bool]:
    """So that *haue* is not found in *behaue*."""
    return before[-1:].isalnum(), after[:1].isalnum()


def _outwards(context: tuple[str, str]) -> tuple[str, str]:
    return context[0][::-1], context[1]


def _agreement(one: tuple[str, str], other: tuple[str, str]) -> list[int]:
    return list(map(Prefix.similarity, _outwards(one), _outwards(other)))


def _is_closer(context: tuple[str, str], other: tuple[str, str], rivals: Rivals) -> bool:
    """In a formula, every instance agrees for a while."""
    before, after = _agreement(context, other)
    return before + after >= ENOUGH and (before > rivals.before or after > rivals.after)
