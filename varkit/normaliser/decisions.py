"""From readings to one answer for each word: the threshold, the rules, and above all the user's own lists."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from varkit.engine.arrays import Array, distinct, picked
from varkit.engine.rules import Rule
from varkit.normaliser.capitals import dressed, is_shouted
from varkit.normaliser.conventions import Conventions
from varkit.normaliser.passage import CHOICES, LINE, SPACE, Passage, Readings
from varkit.normaliser.phrases import Phrases
from varkit.normaliser.word_rules import RuleSites, WordRule

DEFAULT_THRESHOLD = 0.7
# Who settled a word. A later one outranks an earlier.
STATUSES = ("unchanged", "doubtful", "changed", "model rule", "rule", "variant", "kept")
UNCHANGED, DOUBTFUL, CHANGED, MODEL_RULE, RULE, VARIANT, KEPT = range(len(STATUSES))
_EDITORS_BREAK = re.compile("[∣¦]")
_BREAK = re.compile("[∣¦\r\n]")


@dataclass(frozen=True)
class Wishes:
    """What the user asks of one run. Forms are folded."""

    threshold: float = DEFAULT_THRESHOLD
    keep: list[str] = field(default_factory=list)
    variants: dict[str, str] = field(default_factory=dict)
    letter_rules: list[Rule] = field(default_factory=list)
    word_rules: list[WordRule] = field(default_factory=list)
    modernise: bool = False
    capitals: str | None = None


class Decisions:
    """`chosen` numbers each word's answer in `modern`. A word of `length` 2 takes in the next, whose length is 0."""

    def __init__(
        self,
        passage: Passage,
        readings: Readings,
        conventions: Conventions,
        wishes: Wishes,
        respelled: Mapping[str, str],
    ) -> None:
        """`respelled` is what the user's letter rules make of the forms."""
        self.passage, self.readings, self.conventions = passage, readings, conventions
        self.modern = list(readings.choices)
        self.length = np.ones(len(passage), np.int64)
        self._is_old = readings.oldness > 0.5
        self._continues = (passage.gaps == SPACE) & passage.joinable
        self._modern_capitals = (wishes.capitals or conventions.capitals) == "modern"
        self._choose(wishes.threshold)
        self._apply_rules(conventions.rules, MODEL_RULE, self._is_old)
        if wishes.modernise:
            self._modernise()
        self._apply_list(respelled, RULE)
        self._apply_rules(wishes.word_rules, RULE, np.ones(len(passage), bool))
        self._apply_list(wishes.variants, VARIANT)
        self._keep(wishes.keep)
        self._join(wishes)

    def _choose(self, threshold: float) -> None:
        chances, own = self.readings.chances, self.readings.kinds * CHOICES
        best = chances.argmax(axis=1)
        changed = (best > 0) & (chances.max(axis=1) >= threshold) & ~self.passage.incomplete
        self.status = np.where(changed, CHANGED, np.where(best > 0, DOUBTFUL, UNCHANGED))
        self.chosen = own + best * changed
        self.confidence = chances[np.arange(len(best)), best * changed].astype(float)

    def _set(self, places: Array | int | slice, word: str, status: int, confidence: float = 1.0) -> None:
        self.chosen[places], self.status[places], self.confidence[places] = len(self.modern), status, confidence
        self.modern.append(word)

    def _apply_rules(self, rules: Sequence[WordRule], status: int, allowed: Array) -> None:
        """All the rules see the same text, and the first that holds wins."""
        if rules:
            sites = RuleSites(self.passage, self.modern, self.chosen)
            for place, word in [found for rule in reversed(rules) for found in sites.apply(rule)]:
                if allowed[place]:
                    self._set(place, word, status)

    def _modernise(self) -> None:
        successors = self.conventions.archaic
        archaic = np.array([word in successors for word in self.modern], bool)[self.chosen]
        self.modern = [successors.get(word, word) for word in self.modern]
        self.status[archaic] = CHANGED

    def _apply_list(self, variants: Mapping[str, str], status: int) -> None:
        if variants:
            folded, ids = self.passage.folded, self.passage.ids
            listed = np.flatnonzero(np.array([form in variants for form in folded], bool)[ids])
            self.chosen[listed], self.status[listed], self.confidence[listed] = (
                len(self.modern) + ids[listed],
                status,
                1,
            )
            self.modern += [variants.get(form, "") for form in folded]

    def _keep(self, keep: Collection[str]) -> None:
        self._apply_list({form: form for form in keep}, KEPT)
        if phrases := [entry.split() for entry in keep if " " in entry]:
            written = Phrases(self.passage.folded, self.passage.ids, self.passage.gaps == SPACE)
            for phrase in phrases:
                for start in written.find(phrase):
                    for place, form in enumerate(phrase, start):
                        self._set(place, form, KEPT)

    def _join(self, wishes: Wishes) -> None:
        if not self._continues.any():
            return
        if phrases := [entry for entry in wishes.variants if " " in entry]:
            written = Phrases(self.passage.folded, self.passage.ids, self._continues)
            for phrase in sorted(phrases, key=lambda phrase: -len(phrase)):
                for start in written.find(phrase.split()):
                    self._take_in(start, len(phrase.split()), wishes.variants[phrase], VARIANT, 1.0, KEPT)
        modern = Phrases(self.modern, self.chosen, self._continues)
        for words, joined, chance in sorted(self.conventions.joins, key=lambda join: -join.words.count(" ")):
            size = words.count(" ") + 1
            for start in modern.find(words.split()):
                confidence = chance * self.readings.oldness[start]
                if confidence >= max(wishes.threshold, 0.5):
                    self._take_in(start, size, joined, CHANGED, confidence, RULE)

    def _take_in(self, start: int, size: int, word: str, status: int, confidence: float, yields_to: int) -> None:
        taken = slice(start, start + size)
        if self.status[taken].max() < yields_to and (self.length[taken] == 1).all():
            self._set(taken, word, status, confidence)
            self.length[taken], self.length[start] = 0, size

    def surfaces(self) -> tuple[list[str], Array]:
        """Words as they are to be written, and each word's number among them."""
        passage = self.passage
        within = (passage.gaps < LINE) & passage.capitalised & self._modern_capitals
        # The few things that a surface depends on, so that each is worked out once.
        keys = (
            (self.chosen * len(passage.written) + passage.ids) * 8
            + (self.status == KEPT) * 4
            + self._is_old * 2
            + within
        )
        cases, places = distinct(keys)
        modern, written = np.divmod(cases // 8, max(len(passage.written), 1))
        columns = (picked(self.modern, modern), written.tolist(), (cases % 8).tolist())
        return [self._surface(*row) for row in zip(*columns, strict=True)], places

    def _surface(self, word: str, number: int, flags: int) -> str:
        written, form = self.passage.written[number], self.passage.folded[number]
        is_kept, is_old, is_within = flags & 4, flags & 2, flags & 1
        if word == written or is_kept:
            return written
        always, names = self.conventions.capital_sets
        if (
            is_old
            and is_within
            and word not in names
            and word not in self.readings.names
            and word in self.readings.listed
            and not is_shouted(written)
        ):
            return dressed(word, written.lower(), ())
        mended = (_BREAK if is_old else _EDITORS_BREAK).search(written)
        if word == form and not mended and not (is_old and self._modern_capitals and written[:2].isupper()):
            return written
        return dressed(word, written, always)
