"""Contextual rules: a word becomes another if its neighbours, or their tags, are as the rule says."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import regex

from varkit.arrays import Array, distinct, numbered, picked
from varkit.corpus.passage import SPACE, Passage
from varkit.corpus.tokens import fold
from varkit.errors import InputError
from varkit.formats.tables.rows import Row, read_table

BREAK = "#"
MAX_REACH = 5
COLUMNS = ("word", "to", "before", "after", "tag", "tag_before", "tag_after")
REMARKS = ("note", "notes", "comment", "comments", "remark", "remarks", "example")  # any other may be a misspelt test
_PATTERN = regex.compile(r"[\p{L}\p{M}\p{N}\p{Co}'’*&⁊•-]+|#")


class WordRule(NamedTuple):
    """Each field but `to` has patterns with `|` between them, after a `!` if none may match. A `*` stands for any
    letters, and `#` for punctuation or the end of a line. `before` and `after` may hold several words' patterns."""

    word: str
    to: str
    before: str = ""
    after: str = ""
    tag: str = ""
    tag_before: str = ""
    tag_after: str = ""

    @classmethod
    def parse(cls, origin: str, cells: dict[str, str]) -> "WordRule":
        rule = cls(*(re.sub(r" *\| *", "|", " ".join(cells.get(column, "").split())) for column in COLUMNS))
        if not (rule.word and rule.to) or " " in rule.word or rule.word.startswith("!"):
            raise InputError(f"{origin}: a rule needs one word under word, and what it becomes under to.")
        parts = f"{rule.word} {rule.before} {rule.after}".split()
        patterns = [one for part in parts for one in part.lstrip("!").split("|")]
        if bad := [one for one in patterns if not _PATTERN.fullmatch(one) or one.count("*") > 1]:
            raise InputError(
                f"{origin}: cannot read {bad[0]!r}. Write words with | between them, with at most one * each for any "
                "letters, or # for punctuation."
            )
        if "*" in rule.to and not all("*" in one for one in rule.word.split("|")):
            raise InputError(f"{origin}: the * under to needs one under word, whose letters it takes.")
        if max(len(rule.before.split()), len(rule.after.split())) > MAX_REACH:
            raise InputError(f"{origin}: a rule can test up to {MAX_REACH} words on either side.")
        return rule

    @property
    def tests_tags(self) -> bool:
        return bool(self.tag or self.tag_before or self.tag_after)


def _rows(path: Path) -> list[Row]:
    return read_table(path, [{"word", "to"}, {"from", "to"}], lambda name: re.sub("[ -]", "_", name.lower()))


def holds_word_rules(path: Path) -> bool:
    """As against letter rules, which have no such columns."""
    return any(set(COLUMNS) & row.cells.keys() != {"to"} for row in _rows(path)[:1])


def read_word_rules(path: Path) -> list[WordRule]:
    rows = _rows(path)
    if rows and (strange := rows[0].cells.keys() - {*COLUMNS, "from", *REMARKS}):
        raise InputError(f"{rows[0].origin}: the columns are {', '.join(COLUMNS)} and note; got {min(strange)!r}.")
    return [WordRule.parse(origin, {"word": cells.get("from", "")} | cells) for origin, cells in rows]


class RuleSites:
    """A pattern may fit a word as it is written or as it has been normalised."""

    def __init__(self, passage: Passage, modern: Sequence[str], chosen: Array) -> None:
        self.passage = passage
        in_use, places = distinct(chosen)
        self.words, numbers = numbered([BREAK, *passage.folded, *picked(modern, in_use)])
        self.numbers = {word: number for number, word in enumerate(self.words)}
        self.written, self.normalised = numbers[1 + passage.ids], numbers[1 + len(passage.folded) + places]

    def apply(self, rule: WordRule) -> list[tuple[int, str]]:
        """Each place where the rule holds, and the word that it makes there."""
        fitting = self._fitting(rule.word)
        places = np.flatnonzero(fitting.take(self.written) | fitting.take(self.normalised))
        for patterns, step in ((rule.before.split()[::-1], -1), (rule.after.split(), 1)):
            places = self._with_neighbours(places, patterns, step)
        found = []
        for place in places.tolist():
            if not rule.tests_tags or self._tags_fit(rule, place):
                middles = (_middle(rule.word, self.words[words[place]]) for words in (self.normalised, self.written))
                found.append((place, rule.to.replace("*", next(one for one in middles if one is not None))))
        return found

    def _fitting(self, pattern: str) -> Array:
        """For each of the words."""
        if "*" in pattern:
            return np.array([bool(found) for found in map(_compiled(pattern).fullmatch, self.words)])
        fitting = np.zeros(len(self.words), bool)
        fitting[[self.numbers[word] for word in map(fold, pattern.split("|")) if word in self.numbers]] = True
        return fitting

    def _with_neighbours(self, places: Array, patterns: list[str], step: int) -> Array:
        """Going outwards, a break counts as a word. Beyond the text there are only breaks."""
        passage, reached, past_break = self.passage, places, np.zeros(len(places), bool)
        for pattern in patterns if len(places) else ():
            fitting = self._fitting(pattern.lstrip("!"))
            outside = (reached + step < passage.first[places]) | (reached + step >= passage.end[places])
            at_break = outside | (~past_break & (passage.gaps.take(reached + max(step, 0), mode="clip") != SPACE))
            reached = reached + step * ~at_break
            fits = np.where(at_break, fitting[0], fitting[self.written[reached]] | fitting[self.normalised[reached]])
            holds = fits != pattern.startswith("!")
            places, reached, past_break = places[holds], reached[holds], at_break[holds]
        return places

    def _tags_fit(self, rule: WordRule, place: int) -> bool:
        for pattern, at in ((rule.tag, place), (rule.tag_before, place - 1), (rule.tag_after, place + 1)):
            tag = self.passage.tags[at] if self.passage.first[place] <= at < self.passage.end[place] else BREAK
            fits = any(fnmatchcase(tag, one.replace("[", "[[]")) for one in pattern.lstrip("!").split("|"))
            if pattern and (not tag or fits == pattern.startswith("!")):
                return False
        return True


def _middle(pattern: str, word: str) -> str | None:
    """What the * stands for, if the pattern fits."""
    found = _compiled(pattern).fullmatch(word)
    return "".join(filter(None, found.groups())) if found else None


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile("|".join("([^#]*)".join(map(re.escape, fold(one).split("*"))) for one in pattern.split("|")))
