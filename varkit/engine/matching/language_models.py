"""Character n-gram models of the modern words in the pairs: read forwards, backwards, and by the vowels alone."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from varkit.arrays import Array, code_points, reversed_rows
from varkit.engine.matching.ngrams import NGrams
from varkit.engine.variants.letters import is_vowel

ORDER, VOWEL_ORDER = 6, 4
MAX_NGRAMS = 120_000
SEMIVOWELS = "vjy"


@dataclass(frozen=True)
class CharacterLanguageModels:
    """`harmony` reads only the `vowels`, and so learns vowel harmony."""

    vowels: str
    forwards: NGrams
    backwards: NGrams
    harmony: NGrams

    @classmethod
    def fit(cls, words: Sequence[str]) -> "CharacterLanguageModels":
        vowels = "".join(sorted(letter for letter in set("".join(words)) - set(SEMIVOWELS) if is_vowel(letter)))
        letters = code_points(words)
        forwards, backwards = (NGrams.fit(rows, ORDER, MAX_NGRAMS) for rows in (letters, reversed_rows(letters)))
        return cls(vowels, forwards, backwards, NGrams.fit(_only(vowels, letters), VOWEL_ORDER, MAX_NGRAMS))

    def costs(self, letters: Array) -> tuple[Array, Array, Array]:
        by_vowels = self.harmony.cost(_only(self.vowels, letters))
        return self.forwards.cost(letters), self.backwards.cost(reversed_rows(letters)), by_vowels


def _only(wanted: str, letters: Array) -> Array:
    rows, places = np.nonzero(np.isin(letters, code_points([wanted])[0, :-1]))
    kept = np.zeros_like(letters)
    kept[rows, np.arange(len(rows)) - np.searchsorted(rows, rows)] = letters[rows, places]
    return kept
