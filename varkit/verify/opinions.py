"""Second opinions for a small corpus: plain regressions, each on one view of the texts.

With few texts, the main regression's choice of features is partly luck. Regressions that see other things err in
other ways, and the pool learns how far to trust each. A large corpus gains next to nothing from them.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Self

import numpy as np
from scipy import sparse

from varkit.corpus.stream import Indices, WordStream
from varkit.errors import InputError
from varkit.verify.estimator import Estimator, Floats, Mask
from varkit.verify.features import Features
from varkit.verify.matrices import row_norms, texts_with
from varkit.verify.ridge import halved, regress
from varkit.verify.training import Training, excerpts

MOST_TEXTS = 1500
OPENING_WORDS = 30  # where a charter's issuers name themselves, in their chancery's formula
COMMON_FEATURES = 20_000


@dataclass(eq=False, repr=False)
class Views(Estimator):
    """The commonest of the main features, the opening words, and the choice among spellings."""

    name_tags: Sequence[str] = ()
    common_: Indices = field(init=False)
    features_: list[Features] = field(init=False)
    openings_: list[int | None] = field(init=False)  # how many words each of those reads, if not all

    def fit(self, stream: WordStream, training: Training) -> Self:
        """Also adds the views to `training`."""
        self.common_ = np.sort(np.argsort(-texts_with(training.X), kind="stable")[:COMMON_FEATURES])
        training.add_view(training.X[:, self.common_], lambda rows: training.excerpts(rows)[:, self.common_])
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

    def transform(self, stream: WordStream, X: sparse.csr_array) -> list[sparse.csr_array]:
        own = zip(self.features_, self.openings_, strict=True)
        return [X[:, self.common_], *(features.transform(_read(stream, words)) for features, words in own)]


def _read(stream: WordStream, words: int | None) -> WordStream:
    return stream.openings(words) if words else stream


@dataclass(eq=False, repr=False)
class Opinions(Estimator):
    """A linear regression on each view, kept as weights of its features."""

    weights_: list[Floats] = field(init=False)  # features by targets
    offsets_: Floats = field(init=False)

    def fit(self, views: Sequence[Training], used: Mask, targets: Floats) -> Self:
        """`targets` has a row for each of the `used` texts."""
        centred = targets - targets.mean(axis=0)
        duals, offsets = zip(*(regress(view.cosines(0, used), centred)[:2] for view in views), strict=True)
        rows = np.flatnonzero(used)
        self.weights_ = [halved(view.unit(rows).T @ dual) for view, dual in zip(views, duals, strict=True)]
        self.offsets_ = np.array(offsets)
        return self

    def scores(self, views: Sequence[sparse.csr_array]) -> Floats:
        """Views by texts by targets: how far each text lies above the training texts' mean."""
        scores = [X @ weights / row_norms(X)[:, None] for X, weights in zip(views, self.weights_, strict=True)]
        return np.array(scores) + self.offsets_[:, None]
