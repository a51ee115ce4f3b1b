"""The modern words that a model knows, from a word list and from its training pairs, and their n-gram models."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from varkit.arrays import Array, cheapest, code_points, picked, reversed_rows
from varkit.corpus.tokens import MAX_WORD_LENGTH
from varkit.engine.matching.ngrams import NGrams
from varkit.engine.matching.phonetic import VARD_SOUNDEX, PhoneticIndex
from varkit.engine.matching.word_index import UNLISTED, WordIndex
from varkit.engine.variants.letters import is_vowel
from varkit.engine.variants.rules import Rule
from varkit.storage.records import stored_as

ORDER = 6
MAX_LIST_NGRAMS = 200_000
MAX_SAMPLE = 100_000
COMMONEST = 60
VOWEL_ORDER = 4
MAX_PAIR_NGRAMS = 120_000
SEMIVOWELS = "vjy"


@stored_as(phonetic="sounds", language_model="shapes")
@dataclass(frozen=True)
class ModernVocabulary:
    """`commonness` (words,) is 0 outside the word list, and in it 1 to COMMONEST by the logarithm of the word's rank.
    `language_model` is a character n-gram model of the listed words."""

    index: WordIndex
    commonness: Array
    phonetic: PhoneticIndex
    language_model: NGrams

    @classmethod
    def of(cls, frequencies: Mapping[str, float], phonetic: str = VARD_SOUNDEX) -> "ModernVocabulary":
        listed = sorted(frequencies)
        counts = np.array([frequencies[word] for word in listed], float)
        # By rank, so that lists from corpora of any size are alike. Words with the same count share the last rank.
        ranks = np.searchsorted(np.sort(-counts), -counts, side="right")
        commonness = (1 + (COMMONEST - 1) * (1 - np.log(ranks + 1) / np.log(len(ranks) + 2))).astype(np.uint8)
        sample = listed[:: len(listed) // MAX_SAMPLE + 1]
        language_model = NGrams.fit(code_points(sample or [""]), ORDER, MAX_LIST_NGRAMS)
        return cls(WordIndex(listed), commonness, PhoneticIndex.of(listed, phonetic), language_model)

    def with_phonetic_key(self, key: str) -> "ModernVocabulary":
        return replace(self, phonetic=self.phonetic.with_key(self.index.words, key))

    def including(self, others: Collection[str]) -> "ModernVocabulary":
        new = sorted({word for word in others if word not in self.index.numbers})
        if not new:
            return self
        words = self.index.words + new
        order = np.array(sorted(range(len(words)), key=words.__getitem__))
        commonness = np.append(self.commonness, np.zeros(len(new), np.uint8))[order]
        buckets = np.hstack([self.phonetic.buckets, self.phonetic.buckets_of(new)])[:, order]
        return self._with_words(picked(words, order), commonness, buckets)

    def with_listed(self, words: Collection[str]) -> "ModernVocabulary":
        """With these in the word list too."""
        larger = self.including(words)
        commonness, numbers = larger.commonness.copy(), larger.index.find(list(words))
        commonness[numbers] = np.maximum(commonness[numbers], 1)
        return replace(larger, commonness=commonness)

    def respelled(self, forms: Sequence[str], rules: Sequence[Rule]) -> dict[str, str]:
        """For each form that is no modern word, the commonest of those that the fewest rules make of it."""
        unlisted = [
            form
            for form in forms
            if form not in self.index.numbers and form.isprintable() and len(form) <= MAX_WORD_LENGTH
        ]
        rows, words, used = self.index.rewritten(unlisted, rules)
        best = cheapest(rows, used - self.commonness[words] / (COMMONEST + 1), 1)
        return dict(zip(picked(unlisted, rows[best]), picked(self.index.words, words[best]), strict=True))

    def limited_to(self, others: Collection[str]) -> "ModernVocabulary":
        """With the word list, and of the rest only these."""
        kept = self.commonness > 0
        numbers = self.index.find(list(others))
        kept[numbers[numbers != UNLISTED]] = True
        words = [word for word, keep in zip(self.index.words, kept.tolist(), strict=True) if keep]
        return self._with_words(words, self.commonness[kept], self.phonetic.buckets[:, kept])

    def _with_words(self, words: list[str], commonness: Array, buckets: Array) -> "ModernVocabulary":
        phonetic = replace(self.phonetic, buckets=buckets)
        return ModernVocabulary(WordIndex(words), commonness, phonetic, self.language_model)


@dataclass(frozen=True)
class CharacterLanguageModels:
    """Of the modern words in the pairs. `harmony` reads only the `vowels`, and so learns vowel harmony."""

    vowels: str
    forwards: NGrams
    backwards: NGrams
    harmony: NGrams

    @classmethod
    def fit(cls, words: Sequence[str], all_vowels: str) -> "CharacterLanguageModels":
        vowels = "".join(sorted(one for one in set("".join(words)) - set(SEMIVOWELS) if is_vowel(one, all_vowels)))
        letters = code_points(words)
        forwards, backwards = (NGrams.fit(rows, ORDER, MAX_PAIR_NGRAMS) for rows in (letters, reversed_rows(letters)))
        return cls(vowels, forwards, backwards, NGrams.fit(_only(vowels, letters), VOWEL_ORDER, MAX_PAIR_NGRAMS))

    def costs(self, letters: Array) -> tuple[Array, Array, Array]:
        by_vowels = self.harmony.cost(_only(self.vowels, letters))
        return self.forwards.cost(letters), self.backwards.cost(reversed_rows(letters)), by_vowels


def _only(wanted: str, letters: Array) -> Array:
    rows, places = np.nonzero(np.isin(letters, code_points([wanted])[0, :-1]))
    kept = np.zeros_like(letters)
    kept[rows, np.arange(len(rows)) - np.searchsorted(rows, rows)] = letters[rows, places]
    return kept
