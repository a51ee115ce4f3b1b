"""Features for `ChoiceLikelihood`: which of its forms a text has for each word."""

import unicodedata
from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from scipy import sparse

from varkit.arrays import Indices
from varkit.classify.word_keys import WordKeys
from varkit.corpus.stream import WordStream
from varkit.learn.estimator import Estimator
from varkit.learn.matrices import document_frequency, one_hot
from varkit.learn.ngram_hashing import Hashes, look_up, word_hashes

MOST_SIGNS = 8
LEAST_SIGN_SHARE = 0.002  # of the corpus's words


class Choice(NamedTuple):
    """A column of `counts` is one way to write one word."""

    counts: sparse.csr_array  # (texts, ways)
    forms: Hashes  # (ways,)
    words: Hashes  # (ways,)


@dataclass(eq=False, repr=False)
class Choices(Estimator):
    """A matrix of (texts, forms and then words), with each form's count and each word's number of forms.

    A word has a count too if the text writes it as the corpus never does.
    """

    word_keys: WordKeys
    forms_: Hashes = field(init=False)
    words_: Hashes = field(init=False)

    def fit(self, stream: WordStream) -> Indices:
        """Returns the word of each form. A word must be in two texts."""
        counts, forms, words = self._choices(stream)
        distinct, word = np.unique(words, return_inverse=True)
        self.words_ = distinct[document_frequency(counts @ one_hot(word, len(distinct))) > 1]
        word = look_up(self.words_, words)
        self.forms_, firsts = np.unique(forms[word >= 0], return_index=True)
        return word[word >= 0][firsts]

    def transform(self, stream: WordStream) -> sparse.csr_array:
        counts, forms, words = self._choices(stream)
        by_form = counts @ one_hot(look_up(self.forms_, forms), len(self.forms_))
        by_word = counts.sign() @ one_hot(look_up(self.words_, words), len(self.words_))
        return sparse.hstack([by_form, by_word], format="csr")

    def _choices(self, stream: WordStream) -> Choice:
        raise NotImplementedError


@dataclass(eq=False, repr=False)
class FormChoices(Choices):
    """The forms are in plain letters, and a word is a skeleton."""

    def _choices(self, stream: WordStream) -> Choice:
        plain = self.word_keys.plain(stream)
        return Choice(plain.counts, word_hashes(plain.types), word_hashes(self.word_keys.skeletons(plain)))


@dataclass(eq=False, repr=False)
class SignChoices(Choices):
    """Whether a word is written with a sign that editors treat differently, such as ſ or a macron. This is asked only
    of a text that has the sign somewhere: if it has none, its editor may have removed them."""

    signs_: list[str] = field(init=False)

    def fit(self, stream: WordStream) -> Indices:
        uses: Counter[str] = Counter()
        for form, count in zip(_decomposed(stream.types), stream.counts.sum(axis=0).tolist(), strict=True):
            uses.update({sign: count for sign in form if not sign.isascii()})
        plain = self.word_keys.transcription.plain([f"a{sign}" for sign in uses])
        folded = [sign for sign, made in zip(uses, _decomposed(plain), strict=True) if sign not in made]
        common = sorted(folded, key=lambda sign: (-uses[sign], sign))[:MOST_SIGNS]
        self.signs_ = [sign for sign in common if uses[sign] >= LEAST_SIGN_SHARE * len(stream.ids)]
        if not self.signs_:
            return np.zeros(0, np.intp)
        word_of_form = super().fit(stream)
        # A word that is always written one way says nothing.
        varies = np.bincount(word_of_form) > 1
        self.forms_, self.words_ = self.forms_[varies[word_of_form]], self.words_[varies]
        return (np.cumsum(varies) - 1)[word_of_form[varies[word_of_form]]]

    def _choices(self, stream: WordStream) -> Choice:
        plain, plain_type = self.word_keys.plain(stream), np.zeros(len(stream.types), np.intp)
        plain_type[stream.ids] = plain.ids
        written, words, parts = _decomposed(stream.types), word_hashes(plain.types)[plain_type], []
        for sign, mark in zip(self.signs_, word_hashes(self.signs_), strict=True):
            has = np.array([sign in form for form in written], bool)
            made = sparse.diags_array((stream.counts @ has > 0).astype(np.float32))
            parts.append((made @ stream.counts, words + mark + has.astype(np.uint64), words + mark))
        counts, forms, by_sign = zip(*parts, strict=True)
        return Choice(sparse.hstack(counts, format="csr"), np.concatenate(forms), np.concatenate(by_sign))


def _decomposed(forms: list[str]) -> list[str]:
    return unicodedata.normalize("NFD", "\n".join([*forms, ""])).split("\n")[:-1]
