"""The inputs of a batch, and the output that they call for. A few files are read at once, and more by the tasks."""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from varkit.arrays import batches_up_to
from varkit.batch import tasks
from varkit.batch.checkpoints import MetadataRows, file_state, fingerprint_of, metadata_rows_of
from varkit.batch.commands import BatchJob
from varkit.batch.tasks import Task, TaskPart
from varkit.batch.units import units_of
from varkit.errors import UsageError
from varkit.formats.endings import format_named
from varkit.formats.inputs.file_reader import ReadingUnit
from varkit.formats.reading import Corpus, CorpusReader
from varkit.progress import Tally, held_back, notes
from varkit.storage.files import STANDARD_INPUT, PathLike

BYTES_A_FILE = 2_000  # as much work as opening one


def pack_tasks(parts: Iterable[TaskPart]) -> list[Task]:
    return list(batches_up_to(parts, tasks.TASK_SIZE, lambda part: _work(part.content)))


def _work(content: ReadingUnit | Corpus) -> int:
    if isinstance(content, Corpus):
        return 0
    return BYTES_A_FILE + sum(file.stat().st_size for file in content.files if file.is_file())


class BatchInputs:
    def __init__(self, paths: Sequence[PathLike], job: BatchJob, output: Path | None) -> None:
        self.job, self.reader = job, CorpusReader(job.reading)
        self.named, self.whole = job.reading.found_at(paths)
        self.corpus: Corpus | None = None  # once all the texts have been read here
        if output and output.is_dir() and any(path.resolve() in output.resolve().parents for path in self.named):
            inside = output.resolve()
            if left_out := self.leave_out(file for file in self.whole.sources if inside in file.resolve().parents):
                notes.info(f"Did not read the {left_out:,} files in {output}, which is for the output.")

    def leave_out(self, outputs: Iterable[Path]) -> int:
        """Earlier outputs that lie among the inputs, unless they were named or there is nothing else."""
        own, whole = {file.resolve() for file in outputs}, self.whole
        sources = {
            s: root for s, root in whole.sources.items() if s in whole.asked or not own or s.resolve() not in own
        }
        if not sources or len(sources) == len(whole.sources):
            return 0
        self.whole = replace(whole, sources=sources, is_only=len(sources) == 1)
        for name in ("units", "metadata_rows"):
            vars(self).pop(name, None)
        return len(whole.sources) - len(sources)

    @cached_property
    def units(self) -> list[ReadingUnit]:
        return units_of(self.whole, self.job.reading)

    @cached_property
    def is_large(self) -> bool:
        return sum(map(_work, self.units)) > tasks.TASK_SIZE

    @cached_property
    def root(self) -> Path:
        """The folder that holds them all."""
        files = [file for unit in self.units for file in unit.files] or self.whole.sources
        parents = {Path() if file == STANDARD_INPUT else file.parent for file in files}
        try:
            return Path(os.path.commonpath([parent.resolve() for parent in parents]))
        except ValueError:
            raise UsageError("The inputs are on several drives. Give those of one drive at a time.") from None

    @cached_property
    def tables(self) -> list[Path]:
        return self.job.reading.tables_near(self.whole)

    @cached_property
    def metadata_rows(self) -> MetadataRows:
        if not self.job.reading.metadata:
            return MetadataRows({}, [])
        return metadata_rows_of(self.units, self.tables, self.reader.tables)

    def fingerprint(self, unit: ReadingUnit, job: str) -> str:
        """Texts count by their size and the time of their last change, since there may be many gigabytes of them."""
        root, own_rows = self.root, self.metadata_rows.own
        files = [(file_state(file, root), own_rows.get(file)) for file in unit.files]
        return fingerprint_of(job, [(row.id, row.metadata) for row in unit.rows], files)

    def read(self) -> Corpus:
        if self.corpus is None:
            self.corpus = self.reader.read(self.whole, tally := Tally())
            self.reader.report(tally, self.named)
        return self.corpus

    def corpus_if_small(self) -> Corpus | None:
        """All the texts, unless reading them is better left to the tasks."""
        return self.read() if len(self.units) == 1 or not self.is_large else None

    def goes_to_folder(self, path: Path) -> bool:
        command, named = self.job.command, self.named
        if path.is_dir():
            return command.hands_back
        has_ending, is_many = command.knows_ending(path), len(named) > 1 or named[0].is_dir()
        corpus = self.corpus_if_small() if has_ending or not is_many else None
        if not command.hands_back:
            return False
        if has_ending:
            # A table that lists files is one input, and so are the pages of one text: each may go to one file.
            is_one_text = corpus and _is_one_file(corpus) and (len(named) == 1 or corpus[0].file not in named)
            if command.gathers or (len(named) == 1 and named[0].is_file()) or is_one_text:
                return False
        if is_many or corpus is None:
            return True
        return len({document.file for document in corpus}) > 1 or (self.job.format == "folia" and len(corpus) > 1)

    def output_format(self, path: Path | None, *, is_terminal: bool) -> str:
        """Of one file, or without a `path` of a stream."""
        command, corpus = self.job.command, self.corpus_if_small()
        own = corpus[0].format if corpus and command.hands_back and _is_one_file(corpus) else ""
        if path:
            return format_named(path, command.endings, own)
        if not is_terminal and own in ("tei", "folia") and not command.gathers:
            return own
        if command.for_tokens and self._are_tokens():
            return command.for_tokens
        return (is_terminal and command.on_terminal) or command.usual

    def _are_tokens(self) -> bool:
        """Of a large library, only the first files are asked."""
        if corpus := self.corpus_if_small():
            return all(document.words for document in corpus)
        with held_back():
            first = next(batches_up_to(self.units, tasks.TASK_SIZE, _work))
            return all(document.words for unit in first for document in self.reader.read(unit, Tally()))

    def parts(self, job: str | None) -> list[TaskPart]:
        """`job` is the job's fingerprint. Without one, theirs hold only for this run."""
        units = [self.whole] if self.corpus and len(self.units) > 1 else self.units
        return [TaskPart(self.fingerprint(u, job) if job else str(n), self.corpus or u) for n, u in enumerate(units)]

    def same_file(self, path: Path) -> list[Path]:
        """The input that this is, under whatever name, if any."""
        return [found] if path.exists() and (found := self._identities.get(_identity(path))) else []

    @cached_property
    def _identities(self) -> dict[tuple[int, int], Path]:
        listed = (file for unit in self.units for file in unit.listed)
        read = self.corpus.files if self.corpus else ()
        identities = {}
        for file in [*self.whole.sources, *listed, *read, *self.tables, *self.job.option_files]:
            with suppress(OSError, ValueError):
                identities[_identity(file)] = file
        return identities


def _identity(file: Path) -> tuple[int, int]:
    status = file.stat()
    return status.st_dev, status.st_ino


def _is_one_file(corpus: Corpus) -> bool:
    return len({document.file for document in corpus}) == 1 and not corpus.failed
