"""Features of spelling alone: which form a scribe chose, given that the word was needed.

Each letter sequence is counted against what the same words would have given in the corpus's average
spelling, so the mere presence of a word says nothing. Only listed forms are read at all, and the list
holds no numerals, no names, and no words that are at home in just one place. Forms count as one word
when they have the same skeleton, which measures better here than the engine's stricter groups.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy import sparse

from varkit.arrays import Indices, Mask, group_numbers
from varkit.classify.features.sets import FeatureSet, known_forms
from varkit.corpus.stream import WordStream, count_matrix
from varkit.engine.variants.grouping import word_classes
from varkit.engine.variants.keys import keys, skeleton_rules
from varkit.engine.variants.word_classes import excluded_by_tags
from varkit.learn.matrices import document_frequency, one_hot, scale_rows, with_values
from varkit.learn.ngram_hashing import Hashes, letter_grams, word_hashes

GRAM_SIZES = (1, 2, 3)
MAX_FEATURES = 60_000
LEAST_SHARE_OF_TEXTS = 0.02
LEAST_PLACES = 3
SMOOTHING = 0.2
NEGLIGIBLE = 0.02


@dataclass(eq=False, repr=False)
class SpellingChoices(FeatureSet):
    name_tags: Sequence[str] = ()
    forms_: Hashes = field(init=False)
    words_: sparse.csr_array = field(init=False)  # forms by words
    written_: sparse.csr_array = field(init=False)  # forms by letter sequences
    expected_: sparse.csr_array = field(init=False)  # words by letter sequences

    def fit_counts(self, stream: WordStream) -> sparse.csr_array:
        word = group_numbers(keys(stream.types, skeleton_rules()))
        readable = np.flatnonzero(self._readable(stream, word))
        hashes = word_hashes(stream.types)
        readable = readable[np.argsort(hashes[readable])]
        self.forms_ = hashes[readable]
        distinct, word = np.unique(word[readable], return_inverse=True)
        self.words_ = one_hot(word, len(distinct))
        owners, grams = letter_grams([stream.types[n] for n in readable], GRAM_SIZES)
        owners, grams = np.append(owners, np.arange(len(readable))), np.append(grams, self.forms_)
        sequences, columns = np.unique(grams, return_inverse=True)
        written = count_matrix(owners, columns, (len(readable), len(sequences)))
        use = self._damped(stream)[:, readable].sum(axis=0)
        self.written_ = written[:, np.sort(np.argsort(-(use @ written), kind="stable")[:MAX_FEATURES])]
        totals = (self.words_.T @ scale_rows(self.written_, use)).tocsr()
        self.expected_ = scale_rows(totals, 1 / (use @ self.words_))
        return self.counts(stream)

    def counts(self, stream: WordStream) -> sparse.csr_array:
        forms = self._damped(stream) @ known_forms(stream, self.forms_)
        written, expected = forms @ self.written_, forms @ self.words_ @ self.expected_
        both = written + expected
        surplus = (written - expected) * with_values(both, 1 / (both.data + SMOOTHING))
        surplus.data[np.abs(surplus.data) < NEGLIGIBLE] = 0
        surplus.eliminate_zeros()
        return surplus

    def by_type(self, stream: WordStream) -> sparse.csr_array:
        forms = known_forms(stream, self.forms_)
        return forms @ self.written_ + forms @ self.words_ @ self.expected_

    @staticmethod
    def _damped(stream: WordStream) -> sparse.csr_array:
        return with_values(stream.counts, 1 + 2 * np.log(stream.counts.data))

    def _readable(self, stream: WordStream, word: Indices) -> Mask:
        readable = document_frequency(stream.counts) >= 2
        for number, word_class in word_classes(stream, readable).items():
            readable[number] = word_class == "word"
        readable &= ~excluded_by_tags(stream, self.name_tags)
        texts = (stream.counts @ one_hot(np.where(readable, word, -1), word.max(initial=0) + 1)).sign()
        place = group_numbers(document.label("place") for document in stream.documents)
        places = document_frequency((one_hot(place, place.max() + 1).T @ texts).tocsr())
        widespread = (document_frequency(texts) >= LEAST_SHARE_OF_TEXTS * len(stream)) & (
            places >= min(LEAST_PLACES, place.max() + 1)
        )
        return readable & widespread[word]
