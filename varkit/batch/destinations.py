"""Where outcomes go. Only the process that started the batch writes, and each file whole or not at all."""

import shutil
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import count, takewhile
from pathlib import Path
from typing import BinaryIO

from varkit.batch.commands import Job
from varkit.batch.journal import Journal
from varkit.batch.stamps import stamp_of
from varkit.batch.tasks import Outcome, Output, Task
from varkit.corpus.labels import printable
from varkit.errors import InputError, UsageError, VarkitError, counted, some
from varkit.formats.joining import Pieces
from varkit.progress import notes
from varkit.storage.files import Remnants, check_output, written_whole


def _pieces(outcomes: Iterable[Outcome]) -> Pieces:
    return (piece for outcome in outcomes for output in outcome.outputs for piece in output.pieces)


def to_stream(stream: BinaryIO, job: Job, format: str, outcomes: Iterable[Outcome]) -> None:
    for piece in job.layout(format).whole(_pieces(outcomes)):
        stream.write(printable(piece.decode().replace("\r\n", "\n"), keep="\t").encode() if stream.isatty() else piece)
        stream.flush()


def to_file(path: Path, job: Job, format: str, pieces: Iterable[bytes]) -> None:
    with written_whole(path) as file:
        file.writelines(job.layout(format).whole(pieces))


class OneFile:
    """The pieces of a file that several tasks make wait in a hidden folder beside it, until all are there."""

    def __init__(self, path: Path, job: Job, format: str, tasks: Sequence[Task]) -> None:
        self.path, self.job, self.format, self.tasks = path, job, format, tasks
        self.waiting = path.with_name(f".{path.name[:100]}.parts")
        self.stamps = [stamp_of(*(part.stamp for part in task)) for task in tasks]
        self.left = [n for n, stamp in enumerate(self.stamps) if not (self.waiting / f"{stamp}.0").is_file()]

    def unfinished(self) -> list[Task]:
        if kept := len(self.tasks) - len(self.left):
            notes.info(f"Going on from an earlier run, which did {kept:,} of {counted(len(self.tasks), 'part')}.")
        return [self.tasks[number] for number in self.left]

    def write(self, outcomes: Iterable[Outcome]) -> None:
        if len(self.tasks) == 1:
            to_file(self.path, self.job, self.format, list(_pieces(outcomes)))
            return
        for outcome, number in zip(outcomes, self.left, strict=True):
            if outcome.unfinished:  # so that a later run tries again, and names what fails
                self.stamps[number] += f"-{self.job.run.hex()}"
            for place, piece in reversed(list(enumerate(_pieces([outcome])))):  # the first says that all are there
                _make_folder(self.waiting)
                with written_whole(self.waiting / f"{self.stamps[number]}.{place}") as file:
                    file.write(piece)
        to_file(self.path, self.job, self.format, (file.read_bytes() for file in self._files()))
        shutil.rmtree(self.waiting, ignore_errors=True)
        Remnants().remove(self.path)

    def _files(self) -> Iterator[Path]:
        for stamp in self.stamps:
            yield from takewhile(Path.is_file, (self.waiting / f"{stamp}.{place}" for place in count()))


class Folder:
    """An output for each input. `protected` finds the input that a path is, if any."""

    def __init__(
        self, path: Path, job: Job, journal: Journal | None, protected: Callable[[Path], list[Path]], *, force: bool
    ) -> None:
        self.path, self.job, self.journal, self.protected, self.force = path, job, journal, protected, force
        self.is_anew = force and not (journal and journal.was_interrupted)
        self.remnants = Remnants()
        self.sources: dict[str, Path] = {}
        self.written = self.kept = 0
        self.failed: dict[Path, str] = {}

    def is_finished(self, stamp: str) -> bool:
        sizes = None if self.is_anew or not self.journal else self.journal.finished.get(stamp)
        if not sizes or not all((self.path / name).is_file() for name in sizes):
            return False
        if changed := [name for name, size in sizes.items() if (self.path / name).stat().st_size != size]:
            notes.warning(f"{some(changed)} in {self.path} has changed since it was written. To redo it, delete it.")
        self.sources |= {name.casefold(): Path("an earlier file") for name in sizes}
        self.kept += len(sizes)
        return True

    def write(self, outcomes: Iterable[Outcome]) -> None:
        has_begun = False
        for outcome in outcomes:
            files = self._checked(outcome)
            if files and self.journal and not has_begun:
                _make_folder(self.path)
                self.journal.begin(anew=self.is_anew)
                has_begun = True
            sizes = defaultdict[str, dict[str, int]](dict)
            for output, content, is_there in files:
                if is_there or self._write(output, content, outcome):
                    sizes[output.stamp][output.name.as_posix()] = len(content)
                self.kept += is_there
            if files and self.journal:
                self.journal.add({stamp: own for stamp, own in sizes.items() if stamp not in outcome.unfinished})
        if self.journal and self.journal.path.exists():
            self.journal.end(is_complete=not self.failed)
        kept = f", and kept {self.kept:,} from an earlier run" * bool(self.kept)
        notes.info(f"Wrote {counted(self.written, 'file')} to {self.path}{kept}.")

    def _checked(self, outcome: Outcome) -> list[tuple[Output, bytes, bool]]:
        """Each with its content, and whether that is there already."""
        files, refusals = [], []
        for output in outcome.outputs:
            target, content = self.path / output.name, b"".join(self.job.layout(output.format).whole(output.pieces))
            try:
                if (
                    other := self.sources.setdefault(output.name.as_posix().casefold(), output.source)
                ) != output.source:
                    raise UsageError(
                        f"{other.name} and {output.source.name} would both be written to {target}. Rename one."
                    )
                is_there = not self.force and target.is_file() and _holds(target, content)
                if target.exists():
                    check_output(target, self.protected(target), force=self.force or is_there)
                files.append((output, content, is_there))
            except VarkitError as error:
                refusals.append((output, error))
        # If nothing in the folder is this job's, it is likelier the wrong folder than one file in the way.
        if refusals and not (self.written or self.kept or any(is_there for _, _, is_there in files)):
            raise refusals[0][1]
        for output, refusal in refusals:
            self._fail(output, outcome, refusal)
        return files

    def _write(self, output: Output, content: bytes, outcome: Outcome) -> bool:
        target = self.path / output.name
        try:
            _make_folder(target.parent)
            with written_whole(target) as file:
                file.write(content)
        except InputError as error:
            if not self.written:
                raise
            self._fail(output, outcome, error)
            return False
        self.remnants.remove(target)
        self.written += 1
        return True

    def _fail(self, output: Output, outcome: Outcome, error: VarkitError) -> None:
        outcome.unfinished.add(output.stamp)
        self.failed[output.source] = str(error)
        notes.error(str(error))


def _holds(file: Path, content: bytes) -> bool:
    return file.stat().st_size == len(content) and file.read_bytes() == content


def _make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot make {folder}: {error.strerror}.") from None
