"""Where results go. Only the process that started the batch writes, and each file whole or not at all."""

import shutil
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import count, takewhile
from pathlib import Path
from typing import BinaryIO

from varkit.batch.checkpoints import Journal, fingerprint_of
from varkit.batch.commands import BatchJob
from varkit.batch.inputs import BatchInputs
from varkit.batch.layouts import Pieces
from varkit.batch.tasks import Task, TaskOutput, TaskResult
from varkit.corpus.labels import printable
from varkit.errors import InputError, UsageError, VarkitError, counted, some
from varkit.progress import notes
from varkit.storage.files import PartialFiles, check_output, write_atomically


def _pieces(results: Iterable[TaskResult]) -> Pieces:
    return (piece for result in results for output in result.outputs for piece in output.pieces)


def to_stream(stream: BinaryIO, job: BatchJob, format: str, results: Iterable[TaskResult]) -> None:
    for piece in job.layout(format).whole(_pieces(results)):
        stream.write(printable(piece.decode().replace("\r\n", "\n"), keep="\t").encode() if stream.isatty() else piece)
        stream.flush()


class FileDestination:
    """The pieces of a file that several tasks make wait in a hidden folder beside it, until all are there."""

    def __init__(self, path: Path, job: BatchJob, format: str, tasks: Sequence[Task]) -> None:
        self.path, self.job, self.layout, self.tasks = path, job, job.layout(format), tasks
        self.waiting = path.with_name(f".{path.name[:100]}.parts")
        self.fingerprints = [fingerprint_of(*(part.fingerprint for part in task)) for task in tasks]
        self.left = [n for n, name in enumerate(self.fingerprints) if not (self.waiting / f"{name}.0").is_file()]

    def unfinished(self) -> list[Task]:
        if kept := len(self.tasks) - len(self.left):
            notes.info(f"Going on from an earlier run, which did {kept:,} of {counted(len(self.tasks), 'part')}.")
        return [self.tasks[number] for number in self.left]

    def write(self, results: Iterable[TaskResult]) -> None:
        if len(self.tasks) == 1:
            write_atomically(self.path, self.layout.whole(list(_pieces(results))))
            return
        for result, number in zip(results, self.left, strict=True):
            if result.unfinished:  # so that a later run tries again, and names what fails
                self.fingerprints[number] += f"-{self.job.run.hex()}"
            for place, piece in reversed(list(enumerate(_pieces([result])))):  # the first says that all are there
                _make_folder(self.waiting)
                write_atomically(self.waiting / f"{self.fingerprints[number]}.{place}", [piece])
        write_atomically(self.path, self.layout.whole(map(Path.read_bytes, self._files())))
        shutil.rmtree(self.waiting, ignore_errors=True)
        PartialFiles().remove(self.path)

    def _files(self) -> Iterator[Path]:
        for fingerprint in self.fingerprints:
            yield from takewhile(Path.is_file, (self.waiting / f"{fingerprint}.{place}" for place in count()))


class FolderDestination:
    """An output for each input."""

    def __init__(self, path: Path, job: BatchJob, journal: Journal | None, inputs: BatchInputs, *, force: bool) -> None:
        self.path, self.job, self.journal, self.inputs, self.force = path, job, journal, inputs, force
        self.is_anew = force and not (journal and journal.was_interrupted)
        self.partial_files = PartialFiles()
        self.sources: dict[str, Path] = {}
        self.written = self.kept = 0
        self.failed: dict[Path, str] = {}

    def is_finished(self, fingerprint: str) -> bool:
        sizes = None if self.is_anew or not self.journal else self.journal.finished.get(fingerprint)
        if not sizes or not all((self.path / name).is_file() for name in sizes):
            return False
        if changed := [name for name, size in sizes.items() if (self.path / name).stat().st_size != size]:
            notes.warning(f"{some(changed)} in {self.path} has changed since it was written. To redo it, delete it.")
        self.sources |= {name.casefold(): Path("an earlier file") for name in sizes}
        self.kept += len(sizes)
        return True

    def write(self, results: Iterable[TaskResult]) -> None:
        has_begun = False
        for result in results:
            files = self._check_outputs(result)
            if files and self.journal and not has_begun:
                _make_folder(self.path)
                self.journal.begin(anew=self.is_anew)
                has_begun = True
            sizes = defaultdict[str, dict[str, int]](dict)
            for output, content, is_there in files:
                if is_there or self._write(output, content, result):
                    sizes[output.fingerprint][output.name.as_posix()] = len(content)
                self.kept += is_there
            if files and self.journal:
                self.journal.add({part: own for part, own in sizes.items() if part not in result.unfinished})
        if self.journal and self.journal.path.exists():
            self.journal.end(is_complete=not self.failed)
        kept = f", and kept {self.kept:,} from an earlier run" * bool(self.kept)
        notes.info(f"Wrote {counted(self.written, 'file')} to {self.path}{kept}.")

    def _check_outputs(self, result: TaskResult) -> list[tuple[TaskOutput, bytes, bool]]:
        """Each with its content, and whether that is there already."""
        files, refusals = [], []
        for output in result.outputs:
            target, content = self.path / output.name, b"".join(self.job.layout(output.format).whole(output.pieces))
            try:
                other = self.sources.setdefault(output.name.as_posix().casefold(), output.source)
                if other != output.source:
                    raise UsageError(
                        f"{other.name} and {output.source.name} would both be written to {target}. Rename one."
                    )
                is_there = not self.force and target.is_file() and _holds(target, content)
                if target.exists():
                    check_output(target, self.inputs.same_file(target), force=self.force or is_there)
                files.append((output, content, is_there))
            except VarkitError as error:
                refusals.append((output, error))
        # If nothing in the folder is this job's, it is likelier the wrong folder than one file in the way.
        if refusals and not (self.written or self.kept or any(is_there for _, _, is_there in files)):
            raise refusals[0][1]
        for output, refusal in refusals:
            self._fail(output, result, refusal)
        return files

    def _write(self, output: TaskOutput, content: bytes, result: TaskResult) -> bool:
        target = self.path / output.name
        try:
            _make_folder(target.parent)
            write_atomically(target, [content])
        except InputError as error:
            if not self.written:
                raise
            self._fail(output, result, error)
            return False
        self.partial_files.remove(target)
        self.written += 1
        return True

    def _fail(self, output: TaskOutput, result: TaskResult, error: VarkitError) -> None:
        result.unfinished.add(output.fingerprint)
        self.failed[output.source] = str(error)
        notes.error(str(error))


def _holds(file: Path, content: bytes) -> bool:
    return file.stat().st_size == len(content) and file.read_bytes() == content


def _make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot make {folder}: {error.strerror}.") from None
