"""A task is a second or so of work. It reads, annotates and lays out, but writes no file, so it can be done twice."""

import gc
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from varkit import __version__
from varkit.batch.commands import Annotator, BatchJob
from varkit.batch.naming import outputs_in_folder
from varkit.corpus.document import Document
from varkit.errors import InputError
from varkit.formats.arguments import in_batches
from varkit.formats.endings import HANDED_BACK
from varkit.formats.inputs.file_reader import ReadingUnit
from varkit.formats.reading import Corpus, CorpusReader
from varkit.progress import Tally, heard_by, held_back, notes, tracked

TASK_SIZE = 400_000  # bytes of files, or characters of texts


class TaskPart(NamedTuple):
    """Files to read, or texts that have been read. The `fingerprint` is of all that its output depends on."""

    fingerprint: str
    content: ReadingUnit | Corpus


Task = Sequence[TaskPart]


@dataclass
class TaskOutput:
    """`name` is its place in the output folder, if there is one. `fingerprint` is that of its part of the task."""

    format: str
    documents: list[Document]
    name: Path = Path()
    source: Path = Path()
    fingerprint: str = ""
    pieces: list[bytes] = field(default_factory=list)


@dataclass
class TaskResult:
    """`unfinished` are the fingerprints of the parts in which something failed."""

    tally: Tally
    outputs: list[TaskOutput] = field(default_factory=list)
    failed: dict[Path, str] = field(default_factory=dict)
    unfinished: set[str] = field(default_factory=set)
    notes: list[tuple[int, str]] = field(default_factory=list)

    @property
    def size(self) -> int:
        return sum(len(piece) for output in self.outputs for piece in output.pieces)


def runs_of(documents: list[Document], job: BatchJob, format: str) -> list[list[Document]]:
    """As many as can be laid out apart. A file that is handed back needs all its texts at once."""
    is_handed_back = format in HANDED_BACK and any(document.format == format for document in documents)
    return list(in_batches(documents, TASK_SIZE)) if job.layout(format).join and not is_handed_back else [documents]


class Worker:
    """Keeps a job's tables and models from one task to the next. `is_part` says that there are several tasks."""

    def __init__(self, job: BatchJob, *, is_part: bool) -> None:
        self.job, self.is_part, self.reader = job, is_part, CorpusReader(job.reading)

    @cached_property
    def annotate(self) -> Annotator:
        return self.job.load_annotator()

    def __call__(self, task: Task) -> TaskResult:
        result = TaskResult(Tally(is_part=self.is_part))
        with ExitStack() as stack:
            if self.is_part:
                result.notes = stack.enter_context(held_back())
                stack.enter_context(heard_by(None))
            outputs = self._read(task, result)
            if outputs:
                _ = self.annotate  # a model that cannot be loaded is no file's fault
            if self.is_part:
                from threadpoolctl import threadpool_limits

                # Cores are for workers, and sums must not depend on the number of threads.
                stack.enter_context(threadpool_limits(1))
            self._make(outputs, result)
        for output in result.outputs:
            output.documents = []
        gc.collect(1)  # an XML parser and its handlers hold each other, and with them a whole file
        return result

    def _read(self, task: Task, result: TaskResult) -> list[TaskOutput]:
        job, outputs, gathered = self.job, [], []
        for fingerprint, content in task:
            corpus = self.reader.read(content, result.tally) if isinstance(content, ReadingUnit) else content
            result.failed |= corpus.failed
            result.unfinished |= {fingerprint} if corpus.failed else set()
            if job.root is None:
                gathered += corpus.documents
                continue
            for (name, format, source), own in outputs_in_folder(corpus, job.root, job.command, job.format).items():
                outputs.append(TaskOutput(format, own, name, source, fingerprint))
        return [TaskOutput(job.format, gathered)] if gathered and job.format else outputs

    def _make(self, outputs: list[TaskOutput], result: TaskResult) -> None:
        """If that fails for several files, each is tried on its own."""
        tally = Tally(is_part=self.is_part)
        try:
            annotated = self._annotate_lazily([document for output in outputs for document in output.documents], tally)
            for output in outputs:
                layout, runs = self.job.layout(output.format), runs_of(output.documents, self.job, output.format)
                output.pieces = [layout.piece(list(islice(annotated, len(run)))) for run in runs]
        except InputError as error:
            if self.job.root is None or (not self.is_part and len(outputs) == 1):
                raise
            if len(outputs) == 1:
                result.failed[outputs[0].source] = f"{outputs[0].source}: {error}"
                result.unfinished.add(outputs[0].fingerprint)
                notes.error(result.failed[outputs[0].source])
                return
            self.is_part = True
            for output in outputs:
                self._make([output], result)
        else:
            result.outputs += outputs
            result.tally.add(tally)

    def _annotate_lazily(self, documents: list[Document], tally: Tally) -> Iterator[Any]:
        """Results take many times the memory of their texts and of their output."""
        batches = list(in_batches(documents, TASK_SIZE))
        tally.is_part |= len(batches) > 1
        for batch in batches if self.is_part or len(batches) == 1 else tracked(batches, "Texts"):
            yield from self.annotate(batch, tally)


BUSY = threading.Lock()  # a worker of Dask's may have several threads, and a model's caches allow only one
_workers: dict[bytes, Worker] = {}


def perform(job: BatchJob, task: Task, version: str) -> TaskResult:
    """In another process."""
    if version != __version__:
        raise InputError(f"A worker has varkit {__version__}, and this is {version}. Install the same on all machines.")
    with BUSY:
        if job.run not in _workers:
            _workers.clear()
            _workers[job.run] = Worker(job, is_part=True)
        return _workers[job.run](task)
