"""From files and folders to a corpus, with an account of what was left out."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import overload

from varkit.corpus.document import Document
from varkit.corpus.labels import clean, field_name
from varkit.corpus.texts import require_paths
from varkit.errors import InputError, UsageError, brief_repr, counted, require_choice, some
from varkit.formats.catalogue import FORMATS
from varkit.formats.input_file import EXPANDED, READINGS, TAGGED, InputFile
from varkit.formats.inputs.file_reader import FileReader, ReadingUnit, expand_wildcards, sources_of
from varkit.formats.inputs.kloeke import with_kloeke_places
from varkit.formats.inputs.metadata import MetadataTables, tables_in
from varkit.formats.inputs.page_folders import PAGED, folder_of, with_pages_joined
from varkit.progress import Tally, notes
from varkit.storage.files import PathLike

Where = Mapping[str, str | Iterable[str]]


@dataclass(frozen=True)
class Corpus(Sequence[Document]):
    """Documents in the order they were read, and the files that belong to them, which no output may replace."""

    documents: list[Document]
    files: list[Path] = field(repr=False)
    failed: dict[Path, str] = field(default_factory=dict)
    __repr__ = brief_repr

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
    where: Where | None = None,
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
    settings = ReadingSettings(
        input_format, encoding, metadata, metadata_encoding, where, columns, training, reading, batch, kloeke
    )
    reader, tally = CorpusReader(settings), Tally()
    named, unit = settings.found_at(paths)
    corpus = reader.read(unit, tally)
    reader.report(tally, named)
    return replace(corpus, files=list(dict.fromkeys([*corpus.files, *settings.tables_near(unit)])))


@dataclass(frozen=True)
class ReadingSettings:
    """The options of `read_corpus`."""

    input_format: str | None = None
    encoding: str = "utf-8"
    metadata: PathLike | bool = True
    metadata_encoding: str = "utf-8"
    where: Where | None = None
    columns: Sequence[str] = TAGGED
    training: bool = False
    reading: str = EXPANDED
    batch: bool = False
    kloeke: PathLike | None = None

    def __post_init__(self) -> None:
        if isinstance(self.where, str):
            raise UsageError(f'where is a mapping, such as {{"place": "Gent"}}; got {self.where!r}.')
        if self.input_format is not None:
            require_choice("--input-format", self.input_format, sorted(FORMATS))
        require_choice("--reading", self.reading, READINGS)

    @property
    def tables(self) -> list[Path]:
        return [Path(table) for table in (self.metadata, self.kloeke) if table and table is not True]

    @property
    def selection(self) -> dict[str, set[str]]:
        return {
            name: {clean(value).casefold() for value in ([given] if isinstance(given, str) else given)}
            for name, given in (self.where or {}).items()
        }

    def found_at(self, paths: PathLike | Iterable[PathLike]) -> tuple[list[Path], ReadingUnit]:
        """The paths with their wildcards expanded, and all their files."""
        given = list(paths) if isinstance(paths, Iterable) and not isinstance(paths, str) else [paths]
        require_paths(given)
        named = expand_wildcards([Path(path) for path in given])
        sources = sources_of(named, any_ending=self.input_format is not None, tables=self.tables)
        return named, ReadingUnit(sources, frozenset(named), is_only=len(sources) == 1)

    def tables_near(self, unit: ReadingUnit) -> list[Path]:
        """All that may hold these texts' labels, whether or not they are read."""
        folders = set[Path]()
        for folder, root in {(source.parent, root) for source, root in unit.sources.items()}:
            book = folder_of(folder)
            folders |= {root, book, *(above for above in (folder, *folder.parents) if above.is_relative_to(root))}
            folders |= {book.parent} if book != folder else set()
        return [*(table for folder in sorted(folders) for table in tables_in(folder)), *self.tables]

    def file_reader(self) -> FileReader:
        template = InputFile(Path(), self.encoding, self.reading, tuple(self.columns), self.training)
        return FileReader(template, self.metadata_encoding, self.batch)


class CorpusReader:
    """Reads a corpus a unit at a time. What can only be judged of the whole is tallied, and reported at the end."""

    def __init__(self, settings: ReadingSettings) -> None:
        self.settings = settings
        self.tables = MetadataTables(settings.metadata, settings.metadata_encoding)

    def read(self, unit: ReadingUnit, tally: Tally) -> Corpus:
        settings, reader = self.settings, self.settings.file_reader()
        found = reader.read(unit, settings.input_format)
        found = with_pages_joined(found, unit.asked, reader.failed, partial(self.tables.lists, unit.sources))
        documents = [document for own in found.values() for document in own]
        tally.counts.update(found=len(documents), failed=len(reader.failed))
        tally.names["unknown"] += reader.unknown
        if settings.metadata is not False:
            documents = [
                self._with_labels(d, source, unit, len(own) == 1, tally) for source, own in found.items() for d in own
            ]
        kloeke = Path(settings.kloeke) if settings.kloeke else None
        documents = with_kloeke_places(documents, kloeke, settings.metadata_encoding)
        for name, values in settings.selection.items():
            tally.names["values", name] += {document.value(name) for document in documents}
            documents = [document for document in documents if document.value(name).casefold() in values]
        tally.counts["selected"] += len(documents)
        return Corpus(documents, [*unit.sources, *reader.listed, *self.tables.read], reader.failed)

    def _with_labels(self, document: Document, source: Path, unit: ReadingUnit, alone: bool, tally: Tally) -> Document:
        file = document.file or source
        folder = folder_of(source.parent) if document.format in PAGED else None
        if not (table := self.tables.of(file, source, unit.sources[source], folder)):
            return document
        row = table.row_name(document.id, file, alone=alone)
        tally.names["rows", table.path].append(row or "")
        if row is None and not document.metadata:
            tally.names["without a row"].append(document.id)
        return document if row is None else table.with_row(document, row)

    def report(self, tally: Tally, named: Sequence[Path]) -> None:
        """After a resumed batch, the tally does not show what is missing from the whole."""
        if not tally.is_resumed:
            _require_documents(tally)
            self._require_selection(tally)
        if without := tally.names["without a row"]:
            notes.warning(f"No row of metadata for {counted(len(without), 'document')}: {some(without)}.")
        if not tally.is_resumed:
            self._report_unused_rows(tally, [path for path in named if path.is_dir()])
        if left_out := tally.counts["found"] - tally.counts["selected"]:
            notes.info(f"Left out {counted(left_out, 'document')} by --where.")

    def _report_unused_rows(self, tally: Tally, folders: list[Path]) -> None:
        for path in [key[1] for key in tally.names if key[0] == "rows"]:
            is_meant = self.settings.metadata is not True or any(map(path.is_relative_to, folders))
            if is_meant and (unused := self.tables.at(path).other_than(tally.names["rows", path])):
                notes.warning(f"{path}: no text for {counted(len(unused), 'row')}: {some(unused)}.")

    def _require_selection(self, tally: Tally) -> None:
        for name, values in self.settings.selection.items():
            present = set(tally.names["values", name])
            if not values & {value.casefold() for value in present}:
                known = sorted(present - {""})
                hint = f"Its values are {some(known, 8)}." if known else f"No document has a {field_name(name)}."
                raise InputError(f"--where {name}={'|'.join(sorted(values))} selects no document. {hint}")


def _require_documents(tally: Tally) -> None:
    if tally.counts["found"]:
        return
    if tally.counts["failed"]:
        raise InputError("None of the files could be read.")
    if unknown := tally.names["unknown"]:
        raise InputError(
            f"Found no text, and {counted(len(unknown), 'file')} in no format that varkit knows: "
            f"{some(unknown)}. Save the texts as plain text, or give --input-format."
        )
    raise InputError("All the files are empty. Add their texts.")
