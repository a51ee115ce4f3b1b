"""Finding runs of given words in a text, by a positional inverted index."""

from collections.abc import Sequence

import numpy as np

from varkit.arrays import Array, numbered, picked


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
