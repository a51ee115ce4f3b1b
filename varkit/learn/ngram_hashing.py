"""Letter n-grams and word sequences as 64-bit numbers, so that NumPy can count them: rolling hashes.

Saved models hold these numbers: a change to the arithmetic is a change of the model format. That is why
they stand beside those of `hashing`, which saved normalisers and taggers hold.
"""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from varkit.arrays import SPREAD, Indices, lengths

Hashes = NDArray[np.uint64]
MAX_GRAM = 1000


def _extend_hashes(hashes: Hashes, items: Hashes) -> Hashes:
    mixed = (hashes + items) * SPREAD
    return mixed ^ (mixed >> np.uint64(29))


def _check_size(size: int) -> int:
    """A model file may name any size, and each step is a pass."""
    if size > MAX_GRAM:
        raise ValueError(f"an n-gram has over {MAX_GRAM} items")
    return size


def _letters(words: Sequence[str]) -> tuple[Hashes, Indices]:
    """The words with a space on both sides, end to end, and the word that each letter belongs to."""
    text = "  ".join(["", *words, ""])[1:-1].encode("utf-32-le", "replace")
    return np.frombuffer(text, "<u4").astype(np.uint64), np.repeat(np.arange(len(words)), lengths(words) + 2)


def letter_grams(words: Sequence[str], sizes: Iterable[int]) -> tuple[Indices, Hashes]:
    """Word numbers and their n-grams, which take in the word's edges: ` sc`, `sce`, ..., `ne `."""
    (letters, owners), wanted = _letters(words), set(sizes)
    found_owners, found = [], []
    hashes = np.ones(len(letters), np.uint64)
    for size in range(1, _check_size(max(wanted)) + 1):
        last = letters[size - 1 :]
        hashes = _extend_hashes(hashes[: len(last)], last)
        if size in wanted:
            within = owners[: len(last)] == owners[size - 1 :]
            found_owners.append(owners[: len(last)][within])
            found.append(hashes[within])
    return np.concatenate(found_owners), np.concatenate(found)


def word_hashes(words: Sequence[str]) -> Hashes:
    letters, owners = _letters(words)
    starts = np.searchsorted(owners, np.arange(len(words)))
    places = (np.arange(len(letters)) - starts[owners]).astype(np.uint64)
    return np.add.reduceat(_extend_hashes(_extend_hashes(np.ones_like(letters), letters), places), starts)


def word_grams(tokens: Hashes, owners: Indices, size: int) -> tuple[Indices, Hashes]:
    """Text numbers and their word n-grams."""
    return runs([tokens] * _check_size(size), owners)


def runs(layers: Sequence[Hashes], owners: Indices) -> tuple[Indices, Hashes]:
    """Every run within one owner that takes its first item from the first layer, its second from the second..."""
    count = max(len(owners) - len(layers) + 1, 0)
    hashes = np.ones(count, np.uint64)
    for place, layer in enumerate(layers):
        hashes = _extend_hashes(hashes, layer[place : place + count])
    within = owners[:count] == owners[len(layers) - 1 :]
    return owners[:count][within], hashes[within]


def look_up(vocabulary: Hashes, hashes: Hashes) -> Indices:
    """Each hash's place in the sorted vocabulary, or -1."""
    found = np.full(len(hashes), -1)
    if len(vocabulary):
        order = np.argsort(hashes)  # a search in order stays in the cache
        places = np.minimum(np.searchsorted(vocabulary, hashes[order]), len(vocabulary) - 1)
        found[order] = np.where(vocabulary[places] == hashes[order], places, -1)
    return found
