"""A normalised text as a modern pipeline needs it: each token in order, punctuation too, with its substitute."""

from functools import lru_cache

import numpy as np

from varkit.corpus.annotated import with_loose_tokens
from varkit.corpus.passage import ILLEGIBLE_STRETCH
from varkit.historical.projection import SourceToken
from varkit.historical.substitutes import Substitutes
from varkit.normaliser.batch import NormalisedBatch

_MODERN_MARKS = {"/": ",", "¶": "."}


def source_tokens(batch: NormalisedBatch, substitutes: Substitutes) -> list[list[SourceToken]]:
    """For each text of the batch."""
    passage, gaps = batch.passage, batch.gaps
    spans, numbers = passage.spans().tolist(), dict(zip(passage.tokens.tolist(), range(len(passage)), strict=True))
    read = list(zip(substitutes.words, substitutes.lemmas.tolist(), substitutes.probabilities.tolist(), strict=True))
    lengths, texts = batch.decisions.length.tolist(), []
    for split, first, last in zip(passage.texts, batch.bounds, batch.bounds[1:], strict=False):
        words: list[SourceToken] = []
        end, has_marks = 0, split.given_spans is None
        for token in range(first, last):
            number = numbers.get(token)
            if number is not None and not lengths[number]:
                continue
            gap, form, norm = gaps[token], batch.originals[token], batch.surfaces[token]
            if has_marks and gap != " ":
                gap = _add_marks(words, gap, end)
            start, end = spans[token][0], spans[token + (0 if number is None else lengths[number] - 1)][1]
            reading = (_MODERN_MARKS.get(form, form), form, 1.0) if number is None else read[number]
            words.append(SourceToken(form, start, end, _breaks_line(gap), norm, *reading))
        if has_marks:
            _add_marks(words, split.gaps[-1], end)
        texts.append(words)
    return texts


def _add_marks(words: list[SourceToken], gap: str, offset: int) -> str:
    """The normaliser leaves the punctuation of raw text between the words. Returns what follows the last mark."""
    done = 0
    for start, end in _marks_in(gap):
        mark, where = gap[start:end], (offset + start, offset + end, _breaks_line(gap[done:start]))
        words.append(SourceToken(mark, *where, mark, _MODERN_MARKS.get(mark, mark), mark))
        done = end
    return gap[done:]


@lru_cache(256)
def _marks_in(gap: str) -> list[list[int]]:
    illegible = np.array([found.span() for found in ILLEGIBLE_STRETCH.finditer(gap)], np.int64)
    return with_loose_tokens(gap, illegible.reshape(-1, 2))[0].tolist()


def _breaks_line(gap: str) -> bool:
    return "\n" in gap or "\r" in gap
