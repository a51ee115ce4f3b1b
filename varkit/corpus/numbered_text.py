"""Texts as an array of word types. Only distinct chunks, the stretches between spaces, are tokenised and folded."""

from collections.abc import Sequence

import numpy as np

from varkit.arrays import Array, lengths, numbered, picked, spans
from varkit.corpus.runs import kinds_of, mended, runs_and_lines, short_letters
from varkit.corpus.tokens import cut_at_words, fold_all, is_word

BETWEEN = "\n\n"  # texts; no word is broken over an empty line


class NumberedText:
    """Token `n` is `forms[ids[n]]`, and text `t` has the tokens from `bounds[t]` to `bounds[t + 1]`. Punctuation is no
    token. Forms are folded, and numbered in order of appearance.

    `source` is all the texts in a row, each from its place in `offsets`. Its runs are what `str.split` gives, and a
    chunk is a run, or two if a word is broken over a line. The chunk at `chunk_starts[c]` is `chunks[chunk_ids[c]]`.
    `words` are those of the distinct `chunks` as written, `chunk_sizes` of each, and `in_chunk` (2, words) says where
    in its chunk each starts and ends. Token `n` is `words[word_of[n]]`, in the chunk at `chunk_starts[chunk_of[n]]`.
    """

    def __init__(self, texts: Sequence[str]) -> None:
        self.source = BETWEEN.join([*texts, ""])
        self.offsets = np.append([0], np.cumsum(lengths(texts) + len(BETWEEN)))
        letters = short_letters(self.source)
        self.run_starts, self.run_ends, self.line_ends = runs_and_lines(letters)
        self.chunk_starts, ends = mended(self.source, letters, self.run_starts, self.run_ends)
        self.chunk_ids, firsts = kinds_of(letters, self.chunk_starts, ends)
        self.chunks = self.between(self.chunk_starts[firsts], ends[firsts])
        self.words, self.chunk_sizes, self.in_chunk = _tokenised(self.chunks)
        first_words = np.cumsum(self.chunk_sizes) - self.chunk_sizes
        self.chunk_of, self.word_of = spans(first_words.take(self.chunk_ids), self.chunk_sizes.take(self.chunk_ids))
        self.forms, self.word_ids = numbered(fold_all(self.words))
        self.ids = self.word_ids.take(self.word_of)
        self.bounds = np.searchsorted(self.chunk_of, np.searchsorted(self.chunk_starts, self.offsets))

    def __len__(self) -> int:
        return len(self.ids)

    def between(self, starts: Array, ends: Array) -> list[str]:
        return [self.source[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]


def _tokenised(chunks: list[str]) -> tuple[list[str], Array, Array]:
    """The words of all the chunks in order; how many each chunk holds; and their starts and ends in their chunks."""
    widths, is_plain = lengths(chunks), np.fromiter(map(str.isalpha, chunks), bool, len(chunks))
    plain, others = np.flatnonzero(is_plain), np.flatnonzero(~is_plain)
    parts = cut_at_words(BETWEEN.join([*picked(chunks, others), ""]))
    edges = np.cumsum(lengths(parts))[:-1].reshape(-1, 2)
    firsts = np.cumsum(widths[others] + len(BETWEEN)) - widths[others] - len(BETWEEN)
    owners = np.searchsorted(firsts, edges[:, 0], side="right") - 1
    words, rows = picked(chunks, plain) + parts[1::2], np.append(plain, others[owners])
    in_chunk = np.hstack([np.stack([0 * plain, widths[plain]]), edges.T - firsts[owners]])
    legible = np.append(np.ones(len(plain), bool), np.fromiter(map(is_word, parts[1::2]), bool)).nonzero()[0]
    order = legible[np.argsort(rows[legible], kind="stable")]
    return picked(words, order), np.bincount(rows[order], minlength=len(chunks)), in_chunk[:, order]
