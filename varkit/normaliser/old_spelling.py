"""Whether the text around a word is in old spelling at all, so that modern prose and Latin are left alone."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from varkit.arrays import Array
from varkit.corpus.passage import Passage
from varkit.learn.softmax import logistic

WINDOW = 150  # words on either side
PRIOR_ODDS = 12.0  # what is given to a normaliser is mostly old
MODERN_RATE = 0.003  # of typing errors and the like
MAX_RATE = 0.2
LIGHTLY_OLD, SHARE_LIGHTLY_OLD = 0.25, 0.2  # a fifth of old texts have only a quarter of the training texts' rate
DENSITY_BINS = (0.01, 0.03, 0.06, 0.12, 0.2, 0.35, 0.5)
FOREIGN_DISCOUNT = 0.1


@dataclass(frozen=True)
class OldSpellingDetector:
    """`rate` is the share of evidently old words in training. `foreign` has words, and endings after a *."""

    rate: float
    foreign: list[str] = field(default_factory=list)

    def old_probability(self, passage: Passage, evidently_old: Array) -> Array:
        """For each word, the posterior probability that its window is old. Old spellings are Poisson counts."""
        typical = min(self.rate, MAX_RATE)
        if typical * LIGHTLY_OLD < 3 * MODERN_RATE:  # too little to tell the two apart
            return np.ones(len(passage))
        found, words = passage.around(evidently_old, WINDOW, WINDOW)
        mixture = ((typical, 1 - SHARE_LIGHTLY_OLD), (typical * LIGHTLY_OLD, SHARE_LIGHTLY_OLD))
        log_ratios = [
            np.log(share) + found * np.log(rate / MODERN_RATE) - words * (rate - MODERN_RATE) for rate, share in mixture
        ]
        log_odds = np.log(PRIOR_ODDS) + np.logaddexp(*log_ratios)
        return logistic(log_odds)

    @cached_property
    def _foreign(self) -> tuple[set[str], tuple[str, ...]]:
        return set(self.foreign), tuple(entry[1:] for entry in self.foreign if entry.startswith("*"))

    def foreign_discount(self, passage: Passage, frequent: Sequence[bool]) -> Array:
        """Low for a word in a run of foreign ones. `frequent` marks the types whose ending proves nothing."""
        words, endings = self._foreign
        pairs = zip(passage.folded, frequent, strict=True)
        looks = np.array([form in words or (not known and form.endswith(endings)) for form, known in pairs], bool)
        foreign = looks[passage.ids]
        if not foreign.any():
            return np.ones(len(passage))
        before, after = passage.around(foreign, 2, -1)[0], passage.around(foreign, -1, 2)[0]
        return np.where(np.where(foreign, before + after > 0, before * after > 1), FOREIGN_DISCOUNT, 1.0)


def density_bins(passage: Passage, evidently_old: Array) -> Array:
    """For each word, the bin of the smoothed share of old spellings in its window."""
    found, words = passage.around(evidently_old, WINDOW, WINDOW)
    return np.searchsorted(DENSITY_BINS, (found - evidently_old + 3) / (words + 20))
