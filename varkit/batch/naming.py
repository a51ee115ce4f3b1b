"""Whether the output is one file or a folder, its format, and the name of each file in a folder."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from varkit.batch.commands import Command
from varkit.corpus.document import Document
from varkit.errors import InputError, UsageError
from varkit.formats.endings import HANDED_BACK, format_named
from varkit.formats.reading import Corpus
from varkit.storage.files import STANDARD_INPUT


def has_ending(path: Path, command: Command) -> bool:
    return path.name.lower().endswith(tuple(command.endings))


def is_folder(path: Path, command: Command, format: str | None, named: Sequence[Path], corpus: Corpus | None) -> bool:
    """`corpus` is None if there are too many files to read at once."""
    if not command.hands_back or path.is_dir():
        return command.hands_back
    is_one_named = len(named) == 1 and named[0].is_file()
    if has_ending(path, command):
        # A table that lists files is one input, and so are the pages of one text: each may go to one file.
        is_one_text = corpus is not None and _is_one_file(corpus) and (len(named) == 1 or corpus[0].file not in named)
        if command.gathers or is_one_named or is_one_text:
            return False
    is_several = corpus is None or len({d.file for d in corpus}) > 1 or (format == "folia" and len(corpus) > 1)
    return is_several or len(named) > 1 or named[0].is_dir()


def check_folder(folder: Path, command: Command) -> None:
    if folder.is_file() or (has_ending(folder, command) and not folder.is_dir()):
        raise UsageError(
            f"With several inputs, -o is a folder; got {folder}. For one file, use --format and > {folder}."
        )
    if not folder.absolute().parent.is_dir():
        raise InputError(f"cannot make {folder}: the folder {folder.parent} does not exist.")


def format_of_one(
    path: Path | None, command: Command, corpus: Corpus | None, is_terminal: bool, are_tokens: Callable[[], bool]
) -> str:
    """Of one file, or without a `path` of a stream."""
    own = corpus[0].format if corpus and command.hands_back and _is_one_file(corpus) else ""
    if path:
        return format_named(path, command.endings, own)
    if not is_terminal and own in ("tei", "folia") and not command.gathers:
        return own
    if command.for_tokens and are_tokens():
        return command.for_tokens
    return (is_terminal and command.on_terminal) or command.usual


def _is_one_file(corpus: Corpus) -> bool:
    return len({document.file for document in corpus}) == 1 and not corpus.failed


def common_folder(files: Iterable[Path]) -> Path:
    parents = {Path() if file == STANDARD_INPUT else file.parent for file in files}
    try:
        return Path(os.path.commonpath([parent.resolve() for parent in parents]))
    except ValueError:
        raise UsageError("The inputs are on several drives. Give those of one drive at a time.") from None


def outputs_in_folder(
    documents: Sequence[Document], root: Path, command: Command, format: str | None
) -> dict[tuple[Path, str, Path], list[Document]]:
    """The documents by their output's place and format, and their file. The place is that of the file under `root`."""
    sizes, outputs = Counter(document.file for document in documents), dict[tuple[Path, str, Path], list[Document]]()
    files = {file: _absolute_file(file) for file in sizes}
    plain = {document.file for document in documents if not document.words}
    for document in documents:
        file, usual = files[document.file], (document.file not in plain and command.for_tokens) or command.usual
        chosen = format or (document.format if document.format in HANDED_BACK else usual)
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
    return outputs


def _absolute_file(file: Path | None) -> Path:
    return Path.cwd() / "stdin" if file is None or file == STANDARD_INPUT else file.parent.resolve() / file.name
