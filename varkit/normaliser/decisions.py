"""From readings to one answer for each word: the threshold, the rules, and above all the user's own lists."""

import re
from collections.abc import Collection, Mapping, Sequence

import numpy as np

from varkit.arrays import Array, distinct, picked
from varkit.corpus.passage import SPACE, Passage
from varkit.normaliser.capitals import is_shouted, needless_capitals, with_capitals
from varkit.normaliser.conventions import Conventions
from varkit.normaliser.options import NormaliserOptions
from varkit.normaliser.phrases import PhraseIndex, find_entries, without_shared_marks
from varkit.normaliser.readings import CHOICES, Readings
from varkit.normaliser.word_rules import RuleSites, WordRule

# Who settled a word. A later one outranks an earlier.
STATUSES = ("unchanged", "doubtful", "changed", "model rule", "rule", "variant", "kept")
UNCHANGED, DOUBTFUL, CHANGED, MODEL_RULE, RULE, VARIANT, KEPT = range(len(STATUSES))
_EDITORS_BREAK = re.compile("[∣¦]")
_BREAK = re.compile("[∣¦\r\n]")


class WordDecisions:
    """`chosen` numbers each word's answer in `modern`. A word of `length` 2 takes in the next, whose length is 0."""

    def __init__(
        self,
        passage: Passage,
        readings: Readings,
        conventions: Conventions,
        options: NormaliserOptions,
        respelled: Mapping[str, str],
    ) -> None:
        """`respelled` is what the user's letter rules make of the forms."""
        self.passage, self.readings, self.conventions = passage, readings, conventions
        self.modern = list(readings.choices)
        self.length = np.ones(len(passage), np.int32)
        self._is_old = readings.old_probability > 0.5
        self._continues = (passage.gaps == SPACE) & passage.joinable
        self._modern_capitals = (options.capitals or conventions.capitals) == "modern"
        self._choose(options.threshold)
        self._apply_rules(conventions.rules, MODEL_RULE, self._is_old & (self.confidence < 1))  # 1 is a user's decision
        if options.modernise:
            self._modernise()
        self._apply_letter_rules(respelled)
        self._apply_rules(options.word_rules, RULE, np.ones(len(passage), bool))
        self._apply_entries(options.variants, options.keep)
        self._join(options.threshold)

    def _choose(self, threshold: float) -> None:
        probabilities, own = self.readings.probabilities, self.readings.types * CHOICES
        best = probabilities.argmax(axis=1)
        if names := set(self.conventions.kept_names):
            best[self.passage.marked(names.__contains__) & self.passage.capitalised] = 0
        top = probabilities.ravel().take(np.arange(0, probabilities.size, CHOICES) + best)
        changed = (best > 0) & (top >= threshold) & ~self.passage.incomplete
        self.status = np.where(changed, CHANGED, np.where(best > 0, DOUBTFUL, UNCHANGED)).astype(np.int8)
        self.chosen = own + best * changed
        self.confidence = np.where(changed, top, probabilities[:, 0]).astype(float)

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

    def _apply_letter_rules(self, respelled: Mapping[str, str]) -> None:
        for place in np.flatnonzero(self.passage.marked(respelled.__contains__)).tolist() if respelled else ():
            self._set(place, respelled[self.passage.folded[self.passage.ids[place]]], RULE)

    def _apply_entries(self, variants: Mapping[str, str], keep: Collection[str]) -> None:
        """A phrase is replaced only where words may be joined, and nothing that is kept is replaced."""
        entries = find_entries(self.passage, keep) if keep else ()
        kept = [(np.array(starts, np.int64)[:, None] + np.arange(size)).ravel() for _, size, starts in entries]
        for places in [np.flatnonzero(self.passage.foreign), *kept]:
            self.chosen[places] = self.readings.types[places] * CHOICES
            self.status[places], self.confidence[places] = KEPT, 1
        for entry, size, starts in reversed(list(find_entries(self.passage, variants))) if variants else ():
            for start in starts:
                if size == 1 or self.passage.joinable[start]:
                    is_token = self.passage.folded[self.passage.ids[start]] == entry
                    word = variants[entry] if is_token else without_shared_marks(entry, variants[entry])
                    self._take_in(start, size, word, VARIANT, 1.0, VARIANT)

    def _join(self, threshold: float) -> None:
        if not self._continues.any():
            return
        modern = PhraseIndex(self.modern, self.chosen, self._continues)
        for words, joined, probability in sorted(self.conventions.joins, key=lambda join: -join.words.count(" ")):
            size = words.count(" ") + 1
            for start in modern.find(words.split()):
                confidence = probability * self.readings.old_probability[start]
                if confidence >= max(threshold, 0.5):
                    self._take_in(start, size, joined, CHANGED, confidence, RULE)

    def _take_in(self, start: int, size: int, word: str, status: int, confidence: float, yields_to: int) -> None:
        taken = slice(start, start + size)
        if self.status[taken].max() < yields_to and (self.length[taken] == 1).all():
            self._set(taken, word, status, confidence)
            self.length[taken], self.length[start] = 0, size

    def _common_words(self) -> Array:
        """For each word, whether its answer is a known word and no name."""
        (in_use, numbers), names = distinct(self.chosen), self.conventions.capital_sets[1]
        listed, also_names = self.readings.listed, self.readings.names
        words = picked(self.modern, in_use)
        common = [word in listed and word not in names and word not in also_names for word in words]
        return np.array(common, bool)[numbers]

    def surfaces(self) -> tuple[list[str], Array]:
        """Words as they are to be written, and each word's number among them."""
        passage = self.passage
        lowered = self._modern_capitals and needless_capitals(passage, self._common_words())
        # The few things that a surface depends on, so that each is worked out once.
        flags = (self.status == KEPT) * 4 + self._is_old * 2 + lowered
        cases, places = distinct((self.chosen * len(passage.written) + passage.ids) * 8 + flags)
        modern, written = np.divmod(cases // 8, max(len(passage.written), 1))
        columns = (picked(self.modern, modern), written.tolist(), (cases % 8).tolist())
        return [self._surface(*row) for row in zip(*columns, strict=True)], places

    def _surface(self, word: str, number: int, flags: int) -> str:
        written, form = self.passage.written[number], self.passage.folded[number]
        is_kept, is_old, is_lowered = flags & 4, flags & 2, flags & 1
        if word == written or is_kept:
            return written
        if is_old and is_lowered and not is_shouted(written):
            return with_capitals(word, written.lower(), ())
        mended = (_BREAK if is_old else _EDITORS_BREAK).search(written)
        if word == form and not mended and not (is_old and self._modern_capitals and is_shouted(written[:2])):
            return written
        return with_capitals(word, written, self.conventions.capital_sets[0])
