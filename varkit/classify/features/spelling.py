"""Features of spelling alone: which form a scribe chose, given that the word was needed.

Each letter n-gram's count is set against its expected count: what the same words would have given in the corpus's
average spelling. So the mere presence of a word says nothing. The vocabulary holds no numerals, no names, and no words
that are at home in just one place. Forms count as one word when they have the same skeleton, which measures better here
than the engine's stricter groups. These are not the engine's `Variables`: a form has many n-grams, but one variant.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy import sparse

from varkit.arrays import Floats, Indices, Mask, group_numbers
from varkit.classify.features.sets import FeatureSet, known_forms
from varkit.corpus.stream import WordStream, count_matrix
from varkit.engine.variants.keys import skeleton_keys
from varkit.engine.variants.word_classes import excluded_by_tags, word_classes
from varkit.learn.matrices import document_frequency, one_hot, scale_rows, with_values
from varkit.learn.ngram_hashing import Hashes, letter_grams, word_hashes

GRAM_SIZES = (1, 2, 3)
MAX_FEATURES = 60_000
MIN_SHARE_OF_TEXTS = 0.02
MIN_PLACES = 3
SMOOTHING = 0.2
NEGLIGIBLE = 0.02
TEXTS_AT_ONCE = 250  # before the negligible ones are dropped, a text has most of the n-grams


@dataclass(eq=False, repr=False)
class SpellingChoices(FeatureSet):
    name_tags: Sequence[str] = ()
    forms_: Hashes = field(init=False)
    words_: sparse.csr_array = field(init=False)  # (forms, words)
    written_: sparse.csr_array = field(init=False)  # (forms, n-grams)
    expected_: sparse.csr_array = field(init=False)  # (words, n-grams)

    def fit_counts(self, stream: WordStream) -> sparse.csr_array:
        word = group_numbers(skeleton_keys(stream.types))
        kept = np.flatnonzero(self._vocabulary(stream, word))
        hashes = word_hashes(stream.types)
        kept = kept[np.argsort(hashes[kept])]
        self.forms_ = hashes[kept]
        distinct, word = np.unique(word[kept], return_inverse=True)
        self.words_ = one_hot(word, len(distinct))
        owners, grams = letter_grams([stream.types[n] for n in kept], GRAM_SIZES)
        owners, grams = np.append(owners, np.arange(len(kept))), np.append(grams, self.forms_)
        ngrams, columns = np.unique(grams, return_inverse=True)
        written = count_matrix(owners, columns, (len(kept), len(ngrams)))
        use = self._sublinear_counts(stream)[:, kept].sum(axis=0)
        self.written_ = written[:, np.sort(np.argsort(-(use @ written), kind="stable")[:MAX_FEATURES])]
        totals = (self.words_.T @ scale_rows(self.written_, use)).tocsr()
        self.expected_ = scale_rows(totals, 1 / (use @ self.words_))
        return self.counts(stream)

    def counts(self, stream: WordStream) -> sparse.csr_array:
        forms = self._sublinear_counts(stream) @ known_forms(stream, self.forms_)
        batches = range(0, len(stream) or 1, TEXTS_AT_ONCE)
        return sparse.vstack([self._residuals(forms[start : start + TEXTS_AT_ONCE]) for start in batches], format="csr")

    def _residuals(self, forms: sparse.csr_array) -> sparse.csr_array:
        written, expected = forms @ self.written_, forms @ self.words_ @ self.expected_
        both = written + expected
        residuals = (written - expected) * with_values(both, 1 / (both.data + SMOOTHING))
        residuals.data[np.abs(residuals.data) < NEGLIGIBLE] = 0
        residuals.eliminate_zeros()
        return residuals.copy()  # of the entries that are left

    def by_type(self, stream: WordStream) -> sparse.csr_array:
        forms = known_forms(stream, self.forms_)
        return forms @ self.written_ + forms @ self.words_ @ self.expected_

    def idf(self, counts: sparse.csr_array) -> Floats:
        """Residuals are no counts, so they are scaled by their root mean square instead."""
        return (np.sqrt((counts**2).mean(axis=0)) + 0.02) ** -0.25

    @staticmethod
    def _sublinear_counts(stream: WordStream) -> sparse.csr_array:
        return with_values(stream.counts, 1 + 2 * np.log(stream.counts.data))

    def _vocabulary(self, stream: WordStream, word: Indices) -> Mask:
        """The types that are ordinary words, and widespread in some spelling."""
        kept = word_classes(stream, document_frequency(stream.counts) >= 2) == "word"
        kept &= ~excluded_by_tags(stream, self.name_tags)
        texts = (stream.counts @ one_hot(np.where(kept, word, -1), word.max(initial=0) + 1)).sign()
        place = group_numbers(document.label("place") for document in stream.documents)
        places = document_frequency((one_hot(place, place.max() + 1).T @ texts).tocsr())
        is_common = document_frequency(texts) >= MIN_SHARE_OF_TEXTS * len(stream)
        widespread = is_common & (places >= min(MIN_PLACES, place.max() + 1))
        return kept & widespread[word]
