"""Second opinions for a small corpus: plain regressions, each on one view of the texts.

With few texts, the main regression's choice of features is partly luck. Regressions that see other things err in
other ways, and the pool learns how far to trust each. A large corpus gains next to nothing from them.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from typing_extensions import Self

from varkit.arrays import Floats, Indices, Mask
from varkit.classify.excerpts import excerpts
from varkit.classify.features.vectoriser import Features
from varkit.corpus.stream import WordStream
from varkit.errors import InputError
from varkit.learn.estimator import Estimator
from varkit.learn.matrices import row_norms
from varkit.learn.ridge import regress
from varkit.learn.training_set import TrainingSet

MOST_TEXTS = 1500
OPENING_WORDS = 30  # where a charter's issuers name themselves, in their chancery's formula


@dataclass(eq=False, repr=False)
class Views(Estimator):
    """The opening words, and the choice among spellings."""

    name_tags: Sequence[str] = ()
    features_: list[Features] = field(init=False)
    openings_: list[int | None] = field(init=False)  # how many words each of those reads, if not all

    def fit(self, stream: WordStream, training: TrainingSet) -> Self:
        """Also adds the views to `training`."""
        self.features_, self.openings_ = [], []

        def of_excerpts(features: Features, words: int | None, rows: Indices) -> sparse.csr_array:
            return features.transform(_read(excerpts(stream, rows), words))

        for names, words in (("exact", OPENING_WORDS), ("spelling", None)):
            features = Features(names, name_tags=self.name_tags)
            with suppress(InputError):  # the texts have nothing of this kind in common
                training.add_view(features.fit_transform(_read(stream, words)), partial(of_excerpts, features, words))
                self.features_.append(features)
                self.openings_.append(words)
        return self

    def transform(self, stream: WordStream) -> list[sparse.csr_array]:
        own = zip(self.features_, self.openings_, strict=True)
        return [features.transform(_read(stream, words)) for features, words in own]


def _read(stream: WordStream, words: int | None) -> WordStream:
    return stream.openings(words) if words else stream


@dataclass(eq=False, repr=False)
class Opinions(Estimator):
    """A linear regression on each view, kept as weights of its features."""

    weights_: list[NDArray[np.int8]] = field(init=False)  # features by targets, in one byte to keep the file small
    units_: Floats = field(init=False)  # views by targets
    offsets_: Floats = field(init=False)

    def fit(self, views: Sequence[TrainingSet], used: Mask, targets: Floats) -> Self:
        """`targets` has a row for each of the `used` texts."""
        centred = targets - targets.mean(axis=0)
        duals, offsets = zip(*(regress(view.cosines(0, used), centred)[:2] for view in views), strict=True)
        rows = np.flatnonzero(used)
        exact = [view.unit(rows).T @ dual for view, dual in zip(views, duals, strict=True)]
        self.units_ = np.array([np.abs(weights).max(axis=0) / 127 + 1e-12 for weights in exact])
        self.weights_ = [np.round(w / units).astype(np.int8) for w, units in zip(exact, self.units_, strict=True)]
        self.offsets_ = np.array(offsets)
        return self

    def scores(self, views: Sequence[sparse.csr_array]) -> Floats:
        """Views by texts by targets: how far each text lies above the training texts' mean."""
        scores = [X @ weights / row_norms(X)[:, None] for X, weights in zip(views, self.weights_, strict=True)]
        return np.array(scores) * self.units_[:, None] + self.offsets_[:, None]
