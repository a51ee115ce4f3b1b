"""Finding runs of words in a text by a positional inverted index, such as the entries of a user's list."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

import numpy as np

from varkit.arrays import Array, numbered, picked
from varkit.corpus.passage import Passage
from varkit.corpus.tokens import cut_at_words


class PhraseIndex:
    def __init__(self, words: Sequence[str], ids: Array, continues: Array) -> None:
        """`ids` number the text among `words`, and `continues` says which words may follow another in a phrase."""
        in_use, numbers = np.bincount(ids, minlength=len(words)).nonzero()[0], np.zeros(len(words), np.int64)
        distinct, numbers[in_use] = numbered(picked(words, in_use))
        self.numbers = dict(zip(distinct, range(len(distinct)), strict=True))
        self.ids, self.continues = numbers[ids], continues
        self.order = np.sort(self.ids << 32 | np.arange(len(ids))) & 0xFFFFFFFF
        self.bounds = np.append([0], np.cumsum(np.bincount(self.ids, minlength=len(distinct))))

    def find(self, phrase: Sequence[str]) -> list[int]:
        """Where it starts."""
        if not all(word in self.numbers for word in phrase):
            return []
        first, *rest = (self.numbers[word] for word in phrase)
        starts = self.order[self.bounds[first] : self.bounds[first + 1]]
        starts = starts[starts + len(rest) < len(self.ids)]
        for offset, number in enumerate(rest, 1):
            starts = starts[(self.ids[starts + offset] == number) & self.continues[starts + offset]]
        return starts.tolist()


def find_entries(passage: Passage, entries: Iterable[str]) -> Iterator[tuple[str, int, list[int]]]:
    """Each folded entry with its number of words and where it starts, the shortest first. An entry may hold
    punctuation, and its *s* is also a long *s*."""
    plain = [form.replace("ſ", "s") for form in passage.folded]
    phrases = PhraseIndex(plain, passage.ids, passage.first < np.arange(len(passage)))
    for entry in sorted(entries, key=lambda entry: (len(entry), "ſ" in entry)):
        whole = entry.replace("ſ", "s")
        if whole in phrases.numbers:  # as one token
            yield entry, 1, phrases.find([whole])
        parts = [whole] if whole.isalpha() else cut_at_words(whole)
        if words := parts[1::2] if parts != ["", whole, ""] else []:
            marks = [gap.strip() for gap in parts[2:-1:2]]
            starts = [start for start in phrases.find(words) if _marks(passage, start, len(words)) == marks]
            yield entry, len(words), starts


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
