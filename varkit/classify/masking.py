"""Names and numerals, which tell a text's subject and not its spelling: finding them, and leaving them out."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from typing_extensions import Self

from varkit.arrays import Indices, Mask, picked
from varkit.classify.word_keys import WordKeys, key_counts
from varkit.corpus.document import Document
from varkit.corpus.stream import WordStream
from varkit.corpus.tokens import fold
from varkit.engine.variants.word_classes import NAME_CAPITALS, best_languages, excluded_by_tags, is_figure, number_words
from varkit.learn.estimator import Estimator
from varkit.learn.matrices import document_frequency
from varkit.learn.ngram_hashing import Hashes, look_up

MASKS = ("names", "numerals")
ORDINARY_SHARE = 0.1  # of the texts; a rarer word with a capital is a name there: *Browne*
FUNCTION_SHARE = 0.5  # of the texts; such a word has its capitals from the start of a verse or a sentence
CONJUNCTION_SHARE = 0.25  # of the texts; in verse, such a word may well begin a line every time
LEAST_LOWER_CASE = 0.1
VERSE_SHARE = 0.6  # of the capitals are on common words


@dataclass(eq=False, repr=False)
class Masker(Estimator):
    """A name is a word that the corpus mostly capitalises or tags as one, however a text writes it, or else a word
    with a capital that is not common. Words are compared by spelling key."""

    word_keys: WordKeys
    name_tags: Sequence[str] = ()
    names_: Hashes = field(init=False)
    ordinary_: Hashes = field(init=False)
    capitals_tell_: bool = field(
        init=False
    )  # in verse most begin a line, and only a word that always has one is a name
    number_words_: str = field(init=False)

    def fit(self, stream: WordStream) -> Self:
        plain = self.word_keys.plain(stream)
        hashes = self.word_keys.key_hashes(plain)
        keys, counts = key_counts(plain, hashes)
        key, spread = look_up(keys, hashes)[plain.ids], document_frequency(counts) / max(len(plain), 1)
        capitals, tagged = (
            np.bincount(key, marked, len(keys)) / np.bincount(key, minlength=len(keys))
            for marked in (_capitals(plain), excluded_by_tags(plain, self.name_tags, ["name"])[plain.ids])
        )
        is_mixed = capitals < 1 - LEAST_LOWER_CASE
        on_common_words = (is_mixed & (spread >= ORDINARY_SHARE))[key[_capitals(plain)]]
        self.capitals_tell_ = bool(on_common_words.sum() <= VERSE_SHARE * len(on_common_words))
        is_word = (
            is_mixed & (spread > FUNCTION_SHARE) if self.capitals_tell_ else is_mixed | (spread > CONJUNCTION_SHARE)
        )
        is_capitalised = (capitals > NAME_CAPITALS) & ~is_word
        # A name of one text is not worth keeping if it has a capital, as it will have in the next.
        self.names_ = keys[(is_capitalised & (document_frequency(counts) > 1)) | (tagged > 0.5)]
        self.ordinary_ = keys[(spread >= ORDINARY_SHARE) & ~is_capitalised]
        self.number_words_ = number_words(best_languages(set(self.word_keys.spelling_keys(plain))))
        return self

    def names(self, stream: WordStream) -> Mask:
        """For each token."""
        plain = self.word_keys.plain(stream)
        hashes = self.word_keys.key_hashes(plain)
        is_name, is_ordinary = ((look_up(keys, hashes) >= 0)[plain.ids] for keys in (self.names_, self.ordinary_))
        return is_name | (_capitals(plain) & ~is_ordinary & self.capitals_tell_)

    def numerals(self, stream: WordStream) -> Mask:
        """For each token."""
        plain, search = self.word_keys.plain(stream), re.compile(self.number_words_).search
        is_figures = np.array(list(map(is_figure, stream.types)), bool)
        is_spelled = np.array([bool(search(key)) for key in self.word_keys.spelling_keys(plain)], bool)
        return is_figures[stream.ids] | is_spelled[plain.ids]

    def masked(self, stream: WordStream, kinds: Collection[str]) -> WordStream:
        """Without the tokens of these `MASKS`, in the documents' annotation too."""
        if not kinds:
            return stream
        hidden = np.any([(self.names if kind == "names" else self.numerals)(stream) for kind in kinds], axis=0)
        by_text = np.split(np.where(hidden, stream.ids, -1), stream.bounds[1:-1])
        documents = [_without(d, stream.types, ids) for d, ids in zip(stream.documents, by_text, strict=False)]
        return replace(stream.only(~hidden), documents=documents)


def _capitals(stream: WordStream) -> Mask:
    """The tokens with a capital, but none in a text that is written in capitals."""
    counts = np.bincount(stream.rows, stream.capitalised, len(stream))
    return stream.capitalised & (counts <= stream.lengths / 2)[stream.rows]


def _without(document: Document, types: list[str], hidden: Indices) -> Document:
    if not document.words:
        return document
    forms = set(picked(types, hidden[hidden >= 0]))
    return replace(document, words=tuple(word for word in document.words if fold(word.form) not in forms))
