"""A text cut into its words and what stands between them."""

import re
from typing import NamedTuple

from varkit.corpus.document import Document
from varkit.corpus.tokens import cut_at_tokens, cut_at_words


class Split(NamedTuple):
    """A text as the words in it, with the text before each and after the last. Given tokens are not joinable."""

    words: list[str]
    gaps: list[str]
    joinable: bool = True
    tags: list[str] | None = None
    given_spans: list[tuple[int, int]] | None = None

    @classmethod
    def of(cls, document: Document, *, tokenised: bool = False) -> "Split":
        return cls._of_tokens(document) if document.words else cls.of_text(document.text, tokenised=tokenised)

    @classmethod
    def of_text(cls, text: str, *, tokenised: bool = False) -> "Split":
        parts = re.split(r"(\S+)", text) if tokenised else cut_at_words(text)
        return cls(parts[1::2], parts[::2], not tokenised)

    @classmethod
    def of_raw(cls, text: str) -> "Split":
        """With punctuation among the words."""
        parts = cut_at_tokens(text)
        return cls(parts[1::2], parts[::2])

    @classmethod
    def _of_tokens(cls, document: Document) -> "Split":
        gaps, spans, end = [], [], 0
        for span in document.word_spans():
            gaps.append(document.text[end : span[0]] if span else " ")
            spans.append(span or (end, end))
            end = spans[-1][1]
        tags = [word.tag for word in document.words]
        return cls([word.form for word in document.words], [*gaps, document.text[end:]], False, tags, spans)
