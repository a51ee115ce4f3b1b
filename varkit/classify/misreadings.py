"""Noticing that a text has misread letters, as handwriting recognition leaves them, and reading past them."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from typing_extensions import Self

from varkit.arrays import Floats, Indices, Mask, cheapest, picked
from varkit.classify.word_keys import WordKeys, group_frequency
from varkit.corpus.stream import WordStream
from varkit.engine.matching.word_index import WordIndex
from varkit.engine.variants.keys import keys
from varkit.learn.estimator import Estimator
from varkit.learn.ngram_hashing import Hashes, look_up

MOST_WORDS = 20_000
LEAST_GROUPS = 3
NOTICED = 0.025  # of a text's words, beyond chance: about one letter in fifty
BY_CHANCE = 0.15  # of the words that are unknown for another reason, so many again look misread
TOKENS_PER_MISREADING = 8  # a form that recurs more often than once in so many tokens of its word is meant


class Mended(NamedTuple):
    stream: WordStream
    shares: Floats  # of each text's words that were mended


@dataclass(eq=False, repr=False)
class Misreadings(Estimator):
    """A misreading is an unknown form, one edit from a known word, that no variant spelling explains: it has another
    skeleton, and the text does not keep to it. A text is mended only if it has many such forms.
    """

    word_keys: WordKeys
    keys_: Hashes = field(init=False)
    words_: WordIndex = field(init=False)  # in plain letters
    written_: list[str] = field(init=False)  # the commonest way to write each, or "" if that is the plain one
    ranks_: Indices = field(init=False)  # by frequency

    def fit(self, stream: WordStream, groups: Indices) -> Self:
        plain = self.word_keys.plain(stream)
        frequency = plain.counts.sum(axis=0) * (group_frequency(plain.counts, groups) >= LEAST_GROUPS)
        order = np.argsort(-frequency, kind="stable")[: min(np.count_nonzero(frequency), MOST_WORDS)]
        ranks = dict(zip(picked(plain.types, order), range(len(order)), strict=True))
        self.words_ = WordIndex(sorted(ranks))
        self.ranks_ = np.array([ranks[word] for word in self.words_.words], np.intp)
        rarest_first = picked(stream.types, np.argsort(stream.counts.sum(axis=0), kind="stable"))
        written = {plain.aliases.get(form, form): form for form in rarest_first}
        self.written_ = [written[word] * (written[word] != word) for word in self.words_.words]
        self.keys_ = np.unique(self.word_keys.key_hashes(plain))
        return self

    def mend(self, stream: WordStream) -> Mended:
        plain = self.word_keys.plain(stream)
        unknown, lengths = look_up(self.keys_, self.word_keys.key_hashes(plain)) < 0, np.maximum(plain.lengths, 1)
        tokens, words = self._candidates(plain, unknown)
        found = np.bincount(plain.rows[tokens], minlength=len(plain))
        is_misread = found - BY_CHANCE * (plain.counts @ unknown - found) > NOTICED * lengths + 0.5
        mended = is_misread[plain.rows[tokens]]
        forms = [self.written_[n] or self.words_.words[n] for n in words[mended].tolist()]
        return Mended(stream.with_tokens(tokens[mended], forms) if forms else stream, found * is_misread / lengths)

    def _candidates(self, plain: WordStream, unknown: Mask) -> tuple[Indices, Indices]:
        """The tokens that may be misread, and for each the commonest word that it may stand for."""
        asked, nothing = np.flatnonzero(unknown), np.zeros(0, np.intp)
        if not (len(asked) and self.words_.words):
            return nothing, nothing
        forms, words, _ = self.words_.near(picked(plain.types, asked))
        best = cheapest(forms, self.ranks_[words], 1)
        forms, words = asked[forms[best]], words[best]
        meant = picked(self.words_.words, words)
        skeletons = keys(meant, self.word_keys.skeleton_rules, self.word_keys.transcription.vowels)
        differs = np.array(list(map(str.__ne__, skeletons, picked(self.word_keys.skeletons(plain), forms))), bool)
        word_of = np.full(len(plain.types), -1)
        word_of[forms[differs]] = words[differs]
        tokens = np.flatnonzero(word_of[plain.ids] >= 0)
        if not len(tokens):
            return nothing, nothing
        rows, words = plain.rows[tokens], word_of[plain.ids[tokens]]
        listed = self.words_.find(plain.types)
        type_of = np.full(len(self.ranks_) + 1, -1)
        type_of[listed] = np.arange(len(listed))
        correct = plain.counts[rows, type_of[words]] * (type_of[words] >= 0)
        stray = plain.counts[rows, plain.ids[tokens]] <= 1 + correct // TOKENS_PER_MISREADING
        return tokens[stray], words[stray]
