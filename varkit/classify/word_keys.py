"""A text's words at three removes from the page: in plain letters, as spelling keys and as skeletons."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from varkit.arrays import Indices
from varkit.corpus.stream import WordStream
from varkit.engine.variants.keys import key_rules, keys, skeleton_rules
from varkit.engine.variants.rules import Rule
from varkit.engine.variants.transcription import Transcription
from varkit.learn.matrices import document_frequency, one_hot
from varkit.learn.ngram_hashing import Hashes, word_hashes


@dataclass(frozen=True)
class WordKeys:
    """Copies of the tables, so that editing rules/ cannot change a saved model. The methods take a plain stream."""

    transcription: Transcription
    key_rules: list[Rule]
    skeleton_rules: list[Rule]

    @classmethod
    def from_tables(cls, transcription: Transcription) -> "WordKeys":
        return cls(transcription, list(key_rules("spelling-key")), list(skeleton_rules()))

    def plain(self, stream: WordStream) -> WordStream:
        return self.transcription.plain_stream(stream)

    def spelling_keys(self, plain: WordStream) -> list[str]:
        return type_keys(plain, self.key_rules, self.transcription.vowels)

    def key_hashes(self, plain: WordStream) -> Hashes:
        return plain.cached(("key hashes", *self.key_rules), lambda: word_hashes(self.spelling_keys(plain)))

    def skeletons(self, plain: WordStream) -> list[str]:
        return type_keys(plain, self.skeleton_rules, self.transcription.vowels)


def type_keys(stream: WordStream, rules: Sequence[Sequence[str]], vowels: str) -> list[str]:
    return stream.cached((*map(tuple, rules), vowels), lambda: keys(stream.types, rules, vowels))


def key_counts(plain: WordStream, hashes: Hashes) -> tuple[Hashes, sparse.csr_array]:
    """The distinct ones among the types' `hashes`, in order, and their counts as (texts, keys)."""
    distinct, key = np.unique(hashes, return_inverse=True)
    return distinct, plain.counts @ one_hot(key, len(distinct))


def group_frequency(counts: sparse.csr_array, groups: Indices) -> Indices:
    """For each column, the number of groups that have it."""
    return document_frequency((one_hot(groups, groups.max() + 1).T @ counts).tocsr())
