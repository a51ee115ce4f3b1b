"""Background jobs, which run one at a time beside the requests and report their progress and notes."""

import logging
import re
import secrets
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass, field
from threading import Lock, Thread

from varkit import ConflictError
from varkit.errors import VarkitError
from varkit.progress import listener, notes

MAX_WAITING, MAX_KEPT, MAX_NOTES = 20, 200, 50
# Messages name a command's options. The page has fields in their place.
_FIELDS = {
    "--encoding": "the Encoding under “How it is read”",
    "--input-format": "the Format under “How it is read”",
    "Give --modern a pipeline": "Choose a modern pipeline",
    "Give --date, or metadata": "Give the date in the file's metadata",
}


@dataclass
class BackgroundJob:
    """`state` is running, done, failed or conflict. `done` of `total` steps of `task` are done. `result` has the
    names of the documents or the model that it made."""

    id: str
    state: str = "running"
    task: str = "Waiting"
    done: int = 0
    total: int = 1
    notes: list[str] = field(default_factory=list)
    result: list[str] = field(default_factory=list)
    error: str = ""


_current: ContextVar[BackgroundJob | None] = ContextVar("job", default=None)


def _for_the_page(message: str) -> str:
    return re.sub("|".join(_FIELDS), lambda option: _FIELDS[option[0]], message)


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        if (job := _current.get()) and len(job.notes) < MAX_NOTES:
            job.notes.append(_for_the_page(record.getMessage()))


notes.addHandler(_Notes())


class JobQueue:
    def __init__(self) -> None:
        self.jobs: dict[str, BackgroundJob] = {}
        self._lock = Lock()

    def start(self, work: Callable[[], list[str] | None]) -> BackgroundJob:
        if sum(job.state == "running" for job in list(self.jobs.values())) >= MAX_WAITING:
            raise ConflictError(f"{MAX_WAITING} jobs are waiting. Try again when they are done.")
        job = BackgroundJob(secrets.token_hex(8))
        self.jobs = {**dict(list(self.jobs.items())[-MAX_KEPT:]), job.id: job}
        # Nothing is lost if the program ends first: a project changes whole or not at all.
        Thread(target=self._run, args=(job, work), daemon=True).start()
        return job

    def _run(self, job: BackgroundJob, work: Callable[[], list[str] | None]) -> None:
        def advance(task: str, done: int, total: int) -> None:
            job.task, job.done, job.total = task, done, total

        _current.set(job)
        listener.set(advance)
        try:
            with self._lock:
                advance("Working", 0, 1)
                job.result = work() or []
            job.state = "done"
        except VarkitError as error:
            job.error = _for_the_page(str(error))
            job.state = "conflict" if isinstance(error, ConflictError) else "failed"
        except Exception as error:
            job.error = f"This failed unexpectedly ({type(error).__name__}), and nothing was changed."
            job.state = "failed"
            raise
