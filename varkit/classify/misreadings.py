"""Noticing that a text has misread letters, as handwriting recognition leaves them, and reading past them."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from typing_extensions import Self

from varkit.arrays import Floats, Indices, Mask, cheapest, picked, spans
from varkit.classify.word_keys import WordKeys, group_frequency
from varkit.corpus.stream import WordStream
from varkit.engine.matching.word_index import WordIndex
from varkit.engine.variants.keys import keys
from varkit.learn.estimator import Estimator
from varkit.learn.ngram_hashing import Hashes, look_up

MOST_WORDS = 20_000
LEAST_GROUPS = 3
# The shares of a text's words, beyond chance, from which it counts as misread: that no spelling explains, and that
# it mostly writes otherwise. By chance, so many again look that way as are unknown, or rare, for another reason.
UNEXPLAINED, UNEXPLAINED_BY_CHANCE = 0.025, 0.15
INCONSISTENT, INCONSISTENT_BY_CHANCE = 0.028, 0.1
TOKENS_PER_MISREADING = 3  # a form that recurs more often than once in so many tokens of its word is meant


class Mended(NamedTuple):
    stream: WordStream
    shares: Floats  # of each text's words that were mended


@dataclass(eq=False, repr=False)
class Misreadings(Estimator):
    """A misreading is a rare form, one edit from a known word, that the text does not keep to. Either no variant
    spelling explains it, as it is unknown and has another skeleton; or the text also has the word itself. A text is
    mended only if it has many such forms.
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
        is_unknown, is_rare = (
            look_up(self.keys_, self.word_keys.key_hashes(plain)) < 0,
            self.words_.find(plain.types) < 0,
        )
        tokens, words, correct = self._candidates(plain, is_rare[plain.ids])
        rows, lengths, unknown = plain.rows[tokens], np.maximum(plain.lengths, 1), is_unknown[plain.ids[tokens]]

        def are_many(found: Mask, among: Mask, share: float, by_chance: float) -> Mask:
            counts = np.bincount(rows, found, len(plain))
            return counts - by_chance * (plain.counts @ among - counts) > share * lengths + 0.5

        unexplained = unknown.copy()
        unexplained[unknown] = self._differ(plain, tokens[unknown], words[unknown])
        is_misread = are_many(unexplained, is_unknown, UNEXPLAINED, UNEXPLAINED_BY_CHANCE)
        is_misread |= are_many(correct > 0, is_rare, INCONSISTENT, INCONSISTENT_BY_CHANCE)
        mended = (unexplained | (correct > 0)) & is_misread[rows]
        forms = [self.written_[n] or self.words_.words[n] for n in words[mended].tolist()]
        shares = np.bincount(rows[mended], minlength=len(plain)) / lengths
        return Mended(stream.with_tokens(tokens[mended], forms) if forms else stream, shares)

    def _candidates(self, plain: WordStream, asked: Mask) -> tuple[Indices, Indices, Floats]:
        """Those of the `asked` tokens that may be misread, the word that each may stand for, and that word's count in
        the text. Of several words, it is the one that the text has most, or else the corpus."""
        tokens = np.flatnonzero(asked)
        types, of_token = np.unique(plain.ids[tokens], return_inverse=True)
        forms, words, _ = (
            self.words_.near(picked(plain.types, types)) if len(types) and self.words_.words else [types[:0]] * 3
        )
        sizes = np.bincount(forms, minlength=len(types))
        owners, pairs = spans((np.cumsum(sizes) - sizes)[of_token], sizes[of_token])
        if not len(pairs):
            return pairs, pairs, np.zeros(0)
        tokens, words = tokens[owners], words[pairs]
        type_of = np.full(len(self.ranks_) + 1, -1)
        type_of[self.words_.find(plain.types)] = np.arange(len(plain.types))
        correct = plain.counts[plain.rows[tokens], type_of[words]] * (type_of[words] >= 0)
        best = cheapest(owners, np.log1p(self.ranks_[words]) - 10 * np.minimum(correct, 20), 1)
        best = best[
            plain.counts[plain.rows[tokens[best]], plain.ids[tokens[best]]]
            <= 1 + correct[best] // TOKENS_PER_MISREADING
        ]
        return tokens[best], words[best], correct[best]

    def _differ(self, plain: WordStream, tokens: Indices, words: Indices) -> Mask:
        """Whether each token has another skeleton than its word."""
        distinct, word = np.unique(words, return_inverse=True)
        meant = keys(
            picked(self.words_.words, distinct), self.word_keys.skeleton_rules, self.word_keys.transcription.vowels
        )
        written = picked(self.word_keys.skeletons(plain), plain.ids[tokens])
        return np.array(list(map(str.__ne__, picked(meant, word), written)), bool)
