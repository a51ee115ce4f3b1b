"""From files and folders to a corpus, with an account of what was left out."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import overload

from varkit.corpus.document import Document
from varkit.corpus.labels import clean, field_name
from varkit.errors import InputError, UsageError, counted, require_choice, some
from varkit.formats.catalogue import ENDINGS, FORMATS, UnknownFormatError, format_of
from varkit.formats.input_file import EXPANDED, PAIRED, READINGS, TAGGED, InputFile
from varkit.formats.kloeke import located
from varkit.formats.metadata import MetadataTables, tables_in
from varkit.formats.page_folders import PAGED, Found, folder_of, with_pages_joined
from varkit.formats.sources import expanded, sources_of
from varkit.formats.table import Listed
from varkit.progress import notes, tracked
from varkit.storage.files import PathLike
from varkit.storage.tables import NoHeaderError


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
    kloeke: PathLike | None = None,
) -> Corpus:
    """Read files, folders and `-`.

    `metadata` is a table of labels, True to use any metadata.csv beside the texts, or False.
    `where` keeps the documents whose fields have one of the given values.
    `columns` are those of token files that have no header.
    `training` refuses a row of a token file that has too few cells, or too many.
    `reading` is expanded, diplomatic or regularised, for formats that mark abbreviations and an editor's changes.
    `batch` goes on past a file that cannot be read, and names it in `failed`.
    `kloeke` is a table that gives the place and the coordinates of each Kloeke code.
    """
    if isinstance(where, str):
        raise UsageError(f'where is a mapping, such as {{"place": "Gent"}}; got {where!r}.')
    if input_format is not None:
        require_choice("--input-format", input_format, sorted(FORMATS))
    require_choice("--reading", reading, READINGS)
    given = paths if isinstance(paths, Iterable) and not isinstance(paths, str) else [paths]
    named = expanded([Path(path) for path in given])
    options = [Path(table) for table in (metadata, kloeke) if table and table is not True]
    sources = sources_of(named, any_ending=input_format is not None, tables=options)
    reader = _Reader(InputFile(Path(), encoding, reading, tuple(columns), training), metadata_encoding, batch)
    tables, asked = MetadataTables(metadata, metadata_encoding), set(named)
    found = with_pages_joined(
        reader.read(sources, asked, input_format),
        asked,
        reader.failed,
        lambda text, page, folder: tables.lists(text, page, sources[page], folder),
    )
    if not any(found.values()):
        raise reader.nothing_read()
    documents = [document for own in found.values() for document in own]
    if metadata is not False:
        documents = _described(found, sources, tables)
        folders = [path for path in named if path.is_dir()]
        for path, table in tables.read.items():
            if (unused := table.unused()) and (metadata is not True or any(map(path.is_relative_to, folders))):
                notes.warning(f"{path}: no text for {counted(len(unused), 'row')}: {some(unused)}.")
    searched = {folder for source, root in sources.items() for folder in (source.parent, root)}
    unread = [table for folder in sorted(searched) for table in tables_in(folder)]
    files = dict.fromkeys([*sources, *reader.listed, *tables.read, *unread, *options])
    documents = located(documents, Path(kloeke) if kloeke else None, metadata_encoding)
    return Corpus(_selected(documents, where or {}), list(files), reader.failed)


@dataclass
class _Reader:
    """Every file is read with the settings of `template`. `listed` are the files that a table has named, and where."""

    template: InputFile
    table_encoding: str
    batch: bool
    failed: dict[Path, str] = field(default_factory=dict)
    unknown: list[str] = field(default_factory=list)
    listed: dict[Path, str] = field(default_factory=dict)

    def read(self, sources: Mapping[Path, Path], asked: set[Path], input_format: str | None) -> Found:
        found: Found = {}
        for source in tracked(list(sources), "Reading"):
            is_wanted = source in asked or len(sources) == 1
            documents = []
            with self._going_on(source, is_wanted, is_one_of_many=len(sources) > 1):
                documents = self._file(source, input_format)
                if not documents and is_wanted:
                    raise InputError(f"{source} is empty. Add its text, or leave the file out.")
                if not documents:
                    notes.warning(f"Left out {source}, which is empty.")
            found[source] = [one for row in documents for one in self._with_listed_text(row, source, is_wanted)]
        return {source: own for source, own in found.items() if not self.listed or source.resolve() not in self.listed}

    def nothing_read(self) -> InputError:
        if self.failed:
            return InputError("None of the files could be read.")
        if self.unknown:
            return InputError(
                f"Found no text, and {counted(len(self.unknown), 'file')} in no format that varkit knows: "
                f"{some(self.unknown)}. Save the texts as plain text, or give --input-format."
            )
        return InputError("All the files are empty. Add their texts.")

    @contextmanager
    def _going_on(self, source: Path, is_wanted: bool, *, is_one_of_many: bool) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            if isinstance(error, UnknownFormatError | NoHeaderError) and not is_wanted:
                self.unknown.append(source.name)
                notes.warning(f"Left out {source}, which is in no format that varkit knows.")
            elif not (self.batch and is_one_of_many):
                raise
            elif source not in self.failed:
                self.failed[source] = str(error)
                notes.error(str(error))

    def _file(self, path: Path, input_format: str | None) -> list[Document]:
        file, is_csv = replace(self.template, path=path), path.suffix.lower() == ".csv"
        if is_csv and self.table_encoding != "utf-8":
            file = replace(file, encoding=self.table_encoding)
        if _is_blank(file):
            return []
        kind = input_format or format_of(file)
        if is_csv and file.columns == PAIRED and not FORMATS["table"].recognises(file):
            raise InputError(f"{path}, line 1: word pairs need tabs between their columns. Save the file as .tsv.")
        return [replace(document, file=path, format=kind) for document in FORMATS[kind].read(file)]

    def _with_listed_text(self, row: Document, table: Path, is_wanted: bool) -> list[Document]:
        """The documents in the file or folder that a table's row names, with the labels of that row."""
        if not isinstance(listed := row.original, Listed):
            return [row]
        documents: list[Document] = []
        with self._going_on(table.parent / listed.name, True, is_one_of_many=True):
            path = listed.path(row.origin, table.parent, list(ENDINGS))
            if path is None and listed.is_required and is_wanted:
                raise InputError(f"{row.origin}: there is no {listed.name} beside the table. Add it, or mend its name.")
            documents = self._listed(path, row.origin) if path else []
            if not documents:
                notes.warning(f"{row.origin}: left out {listed.name}, for which there is no text.")
        if listed.has_id and len(documents) == 1:
            documents = [replace(documents[0], id=row.id)]
        return [document.with_metadata(row.metadata, row.origin) for document in documents]

    def _listed(self, path: Path, origin: str) -> list[Document]:
        files = sources_of([path], any_ending=False)
        for file in files:
            if (earlier := self.listed.setdefault(file.resolve(), origin)) != origin:
                raise InputError(f"{origin}: {file} also has a row at {earlier}. Keep one row.")
        found = {file: self._file(file, None) for file in files}
        if any(isinstance(document.original, Listed) for own in found.values() for document in own):
            raise InputError(f"{origin}: {path} is itself a list of files. Name the texts.")
        return [document for own in with_pages_joined(found, [path], (), lambda *_: False).values() for document in own]


def _is_blank(file: InputFile) -> bool:
    if file.is_zip:
        return False
    try:
        return not file.text or file.text.isspace()
    except InputError:
        return False  # its format may know better how to decode it, or what to advise


def _described(found: Found, sources: Mapping[Path, Path], tables: MetadataTables) -> list[Document]:
    documents, without_row = [], []
    for source, own in found.items():
        for document in own:
            file = document.file or source
            folder = folder_of(source.parent) if document.format in PAGED else None
            table = tables.of(file, source, sources[source], folder)
            described = table.describe(document, file, alone=len(own) == 1) if table else document
            documents.append(described or document)
            if described is None and not document.metadata:
                without_row.append(document.id)
    if without_row:
        notes.warning(f"No row of metadata for {counted(len(without_row), 'document')}: {some(without_row)}.")
    return documents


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
