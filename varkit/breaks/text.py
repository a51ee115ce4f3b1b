"""One long text as a row of words, counted at spaces so that anyone can find them again."""

from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np

from varkit.arrays import Indices, numbered, picked
from varkit.corpus.document import Document
from varkit.corpus.numbered_text import NumberedText
from varkit.corpus.stream import WordStream
from varkit.corpus.tokens import MAX_WORD_LENGTH
from varkit.engine.variants.keys import spelling_keys
from varkit.engine.variants.transcription import Transcription
from varkit.engine.variants.word_classes import are_numerals


@dataclass(frozen=True)
class LongText:
    """Word `n` is `forms[ids[n]]`. Positions count from 0, and a break at position `n` lies before word `n`."""

    document: Document
    forms: list[str]  # folded and without punctuation, so a lone dash is ""
    ids: Indices
    offsets: Indices  # of the words, in the document's text
    line_starts: Indices  # the position of each line's first word, and then the number of words

    @classmethod
    def of(cls, document: Document, transcription: Transcription | None = None) -> "LongText":
        """The tokens between two spaces are one form. A word broken over a line has its form in the first half."""
        source = document.text.removeprefix("\ufeff")
        text = NumberedText([source.rstrip()])
        tokens = iter(picked(transcription.plain(text.forms) if transcription else text.forms, text.word_ids))
        joined = ["".join(islice(tokens, size))[:MAX_WORD_LENGTH] for size in text.chunk_sizes.tolist()]
        forms, numbers = numbered([*joined, ""])
        ids = np.full(len(text.run_starts), numbers[-1])  # which only the second halves keep
        ids[np.searchsorted(text.run_starts, text.chunk_starts)] = numbers[text.chunk_ids]
        line_starts = np.searchsorted(text.run_starts, np.append([0], text.line_ends[:-1]))
        return cls(document, forms, ids, text.run_starts + len(document.text) - len(source), line_starts)

    def __len__(self) -> int:
        return len(self.ids)

    def line_of(self, position: int) -> int:
        return int(np.searchsorted(self.line_starts, position, side="right"))

    @cached_property
    def stream(self) -> WordStream:
        return WordStream.of_ids(self.forms, self.ids)

    @cached_property
    def keys(self) -> list[str]:
        return spelling_keys(self.forms)

    @cached_property
    def plain_forms(self) -> Indices:
        """The numbers of the forms that are words and not numerals, commonest first."""
        plain = np.array([bool(key) for key in self.keys]) & ~np.array(are_numerals(self.forms))
        order = np.argsort(-np.bincount(self.ids), kind="stable")
        return order[plain[order]]
