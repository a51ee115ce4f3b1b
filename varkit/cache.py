"""A bounded cache for values that are much cheaper to compute in a batch. `functools` serves for all others."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Generic, TypeVar

Key = TypeVar("Key", bound=Hashable)
Value = TypeVar("Value")
CAPACITY = 300_000  # entries
ENTRY_LETTERS = 60  # a longer string counts as several


class BatchCache(Generic[Key, Value]):
    """When it is full it starts afresh: what is common is soon back."""

    def __init__(self, batch_size: int = 5000) -> None:
        self._batch_size = batch_size
        self.clear()

    def __len__(self) -> int:
        return len(self._values)

    def clear(self) -> None:
        self._values: dict[Key, Value] = {}  # replaced and never emptied, since another thread may be reading it
        self._load = 0

    def get(self, keys: Sequence[Key], compute: Callable[[list[Key]], Iterable[Value]]) -> list[Value]:
        known = self._values
        missing = list(dict.fromkeys([key for key in keys if key not in known]))
        for start in range(0, len(missing), self._batch_size):
            batch = missing[start : start + self._batch_size]
            known.update(zip(batch, compute(batch), strict=True))
        self._load += len(missing) + sum(len(key) // ENTRY_LETTERS for key in missing if isinstance(key, str))
        if self._load > CAPACITY:
            self.clear()
        return list(map(known.__getitem__, keys))
