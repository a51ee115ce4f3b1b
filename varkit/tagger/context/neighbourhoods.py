"""The second opinion: how often each reading has stood among these neighbours' tags and lemmas."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from varkit.arrays import SPREAD, Array, lengths, mixed, numbered
from varkit.corpus.document import Word
from varkit.learn.counts import HashedCounts
from varkit.learn.hashing import KEY_BITS, hashes
from varkit.tagger.candidates.lexicon import folded_lemma

TAG, LEMMA, BOTH = range(3)
# What is counted of the word itself, and of which neighbours. Each side has the same say.
PATTERNS = (
    (TAG, ()),
    (TAG, ((TAG, -1), (TAG, 1))),
    (TAG, ((TAG, -2), (TAG, -1))),
    (TAG, ((TAG, 1), (TAG, 2))),
    (TAG, ((LEMMA, -1),)),
    (TAG, ((LEMMA, 1),)),
    (LEMMA, ()),
    (LEMMA, ((LEMMA, -1),)),
    (LEMMA, ((LEMMA, 1),)),
    (BOTH, ((LEMMA, -1), (LEMMA, 1))),
)
WEIGHTS = np.array([-0.15, 0.1, 0.05, 0.05, 0.05, 0.05, -0.1, 0.3, 0.3, 0.3], np.float32)
MAX_KEYS = 450_000
REACH = 2


@dataclass(frozen=True)
class Neighbourhoods:
    counts: HashedCounts

    @classmethod
    def of(cls, texts: Sequence[Sequence[Word]]) -> "Neighbourhoods":
        """In a large corpus, what was met once is left out."""
        words = [word for text in texts for word in text]
        (tags, tag_places), (lemmas, places) = numbered([w.tag for w in words]), numbered([w.lemma for w in words])
        own = np.stack([hashes(tags)[tag_places], hashes(list(map(folded_lemma, lemmas)))[places]])
        counts = HashedCounts.of(_keys(surroundings(own, lengths(texts)), own).ravel())
        kept = counts.counts > (len(counts.keys) > MAX_KEYS)
        return cls(HashedCounts(counts.keys[kept], counts.counts[kept]))

    def evidence(self, around: Array, readings: Array) -> Array:
        """A row for each pattern. `readings` are hashes of tags and lemmas, each with a column of `surroundings`."""
        return self.counts.logs(_keys(around, readings).ravel()).reshape(around.shape)


def surroundings(chosen: Array, sizes: Array) -> Array:
    """For each pattern and word, a hash of the neighbours, from the hashes of every word's tag and lemma."""
    places = np.arange(chosen.shape[1]) + REACH * np.repeat(np.arange(len(sizes)), sizes)
    spaced = np.zeros((2, chosen.shape[1] + REACH * (len(sizes) + 1)), np.uint64)
    spaced[:, places + REACH] = chosen
    size = spaced.shape[1] - 2 * REACH
    around = np.repeat(mixed(np.arange(len(PATTERNS), dtype=np.uint64))[:, None], size, axis=1)
    for row, (_, neighbours) in enumerate(PATTERNS):
        for kind, offset in neighbours:
            around[row] += spaced[kind, REACH + offset : REACH + offset + size]
            around[row] *= SPREAD
    return around.take(places, axis=1)


def _keys(around: Array, readings: Array) -> Array:
    """The hashes are well mixed already, so a sum will do."""
    keys = np.vstack([readings, readings.sum(axis=0)]).take([what for what, _ in PATTERNS], axis=0)
    keys += around
    keys >>= np.uint64(64 - KEY_BITS)
    return keys.view(np.int64)
