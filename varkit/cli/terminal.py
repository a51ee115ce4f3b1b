"""Notes and progress, on standard error."""

import logging
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from varkit.corpus.labels import printable
from varkit.errors import InputError, counted
from varkit.progress import heard_by, notes

if TYPE_CHECKING:
    from rich.progress import Progress, TaskID

QUIET_SECONDS = 0.7
SECONDS_BETWEEN_LINES = 15


class _Reporter(logging.Handler):
    """Bars on a terminal, an occasional line in a log, and nothing for work that is soon done."""

    def __init__(self) -> None:
        super().__init__()
        self.last = time.monotonic()
        self.failures = 0
        self.open: dict[str, tuple[int, int]] = {}
        self.bars: Progress | None = None
        self.shown: dict[str, TaskID] = {}

    def emit(self, record: logging.LogRecord) -> None:
        self.failures += record.levelno >= logging.ERROR
        print(printable(record.getMessage()), file=sys.stderr)

    def advance(self, task: str, done: int, total: int) -> None:
        self.open[task] = done, total
        if done == total:
            del self.open[task]
        waited = time.monotonic() - self.last
        if sys.stderr.isatty():
            if waited > QUIET_SECONDS:
                self._draw()
        elif self.open and waited > SECONDS_BETWEEN_LINES:
            print("; ".join(f"{name}: {n} of {of}" for name, (n, of) in self.open.items()), file=sys.stderr)
            self.last = time.monotonic()

    def _draw(self) -> None:
        from rich.console import Console
        from rich.progress import Progress, SpinnerColumn

        if not self.open:
            self.stop()
            return
        if self.bars is None:
            columns = (SpinnerColumn(), *Progress.get_default_columns())
            self.bars = Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
            self.bars.start()
        for task in self.shown.keys() - self.open.keys():
            self.bars.remove_task(self.shown.pop(task))
        for task, (done, total) in self.open.items():
            if task not in self.shown:
                self.shown[task] = self.bars.add_task(printable(task), total=total)
            self.bars.update(self.shown[task], completed=done)

    def stop(self) -> None:
        if self.bars is not None:
            self.bars.stop()
        self.bars, self.shown = None, {}


@contextmanager
def reporting() -> Iterator[None]:
    """An error among the notes is a file that a batch went past, so the command does not end in success."""
    reporter, level = _Reporter(), notes.level
    notes.addHandler(reporter)
    notes.setLevel(logging.INFO)
    try:
        with heard_by(reporter.advance):
            yield
    except SystemExit as ending:
        if ending.code or not reporter.failures:
            raise
        raise InputError(f"{counted(reporter.failures, 'file')} failed. The rest is done.") from None
    finally:
        reporter.stop()
        notes.removeHandler(reporter)
        notes.setLevel(level)
