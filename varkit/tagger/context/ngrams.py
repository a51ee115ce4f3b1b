"""Tag and lemma n-gram counts: how often a reading has stood among these neighbours in the training corpus."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from varkit.arrays import SPREAD, Array, lengths, mixed, numbered
from varkit.corpus.document import Word
from varkit.learn.counts import HashedCounts
from varkit.learn.hashing import KEY_BITS, hashes
from varkit.tagger.candidates.lexicon import folded_lemma

TAG, LEMMA, BOTH = range(3)
# Feature templates: what is counted of the word itself, of which neighbours, and the weight before training.
TEMPLATES = {
    "tag": (TAG, (), -0.3),
    "tag between tags": (TAG, ((TAG, -1), (TAG, 1)), 0.2),
    "tag after tags": (TAG, ((TAG, -2), (TAG, -1)), 0.1),
    "tag before tags": (TAG, ((TAG, 1), (TAG, 2)), 0.1),
    "tag after lemma": (TAG, ((LEMMA, -1),), 0.1),
    "tag before lemma": (TAG, ((LEMMA, 1),), 0.1),
    "lemma": (LEMMA, (), -0.2),
    "lemma after lemma": (LEMMA, ((LEMMA, -1),), 0.6),
    "lemma before lemma": (LEMMA, ((LEMMA, 1),), 0.6),
    "reading between lemmas": (BOTH, ((LEMMA, -1), (LEMMA, 1)), 0.6),
}
MAX_KEYS = 450_000
REACH = 2


@dataclass(frozen=True)
class ContextNGrams:
    counts: HashedCounts

    @classmethod
    def of(cls, texts: Sequence[Sequence[Word]]) -> "ContextNGrams":
        """In a large corpus, what was met once is left out."""
        words = [word for text in texts for word in text]
        (tags, tag_places), (lemmas, places) = numbered([w.tag for w in words]), numbered([w.lemma for w in words])
        own = np.stack([hashes(tags)[tag_places], hashes(list(map(folded_lemma, lemmas)))[places]])
        counts = HashedCounts.of(_keys(context_hashes(own, lengths(texts)), own).ravel())
        kept = counts.counts > (len(counts.keys) > MAX_KEYS)
        return cls(HashedCounts(counts.keys[kept], counts.counts[kept]))

    def log_counts(self, contexts: Array, readings: Array) -> Array:
        """(templates, readings), from `context_hashes` of that shape and the tags' and lemmas' hashes (2, readings)."""
        return self.counts.log_counts(_keys(contexts, readings).ravel()).reshape(contexts.shape)


def context_hashes(chosen: Array, sizes: Array) -> Array:
    """(templates, words): a hash of the neighbours, from the hashes (2, words) of each word's tag and lemma."""
    places = np.arange(chosen.shape[1]) + REACH * np.repeat(np.arange(len(sizes)), sizes)
    padded = np.zeros((2, chosen.shape[1] + REACH * (len(sizes) + 1)), np.uint64)
    padded[:, places + REACH] = chosen
    size = padded.shape[1] - 2 * REACH
    contexts = np.repeat(mixed(np.arange(len(TEMPLATES), dtype=np.uint64))[:, None], size, axis=1)
    for row, (_, neighbours, _) in enumerate(TEMPLATES.values()):
        for kind, offset in neighbours:
            contexts[row] += padded[kind, REACH + offset : REACH + offset + size]
            contexts[row] *= SPREAD
    return contexts.take(places, axis=1)


def _keys(contexts: Array, readings: Array) -> Array:
    """The hashes are well mixed already, so a sum will do."""
    keys = np.vstack([readings, readings.sum(axis=0)]).take([what for what, *_ in TEMPLATES.values()], axis=0)
    keys += contexts
    keys >>= np.uint64(64 - KEY_BITS)
    return keys.view(np.int64)
