"""One long text as a row of words, counted at spaces so that anyone can find them again."""

import unicodedata
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from varkit.corpus.document import Document
from varkit.corpus.stream import Indices, WordStream
from varkit.corpus.tokens import fold_all, written_words
from varkit.engine.arrays import numbered
from varkit.engine.keys import spelling_keys
from varkit.engine.runs import kinds_of, runs_and_lines, short_letters
from varkit.engine.word_classes import are_numerals


@dataclass(frozen=True)
class LongText:
    """Word `n` is `forms[ids[n]]`. Places count from 0, and a break at place `n` lies before word `n`."""

    document: Document
    forms: list[str]  # folded and without punctuation, so a lone dash is ""
    ids: Indices
    line_starts: Indices  # ends with the number of words

    @classmethod
    def of(cls, document: Document) -> "LongText":
        source = document.text.removeprefix("\ufeff").rstrip()
        starts, ends, line_ends = runs_and_lines(letters := short_letters(source))
        kinds, examples = kinds_of(letters, starts, ends)
        np.minimum.at(examples, kinds, np.arange(len(kinds)))
        firsts = np.sort(examples)  # of forms that are equally common, the earliest is to come first
        runs = (source[start:end] for start, end in zip(starts[firsts].tolist(), ends[firsts].tolist(), strict=True))
        forms, form = numbered(fold_all(["".join(written_words(unicodedata.normalize("NFC", run))) for run in runs]))
        line_starts = np.searchsorted(starts, np.concatenate([[0], line_ends, [len(source)]]))
        return cls(document, forms, form[np.searchsorted(firsts, examples)][kinds], line_starts)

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
