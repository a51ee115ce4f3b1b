"""Words as arrays, and the few array idioms that let a whole batch of words be searched at once."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from itertools import count
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Item = TypeVar("Item")
SPREAD = np.uint64(0x9E3779B97F4A7C15)  # multiplying by this mixes a number into its high bits


def code_points(words: Sequence[str]) -> Array:
    """A row for each word, with at least one zero after its last letter."""
    width = max(map(len, words), default=0) + 1
    return np.array(words, f"U{width}").view(np.int32).reshape(len(words), width)


def words_of(letters: Array) -> list[str]:
    """The word in each row, whose zeros are skipped."""
    ended = np.column_stack([letters, np.full(len(letters), ord("\n"))]).astype("<u4")
    return ended.compress(ended.ravel() > 0).tobytes().decode("utf-32-le", "surrogatepass").split("\n")[:-1]


def reversed_rows(rows: Array) -> Array:
    """Each back to front, with its padding still at the end."""
    places = np.count_nonzero(rows, axis=1)[:, None] - 1 - np.arange(rows.shape[1])
    return np.where(places >= 0, np.take_along_axis(rows, places.clip(min=0), axis=1), 0)


def lengths(items: Sequence[Sized]) -> Array:
    return np.fromiter(map(len, items), np.int64, len(items))


def letters_of(words: Sequence[str]) -> Array:
    """The code points of all the words in a row, with a zero after each."""
    return np.frombuffer("\0".join([*words, ""]).encode("utf-32-le", "surrogatepass"), "<i4")


def hashes(words: Sequence[str]) -> Array:
    """The same in every process, unlike `hash`."""
    sizes = lengths(words) + 1
    starts = np.cumsum(sizes) - sizes
    places = np.arange(sizes.sum()) - np.repeat(starts, sizes)
    return np.add.reduceat(mixed((places << 21 | letters_of(words)).view(np.uint64)), starts)


def mixed(numbers: Array) -> Array:
    """A hash of each unsigned number."""
    spread = (numbers + np.uint64(1)) * SPREAD
    return (spread ^ (spread >> np.uint64(29))) * SPREAD


def picked(items: Sequence[Item], numbers: Array) -> list[Item]:
    return [items[number] for number in numbers.tolist()]


def spans(starts: Array, sizes: Array) -> tuple[Array, Array]:
    """Every position in every span, after the number of the span that it is in."""
    owners = np.repeat(np.arange(len(sizes)), sizes)
    return owners, np.arange(len(owners)) + (starts - np.cumsum(sizes) + sizes).take(owners)


def starts_of(groups: Array) -> Array:
    """Where each run of equal numbers begins."""
    new = np.ones(len(groups), bool)
    np.not_equal(groups[1:], groups[:-1], out=new[1:])
    return np.flatnonzero(new)


def cheapest(groups: Array, costs: Array, most: int) -> Array:
    """The positions of the lowest costs in each group, by group and then by cost. Costs lie within ±250."""
    # One sort of packed integers is several times as fast as a sort on two keys.
    keys = (groups.astype(np.int64) << 18) + (costs * 512).astype(np.int64) + (1 << 17)
    place_bits, keys = len(keys).bit_length(), keys if keys.itemsize == 8 else keys.astype(np.int64)
    order = np.sort((keys << place_bits) | np.arange(len(keys))) & ((1 << place_bits) - 1)
    ranked = groups.take(order)
    kept = np.ones(len(order), bool)
    kept[most:] = ranked[most:] != ranked[:-most]
    return order.compress(kept)


def distinct(keys: Array) -> tuple[Array, Array]:
    """The distinct keys in order, and each key's place among them."""
    place_bits = len(keys).bit_length()
    if int(keys.max(initial=0)).bit_length() + place_bits > 63:
        return np.unique(keys, return_inverse=True)
    packed = np.sort((keys << place_bits) | np.arange(len(keys)))
    new = np.diff(packed >> place_bits, prepend=-1) != 0
    places = np.empty(len(keys), np.int64)
    places[packed & ((1 << place_bits) - 1)] = np.cumsum(new) - 1
    return packed[new] >> place_bits, places


def batches_by_length(words: Sequence[str], size: int) -> Iterator[Array]:
    """The words' numbers, in batches that need little padding."""
    order = np.argsort(lengths(words), kind="stable")
    return (order[start : start + size] for start in range(0, len(order), size))


def numbered(items: Sequence[str]) -> tuple[list[str], Array]:
    """The distinct items in order of appearance, and the number of each item among them."""
    numbers: dict[str, int] = defaultdict(count().__next__)
    found = np.fromiter(map(numbers.__getitem__, items), np.int64, len(items))
    return list(numbers), found


def batches_up_to(items: Iterable[Item], most: int, size: Callable[[Item], int]) -> Iterator[list[Item]]:
    """The items in order. One that is larger than `most` is a batch of its own."""
    batch: list[Item] = []
    total = 0
    for item in items:
        if batch and total + size(item) > most:
            yield batch
            batch, total = [], 0
        batch.append(item)
        total += size(item)
    if batch:
        yield batch
