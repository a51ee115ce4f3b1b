"""One run of a batch: from files to tasks, and from their results to the output."""

import logging
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any, BinaryIO

from varkit.batch.checkpoints import Journal, fingerprint_of, job_fingerprint
from varkit.batch.commands import COMMANDS, FILE_OPTIONS, BatchJob
from varkit.batch.destinations import FileDestination, FolderDestination, to_stream
from varkit.batch.inputs import BatchInputs, pack_tasks
from varkit.batch.tasks import Task, TaskPart, TaskResult, Worker, runs_of
from varkit.errors import InputError, UsageError, require_choice
from varkit.formats.arguments import report
from varkit.formats.endings import refuse_binary
from varkit.formats.reading import Corpus, ReadingSettings
from varkit.progress import Tally, notes, tracked
from varkit.storage.files import STANDARD_INPUT, PathLike, check_output

WORTH_MORE_CORES = 20  # tasks


@dataclass(frozen=True)
class BatchSummary:
    """What this run has read, and the files that failed, with their errors."""

    documents: int
    words: int
    failed: dict[Path, str]


def make_job(command: str, options: dict[str, Any], format: str | None, overwrite: bool) -> BatchJob:
    """The options of `read_corpus` are taken out of `options`."""
    if format is not None:
        require_choice("--format", format, list(dict.fromkeys(COMMANDS[command].endings.values())))
    given = {one.name: options.pop(one.name) for one in fields(ReadingSettings) if one.name in options}
    reading = {**COMMANDS[command].reading, **{name: value for name, value in given.items() if value is not None}}
    reading["batch"] = True
    reading["metadata"] = reading["metadata"] or bool(reading.get("where") or options.get("semantic"))
    return BatchJob(command, options, ReadingSettings(**reading), overwrite, format)


def with_absolute_paths(paths: list[PathLike], options: dict[str, Any]) -> tuple[list[PathLike], dict[str, Any]]:
    files = {name: _absolute(options[name]) for name in (*FILE_OPTIONS, "metadata", "kloeke") if name in options}
    return _absolute(paths), options | files


def _absolute(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return list(map(_absolute, value))
    is_path = isinstance(value, str | os.PathLike) and (os.path.exists(value) or any(c in str(value) for c in "*?"))  # noqa: PTH110
    return Path(value).absolute() if is_path and str(value) else value


class BatchRun:
    """`jobs` is the number of processes. `stack` holds the workers until the run ends."""

    def __init__(
        self,
        job: BatchJob,
        paths: Sequence[PathLike],
        output: PathLike | BinaryIO | None,
        jobs: int,
        scheduler: str | None,
    ) -> None:
        target = Path(output) if isinstance(output, str | os.PathLike) else output
        self.output = sys.stdout.buffer if target is None or target == STANDARD_INPUT else target
        self.job, self.jobs, self.scheduler, self.stack = job, jobs, scheduler, ExitStack()
        self.inputs = BatchInputs(paths, job, self.output if isinstance(self.output, Path) else None)
        self.tally, self.failed = Tally(), dict[Path, str]()

    def run(self, *, force: bool) -> BatchSummary:
        with self.stack:
            if isinstance(self.output, Path) and self.inputs.goes_to_folder(self.output):
                self._to_folder(self.output, force)
            else:
                self._to_one(self.output, force)
        return BatchSummary(self.tally.counts["documents"], self.tally.counts["words"], self.failed)

    def _to_folder(self, path: Path, force: bool) -> None:
        if path.is_file() or (self.job.command.knows_ending(path) and not path.is_dir()):
            raise UsageError(
                f"With several inputs, -o is a folder; got {path}. For one file, use --format and > {path}."
            )
        if not path.absolute().parent.is_dir():
            raise InputError(f"cannot make {path}: the folder {path.parent} does not exist.")
        inputs = self.inputs
        self.job = replace(self.job, root=inputs.root)
        # A batch that is soon done again leaves nothing but its outputs.
        journal = Journal(path, job_fingerprint(self.job, inputs.metadata_rows)) if inputs.is_large else None
        if journal and inputs.corpus is None:
            inputs.leave_out(path / name for sizes in journal.finished.values() for name in sizes)
        folder = FolderDestination(path, self.job, journal, inputs, force=force)
        parts = inputs.parts(journal.job if journal else None)
        parts = [part for part in parts if not folder.is_finished(part.fingerprint)]
        self.tally.is_resumed = bool(folder.kept)
        folder.write(self._results(pack_tasks(parts), is_part=bool(folder.kept), resumes=bool(journal)))
        self.failed |= folder.failed

    def _to_one(self, output: Path | BinaryIO, force: bool) -> None:
        inputs, path = self.inputs, output if isinstance(output, Path) else None
        is_terminal = not isinstance(output, Path) and output.isatty()
        format = self.job.format or inputs.output_format(path, is_terminal=is_terminal)
        refuse_binary(format, is_terminal=is_terminal)
        if path:
            check_output(path, inputs.same_file(path), force=force)
        self.job = replace(self.job, format=format)
        fingerprint = job_fingerprint(self.job, inputs.metadata_rows) if path and inputs.is_large else None
        if inputs.corpus_if_small() is None and self.job.layout(format).join:
            tasks = pack_tasks(inputs.parts(fingerprint))
        else:
            tasks = self._split_corpus(inputs.read(), format, fingerprint)
        if isinstance(output, Path):
            file = FileDestination(output, self.job, format, tasks)
            left = file.unfinished()
            self.tally.is_resumed = len(left) < len(tasks)
            file.write(self._results(left, is_part=self.tally.is_resumed, resumes=len(tasks) > 1))
        else:
            to_stream(output, self.job, format, self._results(tasks, is_part=False, resumes=False))

    def _split_corpus(self, corpus: Corpus, format: str, job: str | None) -> list[Task]:
        """The texts of one large file are shared out too."""
        runs = runs_of(corpus.documents, self.job, format)
        if len(runs) == 1:
            return [[TaskPart("", corpus)]]
        whole = self.inputs.fingerprint(self.inputs.whole, job) if job else self.job.run.hex()
        bare = ([replace(document, original=None) for document in run] for run in runs)
        return [[TaskPart(fingerprint_of(whole, number), Corpus(run, []))] for number, run in enumerate(bare)]

    def _results(self, tasks: Sequence[Task], *, is_part: bool, resumes: bool) -> Iterator[TaskResult]:
        """The closing notes come before the end, so that a batch that found nothing writes nothing."""
        said = set[str]()
        results = self._execute(tasks, is_part or len(tasks) > 1)
        if resumes:
            self.stack.push(_advise_resuming)
        for _ in tracked(tasks, self.job.command.doing) if len(tasks) > 1 else tasks:
            result = next(results)
            for level, message in result.notes:
                if level >= logging.ERROR or message not in said:
                    notes.log(level, message)
                said.add(message)
            self.tally.add(result.tally)
            self.failed |= result.failed
            yield result
        next(results, None)  # lets the workers go
        if self.inputs.corpus is None:
            self.inputs.reader.report(self.tally, self.inputs.named)
        elif self.inputs.corpus:  # its files failed before any task saw them
            self.failed |= self.inputs.corpus.failed
        if self.tally.counts["documents"]:
            report(self.tally)

    def _execute(self, tasks: Sequence[Task], is_part: bool) -> Iterator[TaskResult]:
        count = min(self.jobs if self.jobs > 0 else _cores(), len(tasks))
        if self.scheduler or count > 1:
            from varkit.batch import workers

            client = self.scheduler and self.stack.enter_context(workers.dask_client(self.scheduler))
            if is_part or self.inputs.corpus is None:
                self._require_files()
                if client:
                    return self.stack.enter_context(closing(workers.on_cluster(self.job, tasks, client)))
                return self.stack.enter_context(closing(workers.in_processes(self.job, tasks, count)))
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
