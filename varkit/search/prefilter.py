"""Blocking: narrowing a corpus's forms, by their spelling keys, to the few that are worth a model's time.

Not `engine.matching.word_index`, whose trie pays off for many forms: this scans a corpus once, for a few seeds.
"""

from collections.abc import Mapping, Sequence

import numpy as np
from rapidfuzz.distance import Indel
from rapidfuzz.process import cdist

from varkit.arrays import Array, distinct, lengths, picked
from varkit.engine.variants.keys import spelling_keys
from varkit.search.index import SearchIndex

MAX_SEEDS = 32
MIN_SIMILARITY = 0.72
MAX_PIECES = 3
LONG = 5  # letters, in a key that is unlikely to stand in another word by chance


class Prefilter:
    """`seeds` are spellings of a word, with weights. Only the heaviest are used."""

    def __init__(self, index: SearchIndex, seeds: Mapping[str, float]) -> None:
        self.index = index
        self.keys = list(filter(None, dict.fromkeys(spelling_keys(sorted(seeds, key=lambda seed: -seeds[seed])))))
        del self.keys[MAX_SEEDS:]

    def similarity(self, keys: Sequence[str]) -> Array:
        """Normalised indel similarity to the nearest seed, or 0 if that is under MIN_SIMILARITY."""
        if not (len(keys) and self.keys):
            return np.zeros(len(keys))
        return cdist(self.keys, keys, scorer=Indel.normalized_similarity, score_cutoff=MIN_SIMILARITY).max(axis=0)

    def similar(self) -> Array:
        """The forms that look like a seed, the most similar and commonest first."""
        similarity = self.similarity(self.index.keys)
        found = np.flatnonzero(similarity)
        return found[np.argsort(-similarity[found] - np.log(self.index.counts[found]) / 50, kind="stable")]

    def containing(self) -> Array:
        """The forms that may be a seed and another word in one, the commonest first."""
        keys, counts, seeds = self.index.keys, self.index.counts, set(self.keys)
        found, words = set[int](), set(picked(keys, np.flatnonzero(counts > 1)))
        edges = tuple(seeds)
        held = [(n, key) for n, key in enumerate(keys) if key.startswith(edges) or key.endswith(edges)]
        for size in set(map(len, seeds)):
            for own, rest in ((slice(size), slice(size, None)), (slice(-size, None), slice(-size))):
                found.update(n for n, key in held if key[own] in seeds and (key[rest] in words or size >= LONG))
        numbers = np.array(sorted(found), np.int64)
        return numbers[np.argsort(-counts[numbers], kind="stable")]

    def split_runs(self) -> tuple[Array, Array]:
        """The first and last tokens of the runs that look like a seed written in pieces."""
        index, beginnings = self.index, {key[:size] for key in self.keys for size in range(1, len(key))}
        lasts = firsts = index.tokens_of(np.flatnonzero(np.fromiter(map(beginnings.__contains__, index.keys), bool)))
        keys, kinds, found = index.keys, index.ids[firsts], []
        for _ in range(MAX_PIECES - 1):
            kept = index.adjoin(lasts)
            firsts, lasts = firsts[kept], lasts[kept] + 1
            pairs, kinds = distinct(kinds[kept] * len(index.forms) + index.ids[lasts])
            before, after = np.divmod(pairs, len(index.forms))
            heads, tails = picked(keys, before), picked(index.keys, after)
            keys = [head + tail.removeprefix(head[-1:]) for head, tail in zip(heads, tails, strict=True)]
            # Each piece must add to the similarity, and by more than one letter might by chance.
            alone = np.maximum(self.similarity(heads), self.similarity(tails))
            similarity = self.similarity(keys)
            similar = (similarity == 1) | ((similarity > alone) & (lengths(keys) >= LONG) & (similarity > 0.8))
            found.append((firsts[similar[kinds]], lasts[similar[kinds]]))
            goes_on = np.array([key in beginnings for key in keys], bool)[kinds]
            firsts, lasts, kinds = firsts[goes_on], lasts[goes_on], kinds[goes_on]
        return np.concatenate([first for first, _ in found]), np.concatenate([last for _, last in found])
