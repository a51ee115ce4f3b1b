"""Texts as the verifiers and the dater get them, and a training corpus that shows its held-out texts in that form."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from varkit.arrays import Floats, Indices, Mask
from varkit.classify.typicality import Novelty
from varkit.learn.estimator import as_matrix
from varkit.learn.training_set import TrainingSet, subsample

SHIFTED_WEIGHT = 0.3
MOST_AT_ONCE = 1200

Matrices = dict[str, sparse.csr_array]


class Encoded(NamedTuple):
    """`views` and `choices` are other features of the same texts, by name. A bare matrix has none, and no `novelty`."""

    X: sparse.csr_array
    views: Matrices
    choices: Matrices
    novelty: Novelty | None

    @classmethod
    def of(cls, X: Any, fitted: Any = None) -> "Encoded":
        texts = X if isinstance(X, Encoded) else cls(X, {}, {}, None)
        return texts._replace(X=as_matrix(texts.X, fitted))

    @property
    def atypicality(self) -> Floats:
        return self.novelty.atypicality if self.novelty else np.zeros(self.X.shape[0])

    def select(self, rows: Indices) -> "Encoded":
        novelty = self.novelty and Novelty(*(values[rows] for values in self.novelty))
        views, choices = ({name: X[rows] for name, X in named.items()} for named in (self.views, self.choices))
        return Encoded(self.X[rows], views, choices, novelty)


class HeldOut(NamedTuple):
    """`rows` are in the corpus. A text as it is most likely to come has a `weight` of 1, and a shifted one less."""

    rows: Indices
    texts: Encoded
    weight: Floats


class EncodedCorpus(TrainingSet):
    """`excerpts` encodes some rows as unknown texts: first each as it is most likely to come, and below those each
    again under every shift. `novelty_without` gives, for a corpus of only the kept texts, other rows' novelty.
    """

    def __init__(
        self,
        X: Any,
        groups: Sequence[Hashable] | None = None,
        strata: Indices | None = None,
        excerpts: Callable[[Indices], Encoded] | None = None,
        novelty_without: Callable[[Mask], Callable[[Indices], Novelty]] | None = None,
    ) -> None:
        super().__init__(X, groups, strata)
        self.views: dict[str, TrainingSet] = {}
        self.choices: dict[str, tuple[sparse.csr_array, Indices]] = {}  # each with the word of every form
        self.novelty_without = novelty_without
        self._excerpts = excerpts or (lambda rows: Encoded(self.X[rows], {}, {}, None))
        self._cache: dict[bytes, Encoded] = {}

    def held_out(self, held: Indices, labelled: Mask) -> HeldOut:
        """The labelled texts in `held`, or enough of them."""
        held = subsample(held, labelled)
        # A small corpus is encoded once, for all the ways in which it is divided.
        batch = np.arange(len(labelled)) if len(labelled) <= MOST_AT_ONCE else held
        if batch.tobytes() not in self._cache:
            self._cache[batch.tobytes()] = self._excerpts(batch)
        texts = self._cache[batch.tobytes()]
        rows = np.resize(batch, texts.X.shape[0])
        wanted = np.flatnonzero(labelled[rows] & np.isin(rows, held))
        weight = np.where(wanted < len(batch), 1, SHIFTED_WEIGHT)
        return HeldOut(rows[wanted], texts if len(wanted) == len(rows) else texts.select(wanted), weight)
