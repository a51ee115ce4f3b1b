"""Data augmentation: synthetic pairs that teach the character model the letter rules, also where no real pair does."""

from collections.abc import Sequence
from itertools import islice

import numpy as np

from varkit.arrays import picked
from varkit.engine.matching.vocabulary import ModernVocabulary
from varkit.engine.variants.lists import Pair
from varkit.engine.variants.rules import Rule

WORDS_PER_RULE = 40
COMMON_WORDS = 10_000


def synthetic_pairs(vocabulary: ModernVocabulary, rules: Sequence[Rule]) -> list[Pair]:
    """Common words, each with one rule applied backwards, where that makes no other word."""
    shuffled = np.random.default_rng(0).permutation(len(vocabulary.commonness))
    common = shuffled[np.argsort(-vocabulary.commonness[shuffled].astype(int), kind="stable")][:COMMON_WORDS]
    lines = "\n".join(["", *picked(vocabulary.index.words, common), ""])
    pairs: list[Pair] = []
    for rule in rules:
        if rule.source not in ("V", "C"):
            sites = Rule(rule.target, rule.source, rule.context).pattern(set(lines)).finditer(lines, 1)
            made = (_reverse_rule(lines, *site.span(), rule.source) for site in sites)
            pairs += islice(
                (pair for pair in made if all(pair) and pair[0] not in vocabulary.index.numbers), WORDS_PER_RULE
            )
    return pairs


def _reverse_rule(lines: str, start: int, end: int, letters: str) -> Pair:
    first, last = lines.rfind("\n", 0, start) + 1, max(lines.find("\n", end), end)
    return lines[first:start] + letters + lines[end:last], lines[first:last]
