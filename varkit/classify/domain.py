"""Out-of-domain detection: by a text's share of known words, and by the corpus's commonest words that it lacks."""

from dataclasses import dataclass, field

import numpy as np
from scipy import sparse
from typing_extensions import Self

from varkit.arrays import Floats, Indices
from varkit.classify.shifts import MIN_WORDS
from varkit.classify.typicality import UNMENDED_WORDS
from varkit.classify.word_keys import WordKeys, group_frequency, key_counts
from varkit.corpus.stream import WordStream
from varkit.errors import counted
from varkit.learn.estimator import Estimator
from varkit.learn.matrices import one_hot
from varkit.learn.ngram_hashing import Hashes, look_up
from varkit.storage.records import stored_as

MIN_DIFFERENT_WORDS = 12
DEVIATIONS = 7.5  # of unknown words that a text may have
LEAST_DEVIATION = 0.025
MOST_EXPECTED = 0.93  # a higher share comes from copies of one text, and new texts do not reach it
MOST_REFUSED = 0.01  # of the training texts themselves
COMMON_WORDS = 50
# As a text lacks more of them than is usual, from the first share to the second, it may have fewer unknown words.
MISSING, DEVIATIONS_IF_MISSING = (0.15, 0.35), 3.3


@stored_as(median_share_="usual_", deviation_="spread_", median_length_="usual_length_")
@dataclass(eq=False, repr=False)
class Domain(Estimator):
    """Compares a text's share of known words with the share that each training text has from the others.

    Words are known by their spelling key, so that an odd speller is not taken for a foreigner. A related language has
    many of them, but other function words: the more of those a text lacks, the fewer unknown words it may have.
    """

    word_keys: WordKeys
    keys_: Hashes = field(init=False)
    median_share_: float = field(init=False)
    deviation_: float = field(init=False)
    median_length_: float = field(init=False)
    allowed_deviations_: float = field(init=False)
    common_: Hashes = field(init=False)
    rates_: Floats = field(init=False)  # of the common words
    median_missing_: float = field(init=False)

    def fit(self, stream: WordStream, groups: Indices) -> Self:
        """Texts of one group do not vouch for each other's words."""
        plain = self.word_keys.plain(stream)
        self.keys_, counts = key_counts(plain, self.word_keys.key_hashes(plain))
        shares = counts @ (group_frequency(counts, groups) > 1) / np.maximum(stream.lengths, 1)
        self.median_share_, self.median_length_ = float(np.median(shares)), float(np.median(stream.lengths))
        deviation = 1.48 * np.median(np.abs(shares - self.median_share_))  # from the median absolute deviation
        mixed = (self.median_share_ - np.quantile(shares, MOST_REFUSED)) / 5  # a corpus in two languages, say
        self.deviation_ = float(max(deviation, mixed, LEAST_DEVIATION))
        self.allowed_deviations_ = DEVIATIONS
        rates = counts.sum(axis=0) / len(stream.ids)
        common = np.sort(np.argsort(-rates, kind="stable")[:COMMON_WORDS])
        self.common_, self.rates_ = self.keys_[common], rates[common]
        usual, most = np.quantile(self._missing(counts[:, common], stream.lengths), [0.5, 1 - 3 * MOST_REFUSED])
        self.median_missing_ = float(max(usual, most - MISSING[1]))
        return self

    def refusals(self, stream: WordStream, misread: Floats) -> list[str | None]:
        """For each text, why it cannot be judged. `misread` is the share of its words that were mended."""
        plain, lengths, usual = self.word_keys.plain(stream), np.maximum(stream.lengths, 1), self.median_share_
        hashes = self.word_keys.key_hashes(plain)
        shares = plain.counts @ (look_up(self.keys_, hashes) >= 0) / lengths
        # Short texts vary more: fragments of training texts show about half the binomial variance.
        variance = usual * (1 - usual) * np.maximum(1 / lengths - 1 / self.median_length_, 0) / 2
        missing = self._missing(plain.counts @ one_hot(look_up(self.common_, hashes), len(self.common_)), lengths)
        foreign = np.interp(missing - self.median_missing_ - 5 / lengths, MISSING, (0, 1))
        deviations = self.allowed_deviations_ + foreign * (DEVIATIONS_IF_MISSING - self.allowed_deviations_)
        least = np.maximum(min(usual, MOST_EXPECTED) - deviations * np.sqrt(self.deviation_**2 + variance), usual / 2)
        # A related language's words look like misreadings too.
        shares, least = shares - foreign * misread, least * (1 - UNMENDED_WORDS * misread * (1 - foreign))
        texts = zip(stream.lengths, np.diff(plain.counts.indptr), shares, least, missing * (foreign > 0), strict=True)
        return [self._refusal(*text) for text in texts]

    def _missing(self, counts: sparse.csr_array, lengths: Indices) -> Floats:
        """The share of the common words that each text lacks, by frequency, of those that its length should show."""
        expected = -np.expm1(-np.outer(lengths, self.rates_)) @ self.rates_
        return np.where(expected > 0, 1 - counts.sign() @ self.rates_ / np.maximum(expected, 1e-9), 0)

    def _refusal(self, words: int, different: int, share: float, least: float, missing: float) -> str | None:
        if words < MIN_WORDS:
            return f"too short to judge: {counted(words, 'word')}, and at least {MIN_WORDS} are needed"
        if different < MIN_DIFFERENT_WORDS:
            return f"too repetitive to judge: only {counted(different, 'different word')}"
        if share >= least:
            return None
        lacking = f", and it lacks {missing:.0%} of the corpus's commonest words" if missing else ""
        return (
            f"unlike the training corpus: {int(100 * share)}% of its words occur there, "
            f"where {self.median_share_:.0%} is usual{lacking}; it may be in another language, or of another age"
        )
