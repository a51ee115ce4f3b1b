"""A library cut into units that can be read apart from each other, with only a glance at most of its files."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from varkit.corpus.document import Document
from varkit.errors import InputError
from varkit.formats.catalogue import ENDINGS, FORMATS
from varkit.formats.input_file import InputFile
from varkit.formats.inputs.file_reader import ReadingUnit, sources_of
from varkit.formats.inputs.page_folders import folder_of
from varkit.formats.reading import ReadingSettings
from varkit.formats.tables.corpus import ListedFile
from varkit.progress import held_back, notes, tracked
from varkit.storage.files import STANDARD_INPUT

GLANCE_BYTES, HEADER_BYTES = 65_536, 4_096
_PAGE = re.compile(rb"<(\w+:)?(PcGts|alto|ALTO)\b")


def units_of(whole: ReadingUnit, settings: ReadingSettings) -> list[ReadingUnit]:
    """In order: single files, folders of pages, and the rows of tables that list files."""
    # A pipe can be read only once, and a Kloeke code's label depends on its namesakes in the corpus.
    if settings.kloeke or any(source == STANDARD_INPUT or _is_pipe(source) for source in whole.sources):
        return [whole]
    pages, rows, listed = set[Path](), dict[Path, list[ReadingUnit]](), dict[Path, str]()
    for source in tracked(list(whole.sources), "Looking at the files"):
        head = _head(source)
        if _PAGE.search(head):
            pages.add(source)
        elif _may_be_table(source, head, settings):
            rows[source] = _by_row(_part(whole, [source]), settings, listed)
    sources = [source for source in whole.sources if not listed or source.resolve() not in listed]
    runs = _with_pages_together(sources, pages)
    return [unit for run in runs for unit in (len(run) == 1 and rows.get(run[0])) or [_part(whole, run)]] or [whole]


def _is_pipe(source: Path) -> bool:
    return not source.is_file() and source.exists()


def _part(whole: ReadingUnit, sources: list[Path]) -> ReadingUnit:
    return ReadingUnit({source: whole.sources[source] for source in sources}, whole.asked & {*sources}, whole.is_only)


def _head(source: Path) -> bytes:
    """Without the zeros of UTF-16. Whatever is wrong with a file is reported when it is read."""
    with suppress(OSError), source.open("rb") as file:
        return file.read(GLANCE_BYTES).replace(b"\0", b"")
    return b""


def _may_be_table(source: Path, head: bytes, settings: ReadingSettings) -> bool:
    if (settings.input_format or ENDINGS.get(source.suffix.lower())) == "table":
        return True
    header = head[:HEADER_BYTES].decode("ascii", "ignore").encode()
    return not header.startswith(b"PK\x03\x04") and FORMATS["table"].recognises(InputFile(source, content=header))


def _by_row(table: ReadingUnit, settings: ReadingSettings, listed: dict[Path, str]) -> list[ReadingUnit]:
    """Nothing, if it lists no files or cannot be read. `listed` gains its files, with the row that first names each."""
    (path,) = table.sources
    try:
        with held_back() as said:
            rows = settings.file_reader().documents_in(path, settings.input_format)
    except InputError:
        return []
    files = [{file: listed.setdefault(file, row.origin) for file in _listed_files(row, path)} for row in rows]
    if not any(files):
        return []
    if not all(isinstance(row.original, ListedFile) for row in rows):  # its own texts go to one output
        return [replace(table, listed={file: origin for own in files for file, origin in own.items()})]
    for level, message in said:
        notes.log(level, message)
    return [replace(table, rows=[row], listed=own) for row, own in zip(rows, files, strict=True)]


def _listed_files(row: Document, table: Path) -> list[Path]:
    with suppress(InputError), held_back():
        if isinstance(row.original, ListedFile) and (path := row.original.path(row.origin, table.parent)):
            return [file.resolve() for file in sources_of([path], any_ending=False)]
    return []


def _with_pages_together(sources: list[Path], pages: set[Path]) -> Iterator[list[Path]]:
    """Whether pages are one document depends on all the files in their folder."""
    books = {parent: folder_of(parent) for parent in {source.parent for source in sources}}
    paged = {books[source.parent] for source in sources if source in pages}
    last = {books[source.parent]: number for number, source in enumerate(sources) if books[source.parent] in paged}
    start = end = 0
    for number, source in enumerate(sources):
        end = max(end, last.get(books[source.parent], number))
        if number == end:
            yield sources[start : end + 1]
            start = end + 1
