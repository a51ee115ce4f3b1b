"""Words as arrays, and the few array idioms that let a whole batch of words be searched at once."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence, Sized
from itertools import count
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Item = TypeVar("Item")
Key = TypeVar("Key", bound=Hashable)
SPREAD = np.uint64(0x9E3779B97F4A7C15)  # multiplying by this mixes a number into its high bits
Floats = NDArray[np.floating[Any]]
Mask = NDArray[np.bool_]
Indices = NDArray[np.intp]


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
    return rows.take(places + np.arange(0, rows.size, rows.shape[1])[:, None]) * (places >= 0)


def lengths(items: Sequence[Sized]) -> Array:
    return np.fromiter(map(len, items), np.int64, len(items))


def letters_of(words: Sequence[str]) -> Array:
    """The code points of all the words in a row, with a zero after each."""
    return np.frombuffer("\0".join([*words, ""]).encode("utf-32-le", "surrogatepass"), "<i4")


def mixed(numbers: Array) -> Array:
    """A multiply-xorshift hash of each unsigned number. Saved models hold its results."""
    spread = (numbers + np.uint64(1)) * SPREAD
    return (spread ^ (spread >> np.uint64(29))) * SPREAD


def picked(items: Sequence[Item], numbers: Array) -> list[Item]:
    return [items[number] for number in numbers.tolist()]


def spans(starts: Array, sizes: Array) -> tuple[Array, Array]:
    """Every position in every span, after the number of the span that it is in."""
    owners = np.arange(len(sizes)).repeat(sizes)
    return owners, np.arange(len(owners)) + (starts - sizes.cumsum() + sizes).take(owners)


def starts_of(groups: Array) -> Array:
    """Where each run of equal numbers begins."""
    new = np.empty(len(groups), bool)
    new[:1], new[1:] = True, groups[1:] != groups[:-1]
    return new.nonzero()[0]


def above_least(groups: Array, costs: Array, count: int) -> Array:
    """How far each cost is above the lowest in its group, of which there are `count`."""
    least = np.empty(count, costs.dtype)
    least[groups] = costs
    np.minimum.at(least, groups, costs)
    return costs - least.take(groups)


def by_cost(groups: Array, costs: Array) -> Array:
    """All the positions, by group and then by cost. Costs lie within ±250."""
    # One sort of packed integers is several times as fast as a sort on two keys.
    keys = (groups.astype(np.int64, copy=False) << 18) + (costs * 512).astype(np.int64) + (1 << 17)
    place_bits = len(keys).bit_length()
    keys <<= place_bits
    keys |= np.arange(len(keys))
    keys.sort()
    return keys & ((1 << place_bits) - 1)


def among_first(groups: Array, most: int) -> Array:
    """Which are among the first `most` of their run of equal numbers."""
    first = np.empty(len(groups), bool)
    first[:most], first[most:] = True, groups[most:] != groups[:-most]
    return first


def cheapest(groups: Array, costs: Array, most: int) -> Array:
    """The positions of the lowest costs in each group, in the order of `by_cost`."""
    order = by_cost(groups, costs)
    return order.compress(among_first(groups.take(order), most))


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


def numbered(items: Iterable[Key]) -> tuple[list[Key], Indices]:
    """The distinct items in order of appearance, and the number of each item among them."""
    numbers: dict[Key, int] = defaultdict(count().__next__)
    found = np.fromiter(map(numbers.__getitem__, items), np.intp, len(items) if isinstance(items, Sized) else -1)
    return list(numbers), found


def group_numbers(items: Iterable[Hashable]) -> Indices:
    return numbered(items)[1]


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
