"""The second opinion: how often each reading has stood among these neighbours' tags and lemmas."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from varkit.corpus.document import Word
from varkit.engine.arrays import Array, hashes, lengths, numbered
from varkit.tagger.lexicon import folded_lemma
from varkit.tagger.tallies import Counts, joint

TAG, LEMMA = range(2)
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
    (None, ((LEMMA, -1), (LEMMA, 1))),
)
WEIGHTS = np.array([-0.15, 0.1, 0.05, 0.05, 0.05, 0.05, -0.1, 0.3, 0.3, 0.3], np.float32)
MAX_KEYS = 450_000
REACH = 2


@dataclass(frozen=True)
class Neighbourhoods:
    counts: Counts

    @classmethod
    def of(cls, texts: Sequence[Sequence[Word]]) -> "Neighbourhoods":
        """In a large corpus, what was met once is left out."""
        words = [word for text in texts for word in text]
        (tags, tag_places), (lemmas, places) = numbered([w.tag for w in words]), numbered([w.lemma for w in words])
        own = np.stack([hashes(tags)[tag_places], hashes(list(map(folded_lemma, lemmas)))[places]])
        counts = Counts.of(_keys(own, lengths(texts), np.arange(len(words)), own).ravel())
        kept = counts.counts > (len(counts.keys) > MAX_KEYS)
        return cls(Counts(counts.keys[kept], counts.counts[kept]))

    def evidence(self, chosen: Array, sizes: Array, rows: Array, readings: Array) -> Array:
        """`chosen` has the hashes of every word's likeliest tag and lemma, and `readings` those to judge at `rows`."""
        return self.counts.logs(_keys(chosen, sizes, rows, readings).ravel()).reshape(len(PATTERNS), -1).T


def _keys(chosen: Array, sizes: Array, rows: Array, readings: Array) -> Array:
    places = np.arange(chosen.shape[1]) + REACH * (np.repeat(np.arange(len(sizes)), sizes) + 1)
    spaced = np.zeros((2, chosen.shape[1] + REACH * (len(sizes) + 1)), np.uint64)
    spaced[:, places] = chosen
    places = places.take(rows)
    own = {TAG: readings[TAG], LEMMA: readings[LEMMA], None: readings[TAG] + readings[LEMMA]}
    return np.stack(
        [
            joint(number, own[what], *(spaced[kind].take(places + offset) for kind, offset in neighbours))
            for number, (what, neighbours) in enumerate(PATTERNS)
        ]
    )
