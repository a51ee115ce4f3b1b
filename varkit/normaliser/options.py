"""The options of one run, with the user's own lists and rules, from files or from Python objects."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from inspect import signature
from pathlib import Path

from varkit.corpus.labels import clean
from varkit.corpus.tokens import fold
from varkit.engine.variants.rules import Rule, read_rules
from varkit.errors import InputError, UsageError, require_choice
from varkit.formats.word_lists import read_variants, read_words
from varkit.normaliser.conventions import CAPITALS
from varkit.normaliser.word_rules import WordRule, holds_word_rules, read_word_rules
from varkit.storage.files import PathLike, given_or_packaged

DEFAULT_THRESHOLD = 0.7

Words = PathLike | Iterable[str]
Variants = PathLike | Mapping[str, str] | Iterable[tuple[str, str]]
Rules = PathLike | Iterable[PathLike | Rule | WordRule]


@dataclass(frozen=True)
class NormaliserOptions:
    """What the user asks of one run. Forms are folded. Saved spaCy pipelines hold these fields by name."""

    threshold: float = DEFAULT_THRESHOLD
    keep: list[str] = field(default_factory=list)
    variants: dict[str, str] = field(default_factory=dict)
    letter_rules: list[Rule] = field(default_factory=list)
    word_rules: list[WordRule] = field(default_factory=list)
    modernise: bool = False
    capitals: str | None = None


def read_options(
    threshold: float = DEFAULT_THRESHOLD,
    keep: Words = (),
    variants: Variants | None = None,
    rules: Rules = (),
    modernise: bool = False,
    capitals: str | None = None,
    **unknown: object,
) -> NormaliserOptions:
    for name in unknown:
        require_choice("An option", name, ["tokenised", *signature(read_options).parameters][:-1])
    check_threshold(threshold)
    if capitals is not None:
        require_choice("capitals", capitals, CAPITALS)
    kept = read_words(Path(keep)) if isinstance(keep, str | os.PathLike) else keep
    kept = sorted({fold(clean(word)) for word in kept})
    return NormaliserOptions(threshold, kept, _variants(variants), *rules_of(rules), modernise, capitals)


def check_threshold(threshold: float) -> None:
    if not 0 <= threshold <= 1:
        raise UsageError(f"threshold is a probability from 0 to 1; got {threshold}.")


def _variants(variants: Variants | None) -> dict[str, str]:
    """Of several words for one form, the one with the highest count wins."""
    if not isinstance(variants, str | os.PathLike):
        return {fold(clean(form)): clean(word) for form, word in dict(variants or {}).items() if word.strip()}
    rows = sorted(read_variants(Path(variants)), key=lambda row: -row.times)
    best = {row.form: row for row in reversed(rows)}
    for row in rows:
        if rows[0].times == 1 and fold(row.word) != fold(best[row.form].word):
            raise InputError(
                f"{row.origin}: {row.form} is {best[row.form].word} in an earlier row. Keep one, or choose between "
                "them by context with --rules."
            )
    return {form: row.word for form, row in best.items()}


def rules_of(rules: Rules) -> tuple[list[Rule], list[WordRule]]:
    """The letter rules and the contextual rules. A table's header says which it holds."""
    found: list[Rule | WordRule] = []
    for item in [rules] if isinstance(rules, str | os.PathLike) else rules:
        if isinstance(item, Rule | WordRule):
            found.append(item)
        else:
            path = given_or_packaged(item, "rules")
            found += read_word_rules(path) if holds_word_rules(path) else read_rules(path)
    return [rule for rule in found if isinstance(rule, Rule)], [rule for rule in found if isinstance(rule, WordRule)]
