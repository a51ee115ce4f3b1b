"""A task is a second or so of work. It reads, annotates and lays out, but writes no file, so it can be done twice."""

import gc
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, NamedTuple

from varkit.batch.commands import BatchJob
from varkit.corpus.document import Document
from varkit.corpus.tokens import count_words
from varkit.errors import InputError
from varkit.formats.arguments import in_batches
from varkit.formats.endings import HANDED_BACK
from varkit.formats.inputs.file_reader import ReadingUnit
from varkit.formats.reading import Corpus, CorpusReader
from varkit.progress import Tally, heard_by, held_back, notes, tracked
from varkit.storage.files import STANDARD_INPUT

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
    def annotate(self) -> Callable[[Sequence[Document], Tally], Sequence[Any]]:
        name = self.job.command.annotator
        return resolve_name(name)(**self.job.options) if name else _count_documents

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
            else:
                outputs += _outputs_in_folder(corpus, job, job.root, fingerprint)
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


def _outputs_in_folder(documents: Sequence[Document], job: BatchJob, root: Path, fingerprint: str) -> list[TaskOutput]:
    """An output's place in the folder is that of its file under `root`."""
    command, outputs = job.command, dict[tuple[Path, str, Path], list[Document]]()
    sizes = Counter(document.file for document in documents)
    files = {file: _absolute_file(file) for file in sizes}
    plain = {document.file for document in documents if not document.words}
    for document in documents:
        file, usual = files[document.file], (document.file not in plain and command.for_tokens) or command.usual
        chosen = job.format or (document.format if document.format in HANDED_BACK else usual)
        if chosen == document.format and chosen in HANDED_BACK and document.file != STANDARD_INPUT:
            name = file.name
        else:
            stem = file.stem if file.suffix[1:].isalpha() and not file.is_dir() else file.name
            is_one_of_many = chosen == "folia" and sizes[document.file] > 1  # a FoLiA file holds one text
            own = "." + re.sub(r"[^\w.-]", "_", document.id)[:100] if is_one_of_many else ""
            name = stem + own + next(ending for ending, named in command.endings.items() if named == chosen)
        # A book is named after its folder, which may be the root itself.
        place = file.parent.relative_to(root) if file.parent.is_relative_to(root) else Path()
        outputs.setdefault((place / name, chosen, file), []).append(document)
    return [TaskOutput(format, own, name, file, fingerprint) for (name, format, file), own in outputs.items()]


def _absolute_file(file: Path | None) -> Path:
    return Path.cwd() / "stdin" if file is None or file == STANDARD_INPUT else file.parent.resolve() / file.name


def _count_documents(documents: Sequence[Document], tally: Tally) -> Sequence[Document]:
    tally.counts.update(documents=len(documents), words=sum(count_words(document.text) for document in documents))
    tally.names["formats"] += dict.fromkeys(document.format for document in documents)
    return documents
