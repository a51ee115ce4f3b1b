"""What a model knows beside spelling: words that are now written as one, capitals, and its own rules and lists."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from varkit.corpus.passage import LINE, SPACE
from varkit.engine.alignment.letters import EditCosts
from varkit.engine.variants.lists import Pair
from varkit.normaliser.examples import TrainingWords
from varkit.normaliser.phrases import PhraseIndex
from varkit.normaliser.word_rules import WordRule

CAPITALS = ("keep", "modern")
MIN_JOINS, FEW_WORDS = 2, 5000
ALWAYS = 0.97


class Join(NamedTuple):
    """`words` are modern, with spaces between: *our selves*."""

    words: str
    joined: str
    probability: float


@dataclass(frozen=True)
class Conventions:
    """`capitalised` words always have a capital, and `names` mostly. `archaic` has *has* for *hath*, and so on."""

    joins: list[Join] = field(default_factory=list)
    capitals: str = "keep"
    capitalised: list[str] = field(default_factory=list)
    names: list[str] = field(default_factory=list)
    rules: list[WordRule] = field(default_factory=list)
    archaic: dict[str, str] = field(default_factory=dict)
    kept_names: list[str] = field(default_factory=list)  # forms that a user left unchanged where they had a capital

    @cached_property
    def capital_sets(self) -> tuple[set[str], set[str]]:
        return set(self.capitalised), set(self.names)


def extend_conventions(
    old: Conventions, examples: TrainingWords, variants: Mapping[Pair, float], names: Collection[str], **others: Any
) -> Conventions:
    """With the joins and capitals of the examples. Words that these leave apart in one token are joined no more."""
    learned = learned_joins(examples, variants)
    apart = {norm for form, norm in examples.pairs() if " " in form} - {join.words for join in learned}
    joins = {join.words: join for join in (*old.joins, *learned) if join.words not in apart}
    always, mostly = learned_capitals(examples)
    capitalised, every = old.capitalised or sorted(always), sorted({*old.names, *mostly, *names})
    return replace(old, joins=list(joins.values()), capitalised=capitalised, names=every, **others)


def parts_of_joined(pairs: Mapping[Pair, float]) -> Counter[Pair]:
    """*our selues* as *ourselves* also teaches that *selues* is *selves*."""
    parts: Counter[Pair] = Counter()
    for (form, _), modern in _modern_parts(pairs).items():
        parts.update(zip(form.split(), modern, strict=True))
    return parts


def _modern_parts(pairs: Collection[Pair]) -> dict[Pair, list[str]]:
    joined = [(form, norm) for form, norm in pairs if " " in form and " " not in norm]
    forms, norms = [form for form, _ in joined], [norm for _, norm in joined]
    found = {}
    for pair, pieces in zip(joined, EditCosts.plain(forms + norms).pieces(forms, norms), strict=True):
        spaced = "".join(" " * (letter == " ") + piece for letter, piece in zip("#" + pair[0], pieces, strict=True))
        parts = [part for part in (part.strip("-") for part in spaced.split()) if part]
        if len(parts) == len(pair[0].split()):
            found[pair] = parts
    return found


def learned_joins(examples: TrainingWords, variants: Mapping[Pair, float]) -> list[Join]:
    """The probability of a join is how often the words were joined, of the times that they stood together."""
    pairs = examples.pairs()
    # A single join may be an aligner's slip, but hardly in a list or in a few checked pages.
    for pair in [*variants, *(pairs if len(examples.passage) < FEW_WORDS else ())]:
        pairs[pair] += MIN_JOINS
    joined: dict[str, Counter[str]] = {}
    for pair, parts in _modern_parts(pairs).items():
        joined.setdefault(" ".join(parts), Counter())[pair[1]] += pairs[pair]
    phrases = PhraseIndex(examples.folded_norms, examples.answers, examples.passage.gaps == SPACE)
    joins = []
    for words, ways in sorted(joined.items()):
        probability = ways.total() / (ways.total() + len(phrases.find(words.split())) + 0.5)
        if ways.total() >= MIN_JOINS and probability > 0.5:
            joins.append(Join(words, ways.most_common(1)[0][0], round(probability, 3)))
    return joins


def learned_capitals(examples: TrainingWords) -> tuple[set[str], set[str]]:
    """The modern words that always, and that mostly, have a capital within a sentence."""
    within = examples.usable & (examples.passage.gaps < LINE)
    counts = np.bincount(examples.answers[within], minlength=len(examples.norms))
    capitals, totals = Counter[str](), Counter[str]()
    for norm, folded, count in zip(examples.norms, examples.folded_norms, counts.tolist(), strict=True):
        if count:
            totals[folded] += count
            capitals[folded] += count * norm[0].isupper()
    always = {word for word, total in totals.items() if total > 2 and capitals[word] >= ALWAYS * total}
    return always, {word for word, total in totals.items() if 2 * capitals[word] > total}
