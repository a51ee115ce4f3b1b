"""How typical of the corpus a text is: by its share of known words, and of known phrases in any spelling."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from typing_extensions import Self

from varkit.arrays import Floats, Indices
from varkit.classify.shifts import body_lengths
from varkit.classify.word_keys import WordKeys, group_frequency
from varkit.corpus.stream import WordStream, count_matrix
from varkit.learn.estimator import Estimator
from varkit.learn.ngram_hashing import Hashes, look_up, word_grams, word_hashes
from varkit.learn.softmax import logistic

PHRASE_WORDS = 4
SKELETON_LETTERS = 4
MOST_ITEMS = 200_000
MOST_EXPECTED = 0.97  # a higher share comes from copies of one text, and new texts do not reach it
LOW_QUANTILE, LOW_DEVIATIONS = 0.07, 1.476  # as in a normal distribution
# For each mended word, this many more are misread beyond mending; a skeleton survives some of that.
UNMENDED_WORDS, UNMENDED_SKELETONS = 0.45, 0.35
# The standard deviations at which a text is as likely atypical as not, and how gradually that changes.
ATYPICAL_WORDS, ATYPICAL_PHRASES, GRADUALLY = 2.3, 1.55, 0.18


class Novelty(NamedTuple):
    """For each text: the share of its words that were mended, and by how many standard deviations it has more unknown
    words, and more unknown phrases, than a text of the corpus."""

    misread: Floats
    words: Floats
    phrases: Floats

    @property
    def atypicality(self) -> Floats:
        """From 0 for a text like those of the corpus to 1 for one like none of them."""
        return np.maximum(self.by_words, self.by_phrases)

    @property
    def by_words(self) -> Floats:
        return logistic((self.words - ATYPICAL_WORDS) / (2 * GRADUALLY))

    @property
    def by_phrases(self) -> Floats:
        return logistic((self.phrases - ATYPICAL_PHRASES) / GRADUALLY)

    def with_refused(self, refused: list[bool]) -> "Novelty":
        """A refused text is wholly atypical, should anyone ask for its answers."""
        return self._replace(words=np.where(refused, np.maximum(self.words, 2 * ATYPICAL_WORDS), self.words))


class Items(NamedTuple):
    owners: Indices
    hashes: Hashes


@dataclass(eq=False, repr=False)
class Coverage(Estimator):
    """The share of a text's items that `least_groups` of the corpus have, on the arcsine scale, where its variance
    depends only on the text's length. Items come in bursts, so that is `dispersion` times the binomial variance."""

    least_groups: int
    dispersion: float
    known_: Hashes = field(init=False)
    median_: float = field(init=False)
    deviation_: float = field(init=False)
    median_length_: float = field(init=False)
    _known_to_others = None  # for the corpus's own texts, and so not in a model file

    def fit(self, texts: Items, bodies: Items, groups: Indices) -> Self:
        """What is usual is measured on the texts' `bodies`, since a closing formula is the first thing to be cut."""
        vocabulary, columns = np.unique(texts.hashes, return_inverse=True)
        frequency = group_frequency(count_matrix(texts.owners, columns, (len(groups), len(vocabulary))), groups)
        least = max(self.least_groups, np.sort(frequency)[-MOST_ITEMS] + 1 if len(frequency) > MOST_ITEMS else 0)
        self.known_, self._known_to_others = vocabulary[frequency >= least], vocabulary[frequency > least]
        shares, lengths = self._shares(*bodies, len(groups), held_out=True)
        low, median = np.arcsin(np.sqrt(np.quantile(shares, [LOW_QUANTILE, 0.5]))).tolist()
        self.median_, self.median_length_ = min(median, math.asin(MOST_EXPECTED**0.5)), float(np.median(lengths))
        self.deviation_ = max((median - low) / LOW_DEVIATIONS, (self.dispersion / 4 / self.median_length_) ** 0.5)
        return self

    def deficits(self, owners: Indices, items: Hashes, legible: Floats, *, held_out: bool) -> Floats:
        """In standard deviations. `legible` is the share of each text's items that misreading has left whole."""
        shares, lengths = self._shares(owners, items, len(legible), held_out=held_out)
        variance = self.deviation_**2 + self.dispersion / 4 * np.maximum(1 / lengths - 1 / self.median_length_, 0)
        return (self.median_ - np.arcsin(np.sqrt(np.minimum(shares / legible, 1)))) / np.sqrt(variance)

    def _shares(self, owners: Indices, items: Hashes, texts: int, *, held_out: bool) -> tuple[Floats, Floats]:
        vocabulary = self._known_to_others if held_out and self._known_to_others is not None else self.known_
        lengths = np.maximum(np.bincount(owners, minlength=texts), 1)
        return np.bincount(owners, look_up(vocabulary, items) >= 0, texts) / lengths, lengths


@dataclass(eq=False, repr=False)
class Typicality(Estimator):
    """New words come with another dialect or century, and new phrases with another genre."""

    word_keys: WordKeys
    words_: Coverage = field(init=False)
    phrases_: Coverage = field(init=False)

    def fit(self, stream: WordStream, groups: Indices) -> Self:
        (words, phrases), lengths = self._items(stream), body_lengths(stream)
        self.words_ = Coverage(1, 1).fit(words, _first(words, lengths), groups)
        self.phrases_ = Coverage(2, 2).fit(phrases, _first(phrases, lengths - PHRASE_WORDS + 1), groups)
        return self

    def novelty(self, stream: WordStream, misread: Floats, *, held_out: bool = False) -> Novelty:
        """`held_out` texts are from the corpus, and do not vouch for themselves."""
        words, phrases = self._items(stream)
        return Novelty(
            misread,
            self.words_.deficits(*words, 1 - UNMENDED_WORDS * misread, held_out=held_out),
            self.phrases_.deficits(*phrases, (1 - UNMENDED_SKELETONS * misread) ** PHRASE_WORDS, held_out=held_out),
        )

    def _items(self, stream: WordStream) -> tuple[Items, Items]:
        plain = self.word_keys.plain(stream)
        skeletons = word_hashes([skeleton[:SKELETON_LETTERS] for skeleton in self.word_keys.skeletons(plain)])
        words = Items(plain.rows, self.word_keys.key_hashes(plain)[plain.ids])
        return words, Items(*word_grams(skeletons[plain.ids], plain.rows, PHRASE_WORDS))


def _first(items: Items, counts: Indices) -> Items:
    """So many of each text."""
    kept = (
        np.arange(len(items.owners)) - np.searchsorted(items.owners, np.arange(len(counts)))[items.owners]
        < counts[items.owners]
    )
    return Items(items.owners[kept], items.hashes[kept])
