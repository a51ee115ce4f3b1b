"""Spelling keys by rules that a model stores, and an inverted index that finds the forms with the nearest keys.

This ranks every key within one edit. `phonetic` takes only the commonest words with the very same key, which suits a
large word list, and `variants.grouping` pairs a corpus's forms with each other.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import regex
from rapidfuzz.distance import Indel
from rapidfuzz.process import cpdist

from varkit.arrays import Array, cheapest, distinct, lengths, picked, spans
from varkit.engine.matching.word_index import UNLISTED, WordIndex
from varkit.engine.variants.keys import key_rules, keys
from varkit.engine.variants.letters import vowels
from varkit.engine.variants.rules import Rule

MIN_FUZZY_SKELETON = 5  # a shorter skeleton with one edit is near half the lexicon
_NO_LETTER = regex.compile(r"[^\p{L}\p{N}\n]+")


@dataclass(frozen=True)
class KeyRules:
    """A copy of rules/spelling-key.tsv and skeleton.tsv, with the `vowels` of letters.tsv that their V and C mean."""

    spelling: list[Rule]
    skeleton: list[Rule]
    vowels: str

    @classmethod
    def from_tables(cls) -> "KeyRules":
        return cls(list(key_rules("spelling-key")), list(key_rules("skeleton")), vowels())

    def keys(self, forms: Sequence[str]) -> list[str]:
        """The spelling keys of folded forms, without the dots and hyphens that cling to a word."""
        bare = _NO_LETTER.sub("", "\n".join([*keys(forms, self.spelling, self.vowels), ""])).split("\n")
        return [key or form for key, form in zip(bare, forms, strict=False)]

    def skeletons(self, of_keys: Sequence[str]) -> list[str]:
        return [made or key for made, key in zip(keys(of_keys, self.skeleton, self.vowels), of_keys, strict=True)]


@dataclass(frozen=True)
class KeyPostings:
    """An inverted index from keys to forms. `members` (forms,) lists the forms key by key, `sizes` (keys,) to each."""

    index: WordIndex
    sizes: Array
    members: Array

    @classmethod
    def of(cls, keys: Sequence[str]) -> "KeyPostings":
        index = WordIndex(sorted(set(keys)))
        numbers = index.find(keys)
        return cls(index, np.bincount(numbers), np.argsort(numbers, kind="stable"))

    @cached_property
    def _starts(self) -> Array:
        return np.cumsum(self.sizes) - self.sizes

    def forms_under(self, rows: Array, keys: Array) -> tuple[Array, Array]:
        """Each form that has one of these keys, after that key's entry in `rows`."""
        listed = keys != UNLISTED
        owners, places = spans(self._starts[keys[listed]], self.sizes[keys[listed]])
        return rows[listed][owners], self.members[places]

    @cached_property
    def key_numbers(self) -> Array:
        """Of each form."""
        numbers = np.empty(len(self.members), np.int64)
        numbers[self.members] = np.repeat(np.arange(len(self.sizes)), self.sizes)
        return numbers


@dataclass(frozen=True)
class KeyIndex:
    key_rules: KeyRules
    by_key: KeyPostings
    by_skeleton: KeyPostings

    @staticmethod
    def postings(forms: Sequence[str], rules: KeyRules) -> tuple[KeyPostings, KeyPostings]:
        keys = rules.keys(forms)
        return KeyPostings.of(keys), KeyPostings.of(rules.skeletons(keys))

    def nearest(self, keys: Sequence[str], most: int) -> tuple[Array, Array, Array]:
        """For each key the forms with the `most` similar keys: its number, the form's, and their Indel similarity."""
        skeletons = self.key_rules.skeletons(keys)
        long = np.flatnonzero(lengths(skeletons) >= MIN_FUZZY_SKELETON)
        fuzzy_rows, fuzzy, _ = self.by_skeleton.index.near(picked(skeletons, long))
        found = [
            self.by_key.forms_under(*self.by_key.index.near(keys)[:2]),
            self.by_skeleton.forms_under(np.arange(len(keys)), self.by_skeleton.index.find(skeletons)),
            self.by_skeleton.forms_under(long[fuzzy_rows], fuzzy),
        ]
        rows, forms = map(np.concatenate, zip(*found, strict=True))
        rows, others = np.divmod(distinct(rows << 24 | self.by_key.key_numbers[forms])[0], 1 << 24)
        similarity = cpdist(
            picked(keys, rows), picked(self.by_key.index.words, others), scorer=Indel.normalized_similarity
        )
        kept = cheapest(rows, -similarity, most)
        places, forms = self.by_key.forms_under(kept, others[kept])
        return rows[places], forms, similarity[places]
