"""A text cut into its words and what stands between them."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from varkit.corpus.document import Document
from varkit.corpus.tokens import GAP, cut_at_tokens, cut_at_words

_ALONE = {GAP, *",;!?"}  # a stop or a colon may be part of an abbreviation


class Split(NamedTuple):
    """A text as the words in it, with the text before each and after the last. Given tokens are not joinable.

    `foreign` and `fences` are those of its `Document`.
    """

    words: list[str]
    gaps: list[str]
    joinable: bool = True
    tags: list[str] | None = None
    given_spans: list[tuple[int, int]] | None = None
    foreign: Sequence[tuple[int, int]] = ()
    fences: Sequence[int] = ()

    @classmethod
    def of(cls, document: Document, *, tokenised: bool = False, punctuation: bool = False) -> "Split":
        """`punctuation` puts that of a raw text among the words."""
        if document.words:
            split = cls._of_tokens(document)
        elif punctuation and not tokenised:
            split = cls.of_raw(document.text)
        else:
            split = cls.of_text(document.text, tokenised=tokenised)
        return split._replace(foreign=document.foreign, fences=document.fences)

    @classmethod
    def of_text(cls, text: str, *, tokenised: bool = False) -> "Split":
        parts = re.split(r"(\S+)", text) if tokenised else cut_at_words(text)
        first: dict[str, str] = {}  # a long text takes far less memory if equal words are one object
        words, gaps = (list(map(first.setdefault, own, own)) for own in (parts[1::2], parts[::2]))
        return cls(words, gaps, not tokenised)

    @classmethod
    def of_raw(cls, text: str) -> "Split":
        """With punctuation among the words."""
        parts = cut_at_tokens(text)
        return cls(parts[1::2], parts[::2])

    def spans(self) -> NDArray[np.int64]:
        """Where each word stands in its text. One that is not written there has an empty span."""
        if self.given_spans is not None:
            return np.array(self.given_spans, np.int64).reshape(-1, 2)
        sizes, gaps = (np.fromiter(map(len, parts), np.int64, len(self.words)) for parts in (self.words, self.gaps))
        ends = np.cumsum(sizes + gaps)
        return np.column_stack([ends - sizes, ends])

    def foreign_words(self) -> NDArray[np.bool_]:
        return overlapping(self.spans(), self.foreign) if self.foreign else np.zeros(len(self.words), bool)

    def fenced(self) -> NDArray[np.bool_]:
        """For each word, whether it may never be joined to the one before."""
        is_alone = np.fromiter(map(_ALONE.__contains__, self.words), bool, len(self.words))
        fenced = is_alone | np.roll(is_alone, 1)
        return fenced | np.isin(self.spans()[:, 0], self.fences) if self.fences else fenced

    @classmethod
    def _of_tokens(cls, document: Document) -> "Split":
        gaps, spans, end = [], [], 0
        for span in document.word_spans():
            gaps.append(document.text[end : span[0]] if span else " ")
            spans.append(span or (end, end))
            end = spans[-1][1]
        tags = [word.tag for word in document.words]
        return cls([word.form for word in document.words], [*gaps, document.text[end:]], False, tags, spans)


def overlapping(spans: NDArray[np.int64], stretches: Sequence[tuple[int, int]]) -> NDArray[np.bool_]:
    """For each span, whether it has a character in one of the stretches."""
    starts, ends = np.sort(np.array([one for one in stretches if one[0] < one[1]], np.int64).reshape(-1, 2).T)
    return np.searchsorted(starts, spans[:, 1]) > np.searchsorted(ends, spans[:, 0], "right")
