"""The decisions about several texts, put back among their tokens. All is done for the whole batch at once."""

import re
from functools import cached_property
from operator import ne
from typing import NamedTuple

import numpy as np

from varkit.arrays import Array, picked
from varkit.normaliser.decisions import CHANGED, DOUBTFUL, UNCHANGED, WordDecisions
from varkit.normaliser.readings import CHOICES

_APOSTROPHES = ("'", "’", "‘")
_LINE_END = re.compile(r"\r\n?|\n")


class WordColumns(NamedTuple):
    """An entry for each word. Punctuation has none, and joined words have one. `status` numbers STATUSES."""

    originals: list[str]
    norms: list[str]
    starts: Array
    ends: Array
    confidence: Array
    status: Array
    choices: list[tuple[str, ...]]
    probabilities: Array


class NormalisedBatch:
    """Each token has the text before it in `gaps`, its original and its surface. A join leaves empty ones behind."""

    def __init__(self, decisions: WordDecisions) -> None:
        self.decisions, self.passage = decisions, decisions.passage
        passage, (surfaces, surface_ids) = self.passage, decisions.surfaces()
        tokens = np.array(passage.written, object)[passage.token_ids]
        self.gaps, self.originals = list(passage.before), tokens.tolist()
        tokens[passage.tokens] = np.array(surfaces, object)[surface_ids]
        self.surfaces: list[str] = tokens.tolist()
        self.bounds: list[int] = passage.token_bounds.tolist()
        self._moved_breaks: dict[int, str] = {}
        # Only a few words need a look at the text around them.
        plain = [np.array(list(map(str.isalpha, words)), bool) for words in (surfaces, passage.written)]
        awkward = (~(plain[0][surface_ids] & plain[1][passage.ids]) & (decisions.length > 0)) | (decisions.length > 1)
        texts = np.searchsorted(passage.token_bounds, passage.tokens[awkward], side="right") - 1
        for place in zip(
            passage.tokens[awkward].tolist(), decisions.length[awkward].tolist(), texts.tolist(), strict=True
        ):
            self._fit_in(*place)

    def _fit_in(self, token: int, length: int, text: int) -> None:
        gaps, originals, surfaces, end = self.gaps, self.originals, self.surfaces, token + length
        for taken in range(token + 1, end):
            originals[token] += gaps[taken] + originals[taken]
            gaps[taken] = originals[taken] = surfaces[taken] = ""
        if surfaces[token] == originals[token]:
            return
        # In *'gainst* and *th'* the apostrophe may be there already, outside the word.
        after = gaps[end] if end < self.bounds[text + 1] else self.passage.texts[text].gaps[-1]
        if gaps[token].endswith(_APOSTROPHES) and not originals[token].startswith(_APOSTROPHES):
            surfaces[token] = surfaces[token].removeprefix("'")
        if after.startswith(_APOSTROPHES) and not originals[token].endswith(_APOSTROPHES):
            surfaces[token] = surfaces[token].removesuffix("'")
        if breaks := _LINE_END.findall(originals[token]):
            self._moved_breaks[token] = gaps[token].rstrip(" ") + "".join(breaks)

    @cached_property
    def _interleaved(self) -> list[str]:
        parts = [""] * (2 * len(self.gaps))
        parts[::2], parts[1::2] = self.gaps, self.surfaces
        for token, gap in self._moved_breaks.items():
            parts[2 * token] = gap
        return parts

    def text(self, number: int) -> str:
        """A word that was broken over two lines stands whole on the second."""
        start, end = self.bounds[number : number + 2]
        return "".join(self._interleaved[2 * start : 2 * end]) + self.passage.texts[number].gaps[-1]

    @cached_property
    def changed(self) -> Array:
        """For each token."""
        return np.fromiter(map(ne, self.originals, self.surfaces), bool, len(self.surfaces))

    @property
    def doubtful(self) -> int:
        return int((self.decisions.status == DOUBTFUL).sum())

    @cached_property
    def word_tokens(self) -> Array:
        """The first token of each entry in `columns`."""
        return self.passage.tokens[self.decisions.length > 0]

    @cached_property
    def word_bounds(self) -> list[int]:
        return np.searchsorted(self.word_tokens, self.bounds).tolist()

    @cached_property
    def columns(self) -> WordColumns:
        decisions, readings, tokens = self.decisions, self.decisions.readings, self.word_tokens
        words, spans = decisions.length > 0, self.passage.spans()
        status, lengths = decisions.status[words], decisions.length[words]
        status = np.where((status == UNCHANGED) | (status == CHANGED), self.changed[tokens] * CHANGED, status)
        choices = list(zip(*(readings.choices[n::CHOICES] for n in range(CHOICES)), strict=True))
        return WordColumns(
            picked(self.originals, tokens),
            picked(self.surfaces, tokens),
            spans[tokens, 0],
            spans[tokens + lengths - 1, 1],
            decisions.confidence[words].round(3),
            status.astype(np.uint8),
            picked(choices, readings.types[words]),
            readings.probabilities[words] * (lengths == 1)[:, None],
        )

    def word_places(self, number: int) -> Array:
        """For each entry of one text's columns, its place among that text's tokens."""
        return self.word_tokens[slice(*self.word_bounds[number : number + 2])] - self.bounds[number]

    def columns_of(self, number: int) -> WordColumns:
        own = slice(*self.word_bounds[number : number + 2])
        return WordColumns._make([column[own] for column in self.columns])
