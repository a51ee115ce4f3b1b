"""Plain readings of forms with characters that a model never learned: ſ, VV, macrons, raised and illegible letters.

No weight is learned from rules/letter-forms.tsv, so a model keeps no copy: a row added there serves every model.
"""

import math
import re
import unicodedata
from collections import defaultdict
from functools import cached_property

from varkit.corpus.tokens import ILLEGIBLE
from varkit.engine.matching.candidates import CandidateSearch
from varkit.engine.variants.keys import key_rules
from varkit.engine.variants.rules import Rule, rewrite

FAMILIAR_SHARE = 0.004  # of the known forms: a character that so many hold is left to the character model
MAX_SPELLINGS = 16
MAX_READINGS = 4
UNKNOWN_WEIGHT = 0.01


class LetterForms:
    def __init__(self, search: CandidateSearch) -> None:
        self.search = search

    def readings(self, form: str) -> dict[str, float]:
        """Each with its probability. There are none for illegible letters that no known word fits."""
        if not self._unfamiliar.search(form) or self._is_known(form):
            return {form: 1.0}
        spellings = self._expansions(form)
        if ILLEGIBLE in form:
            spellings = [word for spelling in spellings for word in self._words_that_fit(spelling)]
        weights = {spelling: self._weight(spelling) for spelling in spellings}
        total = sum(weights.values()) + UNKNOWN_WEIGHT * (ILLEGIBLE in form)
        best = sorted(weights, key=lambda spelling: -weights[spelling])[:MAX_READINGS]
        return {spelling: weights[spelling] / total for spelling in best if weights[spelling] > total / 100}

    def _is_known(self, form: str) -> bool:
        return form in self.search.known.forms.numbers or form in self.search.vocabulary.index.numbers

    def _weight(self, spelling: str) -> float:
        known, vocabulary = self.search.known, self.search.vocabulary
        listed = vocabulary.index.numbers.get(spelling)
        by_list = 0 if listed is None else 0.2 * math.exp(vocabulary.commonness[listed] / 8)
        return known.totals[known.forms.numbers.get(spelling, -1)] + by_list + UNKNOWN_WEIGHT

    @cached_property
    def _rules(self) -> list[list[Rule]]:
        """Rules for the same characters in the same place are alternatives."""
        forms = self.search.known.forms.words
        lines = "\n".join(["", *forms, ""])
        alternatives = defaultdict(list)
        for rule in key_rules("letter-forms"):
            plain = rule.context and rule.source.isascii()
            met = len(rule.pattern("").findall(lines)) if plain else lines.count(rule.source)
            if met <= FAMILIAR_SHARE * len(forms):
                alternatives[rule.source, rule.context].append(rule)
        return list(alternatives.values())

    @cached_property
    def _unfamiliar(self) -> re.Pattern[str]:
        return re.compile("|".join([ILLEGIBLE, *(re.escape(rules[0].source) for rules in self._rules)]))

    def _expansions(self, form: str) -> list[str]:
        spellings = [form]
        for rules in self._rules:
            if rules[0].source in spellings[0]:
                made = [spelling for rule in rules for spelling in _apply_rule(spellings, rule)]
                spellings = list(dict.fromkeys(made))[:MAX_SPELLINGS]
        return [unicodedata.normalize("NFC", spelling) for spelling in spellings if spelling]

    @cached_property
    def _by_length(self) -> dict[int, str]:
        words = defaultdict(list)
        for word in dict.fromkeys(self.search.known.forms.words + self.search.vocabulary.index.words):
            words[len(word)].append(word)
        return {size: "\n".join(["", *same, ""]) for size, same in words.items()}

    def _words_that_fit(self, spelling: str) -> list[str]:
        if 2 * spelling.count(ILLEGIBLE) > len(spelling):
            return []
        pattern = r"\w".join(map(re.escape, spelling.split(ILLEGIBLE)))
        return re.findall(f"\n({pattern})(?=\n)", self._by_length.get(len(spelling), ""))


def _apply_rule(spellings: list[str], rule: Rule) -> list[str]:
    return rewrite(spellings, [rule]) if rule.context else [one.replace(rule.source, rule.target) for one in spellings]
