"""Output for commands that hand each text back: one file, or for several inputs a folder of them."""

import os
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from varkit.cli.output import Output
from varkit.errors import InputError, UsageError, counted, require_choice
from varkit.formats.endings import HANDED_BACK, format_named
from varkit.progress import notes, tracked
from varkit.storage.files import STANDARD_INPUT, check_output

if TYPE_CHECKING:
    from varkit import Corpus, Document

Writers = Mapping[str, Callable[[Sequence[Any]], str]]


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
        *,
        gathers: bool = False,
    ) -> None:
        """`others` are further files that were read. `usual` is the format for texts that cannot be handed back.

        With `gathers`, several inputs may go to one file that has a format's ending.
        """
        require_choice("--format", format or usual, list(dict.fromkeys(endings.values())))
        self.endings, self.force = endings, force
        path, files = None if path == STANDARD_INPUT else path, {document.file for document in corpus}
        protected = [*corpus.files, *(Path(other) for other in others if other)]
        is_one = len(files) == 1 and not corpus.failed
        # A folder of pages is one text, and a table that lists files is one input: each may go to one file.
        is_file = (
            path is not None
            and path.name.lower().endswith(tuple(endings))
            and (gathers or is_one or inputs[0].is_file())
        )
        is_file = is_file and (gathers or len(inputs) == 1 or corpus[0].file not in inputs)
        several = len(inputs) > 1 or inputs[0].is_dir() or len(files) > 1 or (format == "folia" and len(corpus) > 1)
        self.folder = path if path and (path.is_dir() or (several and not is_file)) else None
        if self.folder:
            self.outputs = self._in_folder(corpus, self.folder, format, usual)
        else:
            own = corpus[0].format if is_one else ""
            piped = own if own in ("tei", "folia") and not sys.stdout.isatty() else usual
            chosen = format or (format_named(path, endings, own) if path else piped)
            self.outputs = [(Output(path, chosen, force, endings, usual), list(range(len(corpus))))]
        for out, _ in self.outputs:
            if out.path and (not self.folder or out.path.exists()):
                check_output(out.path, protected, force=force)

    def write(self, results: Sequence[Any], writers: Writers, *, overwrite: bool = False) -> None:
        """There is a result for each document. A format that is not among `writers` is one of `varkit.convert`."""
        done = 0
        for out, numbers in tracked(self.outputs, "Writing"):
            try:
                self._write(out, [results[number] for number in numbers], writers, overwrite)
                done += 1
            except InputError as error:
                if len(self.outputs) == 1:
                    raise
                notes.error(f"{out.path}: {error}")
        if self.folder:
            notes.info(f"Wrote {counted(done, 'file')} to {self.folder}.")

    def _write(self, out: Output, results: Sequence[Any], writers: Writers, overwrite: bool) -> None:
        content: str | bytes
        if out.format in writers:
            content = writers[out.format](results)
        else:
            from varkit.api.conversion import convert

            content = convert(results, format=out.format, overwrite=overwrite)
            if not out.path and sys.stdout.isatty() and out.format != "xlsx":
                content = content.decode()
        if self.folder and out.path:
            out.path.parent.mkdir(parents=True, exist_ok=True)
        out.write_text(content)

    def _in_folder(
        self, corpus: "Corpus", folder: Path, format: str | None, usual: str
    ) -> list[tuple[Output, list[int]]]:
        """Each input's output, at the same place within the folder."""
        if folder.is_file() or (folder.name.lower().endswith(tuple(self.endings)) and not folder.is_dir()):
            raise UsageError(
                f"With several inputs, -o is a folder; got {folder}. For one file, use --format and > {folder}."
            )
        if not folder.absolute().parent.is_dir():
            raise InputError(f"cannot make {folder}: the folder {folder.parent} does not exist.")
        sizes = Counter(document.file for document in corpus)
        files = {file: _located(file) for file in sizes}
        root = os.path.commonpath([file.parent for file in [*files.values(), *map(_located, corpus.failed)]])
        outputs, taken = dict[str, tuple[Output, list[int]]](), dict[str, Path]()
        for number, document in enumerate(corpus):
            file = files[document.file]
            chosen = format or (document.format if document.format in HANDED_BACK else usual)
            # A FoLiA file holds one text.
            name = self._name(document, file, chosen, is_one_of_many=chosen == "folia" and sizes[document.file] > 1)
            target = folder / file.relative_to(root).with_name(name)
            if (other := taken.setdefault(key := str(target).casefold(), file)) != file:
                raise UsageError(f"{other.name} and {file.name} would both be written to {target}. Rename one.")
            outputs.setdefault(key, (Output(target, chosen, self.force, self.endings, usual), []))[1].append(number)
        return list(outputs.values())

    def _name(self, document: "Document", file: Path, format: str, *, is_one_of_many: bool) -> str:
        if format == document.format and format in HANDED_BACK and document.file != STANDARD_INPUT:
            return file.name
        stem = file.stem if file.suffix[1:].isalpha() and not file.is_dir() else file.name
        own = "." + re.sub(r"[^\w.-]", "_", document.id)[:100] if is_one_of_many else ""
        return stem + own + next(ending for ending, named in self.endings.items() if named == format)


def _located(file: Path | None) -> Path:
    return Path.cwd() / "stdin" if file is None or file == STANDARD_INPUT else file.parent.resolve() / file.name
