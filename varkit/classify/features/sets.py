"""The kinds of feature. Each counts something in a text, and knows which words it counted it in."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import compress
from typing import Any

import numpy as np
from scipy import sparse

from varkit.arrays import Floats, Indices, numbered
from varkit.classify.word_keys import type_keys
from varkit.corpus.stream import WordStream, count_matrix
from varkit.corpus.tokens import fold, is_word
from varkit.engine.variants.letters import vowels
from varkit.errors import InputError, some
from varkit.learn.estimator import Estimator
from varkit.learn.matrices import document_frequency, inverse_document_frequency
from varkit.learn.ngram_hashing import Hashes, letter_grams, look_up, runs, word_grams, word_hashes
from varkit.storage.records import stored_as

MAX_FEATURES = 400_000


@dataclass(eq=False, repr=False)
class FeatureSet(Estimator):
    """`weight` is the set's share in the cosine of two texts."""

    weight: float = 1.0

    def fit_counts(self, stream: WordStream) -> sparse.csr_array:
        return self.counts(stream)

    def counts(self, stream: WordStream) -> sparse.csr_array:
        """(texts, features)"""
        return stream.counts @ self.by_type(stream)

    def by_type(self, stream: WordStream) -> sparse.csr_array:
        """(word types, features)"""
        raise NotImplementedError

    def idf(self, counts: sparse.csr_array) -> Floats:
        return inverse_document_frequency(counts)


@dataclass(eq=False, repr=False)
class HashedVocabulary(FeatureSet):
    """A vocabulary of hashes, with a document frequency of two or more."""

    vocabulary_: Hashes = field(init=False)

    def fit_counts(self, stream: WordStream) -> sparse.csr_array:
        owners, hashes = self._occurrences(stream)
        vocabulary, columns = np.unique(hashes, return_inverse=True)
        counts = self._by_text(stream, owners, columns, len(vocabulary))
        frequency = document_frequency(counts)
        kept = np.sort(np.argsort(-frequency, kind="stable")[: min(MAX_FEATURES, (frequency > 1).sum())])
        self.vocabulary_ = vocabulary[kept]
        return counts[:, kept]

    def by_type(self, stream: WordStream) -> sparse.csr_array:
        return stream.cached(self, lambda: self._known(stream, len(stream.types)))

    def _known(self, stream: WordStream, owner_count: int) -> sparse.csr_array:
        owners, hashes = self._occurrences(stream)
        columns = look_up(self.vocabulary_, hashes)
        return count_matrix(owners[columns >= 0], columns[columns >= 0], (owner_count, len(self.vocabulary_)))

    def _by_text(self, stream: WordStream, owners: Indices, columns: Indices, width: int) -> sparse.csr_array:
        return stream.counts @ count_matrix(owners, columns, (len(stream.types), width))

    def _occurrences(self, stream: WordStream) -> tuple[Indices, Hashes]:
        raise NotImplementedError


@dataclass(eq=False, repr=False)
class LetterGrams(HashedVocabulary):
    sizes: Sequence[int] = (3,)

    def _occurrences(self, stream: WordStream) -> tuple[Indices, Hashes]:
        return letter_grams(stream.types, self.sizes)


@dataclass(eq=False, repr=False)
class WholeWords(HashedVocabulary):
    def _occurrences(self, stream: WordStream) -> tuple[Indices, Hashes]:
        return np.arange(len(stream.types)), word_hashes(stream.types)


@stored_as("Keys")
@dataclass(eq=False, repr=False)
class KeyGrams(HashedVocabulary):
    """The words' keys under `rules`, however they are spelled: whole, or with `sizes` their letter n-grams."""

    rules: Sequence[Sequence[str]] = ()
    sizes: Sequence[int] = ()
    vowels_: str = field(init=False, default_factory=vowels)

    def _occurrences(self, stream: WordStream) -> tuple[Indices, Hashes]:
        found = type_keys(stream, self.rules, self.vowels_)
        return letter_grams(found, self.sizes) if self.sizes else (np.arange(len(found)), word_hashes(found))


@stored_as("Phrases")
@dataclass(eq=False, repr=False)
class WordGrams(HashedVocabulary):
    """Word n-grams. With `rules`, of the words' keys: a chancery's formulas, however they are spelled.

    The model keeps the rules and their vowels, so that editing rules/ cannot change what a saved model sees.
    """

    size: int = 2
    rules: Sequence[Sequence[str]] = ()
    key_length: int = 4
    vowels_: str = field(init=False, default_factory=vowels)

    def counts(self, stream: WordStream) -> sparse.csr_array:
        return self._known(stream, len(stream))

    def by_type(self, stream: WordStream) -> sparse.csr_array:
        return sparse.csr_array((len(stream.types), len(self.vocabulary_)), dtype=np.float32)

    def _by_text(self, stream: WordStream, owners: Indices, columns: Indices, width: int) -> sparse.csr_array:
        return count_matrix(owners, columns, (len(stream), width))

    def _occurrences(self, stream: WordStream) -> tuple[Indices, Hashes]:
        rules = tuple(map(tuple, self.rules))

        def hashes() -> Hashes:
            if not rules:
                return word_hashes(stream.types)
            return word_hashes([key[: self.key_length] for key in type_keys(stream, rules, self.vowels_)])

        by_type = stream.cached((rules, self.vowels_, self.key_length), hashes)
        return word_grams(by_type[stream.ids], stream.rows, self.size)


@dataclass(eq=False, repr=False)
class FormTable(FeatureSet):
    """Features that hang on known forms, whatever their tag, so that untagged text has them too."""

    forms_: Hashes = field(init=False)
    table_: sparse.csr_array = field(init=False)  # (forms, features)

    def fill(self, features: Mapping[str, Mapping[Any, float]]) -> "FormTable":
        hashes = word_hashes(list(features))
        names, columns = numbered(name for named in features.values() for name in named)
        values = np.array([value for named in features.values() for value in named.values()], np.float32)
        starts = np.cumsum([0, *map(len, features.values())], dtype=np.int32)
        table = sparse.csr_array((values, columns.astype(np.int32), starts), shape=(len(features), len(names)))
        self.forms_, self.table_ = np.sort(hashes), table[np.argsort(hashes)]
        return self

    def by_type(self, stream: WordStream) -> sparse.csr_array:
        return known_forms(stream, self.forms_) @ self.table_


def known_forms(stream: WordStream, forms: Hashes) -> sparse.csr_array:
    """(word types, sorted forms), with a 1 where they are the same."""
    places = look_up(forms, word_hashes(stream.types))
    return count_matrix(np.flatnonzero(places >= 0), places[places >= 0], (len(stream.types), len(forms)))


@dataclass(eq=False, repr=False)
class AnnotationGrams(WordGrams):
    """N-grams of lemmas (`l`) and tags (`t`), which a copyist's spelling leaves alone: `ll`, `lt`, `ttt`."""

    patterns: Sequence[str] = ("l",)

    def by_type(self, stream: WordStream) -> sparse.csr_array:
        """A form holds the lemmas that it has."""
        if "l" not in self.patterns:
            return super().by_type(stream)
        owners, forms, layers = _annotation(stream)
        number = {form: n for n, form in enumerate(stream.types)}
        number |= {form: number.get(alias, -1) for form, alias in stream.aliases.items()}
        written, which = numbered(forms)
        types = np.array([number.get(fold(form), -1) for form in written], np.intp)[which]
        columns = look_up(self.vocabulary_, runs([layers["l"]], owners)[1])
        known = (types >= 0) & (columns >= 0)
        return count_matrix(types[known], columns[known], (len(stream.types), len(self.vocabulary_))).sign()

    def _occurrences(self, stream: WordStream) -> tuple[Indices, Hashes]:
        owners, _, layers = _annotation(stream)
        found = [runs([layers[letter] for letter in pattern], owners) for pattern in self.patterns]
        return np.concatenate([texts for texts, _ in found]), np.concatenate([hashes for _, hashes in found])


def _annotation(stream: WordStream) -> tuple[Indices, list[str], dict[str, Hashes]]:
    """For each annotated word in the stretches that the stream covers: its text, form, lemma and tag."""

    def hashed(values: list[str], mark: str) -> Hashes:
        kinds, numbers = numbered(values)
        return word_hashes([mark + fold(kind) for kind in kinds])[numbers] if kinds else np.zeros(0, np.uint64)

    def read() -> tuple[Indices, list[str], dict[str, Hashes]]:
        if bare := [d.id for d in compress(stream.documents, stream.lengths) if not d.has_lemmas]:
            raise InputError(f"The features lemmas and tags need lemmas. Give --tagger, for {some(bare)}.")
        texts = [[word for word in document.words if is_word(word.form)] for document in stream.documents]
        texts = [t[round(a * len(t)) : round(b * len(t))] for t, (a, b) in zip(texts, stream.covered, strict=True)]
        words = [word for text in texts for word in text]
        layers = {"l": hashed([word.lemma for word in words], "l"), "t": hashed([word.tag for word in words], "t")}
        return np.repeat(np.arange(len(texts)), list(map(len, texts))), [word.form for word in words], layers

    return stream.cached("annotation", read)
