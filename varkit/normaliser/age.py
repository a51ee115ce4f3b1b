"""Whether the text around a word is in old spelling at all, so that modern prose and Latin are left alone."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from varkit.arrays import Array
from varkit.corpus.passage import Passage

REACH = 150  # words on either side
PRIOR_ODDS = 12.0  # what is given to a normaliser is mostly old
MODERN_RATE = 0.003  # of typing errors and the like
MAX_RATE = 0.2
LIGHTLY_OLD, SHARE_LIGHTLY_OLD = 0.25, 0.2  # a fifth of old texts have only a quarter of the training texts' rate
GRADES = (0.01, 0.03, 0.06, 0.12, 0.2, 0.35, 0.5)
TRUST_IN_FOREIGN = 0.1


@dataclass(frozen=True)
class Age:
    """`rate` is the share of evidently old words in training. `foreign` has words, and endings after a *."""

    rate: float
    foreign: list[str] = field(default_factory=list)

    def oldness(self, passage: Passage, evidently_old: Array) -> Array:
        """For each word, the chance that its surroundings are old rather than modern, by Poisson's law."""
        typical = min(self.rate, MAX_RATE)
        if typical * LIGHTLY_OLD < 3 * MODERN_RATE:  # too little to tell the two apart
            return np.ones(len(passage))
        found, words = passage.around(evidently_old, REACH, REACH)
        kinds = ((typical, 1 - SHARE_LIGHTLY_OLD), (typical * LIGHTLY_OLD, SHARE_LIGHTLY_OLD))
        ratios = [
            np.log(share) + found * np.log(rate / MODERN_RATE) - words * (rate - MODERN_RATE) for rate, share in kinds
        ]
        odds = np.log(PRIOR_ODDS) + np.logaddexp(*ratios)
        return (1 + np.tanh(odds / 2)) / 2

    @cached_property
    def _foreign(self) -> tuple[set[str], tuple[str, ...]]:
        return set(self.foreign), tuple(entry[1:] for entry in self.foreign if entry.startswith("*"))

    def nativeness(self, passage: Passage, familiar: Sequence[bool]) -> Array:
        """Low for a word in a run of foreign ones. `familiar` marks the types whose ending proves nothing."""
        words, endings = self._foreign
        pairs = zip(passage.folded, familiar, strict=True)
        looks = np.array([form in words or (not known and form.endswith(endings)) for form, known in pairs], bool)
        foreign = looks[passage.ids]
        if not foreign.any():
            return np.ones(len(passage))
        before, after = passage.around(foreign, 2, -1)[0], passage.around(foreign, -1, 2)[0]
        return np.where(np.where(foreign, before + after > 0, before * after > 1), TRUST_IN_FOREIGN, 1.0)


def grades(passage: Passage, evidently_old: Array) -> Array:
    """How thick old spellings lie around each word. A short text counts as middling."""
    found, words = passage.around(evidently_old, REACH, REACH)
    return np.searchsorted(GRADES, (found - evidently_old + 3) / (words + 20))
