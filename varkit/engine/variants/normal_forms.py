"""Normal forms, and the rules that lead from them to each variant (Van Uytvanck 2007, 5.1.4)."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from varkit.engine.variants.letters import clusters, is_vowel
from varkit.engine.variants.lists import VariantList
from varkit.engine.variants.rules import FINAL, LETTERS, Rule

Clusters = tuple[str, ...]


@dataclass(frozen=True)
class Derivation:
    """A word's normal form, and the rules of each variant that has its cluster structure."""

    variants: VariantList
    normal: Clusters
    rules: dict[str, list[Rule]]


def derive(variants: VariantList, allowed: Sequence[Rule] | None = None) -> Derivation:
    """With `allowed`, a change counts only if one of those rules describes it."""
    spelled = {form: clusters(form) for form in variants.forms if form and LETTERS.fullmatch(form)}
    model = next(iter(spelled.values()), ())
    aligned = {form: split for form, split in spelled.items() if _same_structure(split, model)}
    votes: list[Counter[str]] = [Counter() for _ in model]
    for form, split in aligned.items():
        for vote, cluster in zip(votes, split, strict=False):
            vote[cluster] += variants.forms[form]
    normal = tuple(vote.most_common(1)[0][0] for vote in votes)
    changes = {form: _changes(normal, split, allowed) for form, split in aligned.items()}
    changing = {place for found in changes.values() for place, rule in found.items() if rule.source and rule.target}
    rules = {}
    for form, split in aligned.items():
        # An unchanged cluster is a choice too, but only where another variant changes it.
        kept = {n: Rule(normal[n], normal[n]) for n in changing if split[n : n + 1] == normal[n : n + 1]}
        rules[form] = [rule for _, rule in sorted((changes[form] | kept).items())]
    return Derivation(variants, normal, rules)


def _same_structure(split: Clusters, model: Clusters) -> bool:
    # Clusters alternate, so the first one's class and their number fix the structure.
    return is_vowel(split[0][0]) == is_vowel(model[0][0]) and abs(len(split) - len(model)) <= 1


def _changes(normal: Clusters, split: Clusters, allowed: Sequence[Rule] | None) -> dict[int, Rule]:
    changes = {n: Rule(a, b) for n, (a, b) in enumerate(zip(normal, split, strict=False)) if a != b}
    if len(split) < len(normal):
        changes[len(split)] = Rule(normal[-1], "", FINAL)
    elif len(split) > len(normal):
        changes[len(normal)] = Rule("", split[-1], FINAL)
    if allowed is None:
        return changes
    described = {n: _rule_for(allowed, change, normal, n) for n, change in changes.items()}
    return {n: rule for n, rule in described.items() if rule}


def _rule_for(allowed: Sequence[Rule], change: Rule, normal: Clusters, place: int) -> Rule | None:
    """The first rule that makes the change, to the whole cluster or else to letters in it."""
    left, right = "".join(normal[:place]), "".join(normal[place + 1 :])
    making = [
        rule
        for rule in allowed
        if rule.source in change.source and rule.target in change.target and rule.turns(*change[:2], left, right)
    ]
    return min(making, key=lambda rule: rule.source != change.source, default=None)
