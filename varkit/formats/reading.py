"""From files and folders to a corpus, with an account of what was left out."""

import glob
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import overload

from varkit.corpus.document import Document
from varkit.corpus.labels import clean, field_name
from varkit.errors import InputError, UsageError, counted, require_choice, some
from varkit.formats.catalogue import ENDINGS, FORMATS, UnknownFormatError, format_of
from varkit.formats.input_file import EXPANDED, PAIRED, READINGS, TAGGED, InputFile
from varkit.formats.metadata import FILE_NAMES, MetadataTable
from varkit.progress import notes, tracked
from varkit.storage.files import STANDARD_INPUT, PathLike

_NOT_TEXTS = re.compile(r"(readme|licen[cs]e|metadata)(\..*)?|~\$.*", re.IGNORECASE)


@dataclass(frozen=True)
class Corpus(Sequence[Document]):
    """Documents in the order they were read, and the files that belong to them, which no output may replace."""

    documents: list[Document] = field(repr=False)
    files: list[Path] = field(repr=False)
    failed: dict[Path, str] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.documents)

    @overload
    def __getitem__(self, index: int) -> Document: ...
    @overload
    def __getitem__(self, index: slice) -> list[Document]: ...
    def __getitem__(self, index: int | slice) -> Document | list[Document]:
        return self.documents[index]


def read_corpus(
    paths: PathLike | Iterable[PathLike],
    *,
    input_format: str | None = None,
    encoding: str = "utf-8",
    metadata: PathLike | bool = True,
    metadata_encoding: str = "utf-8",
    where: Mapping[str, str | Iterable[str]] | None = None,
    columns: Sequence[str] = TAGGED,
    training: bool = False,
    reading: str = EXPANDED,
    batch: bool = False,
) -> Corpus:
    """Read files, folders and `-`.

    `metadata` is a table of labels, True to use any metadata.csv beside the texts, or False.
    `where` keeps the documents whose fields have one of the given values.
    `columns` are those of token files that have no header.
    `training` refuses a row of a token file that has too few cells, or too many.
    `reading` is expanded, diplomatic or regularised, for formats that mark abbreviations and an editor's changes.
    `batch` goes on past a file that cannot be read, and names it in `failed`.
    """
    if isinstance(where, str):
        raise UsageError(f'where is a mapping, such as {{"place": "Gent"}}; got {where!r}.')
    if input_format is not None:
        require_choice("--input-format", input_format, sorted(FORMATS))
    require_choice("--reading", reading, READINGS)
    named = [Path(path) for path in (paths if isinstance(paths, Iterable) and not isinstance(paths, str) else [paths])]
    sources = _sources(named, any_ending=input_format is not None)
    tables: dict[Path, MetadataTable] = {}
    beside: dict[tuple[Path, Path], Path | None] = {}
    documents: list[Document] = []
    without_row: list[str] = []
    failed: dict[Path, str] = {}
    for source, root in tracked(list(sources.items()), "Reading"):
        is_wanted = source in named or len(sources) == 1
        try:
            found = _read_file(InputFile(source, encoding, reading, tuple(columns), training), input_format)
            if not found and is_wanted:
                raise InputError(f"{source} is empty. Add its text, or leave the file out.")
        except InputError as error:
            if isinstance(error, UnknownFormatError) and not is_wanted:
                notes.warning(f"Left out {source}, which is in no format that varkit knows.")
            elif batch and len(sources) > 1:
                failed[source] = str(error)
                notes.error(str(error))
            else:
                raise
            continue
        if not found:
            notes.warning(f"Left out {source}, which is empty.")
        if metadata is True and source != STANDARD_INPUT and (source.parent, root) not in beside:
            beside[source.parent, root] = _table_beside(source.parent, root)
        table = beside.get((source.parent, root)) if isinstance(metadata, bool) else Path(metadata)
        if table and table not in tables:
            tables[table] = MetadataTable(table, metadata_encoding)
        for document in found:
            described = tables[table].describe(document, source, alone=len(found) == 1) if table else document
            documents.append(described or document)
            if described is None and not document.metadata:
                without_row.append(document.id)
    if not documents:
        raise InputError("None of the files could be read." if failed else "All the files are empty. Add their texts.")
    if without_row:
        notes.warning(f"No row of metadata for {counted(len(without_row), 'document')}: {some(without_row)}.")
    for path, used in tables.items():
        if (unused := used.unused()) and (metadata is not True or any(map(Path.is_dir, named))):
            notes.warning(f"{path}: no text for {counted(len(unused), 'row')}: {some(unused)}.")
    folders = {folder for source, root in sources.items() for folder in (source.parent, root)}
    unread = [table for folder in sorted(folders) for table in _tables_in(folder)]
    return Corpus(_selected(documents, where or {}), list(dict.fromkeys([*sources, *tables, *unread])), failed)


def _sources(named: list[Path], *, any_ending: bool) -> dict[Path, Path]:
    """Each file once, with the folder that bounds the search for its metadata."""
    sources: dict[Path, tuple[Path, Path]] = {}
    for given in named:
        # Windows shells leave wildcards to the program.
        matches = [] if given.exists() else sorted(map(Path, glob.glob(str(given))))  # noqa: PTH207
        for path in matches or [given]:
            if path.is_dir():
                for file in _folder(path, any_ending):
                    sources.setdefault(file.resolve(), (file, path))
            elif path.name.lower() not in FILE_NAMES:
                sources.setdefault(path.resolve(), (path, path.parent))
    if not sources:
        raise InputError("No texts to read. Give the files of text or their folder, not only their metadata.")
    return dict(sources.values())


def _folder(folder: Path, any_ending: bool) -> list[Path]:
    files = [file for file in _visible_files(folder) if not _NOT_TEXTS.fullmatch(file.name)]
    # The ending of `H072.1` is a serial number, and says nothing about the format.
    texts = [
        file for file in files if any_ending or file.suffix.lower() in ENDINGS or not re.search("[A-Za-z]", file.suffix)
    ]
    if not texts:
        raise InputError(f"{folder} holds no {', '.join(ENDINGS)} files. For other endings, give --input-format.")
    if others := sorted(file.name for file in {*files} - {*texts}):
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


def _tables_in(folder: Path) -> list[Path]:
    return sorted(file for file in folder.glob("[mM]*") if file.name.lower() in FILE_NAMES)


def _table_beside(folder: Path, root: Path) -> Path | None:
    tables = _tables_in(folder)
    if len(tables) > 1:
        raise InputError(f"{folder} holds both {tables[0].name} and {tables[1].name}. Choose with --metadata.")
    if tables or folder == root:
        return tables[0] if tables else None
    return _table_beside(folder.parent, root)


def _read_file(file: InputFile, input_format: str | None) -> list[Document]:
    if not file.is_zip and (not file.text or file.text.isspace()):
        return []
    if file.columns == PAIRED and file.path.suffix.lower() == ".csv":
        raise InputError(f"{file.path}, line 1: word pairs need tabs between their columns. Save the file as .tsv.")
    kind = input_format or format_of(file)
    return [replace(document, file=file.path, format=kind) for document in FORMATS[kind].read(file)]


def _selected(documents: list[Document], where: Mapping[str, str | Iterable[str]]) -> list[Document]:
    kept = documents
    for name, given in where.items():
        values = {clean(value).casefold() for value in ([given] if isinstance(given, str) else given)}
        matching = [document for document in kept if document.value(name).casefold() in values]
        if not matching:
            present = sorted({document.value(name) for document in kept} - {""})
            hint = f"Its values are {some(present, 8)}." if present else f"No document has a {field_name(name)}."
            raise InputError(f"--where {name}={'|'.join(sorted(values))} selects no document. {hint}")
        kept = matching
    if len(kept) < len(documents):
        notes.info(f"Left out {counted(len(documents) - len(kept), 'document')} by --where.")
    return kept
