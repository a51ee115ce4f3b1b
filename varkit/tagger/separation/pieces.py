"""Texts cut wherever a word may end, and the words that the pieces make."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from varkit.arrays import Array, distinct, lengths, numbered, picked
from varkit.corpus.split import Split

MAX_JOINED = 4


class Pieces(NamedTuple):
    """Texts cut wherever a word may end. The arrays are (segments,). `probabilities` are those of a boundary after
    each, `written` says where the scribe has one, and `spaced` where that is a space. `texts` are the numbers of their
    texts, and `are_open` is false for given tokens, which are kept."""

    segments: list[str]
    probabilities: Array
    written: Array
    spaced: Array
    texts: Array
    are_open: Array

    def tokens(self) -> Array:
        """The token that each piece is, or is a part of."""
        return np.cumsum(self.written) - self.written

    def gaps(self) -> tuple[list[str], Array, Array]:
        """The distinct segments; the left one, right one and space of each distinct gap; and each gap's row."""
        segments, numbers = numbered(self.segments)
        gaps, places = distinct((numbers[:-1] * len(segments) + numbers[1:]) * 2 + self.spaced[:-1])
        return segments, np.column_stack([*np.divmod(gaps >> 1, len(segments)), gaps & 1]), places

    def ends(self) -> Array:
        """Which pieces end a word. A word has only so many pieces, whatever the probabilities."""
        ends = self.probabilities >= 0.5
        places = np.arange(len(ends))
        return ends | ((places - np.maximum.accumulate(np.where(ends, places, -1))) % MAX_JOINED == 0)


def written_pieces(texts: Sequence[Split]) -> Pieces:
    """The scribe's own separation."""
    segments = list(chain.from_iterable(text.words for text in texts))
    spaced = lengths(list(chain.from_iterable(text.gaps[1:] for text in texts))) > 0
    owners = np.repeat(np.arange(len(texts)), lengths([text.words for text in texts]))
    are_open = np.array([text.joinable for text in texts], bool)[owners]
    return Pieces(segments, np.ones(len(segments), np.float32), np.ones(len(segments), bool), spaced, owners, are_open)


def unspaced_ends(words: Sequence[str]) -> Array:
    """Where each word ends, if spaces do not count."""
    return np.cumsum(lengths([word if word.isalpha() else "".join(word.split()) for word in words]))


def words_of(pieces: Pieces, ends: Array) -> tuple[list[str], Array]:
    """The words, and the first piece of each."""
    firsts = np.flatnonzero(np.append(True, ends[:-1]))[: len(ends)]
    words, sizes = picked(pieces.segments, firsts), np.diff(firsts, append=len(ends))
    for number in np.flatnonzero(sizes > 1).tolist():
        words[number] = "".join(pieces.segments[firsts[number] : firsts[number] + sizes[number]])
    every = "".join(words)
    if "\n" in every or "\r" in every:  # a word is broken over two lines
        words = ["".join(word.split()) if "\n" in word or "\r" in word else word for word in words]
    return words, firsts
