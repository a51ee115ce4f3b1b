"""An inverted index of the training texts, so that a model can show where and when a spelling is attested."""

from dataclasses import dataclass, field

import numpy as np
from scipy import sparse
from typing_extensions import Self

from varkit.arrays import Floats
from varkit.classify.features.sets import known_forms
from varkit.classify.targets import Targets
from varkit.corpus.stream import WordStream
from varkit.learn.estimator import Estimator
from varkit.learn.matrices import inverse_document_frequency, products, tf_idf
from varkit.learn.ngram_hashing import Hashes, word_hashes
from varkit.storage.records import stored_as


@stored_as("Atlas", postings_="holders_")
@dataclass(eq=False, repr=False)
class AttestationIndex(Estimator):
    """Holds which forms each text has, in plain letters, as hashes and without their order."""

    ids_: list[str] = field(init=False)
    labels_: dict[str, list[str | None]] = field(init=False)
    years_: list[int | None] = field(init=False)
    forms_: Hashes = field(init=False)
    postings_: sparse.csc_array = field(init=False)  # (training texts, forms), 0 or 1

    def fit(self, stream: WordStream, targets: Targets) -> Self:
        self.ids_ = [document.id for document in stream.documents]
        self.labels_, self.years_ = targets.labels, targets.years or [None] * len(stream)
        self.forms_ = np.unique(word_hashes(stream.types))
        self.postings_ = (stream.counts @ known_forms(stream, self.forms_)).sign().tocsc()
        return self

    def attestations(self, stream: WordStream) -> sparse.csr_array:
        """(word types, training texts), with a 1 where the text has that spelling."""
        return known_forms(stream, self.forms_) @ self.postings_.T

    def similarities(self, stream: WordStream) -> Floats:
        """(texts, training texts): the cosine of their binary TF-IDF vectors."""
        known = self.postings_.tocsr()
        sides = ((stream.counts @ known_forms(stream, self.forms_)).sign(), known)
        return products(*(tf_idf(side, inverse_document_frequency(known)).tocsc() for side in sides))
