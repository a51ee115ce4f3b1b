"""Output for commands that hand each text back: one file, or for several inputs a folder of them."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from varkit.cli.output import Output
from varkit.errors import InputError, UsageError, counted
from varkit.progress import notes
from varkit.storage.files import STANDARD_INPUT, check_output

if TYPE_CHECKING:
    from varkit import Corpus

Result = TypeVar("Result")


class PerFileOutput:
    """Every output is checked when this is made, before any is written."""

    def __init__(
        self,
        corpus: "Corpus",
        inputs: Sequence[Path],
        others: Iterable[Path | str | None],
        path: Path | None,
        format: str | None,
        force: bool,
        endings: Mapping[str, str],
        usual: str,
    ) -> None:
        """`others` are further files that were read."""
        self.corpus, self.endings = corpus, endings
        several = len(inputs) > 1 or inputs[0].is_dir() or len({document.file for document in corpus}) > 1
        self.folder = path if path and path != STANDARD_INPUT and (several or path.is_dir()) else None
        self.out = Output(None if self.folder else path, format, force, endings, usual)
        protected = [*corpus.files, *(Path(other) for other in others if other)]
        self.out.protect(protected)
        self.targets = self._targets(self.folder, protected) if self.folder else {}

    def write(self, results: Sequence[Result], writers: Mapping[str, Callable[[Sequence[Result]], str]]) -> None:
        """There is a result for each document."""
        out, written = self.out, writers[self.out.format]
        if not self.folder:
            out.write_text(written(results))
            return
        by_file: dict[Path, list[Result]] = {target: [] for target in self.targets.values()}
        for document, result in zip(self.corpus, results, strict=True):
            by_file[self.targets[document.file]].append(result)
        for target, own in by_file.items():
            target.parent.mkdir(parents=True, exist_ok=True)
            Output(target, out.format, out.force, self.endings).write_text(written(own))
        notes.info(f"Wrote {counted(len(by_file), 'file')} to {self.folder}.")

    def _targets(self, folder: Path, protected: list[Path]) -> dict[Path | None, Path]:
        """Each input's output, at the same place within the folder."""
        if folder.is_file() or (folder.suffix.lower() in self.endings and not folder.is_dir()):
            raise UsageError(
                f"With several inputs, -o is a folder; got {folder}. For one file, use --format and > {folder}."
            )
        if not folder.absolute().parent.is_dir():
            raise InputError(f"cannot make {folder}: the folder {folder.parent} does not exist.")
        files = {d.file: _located(d.file) for d in self.corpus}
        root = os.path.commonpath([file.parent for file in files.values()])
        ending = next(ending for ending, format in self.endings.items() if format == self.out.format)
        targets, taken = {}, dict[str, Path]()
        for given, file in files.items():
            name = file.stem if file.suffix[1:].isalpha() else file.name
            targets[given] = target = folder / file.relative_to(root).with_name(name + ending)
            if (other := taken.setdefault(str(target).casefold(), file)) != file:
                raise UsageError(f"{other.name} and {file.name} would both be written to {target}. Rename one.")
            if target.exists():
                check_output(target, protected, force=self.out.force)
        return targets


def _located(file: Path | None) -> Path:
    return Path.cwd() / "stdin" if file is None or file == STANDARD_INPUT else file.parent.resolve() / file.name
