"""N-grams of lemmas and tags, which a copyist's spelling leaves as the author wrote them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from varkit.arrays import Indices, numbered
from varkit.classify.features.sets import WordGrams
from varkit.corpus.stream import WordStream, count_matrix
from varkit.corpus.tokens import fold, is_word
from varkit.errors import InputError, some
from varkit.learn.ngram_hashing import Hashes, look_up, runs, word_hashes


@dataclass(eq=False, repr=False)
class AnnotationGrams(WordGrams):
    """Each pattern is a run of words, seen by their lemma (`l`) or their tag (`t`): `ll`, `lt`, `ttt`."""

    patterns: Sequence[str] = ("l",)

    def by_type(self, stream: WordStream) -> sparse.csr_array:
        """A form holds the lemmas that it has."""
        if "l" not in self.patterns:
            return super().by_type(stream)
        owners, forms, layers = _annotation(stream)
        number = {form: n for n, form in enumerate(stream.types)}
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
        if bare := [
            d.id for d, length in zip(stream.documents, stream.lengths, strict=True) if length and not d.has_lemmas
        ]:
            raise InputError(f"The features lemmas and tags need lemmas. Give --tagger, for {some(bare)}.")
        texts = [[word for word in document.words if is_word(word.form)] for document in stream.documents]
        texts = [t[round(a * len(t)) : round(b * len(t))] for t, (a, b) in zip(texts, stream.covered, strict=True)]
        words = [word for text in texts for word in text]
        layers = {"l": hashed([word.lemma for word in words], "l"), "t": hashed([word.tag for word in words], "t")}
        return np.repeat(np.arange(len(texts)), list(map(len, texts))), [word.form for word in words], layers

    return stream.cached("annotation", read)
