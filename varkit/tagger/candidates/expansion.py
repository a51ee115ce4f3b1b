"""Adelheid's expanded lexicon: the spellings that the corpus's general rules of variation make of its forms."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from varkit.engine.alignment.letters import EditCosts
from varkit.engine.generation.generator import Generator
from varkit.engine.matching.matcher import is_matchable
from varkit.engine.variants.lists import VariantList
from varkit.learn.counts import ConditionalCounts
from varkit.learn.hashing import hashes, joint_hash
from varkit.progress import tracked
from varkit.tagger.candidates.lexicon import Lexicon, LexiconEntry

MIN_PROBABILITY = 0.1
MAX_ORIGINS = 4
PER_CENT = 100


@dataclass(frozen=True)
class ExpandedLexicon:
    """Made once for a corpus. Each spelling keeps its origin, so a part of the lexicon can take its own."""

    costs: EditCosts
    spellings: list[str]
    origins: list[str]
    probabilities: list[float]

    @classmethod
    def of(cls, counts: Mapping[LexiconEntry, int]) -> "ExpandedLexicon":
        words: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        for entry, count in counts.items():
            if not entry.is_part and is_matchable(entry.form):
                words[entry.lemma, entry.tag][entry.form] += count
        generator = Generator.fit([VariantList(*word, forms) for word, forms in words.items()])
        forms = sorted({form for own in words.values() for form in own})
        made = [
            (spelling, form, probability)
            for form in tracked(forms, "Expanding the lexicon")
            for spelling, probability in generator.by_rules(form, MIN_PROBABILITY).items()
            if spelling != form
        ]
        return cls(generator.costs, [m[0] for m in made], [m[1] for m in made], [m[2] for m in made])

    def within(self, lexicon: Lexicon) -> ConditionalCounts:
        """For each spelling, the lexicon's forms that it comes from, and how likely that is, in per cent."""
        origins = lexicon.forms.find(self.origins)
        kept = origins >= 0
        weights = np.array(self.probabilities)[kept] * PER_CENT
        return ConditionalCounts.of(joint_hash(hashes(self.spellings))[kept], origins[kept], weights, MAX_ORIGINS)
