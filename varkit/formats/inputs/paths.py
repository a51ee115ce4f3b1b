"""From the paths that were named to the files to read."""

import glob
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from varkit.corpus.labels import clean
from varkit.errors import InputError, counted, some
from varkit.formats.catalogue import ENDINGS
from varkit.formats.inputs.metadata import FILE_NAMES, tables_in
from varkit.progress import notes

_NOT_TEXTS = re.compile(r"(readme|licen[cs]e|metadata)(\..*)?|mets\.xml|~\$.*", re.IGNORECASE)
ABOUT_TEXTS = (*FILE_NAMES, "metadata.xml", "mets.xml")


def expand_wildcards(named: list[Path]) -> list[Path]:
    """Windows shells leave wildcards to the program."""
    return [
        path
        for given in named
        for path in ([] if given.exists() else sorted(map(Path, glob.glob(str(given))))) or [given]  # noqa: PTH207
    ]


def sources_of(named: list[Path], *, any_ending: bool, tables: Iterable[Path] = ()) -> dict[Path, Path]:
    """Each file once, with the folder that bounds the search for its metadata.

    Metadata, and the `tables` that options name, are no texts, unless there is nothing else.
    """
    sources: dict[Path, tuple[Path, Path]] = {}
    for path in [path for path in named if path.name.lower() not in ABOUT_TEXTS] or named:
        for file in _folder(path, any_ending) if path.is_dir() else [path]:
            sources.setdefault(file.resolve(), (file, path if file != path else path.parent))
    if not sources:
        raise InputError("No texts to read. Give the files of text or their folder.")
    aside = {table.resolve() for table in tables}
    return dict([source for file, source in sources.items() if file not in aside] or sources.values())


def _folder(folder: Path, any_ending: bool) -> list[Path]:
    files = [file for file in _visible_files(folder) if not _NOT_TEXTS.fullmatch(file.name)]
    # The ending of `H072.1` is a serial number, and says nothing about the format.
    texts = [
        file for file in files if any_ending or file.suffix.lower() in ENDINGS or not re.search("[A-Za-z]", file.suffix)
    ]
    others = sorted(file.name for file in {*files} - {*texts})
    if not (texts := texts or tables_in(folder)):
        only = f", only {some(others)}" * bool(others)
        raise InputError(f"{folder} holds no {', '.join(ENDINGS)} files{only}. For other endings, give --input-format.")
    if others:
        notes.warning(f"{folder}: left out {counted(len(others), 'file')} of other kinds: {some(others)}.")
    return texts


def _visible_files(folder: Path) -> Iterator[Path]:
    try:
        entries = sorted(folder.iterdir(), key=lambda entry: clean(entry.name))
    except OSError as error:
        raise InputError(f"{folder}: {error.strerror}.") from None
    for entry in entries:
        if entry.name.startswith((".", "__MACOSX")):
            continue
        if entry.is_dir() and not entry.is_symlink():
            yield from _visible_files(entry)
        elif entry.is_file():
            yield entry
