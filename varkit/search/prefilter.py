"""Narrowing a corpus's forms to the few that are worth a model's time. It must be quick, and may be generous."""

from collections.abc import Mapping, Sequence

import numpy as np
from rapidfuzz.distance import Indel
from rapidfuzz.process import cdist

from varkit.arrays import Array, distinct, lengths, picked
from varkit.engine.variants.keys import spelling_keys
from varkit.search.text import Text

MAX_SEEDS = 32
MIN_LIKENESS = 0.72
MAX_PIECES = 3
LONG = 5  # letters, in a key that is unlikely to stand in another word by chance


class Prefilter:
    """`seeds` are spellings of a word, with any measure of how much each matters."""

    def __init__(self, text: Text, seeds: Mapping[str, float]) -> None:
        self.text = text
        self.keys = list(filter(None, dict.fromkeys(spelling_keys(sorted(seeds, key=lambda seed: -seeds[seed])))))
        del self.keys[MAX_SEEDS:]

    def likeness(self, keys: Sequence[str]) -> Array:
        """To the nearest seed, from 0 to 1; and 0 for all that are too unlike."""
        if not (len(keys) and self.keys):
            return np.zeros(len(keys))
        return cdist(self.keys, keys, scorer=Indel.normalized_similarity, score_cutoff=MIN_LIKENESS).max(axis=0)

    def alike(self) -> Array:
        """The forms that look like a seed, the likest and commonest first."""
        likeness = self.likeness(self.text.keys)
        found = np.flatnonzero(likeness * self.text.counts)
        return found[np.argsort(-likeness[found] - np.log(self.text.counts[found]) / 50, kind="stable")]

    def holding(self) -> Array:
        """The forms that may be a seed and another word in one, the commonest first."""
        keys, counts, seeds = self.text.keys, self.text.counts, set(self.keys)
        found, words = set[int](), set(picked(keys, np.flatnonzero(counts > 1)))
        edges = tuple(seeds)
        held = [(n, key) for n, key in enumerate(keys) if key.startswith(edges) or key.endswith(edges)]
        for size in set(map(len, seeds)):
            for own, rest in ((slice(size), slice(size, None)), (slice(-size, None), slice(-size))):
                found.update(n for n, key in held if key[own] in seeds and (key[rest] in words or size >= LONG))
        numbers = np.array(sorted(found), np.int64)
        return numbers[np.argsort(-counts[numbers], kind="stable")]

    def apart(self) -> tuple[Array, Array]:
        """The first and last tokens of the runs that look like a seed written in pieces."""
        text, beginnings = self.text, {key[:size] for key in self.keys for size in range(1, len(key))}
        lasts = firsts = text.tokens_of(np.flatnonzero(np.fromiter(map(beginnings.__contains__, text.keys), bool)))
        keys, kinds, found = text.keys, text.ids[firsts], []
        for _ in range(MAX_PIECES - 1):
            kept = text.adjoin(lasts)
            firsts, lasts = firsts[kept], lasts[kept] + 1
            pairs, kinds = distinct(kinds[kept] * len(text.forms) + text.ids[lasts])
            before, after = np.divmod(pairs, len(text.forms))
            heads, tails = picked(keys, before), picked(text.keys, after)
            keys = [head + tail.removeprefix(head[-1:]) for head, tail in zip(heads, tails, strict=True)]
            # Each piece must add to the likeness, and by more than a letter's chance.
            alone = np.maximum(self.likeness(heads), self.likeness(tails))
            likeness = self.likeness(keys)
            alike = (likeness == 1) | ((likeness > alone) & (lengths(keys) >= LONG) & (likeness > 0.8))
            found.append((firsts[alike[kinds]], lasts[alike[kinds]]))
            goes_on = np.array([key in beginnings for key in keys], bool)[kinds]
            firsts, lasts, kinds = firsts[goes_on], lasts[goes_on], kinds[goes_on]
        return np.concatenate([first for first, _ in found]), np.concatenate([last for _, last in found])
