"""One long text as a row of words, counted at spaces so that anyone can find them again."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from varkit.arrays import Indices, numbered, picked
from varkit.corpus.document import Document
from varkit.corpus.numbered_text import NumberedText
from varkit.corpus.stream import WordStream
from varkit.corpus.tokens import MAX_WORD_LENGTH
from varkit.engine.variants.keys import spelling_keys
from varkit.engine.variants.word_classes import are_numerals


@dataclass(frozen=True)
class LongText:
    """Word `n` is `forms[ids[n]]`. Places count from 0, and a break at place `n` lies before word `n`."""

    document: Document
    forms: list[str]  # folded and without punctuation, so a lone dash is ""
    ids: Indices
    line_starts: Indices  # ends with the number of words

    @classmethod
    def of(cls, document: Document) -> "LongText":
        """A run that holds several words has them as one form. The second half of a broken word has none."""
        text = NumberedText([document.text.removeprefix("\ufeff").rstrip()])
        words, bounds = picked(text.forms, text.word_ids), np.append([0], np.cumsum(text.chunk_sizes)).tolist()
        joined = ["".join(words[first:end])[:MAX_WORD_LENGTH] for first, end in pairwise(bounds)]
        forms, numbers = numbered(joined + [""] * (len(text.chunk_starts) < len(text.run_starts)))
        ids = np.full(len(text.run_starts), numbers[-1] if len(numbers) else 0)
        ids[np.searchsorted(text.run_starts, text.chunk_starts)] = numbers[text.chunk_ids]
        return cls(document, forms, ids, np.searchsorted(text.run_starts, np.append([0], text.line_ends[:-1])))

    def __len__(self) -> int:
        return len(self.ids)

    def line_of(self, place: int) -> int:
        return int(np.searchsorted(self.line_starts, place, side="right"))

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
