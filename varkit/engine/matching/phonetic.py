"""Phonetic keys, and an index of the words that share one."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cpdist

from varkit.arrays import Array, cheapest, lengths, letters_of, picked, spans
from varkit.engine.matching.word_index import WordIndex
from varkit.engine.variants.keys import key_rules, keys, skeleton_rules, without_accents
from varkit.engine.variants.rules import Rule
from varkit.learn.hashing import hashes

LENGTHS_COMPARED, PER_LENGTH = np.array([0, -1, 1, 2]), 4
_GROUPS = ("AEIOUHWY", "BFPV", "CGJKQSXZ", "DT", "L", "MN", "R")
_DIGITS = np.array([sum(n * (chr(code) in group) for n, group in enumerate(_GROUPS)) for code in range(128)])


def soundex(words: Sequence[str]) -> list[str]:
    """As VARD has it (Archer and Rayson): unlike in the American code, h and w separate equal digits."""
    letters = letters_of(without_accents(word.upper() for word in words))
    first = np.roll(letters == 0, 1)
    digits = np.where(first, 0, _DIGITS.take(letters, mode="clip"))
    kept = first | (letters == 0) | ((digits > 0) & (digits != np.roll(digits, 1)))
    codes = np.where(digits > 0, digits + ord("0"), letters)[kept].astype("<u4")
    return [code[:4] for code in codes.tobytes().decode("utf-32-le", "surrogatepass").split("\0")[:-1]]


@dataclass(frozen=True)
class PhoneticIndex:
    """`buckets` has a row of hashes for the words' Soundex codes, and one for their keys by each of `key_rules`."""

    key_rules: list[list[Rule]]
    buckets: Array

    @classmethod
    def of(cls, words: Sequence[str]) -> "PhoneticIndex":
        rules = [list(key_rules("spelling-key")), list(skeleton_rules())]
        return cls(rules, cls(rules, np.empty(0)).buckets_of(words))

    def buckets_of(self, words: Sequence[str]) -> Array:
        found = [soundex(words), *(keys(words, rules) for rules in self.key_rules)]
        return np.array([hashes(row) >> np.uint64(48) for row in found], np.uint16)


class PhoneticSearch:
    def __init__(self, sounds: PhoneticIndex, index: WordIndex, rarity: Array) -> None:
        """For each key, the words are put in order of bucket, length and rarity."""
        self.index = index
        commonest_first = np.argsort((rarity[: len(index.words)] * 100).astype(np.int16), kind="stable")
        self.shelves = []
        for buckets in sounds.buckets:
            shelf = (buckets.astype(np.int64) << 8 | index.sizes).take(commonest_first)
            packed = np.sort(shelf << 32 | np.arange(len(shelf)))
            self.shelves.append((packed >> 32, commonest_first.take(packed & 0xFFFFFFFF)))

    def alike(self, forms: Sequence[str], buckets: Array) -> tuple[Array, Array]:
        """For each form and key, the closest of the commonest words with that key and about that length."""
        sizes, found = lengths(forms), []
        for wanted, (shelves, members) in zip(buckets, self.shelves, strict=True):
            sought = ((wanted.astype(np.int64) << 8 | sizes)[:, None] + LENGTHS_COMPARED).ravel()
            starts = np.searchsorted(shelves, sought)
            rows, places = spans(starts, np.full(len(sought), PER_LENGTH).clip(max=len(shelves) - starts))
            shelved = np.flatnonzero(shelves.take(places) == sought.take(rows))
            rows, words = rows.take(shelved) // len(LENGTHS_COMPARED), members.take(places.take(shelved))
            distances = cpdist(picked(forms, rows), picked(self.index.words, words), scorer=Levenshtein.distance)
            close = np.flatnonzero(distances <= sizes[rows] // 3 + 1)
            best = close[cheapest(rows[close], distances[close], 1)]
            found.append((rows[best], words[best]))
        rows, words = map(np.concatenate, zip(*found, strict=True))
        return rows, words
