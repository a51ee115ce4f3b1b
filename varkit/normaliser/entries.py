"""Finding the entries of a user's list in a text. An entry may be several words, and hold punctuation."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

import numpy as np

from varkit.corpus.passage import Passage
from varkit.corpus.tokens import cut_at_words
from varkit.normaliser.phrases import PhraseIndex


def find_entries(passage: Passage, entries: Iterable[str]) -> Iterator[tuple[str, int, list[int]]]:
    """Each folded entry with its number of words and where it starts, the shortest first. An *s* is also a long *s*."""
    plain = [form.replace("ſ", "s") for form in passage.folded]
    phrases = PhraseIndex(plain, passage.ids, passage.first < np.arange(len(passage)))
    for entry in sorted(entries, key=lambda entry: (len(entry), "ſ" in entry)):
        whole = entry.replace("ſ", "s")
        if whole in phrases.numbers:  # as one token
            yield entry, 1, phrases.find([whole])
        parts = [whole] if whole.isalpha() else cut_at_words(whole)
        if words := parts[1::2] if parts != ["", whole, ""] else []:
            marks = [gap.strip() for gap in parts[2:-1:2]]
            yield (
                entry,
                len(words),
                [start for start in phrases.find(words) if _marks(passage, start, len(words)) == marks],
            )


def _marks(passage: Passage, start: int, size: int) -> list[str]:
    """The punctuation between these words, whether it was given as tokens or not."""
    tokens, marks = passage.tokens[start : start + size].tolist(), []
    for first, second in pairwise(tokens):
        between = [passage.written[number] for number in passage.token_ids[first + 1 : second]]
        marks.append("".join(between or passage.before[second].split()))
    return marks


def without_shared_marks(entry: str, word: str) -> str:
    """The text keeps its own stop after *&c.*, so *etc.* must not bring another."""
    return word.removesuffix(cut_at_words(entry)[-1]) or word
