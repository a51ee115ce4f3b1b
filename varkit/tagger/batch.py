"""Tagging several texts at once, and putting the answers back beside what was written."""

from collections.abc import Sequence
from functools import cached_property
from itertools import chain, pairwise

import numpy as np

from varkit.arrays import Array, lengths, numbered, picked
from varkit.corpus.document import Reading
from varkit.corpus.split import Split
from varkit.corpus.tagged import TaggedWord
from varkit.tagger.analyses import ALONE, Analyses
from varkit.tagger.separation.pieces import Pieces, words_of


class TaggedBatch:
    """`pieces` are the texts' tokens, or parts of them, and `analyses` are set once `texts` have been read."""

    analyses: Analyses

    def __init__(self, sources: Sequence[str], splits: Sequence[Split], pieces: Pieces) -> None:
        self.sources, self.splits, self.pieces = sources, splits, pieces
        self.forms, self.firsts = words_of(pieces, pieces.ends())
        self.bounds: list[int] = np.searchsorted(pieces.texts[self.firsts], np.arange(len(splits) + 1)).tolist()
        self.texts = [self.forms[start:end] for start, end in pairwise(self.bounds)]

    def plain(self, text: int) -> tuple[list[str], list[str], list[str]]:
        own, (tags, lemmas) = slice(*self.bounds[text : text + 2]), self.analyses.chosen
        return self.texts[text], tags[own], lemmas[own]

    @cached_property
    def tokens(self) -> Array:
        return self.pieces.tokens()

    @cached_property
    def _begins_line(self) -> Array:
        gaps, places = numbered(list(chain.from_iterable(split.gaps[:-1] for split in self.splits)))
        breaks = np.array(["\n" in gap or "\r" in gap for gap in gaps], bool)[places]
        # A line that begins within a word begins with the next one.
        return np.diff(np.cumsum(breaks)[self.tokens[self.firsts]], prepend=0) > 0

    def line_starts(self, text: int) -> list[int]:
        start, end = self.bounds[text : text + 2]
        return [0, *(np.flatnonzero(self._begins_line[start + 1 : end]) + 1).tolist()] if end > start else []

    @cached_property
    def spans(self) -> Array:
        """(words, 4): a word's start and end in its text, and those of what stands between the scribe's spaces."""
        tokens = np.concatenate([np.zeros((0, 2), np.int64), *map(Split.spans, self.splits)])[self.tokens]
        sizes, is_cut = lengths(self.pieces.segments), ~self.pieces.written
        before = np.cumsum(sizes) - sizes
        starts = tokens[:, 0] + before - before[np.searchsorted(self.tokens, self.tokens)]
        ends = np.where(is_cut, starts + sizes, tokens[:, 1])
        lasts = np.append(self.firsts, [len(sizes)])[1:] - 1
        return np.column_stack([starts[self.firsts], ends[lasts], tokens[self.firsts, 0], tokens[lasts, 1]])

    def words(self, text: int) -> list[TaggedWord]:
        (start, end), found, source = self.bounds[text : text + 2], self.analyses, self.sources[text]
        own = slice(found.bounds[start], found.bounds[end])
        names = picked(found.tag_names, found.tags[own]), picked(found.lemma_names, found.lemmas[own])
        readings = tuple(map(Reading, *names, round_down(found.probabilities[own]).tolist()))
        bounds = pairwise((found.bounds[start : end + 1] - own.start).tolist())
        wholes = [ALONE] * (end - start) if found.wholes is None else found.wholes[start:end].tolist()
        return [
            TaggedWord(
                form,
                readings[first].tag,
                readings[first].lemma,
                readings[first].probability,
                source[written_start:written_end],
                word_start,
                word_end,
                readings[first:last],
                None if whole == ALONE else whole - start,
            )
            for form, (first, last), (word_start, word_end, written_start, written_end), whole in zip(
                self.texts[text], bounds, self.spans[start:end].tolist(), wholes, strict=True
            )
        ]

    def layers(self, text: int) -> dict[str, list[str]]:
        return {}


def round_down(probabilities: Array) -> Array:
    """Downwards, so that they never add up to more than 1."""
    return np.floor(probabilities.astype(np.float64) * 10_000 + 1e-3) / 10_000
