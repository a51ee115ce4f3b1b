"""Out-of-domain detection, by a text's share of words that are in the training vocabulary."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from typing_extensions import Self

from varkit.arrays import Indices
from varkit.corpus.stream import WordStream
from varkit.engine.variants.keys import key_rules, keys
from varkit.engine.variants.letters import vowels
from varkit.errors import counted
from varkit.learn.estimator import Estimator
from varkit.learn.matrices import document_frequency, one_hot
from varkit.learn.ngram_hashing import Hashes, look_up, word_hashes
from varkit.storage.records import stored_as

MIN_WORDS = 20
MIN_DIFFERENT_WORDS = 12
DEVIATIONS = 5.0
LEAST_DEVIATION = 0.025
MOST_EXPECTED = 0.93  # a higher share comes from copies of one text, and new texts do not reach it
MOST_REFUSED = 0.01  # of the training texts themselves


@stored_as(median_share_="usual_", deviation_="spread_", median_length_="usual_length_")
@dataclass(eq=False, repr=False)
class Domain(Estimator):
    """Compares a text's share of known words with the share that each training text has from the others.

    Words are known by their spelling key, so that an odd speller is not taken for a foreigner.
    """

    rules_: Sequence[Sequence[str]] = field(init=False)
    vowels_: str = field(init=False)
    keys_: Hashes = field(init=False)
    median_share_: float = field(init=False)
    deviation_: float = field(init=False)
    median_length_: float = field(init=False)

    def fit(self, stream: WordStream, groups: Indices) -> Self:
        """Texts of one group do not vouch for each other's words."""
        self.rules_, self.vowels_ = key_rules("spelling-key"), vowels()
        self.keys_, key = np.unique(self._keys(stream), return_inverse=True)
        counts = stream.counts @ one_hot(key, len(self.keys_))
        by_group = (one_hot(groups, groups.max() + 1).T @ counts).tocsr()
        shares = counts @ (document_frequency(by_group) > 1) / np.maximum(stream.lengths, 1)
        self.median_share_, self.median_length_ = float(np.median(shares)), float(np.median(stream.lengths))
        deviation = 1.48 * np.median(np.abs(shares - self.median_share_))  # from the median absolute deviation
        mixed = (self.median_share_ - np.quantile(shares, MOST_REFUSED)) / DEVIATIONS  # a corpus in two languages, say
        self.deviation_ = float(max(deviation, mixed, LEAST_DEVIATION))
        return self

    def refusals(self, stream: WordStream) -> list[str | None]:
        """For each text, why it cannot be judged."""
        lengths, usual = np.maximum(stream.lengths, 1), self.median_share_
        shares = stream.counts @ (look_up(self.keys_, self._keys(stream)) >= 0) / lengths
        # Short texts vary more: fragments of training texts show about half the binomial variance.
        variance = usual * (1 - usual) * np.maximum(1 / lengths - 1 / self.median_length_, 0) / 2
        margin = DEVIATIONS * np.sqrt(self.deviation_**2 + variance)
        least = np.maximum(min(usual, MOST_EXPECTED) - margin, usual / 2)
        different = np.diff(stream.counts.indptr)
        return [self._refusal(*text) for text in zip(stream.lengths, different, shares, least, strict=True)]

    def _keys(self, stream: WordStream) -> Hashes:
        return word_hashes(keys(stream.types, self.rules_, self.vowels_))

    def _refusal(self, words: int, different: int, share: float, least: float) -> str | None:
        if words < MIN_WORDS:
            return f"too short to judge: {counted(words, 'word')}, and at least {MIN_WORDS} are needed"
        if different < MIN_DIFFERENT_WORDS:
            return f"too repetitive to judge: only {counted(different, 'different word')}"
        if share < least:
            return (
                f"unlike the training corpus: {int(100 * share)}% of its words occur there, "
                f"where {self.median_share_:.0%} is usual and {int(100 * least) + 1}% is needed; "
                "it may be in another language, or transcribed by other conventions"
            )
        return None
