"""The stretches between a text's spaces, found and numbered without making a string of each."""

import numpy as np

from varkit.arrays import SPREAD, Array, letters_of, mixed
from varkit.corpus.tokens import BREAK_MARKS, MAX_WORD_LENGTH, chunks

_IS_SPACE = np.char.isspace(np.arange(0x3002, dtype=np.uint32).view("U1"))  # up to just past the last space
_PACKED = 4  # letters in a number
_MASKS = np.array([(1 << 16 * size) - 1 for size in range(_PACKED + 1)], np.uint64)
BLOCK = 1 << 15  # runs; NumPy is several times as fast on what fits the processor's cache
LETTER_BLOCK = 8 * BLOCK


def _blocks(length: int, size: int) -> list[slice]:
    return [slice(first, first + size) for first in range(0, max(length, 1), size)]


def short_letters(source: str) -> Array:
    """Two bytes for each character, and some padding. Those beyond them share the numbers that no character has."""
    letters = np.full(len(source) + _PACKED, ord(" "), "<u2")
    for block in _blocks(len(source), LETTER_BLOCK):
        part = source[block]
        own = np.frombuffer(part.encode("utf-16-le", "surrogatepass"), "<u2")
        if len(own) != len(part):
            wide = letters_of([part])[:-1]
            own = np.where(wide > 0xFFFF, 0xD800 + wide % 2039, wide)
        letters[:-_PACKED][block] = own
    return letters


def runs_and_lines(letters: Array) -> tuple[Array, Array, Array]:
    """Where the runs start and end, and where the lines end. Spaces are those of `str.split`."""
    edges, marks, after_space = [], [], True
    for block in _blocks(len(letters), LETTER_BLOCK):
        own = letters[block]
        is_space = own == ord(" ")
        others = np.flatnonzero((own - np.uint16(ord(" "))) > np.uint16(ord("~") - ord(" ")))
        codes = own.take(others)
        is_space[others] = _IS_SPACE.take(codes, mode="clip")
        edges.append(np.flatnonzero(np.diff(is_space, prepend=after_space)) + block.start)
        marks.append(others[(codes == ord("\n")) | (codes == ord("\r"))] + block.start)
        after_space = is_space[-1]
    places, breaks = np.concatenate(edges), np.concatenate(marks)
    return places[::2], places[1::2], breaks[(letters[breaks] == ord("\n")) | (letters[breaks + 1] != ord("\n"))]


def mended(source: str, letters: Array, starts: Array, ends: Array) -> tuple[Array, Array]:
    """With a word that is broken over two lines as one run."""
    is_mark = np.zeros(1 << 16, bool)
    is_mark[list(map(ord, BREAK_MARKS))] = True
    marked = np.flatnonzero(is_mark.take(letters.take(ends[:-1] - 1)))
    gaps = zip((ends[marked] - 1).tolist(), (starts[marked + 1] + 1).tolist(), strict=True)
    broken = marked[np.array([len(chunks(source[start:end])) == 1 for start, end in gaps], bool)]
    return (np.delete(starts, broken + 1), np.delete(ends, broken)) if len(broken) else (starts, ends)


def kinds_of(letters: Array, starts: Array, ends: Array) -> tuple[Array, Array]:
    """A number for each run, in order of appearance, and the first run of each number. Equal runs get one number."""
    packed = np.ndarray(len(letters) - _PACKED + 1, "<u8", letters, strides=(2,))
    hashes = np.empty(len(starts), np.uint64)
    for block in _blocks(len(starts), BLOCK):
        hashes[block] = _hashes(packed, starts[block], ends[block])
        # A run that is too long to hash is a kind of its own.
        long = block.start + np.flatnonzero(ends[block] - starts[block] > MAX_WORD_LENGTH)
        hashes[long] ^= mixed(long.view(np.uint64))
    # Each run writes itself in a table, at its hash, and then reads there. Sorting is left to those that find another.
    bits = max(len(hashes).bit_length() - 1, 1)
    table, shift = np.empty(1 << bits, np.int32), np.uint64(64 - bits)
    kinds, strays = np.empty(len(hashes), np.int64), []
    for block in reversed(_blocks(len(hashes), BLOCK)):  # the last value to be assigned stays
        table[(hashes[block] >> shift).view(np.int64)[::-1]] = np.arange(*block.indices(len(hashes)))[::-1]
    for block in _blocks(len(hashes), BLOCK):
        kinds[block] = table.take((hashes[block] >> shift).view(np.int64))
        strays.append(block.start + np.flatnonzero(hashes.take(kinds[block]) != hashes[block]))
    others = np.concatenate(strays)
    _, firsts, places = np.unique(hashes[others], return_index=True, return_inverse=True)
    kinds[others] = others[firsts][places]
    is_example = np.zeros(len(kinds), bool)
    is_example[kinds] = True
    examples = np.flatnonzero(is_example)
    numbers = hashes.view(np.int64)  # their memory is free now
    numbers[examples] = np.arange(len(examples))
    return numbers.take(kinds, out=kinds, mode="clip"), examples


def _hashes(packed: Array, places: Array, ends: Array) -> Array:
    """Not `learn.hashing`, which models fix: this reads four letters at a step, for every token of a corpus."""
    left = np.minimum(ends - places, MAX_WORD_LENGTH)
    hashes, rows = np.empty(len(left), np.uint64), np.arange(len(left))
    own = left.astype(np.uint64) * SPREAD
    while len(rows):
        own = (own ^ (own >> np.uint64(29)) ^ (packed[places] & _MASKS.take(left, mode="clip"))) * SPREAD
        hashes[rows] = own = (own ^ (own >> np.uint64(32))) * SPREAD
        longer = np.flatnonzero(left > _PACKED)
        rows, own, places, left = rows[longer], own[longer], places[longer] + _PACKED, left[longer] - _PACKED
    return hashes
