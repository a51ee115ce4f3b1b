"""The stretches between a text's spaces, found and numbered without making a string of each."""

import numpy as np

from varkit.corpus.tokens import BREAK_MARKS, MAX_WORD_LENGTH, chunks
from varkit.engine.arrays import SPREAD, Array, distinct, letters_of

_LAST_SPACE = 0x3000
_PACKED = 4  # letters in a number
_MASKS = np.array([(1 << 16 * size) - 1 for size in range(_PACKED + 1)], np.uint64)
BLOCK = 1 << 15  # runs; NumPy is several times as fast on what fits the processor's cache


def short_letters(source: str) -> Array:
    """Two bytes for each character, and some padding. Those beyond them share the numbers that no character has."""
    letters = np.frombuffer((source + " " * _PACKED).encode("utf-16-le", "surrogatepass"), "<u2")
    if len(letters) == len(source) + _PACKED:
        return letters
    wide = letters_of([source + " " * _PACKED])[:-1]
    return np.where(wide > 0xFFFF, 0xD800 + wide % 2039, wide).astype("<u2")


def runs_between_spaces(letters: Array) -> tuple[Array, Array]:
    """Their starts and ends. Spaces are those of `str.split`."""
    is_space = letters == ord(" ")
    others = np.flatnonzero((letters - np.uint16(ord(" "))) > np.uint16(ord("~") - ord(" ")))
    spaces = np.array([chr(code).isspace() for code in range(_LAST_SPACE + 2)])
    is_space[others] = spaces.take(letters.take(others), mode="clip")
    edges = np.flatnonzero(np.diff(is_space, prepend=True))
    return edges[::2], edges[1::2]


def line_ends(letters: Array) -> Array:
    marks = np.flatnonzero(letters <= ord("\r"))
    own, following = letters[marks], letters[marks + 1]
    return marks[(own == ord("\n")) | ((own == ord("\r")) & (following != ord("\n")))]


def mended(source: str, letters: Array, starts: Array, ends: Array) -> tuple[Array, Array]:
    """With a word that is broken over two lines as one run."""
    is_mark = np.zeros(1 << 16, bool)
    is_mark[list(map(ord, BREAK_MARKS))] = True
    marked = np.flatnonzero(is_mark.take(letters.take(ends[:-1] - 1)))
    gaps = zip((ends[marked] - 1).tolist(), (starts[marked + 1] + 1).tolist(), strict=True)
    broken = marked[np.array([len(chunks(source[start:end])) == 1 for start, end in gaps], bool)]
    return (np.delete(starts, broken + 1), np.delete(ends, broken)) if len(broken) else (starts, ends)


def kinds_of(letters: Array, starts: Array, ends: Array) -> tuple[Array, Array]:
    """A number for each run, and a run for each number. Runs with one number have the same letters."""
    packed = np.ndarray(len(letters) - _PACKED + 1, "<u8", letters, strides=(2,))
    hashes = np.empty(len(starts), np.uint64)
    for block in (slice(first, first + BLOCK) for first in range(0, len(starts), BLOCK)):
        hashes[block] = _hashes(packed, starts[block], ends[block])
    shortened, kinds = distinct((hashes >> np.uint64(len(hashes).bit_length() + 1)).view(np.int64))
    examples = np.empty(len(shortened), np.int64)
    examples[kinds] = np.arange(len(kinds))
    # Runs that agree only in the shortened hash, or are too long to hash, are each a kind of their own.
    odd = np.flatnonzero((hashes.take(examples).take(kinds) != hashes) | (ends - starts > MAX_WORD_LENGTH))
    kinds[odd] = len(examples) + np.arange(len(odd))
    return kinds, np.append(examples, odd)


def _hashes(packed: Array, places: Array, ends: Array) -> Array:
    left = np.minimum(ends - places, MAX_WORD_LENGTH)
    hashes, rows = np.empty(len(left), np.uint64), np.arange(len(left))
    own = left.astype(np.uint64) * SPREAD
    while len(rows):
        own = (own ^ (own >> np.uint64(29)) ^ (packed[places] & _MASKS.take(left, mode="clip"))) * SPREAD
        hashes[rows] = own = (own ^ (own >> np.uint64(32))) * SPREAD
        longer = np.flatnonzero(left > _PACKED)
        rows, own, places, left = rows[longer], own[longer], places[longer] + _PACKED, left[longer] - _PACKED
    return hashes
