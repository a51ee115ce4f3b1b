"""`run_batch`: from files to tasks, and from their outcomes to the output."""

import logging
import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any, BinaryIO, cast

from varkit.batch import naming
from varkit.batch.commands import COMMANDS, Job
from varkit.batch.destinations import Folder, OneFile, to_stream
from varkit.batch.journal import Journal
from varkit.batch.library import Library, packed
from varkit.batch.stamps import job_stamp, stamp_of, unit_stamp
from varkit.batch.tasks import Outcome, Part, Task, Worker, runs_of
from varkit.errors import UsageError, require_choice
from varkit.formats.arguments import report
from varkit.formats.reading import Corpus, ReadingSettings
from varkit.progress import Tally, notes, tracked
from varkit.storage.files import STANDARD_INPUT, check_output

WORTH_MORE_CORES = 20  # tasks


@dataclass(frozen=True)
class BatchSummary:
    """What this run has read, and the files that failed, with their errors."""

    documents: int
    words: int
    failed: dict[Path, str]


def _job(command: str, options: dict[str, Any], format: str | None, overwrite: bool) -> Job:
    if format is not None:
        require_choice("--format", format, list(dict.fromkeys(COMMANDS[command].endings.values())))
    given = {one.name: options.pop(one.name) for one in fields(ReadingSettings) if one.name in options}
    reading: dict[str, Any] = {
        **COMMANDS[command].reading,
        **{name: value for name, value in given.items() if value is not None},
    }
    reading["batch"] = True
    reading["metadata"] = reading["metadata"] or bool(reading.get("where") or options.get("semantic"))
    return Job(command, options, ReadingSettings(**reading), overwrite, format)


def _absolute(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return list(map(_absolute, value))
    is_path = isinstance(value, str | os.PathLike) and (os.path.exists(value) or any(c in str(value) for c in "*?"))  # noqa: PTH110
    return Path(value).absolute() if is_path and str(value) else value


class _Run:
    def __init__(self, job: Job, library: Library, stack: ExitStack, jobs: int, scheduler: str | None) -> None:
        self.job, self.library, self.stack, self.jobs, self.scheduler = job, library, stack, jobs, scheduler
        self.tally, self.failed = Tally(), dict[Path, str]()

    def to_folder(self, path: Path, force: bool) -> None:
        naming.check_folder(path, self.job.command)
        library = self.library
        self.job = replace(self.job, root=library.root)
        # A batch that is soon done again leaves nothing but its outputs.
        journal = Journal(path, job_stamp(self.job, library.labels)) if library.is_large else None
        if journal and not library.is_read:
            library.leave_out(path / name for sizes in journal.finished.values() for name in sizes)
        folder = Folder(path, self.job, journal, library.same_file, force=force)
        parts = [part for part in library.parts(journal.job if journal else None) if not folder.is_finished(part.stamp)]
        self.tally.is_resumed = bool(folder.kept)
        folder.write(self._outcomes(packed(parts), is_part=bool(folder.kept), resumes=bool(journal)))
        self.failed |= folder.failed

    def to_one(self, output: Path | BinaryIO, force: bool) -> None:
        library, path = self.library, output if isinstance(output, Path) else None
        is_terminal = not isinstance(output, Path) and output.isatty()
        format = self.job.format or naming.format_of_one(
            path, self.job.command, library.small(), is_terminal, library.are_tokens
        )
        if is_terminal and format == "xlsx":
            raise UsageError("A terminal cannot show xlsx. Give -o FILE.xlsx.")
        if path:
            check_output(path, library.same_file(path), force=force)
        self.job = replace(self.job, format=format)
        stamp = job_stamp(self.job, library.labels) if path and library.is_large else None
        if library.small() is None and self.job.layout(format).join:
            tasks = packed(library.parts(stamp))
        else:
            tasks = self._cut(library.read(), format, stamp)
        if isinstance(output, Path):
            file = OneFile(output, self.job, format, tasks)
            left = file.unfinished()
            self.tally.is_resumed = len(left) < len(tasks)
            file.write(self._outcomes(left, is_part=self.tally.is_resumed, resumes=len(tasks) > 1))
        else:
            to_stream(output, self.job, format, self._outcomes(tasks, is_part=False, resumes=False))

    def _cut(self, corpus: Corpus, format: str, job: str | None) -> list[Task]:
        """The texts of one large file are shared out too."""
        runs = runs_of(corpus.documents, self.job, format)
        if len(runs) == 1:
            return [[Part("", corpus)]]
        whole = (
            unit_stamp(self.library.whole, job, self.library.root, self.library.labels) if job else self.job.run.hex()
        )
        bare = ([replace(document, original=None) for document in run] for run in runs)
        return [[Part(stamp_of(whole, number), Corpus(run, []))] for number, run in enumerate(bare)]

    def _outcomes(self, tasks: Sequence[Task], *, is_part: bool, resumes: bool) -> Iterator[Outcome]:
        """The closing notes come before the end, so that a batch that found nothing writes nothing."""
        said = set[str]()
        outcomes = self._performed(tasks, is_part or len(tasks) > 1)
        if resumes:
            self.stack.push(_advise_resuming)
        for _ in tracked(tasks, self.job.command.doing) if len(tasks) > 1 else tasks:
            outcome = next(outcomes)
            for level, message in outcome.notes:
                if level >= logging.ERROR or message not in said:
                    notes.log(level, message)
                said.add(message)
            self.tally.add(outcome.tally)
            self.failed |= outcome.failed
            yield outcome
        next(outcomes, None)  # lets the workers go
        self.failed |= self.library.report(self.tally)
        if self.tally.counts["documents"]:
            report(self.tally)

    def _performed(self, tasks: Sequence[Task], is_part: bool) -> Iterator[Outcome]:
        count = min(_cores() if self.jobs < 1 else self.jobs, len(tasks))
        if self.scheduler or count > 1:
            from varkit.batch import workers

            client = self.scheduler and self.stack.enter_context(workers.connected(self.scheduler))
            if is_part or not self.library.is_read:
                self._require_files()
                remote = (
                    workers.on_cluster(self.job, tasks, client)
                    if client
                    else workers.in_processes(self.job, tasks, count)
                )
                return self.stack.enter_context(closing(cast(Any, remote)))
        elif len(tasks) >= WORTH_MORE_CORES and self.jobs == 1 and (os.cpu_count() or 1) > 1:
            notes.info("This batch runs on one core. With --jobs 0 it would use them all.")
        return map(Worker(self.job, is_part=is_part), tasks)

    def _require_files(self) -> None:
        for file in [*self.job.option_files, *self.job.reading.tables]:
            with suppress(OSError):
                if file == STANDARD_INPUT or file.is_fifo() or file.is_char_device():
                    raise UsageError(f"Only one process can read {file}. Save it as a file, or leave out --jobs.")


def _cores() -> int:
    from joblib import cpu_count  # unlike os.cpu_count, it knows the share that a container or a cluster job has

    return cpu_count()


def _advise_resuming(kind: type[BaseException] | None, *_: object) -> None:
    if kind is KeyboardInterrupt:
        notes.warning("Stopped. The same command goes on from here.")
