"""The inputs of a batch. A few files, or one, are read at once, and any more by the tasks."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from varkit.arrays import batches_up_to
from varkit.batch import naming, tasks
from varkit.batch.commands import BatchJob
from varkit.batch.fingerprints import MetadataRows, metadata_rows_of, unit_fingerprint
from varkit.batch.tasks import Task, TaskPart
from varkit.batch.units import files_of, size_of, units_of
from varkit.formats.inputs.file_reader import ReadingUnit
from varkit.formats.reading import Corpus, CorpusReader
from varkit.progress import Tally, held_back, notes
from varkit.storage.files import PathLike

BYTES_A_FILE = 2_000  # as much work as opening one


def pack_tasks(parts: Iterable[TaskPart]) -> list[Task]:
    return list(batches_up_to(parts, tasks.TASK_SIZE, lambda part: _work(part.content)))


def _work(content: ReadingUnit | Corpus) -> int:
    return size_of(content) + BYTES_A_FILE if isinstance(content, ReadingUnit) else 0


class BatchInputs:
    def __init__(self, paths: Sequence[PathLike], job: BatchJob, output: Path | None) -> None:
        self.job, self.reader = job, CorpusReader(job.reading)
        self.named, self.whole = job.reading.found_at(paths)
        self._corpus: Corpus | None = None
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

    @property
    def is_read(self) -> bool:
        return self._corpus is not None

    @cached_property
    def root(self) -> Path:
        return naming.common_folder([file for unit in self.units for file in files_of(unit)] or self.whole.sources)

    @cached_property
    def tables(self) -> list[Path]:
        return self.job.reading.tables_near(self.whole)

    @cached_property
    def metadata_rows(self) -> MetadataRows:
        if not self.job.reading.metadata:
            return MetadataRows({}, [])
        return metadata_rows_of(self.units, self.tables, self.reader.tables)

    def fingerprint(self, unit: ReadingUnit, job: str) -> str:
        return unit_fingerprint(unit, job, self.root, self.metadata_rows)

    def read(self) -> Corpus:
        if self._corpus is None:
            self._corpus = self.reader.read(self.whole, tally := Tally())
            self.reader.report(tally, self.named)
        return self._corpus

    def corpus_if_small(self) -> Corpus | None:
        """All the texts, unless reading them is better left to the tasks."""
        return self.read() if len(self.units) == 1 or not self.is_large else None

    def goes_to_folder(self, path: Path) -> bool:
        command, format = self.job.command, self.job.format
        is_open = naming.has_ending(path, command) or not (len(self.named) > 1 or self.named[0].is_dir())
        return naming.is_folder(
            path, command, format, self.named, self.corpus_if_small() if is_open and not path.is_dir() else None
        )

    def are_tokens(self) -> bool:
        """Of a large library, only the first files are asked."""
        if corpus := self.corpus_if_small():
            return all(document.words for document in corpus)
        with held_back():
            first = next(batches_up_to(self.units, tasks.TASK_SIZE, _work))
            return all(document.words for unit in first for document in self.reader.read(unit, Tally()))

    def parts(self, job: str | None) -> list[TaskPart]:
        """`job` is the job's fingerprint. Without one, theirs hold only for this run."""
        units = [self.whole] if self._corpus and len(self.units) > 1 else self.units
        return [TaskPart(self.fingerprint(u, job) if job else str(n), self._corpus or u) for n, u in enumerate(units)]

    def report(self, tally: Tally) -> dict[Path, str]:
        """Returns the files that failed before any task saw them."""
        if self._corpus is None:
            self.reader.report(tally, self.named)
        return self._corpus.failed if self._corpus else {}

    def same_file(self, path: Path) -> list[Path]:
        """The input that this is, under whatever name, if any."""
        return [found] if path.exists() and (found := self._identities.get(_identity(path))) else []

    @cached_property
    def _identities(self) -> dict[tuple[int, int], Path]:
        listed = (file for unit in self.units for file in unit.listed)
        read = self._corpus.files if self._corpus else ()
        identities = {}
        for file in [*self.whole.sources, *listed, *read, *self.tables, *self.job.option_files]:
            with suppress(OSError, ValueError):
                identities[_identity(file)] = file
        return identities


def _identity(file: Path) -> tuple[int, int]:
    status = file.stat()
    return status.st_dev, status.st_ino
