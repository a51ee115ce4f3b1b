"""How long work reports itself. The library is silent unless a face listens."""

import logging
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, TypeVar

Item = TypeVar("Item")
Listener = Callable[[str, int, int], None]  # task, steps done, steps in all

notes = logging.getLogger("varkit")
listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


@dataclass
class Tally:
    """What the parts of a job add up to, for one note at its end instead of one for each part.

    `is_part` says that it covers only some of the texts, and `is_resumed` that others were done in an earlier run.
    """

    counts: Counter[str] = field(default_factory=Counter)
    names: defaultdict[Any, list[str]] = field(default_factory=lambda: defaultdict(list))
    is_part: bool = False
    is_resumed: bool = False

    def add(self, other: "Tally") -> None:
        self.counts.update(other.counts)
        for key, names in other.names.items():
            self.names[key] += names


def tracked(items: Sequence[Item], task: str) -> Iterator[Item]:
    report = listener.get() or (lambda *_: None)
    for done, item in enumerate(items):
        report(task, done, len(items))
        yield item
    report(task, len(items), len(items))


@contextmanager
def quietly() -> Iterator[None]:
    """For work that is repeated, and whose notes would be too."""

    def is_warning(record: logging.LogRecord) -> bool:
        return record.levelno > logging.INFO

    notes.addFilter(is_warning)
    try:
        yield
    finally:
        notes.removeFilter(is_warning)


@contextmanager
def held_back() -> Iterator[list[tuple[int, str]]]:
    """The notes, with their levels, for whoever decides which are shown."""
    said: list[tuple[int, str]] = []

    def hold(record: logging.LogRecord) -> bool:
        said.append((record.levelno, record.getMessage()))
        return False

    level = notes.level
    notes.setLevel(logging.INFO)
    notes.filters.insert(0, hold)
    try:
        yield said
    finally:
        notes.removeFilter(hold)
        notes.setLevel(level)


@contextmanager
def heard_by(report: Listener | None) -> Iterator[None]:
    earlier = listener.set(report)
    try:
        yield
    finally:
        listener.reset(earlier)


@contextmanager
def working(task: str) -> Iterator[None]:
    """For long work that has no steps to count."""
    for _ in tracked([task], task):
        yield
