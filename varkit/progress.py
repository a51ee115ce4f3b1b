"""How long work reports itself. The library is silent unless a face listens."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

Item = TypeVar("Item")
Listener = Callable[[str, int, int], None]  # task, steps done, steps in all

notes = logging.getLogger("varkit")
listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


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
def working(task: str) -> Iterator[None]:
    """For long work that has no steps to count."""
    for _ in tracked([task], task):
        yield
