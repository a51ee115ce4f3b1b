"""The variable to trace through the places, for a rule or a word as a user typed it. Each comes with its title."""

import re

import numpy as np

from varkit.corpus.tokens import fold
from varkit.engine.choices import Variables, spellings
from varkit.engine.variants.corpus_rules import CorpusRules
from varkit.engine.variants.keys import spelling_keys
from varkit.engine.variants.rules import NOTHING, Rule
from varkit.errors import InputError, UsageError, some

_CHANGE = re.compile(r"\s*(?:→|-?>)\s*")


def rule_variable(typed: str, rules: list[Rule], by_rule: Variables) -> tuple[str, Variables]:
    sides = ["" if side in (NOTHING, "0") else fold(side) for side in _CHANGE.split(typed.strip())]
    for number, rule in enumerate(rules):
        if [rule.source, rule.target] == sides or str(rule) == typed.strip():
            return str(rule), by_rule.select(np.flatnonzero(by_rule.variable == number))
    if len(sides) != 2:
        raise UsageError(f"Write a rule like 'a>ae', in quotes, with 0 for nothing; got {typed!r}.")
    near = [f"{rule.source or 0}>{rule.target or 0}" for rule in rules if {rule.source, rule.target} & set(sides)]
    hint = f"It has {some(near, 8)}." if near else "`varkit rules` lists those that it has."
    raise InputError(f"The corpus does not have the rule {typed}. {hint}")


def word_variable(typed: str, types: list[str], corpus: CorpusRules) -> tuple[str, Variables]:
    """The spellings of one inflected word: that of which `typed` is a form, or else the lemma, or has the key."""
    word, known = fold(typed.strip()), corpus.commonest_word
    lists = sorted(corpus.all_lists, key=lambda found: -found.tokens)
    found = known.get(word) or next((found for found in lists if found.lemma == word), None)
    if found is None and word and word not in types:
        key, *others = spelling_keys([word, *(found.commonest for found in lists)])
        found = lists[others.index(key)] if key in others else None
    if found is None and word not in types:
        raise InputError(f"The corpus does not have the word {typed!r}. Try `varkit search` for its spellings.")
    # Counts are of forms, so one that is mostly another word would count that word.
    forms = [form for form in found.forms if known[form].lemma == found.lemma] if found else []
    return word, spellings(types, [forms or [found.commonest if found else word]])
