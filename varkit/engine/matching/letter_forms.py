"""Plain readings of forms with signs that a model never learned: ſ, VV, macrons, raised and illegible letters."""

import math
import re
import unicodedata
from collections import defaultdict
from functools import cached_property

from varkit.corpus.tokens import ILLEGIBLE
from varkit.engine.matching.candidates import CandidateSearch
from varkit.engine.variants.keys import key_rules
from varkit.engine.variants.rules import Rule, rewrite

FAMILIAR_SHARE = 0.004  # of the known forms: a sign that so many hold is left to the character model
MAX_SPELLINGS = 16
MAX_READINGS = 4
UNHEARD_OF = 0.01


class LetterForms:
    def __init__(self, methods: CandidateSearch) -> None:
        self.methods = methods

    def readings(self, form: str) -> dict[str, float]:
        """Each with its probability. There are none for illegible letters that no known word fits."""
        if not self._signs.search(form) or self._is_known(form):
            return {form: 1.0}
        spellings = self._spelled_out(form)
        if ILLEGIBLE in form:
            spellings = [word for spelling in spellings for word in self._fitting(spelling)]
        weights = {spelling: self._weight(spelling) for spelling in spellings}
        total = sum(weights.values()) + UNHEARD_OF * (ILLEGIBLE in form)
        best = sorted(weights, key=lambda spelling: -weights[spelling])[:MAX_READINGS]
        return {spelling: weights[spelling] / total for spelling in best if weights[spelling] > total / 100}

    def _is_known(self, form: str) -> bool:
        return form in self.methods.known.forms.numbers or form in self.methods.vocabulary.index.numbers

    def _weight(self, spelling: str) -> float:
        known, vocabulary = self.methods.known, self.methods.vocabulary
        listed = vocabulary.index.numbers.get(spelling)
        by_list = 0 if listed is None else 0.2 * math.exp(vocabulary.commonness[listed] / 8)
        return known.totals[known.forms.numbers.get(spelling, -1)] + by_list + UNHEARD_OF

    @cached_property
    def _rules(self) -> list[list[Rule]]:
        """Rules for the same sign in the same place are alternatives."""
        forms = self.methods.known.forms.words
        lines = "\n".join(["", *forms, ""])
        alternatives = defaultdict(list)
        for rule in key_rules("letter-forms"):
            plain = rule.context and rule.source.isascii()
            met = len(rule.pattern("").findall(lines)) if plain else lines.count(rule.source)
            if met <= FAMILIAR_SHARE * len(forms):
                alternatives[rule.source, rule.context].append(rule)
        return list(alternatives.values())

    @cached_property
    def _signs(self) -> re.Pattern[str]:
        return re.compile("|".join([ILLEGIBLE, *(re.escape(rules[0].source) for rules in self._rules)]))

    def _spelled_out(self, form: str) -> list[str]:
        spellings = [form]
        for rules in self._rules:
            if rules[0].source in spellings[0]:
                made = [spelling for rule in rules for spelling in _rewritten(spellings, rule)]
                spellings = list(dict.fromkeys(made))[:MAX_SPELLINGS]
        return [unicodedata.normalize("NFC", spelling) for spelling in spellings if spelling]

    @cached_property
    def _by_length(self) -> dict[int, str]:
        words = defaultdict(list)
        for word in dict.fromkeys(self.methods.known.forms.words + self.methods.vocabulary.index.words):
            words[len(word)].append(word)
        return {size: "\n".join(["", *same, ""]) for size, same in words.items()}

    def _fitting(self, spelling: str) -> list[str]:
        if 2 * spelling.count(ILLEGIBLE) > len(spelling):
            return []
        pattern = r"\w".join(map(re.escape, spelling.split(ILLEGIBLE)))
        return re.findall(f"\n({pattern})(?=\n)", self._by_length.get(len(spelling), ""))


def _rewritten(spellings: list[str], rule: Rule) -> list[str]:
    return rewrite(spellings, [rule]) if rule.context else [one.replace(rule.source, rule.target) for one in spellings]
