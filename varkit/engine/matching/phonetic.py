"""Phonetic keys, and an inverted index from a key to its words."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cpdist

from varkit.arrays import Array, cheapest, lengths, letters_of, picked, spans
from varkit.engine.matching.word_index import WordIndex
from varkit.engine.variants.keys import key_rules, keys, skeleton_rules, without_accents
from varkit.engine.variants.letters import vowels
from varkit.engine.variants.rules import Rule
from varkit.learn.hashing import hashes

VARD_SOUNDEX = "vard-soundex"
_JELLYFISH = {"soundex": "soundex", "metaphone": "metaphone", "nysiis": "nysiis", "match-rating": "match_rating_codex"}
PHONETIC_KEYS = (VARD_SOUNDEX, *_JELLYFISH)
LENGTHS_COMPARED, PER_LENGTH = np.array([0, -1, 1, 2]), 4
_GROUPS = ("AEIOUHWY", "BFPV", "CGJKQSXZ", "DT", "L", "MN", "R")
_DIGITS = np.array([sum(n * (chr(code) in group) for n, group in enumerate(_GROUPS)) for code in range(128)])


def phonetic_codes(words: Sequence[str], key: str) -> list[str]:
    """By one of PHONETIC_KEYS."""
    plain = without_accents(word.upper() for word in words)
    if key == VARD_SOUNDEX:
        return _vard_soundex(plain)
    import jellyfish

    encode = getattr(jellyfish, _JELLYFISH[key])
    return [_jellyfish_code(word, encode) for word in plain]


def _jellyfish_code(word: str, encode: Callable[[str], str]) -> str:
    """Of its letters alone. A word that gets no code, as Cyrillic ones from Metaphone, is its own."""
    try:
        return encode(word if word.isalpha() else "".join(filter(str.isalpha, word))) or word
    except ValueError:  # a letter that jellyfish does not know as one
        return word


def _vard_soundex(words: Sequence[str]) -> list[str]:
    """As Archer and Rayson have it: unlike in American Soundex, h and w separate equal digits."""
    letters = letters_of(words)
    first = np.roll(letters == 0, 1)
    digits = np.where(first, 0, _DIGITS.take(letters, mode="clip"))
    kept = first | (letters == 0) | ((digits > 0) & (digits != np.roll(digits, 1)))
    codes = np.where(digits > 0, digits + ord("0"), letters)[kept].astype("<u4")
    return [code[:4] for code in codes.tobytes().decode("utf-32-le", "surrogatepass").split("\0")[:-1]]


@dataclass(frozen=True)
class PhoneticIndex:
    """`buckets` (3, words) hashes the words' codes by `key`, and then their keys by each of `key_rules`,
    whose V and C stood for these `vowels` and all other letters."""

    key_rules: list[list[Rule]]
    buckets: Array
    key: str
    vowels: str

    @classmethod
    def of(cls, words: Sequence[str], key: str) -> "PhoneticIndex":
        empty = cls([list(key_rules("spelling-key")), list(skeleton_rules())], np.empty(0), key, vowels())
        return replace(empty, buckets=empty.buckets_of(words))

    def buckets_of(self, words: Sequence[str]) -> Array:
        return _buckets(
            [phonetic_codes(words, self.key), *(keys(words, rules, self.vowels) for rules in self.key_rules)]
        )

    def with_key(self, words: Sequence[str], key: str) -> "PhoneticIndex":
        """For the same `words`."""
        return replace(self, key=key, buckets=np.vstack([_buckets([phonetic_codes(words, key)]), self.buckets[1:]]))


def _buckets(codes: list[list[str]]) -> Array:
    return np.array([hashes(row) >> np.uint64(48) for row in codes], np.uint16)


class PhoneticSearch:
    def __init__(self, phonetic: PhoneticIndex, index: WordIndex, rarity: Array) -> None:
        """For each key, the posting lists are by bucket and word length, with the commonest words first."""
        self.index = index
        commonest_first = np.argsort((rarity[: len(index.words)] * 100).astype(np.int16), kind="stable")
        self.postings = []
        for buckets in phonetic.buckets:
            terms = (buckets.astype(np.int64) << 8 | index.sizes).take(commonest_first)
            packed = np.sort(terms << 32 | np.arange(len(terms)))
            self.postings.append((packed >> 32, commonest_first.take(packed & 0xFFFFFFFF)))

    def nearest(self, forms: Sequence[str], buckets: Array) -> tuple[Array, Array]:
        """For each form and key, the closest of the commonest words with that key and about that length."""
        sizes, found = lengths(forms), []
        for wanted, (terms, members) in zip(buckets, self.postings, strict=True):
            sought = ((wanted.astype(np.int64) << 8 | sizes)[:, None] + LENGTHS_COMPARED).ravel()
            starts = np.searchsorted(terms, sought)
            rows, places = spans(starts, np.full(len(sought), PER_LENGTH).clip(max=len(terms) - starts))
            hits = np.flatnonzero(terms.take(places) == sought.take(rows))
            rows, words = rows.take(hits) // len(LENGTHS_COMPARED), members.take(places.take(hits))
            distances = cpdist(picked(forms, rows), picked(self.index.words, words), scorer=Levenshtein.distance)
            close = np.flatnonzero(distances <= sizes[rows] // 3 + 1)
            best = close[cheapest(rows[close], distances[close], 1)]
            found.append((rows[best], words[best]))
        rows, words = map(np.concatenate, zip(*found, strict=True))
        return rows, words
