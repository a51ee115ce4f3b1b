"""Long work, done one piece at a time beside the requests, with its progress and its notes."""

import logging
import secrets
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass, field
from threading import Lock, Thread

from varkit import ConflictError
from varkit.errors import VarkitError
from varkit.progress import listener, notes
from varkit.server.wording import for_the_page

MAX_WAITING, MAX_KEPT, MAX_NOTES = 20, 200, 50


@dataclass
class Job:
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


_current: ContextVar[Job | None] = ContextVar("job", default=None)


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        if (job := _current.get()) and len(job.notes) < MAX_NOTES:
            job.notes.append(for_the_page(record.getMessage()))


notes.addHandler(_Notes())


class Jobs:
    def __init__(self) -> None:
        self.jobs: dict[str, Job] = {}
        self._turn = Lock()

    def start(self, work: Callable[[], list[str] | None]) -> Job:
        if sum(job.state == "running" for job in list(self.jobs.values())) >= MAX_WAITING:
            raise ConflictError(f"{MAX_WAITING} jobs are waiting. Try again when they are done.")
        job = Job(secrets.token_hex(8))
        self.jobs = {**dict(list(self.jobs.items())[-MAX_KEPT:]), job.id: job}
        # Nothing is lost if the program ends first: a project changes whole or not at all.
        Thread(target=self._run, args=(job, work), daemon=True).start()
        return job

    def _run(self, job: Job, work: Callable[[], list[str] | None]) -> None:
        def advance(task: str, done: int, total: int) -> None:
            job.task, job.done, job.total = task, done, total

        _current.set(job)
        listener.set(advance)
        try:
            with self._turn:
                advance("Working", 0, 1)
                job.result = work() or []
            job.state = "done"
        except VarkitError as error:
            job.error = for_the_page(str(error))
            job.state = "conflict" if isinstance(error, ConflictError) else "failed"
        except Exception as error:
            job.error, job.state = (
                f"This failed unexpectedly ({type(error).__name__}), and nothing was changed.",
                "failed",
            )
            raise
