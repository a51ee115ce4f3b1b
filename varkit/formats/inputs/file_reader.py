"""The documents in some files, and in the files that their tables list."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from varkit.corpus.document import Document
from varkit.errors import InputError
from varkit.formats.catalogue import ENDINGS, FORMATS, UnknownFormatError, format_of, read_file
from varkit.formats.input_file import PAIRED, InputFile
from varkit.formats.inputs.page_folders import DocumentsByFile, with_pages_joined
from varkit.formats.inputs.paths import sources_of
from varkit.formats.tables.corpus import ListedFile
from varkit.formats.tables.rows import NoHeaderError
from varkit.progress import notes, tracked


@dataclass(frozen=True)
class ReadingUnit:
    """Files that are read together, each with the folder that bounds the search for its metadata.

    `asked` are those that the user named, and `is_only` says that all the input is one file. A unit may be some `rows`
    of a table instead of the whole; `listed` then has the row that each of their files belongs to.
    """

    sources: Mapping[Path, Path]
    asked: frozenset[Path] = frozenset()
    is_only: bool = False
    rows: Sequence[Document] = ()
    listed: Mapping[Path, str] = field(default_factory=dict)

    @property
    def files(self) -> list[Path]:
        return [*self.listed] if self.rows else [*self.sources, *self.listed]


@dataclass
class FileReader:
    """Every file is read with the settings of `template`. `listed` are the files that a table has named, and where."""

    template: InputFile
    table_encoding: str
    batch: bool
    failed: dict[Path, str] = field(default_factory=dict)
    unknown: list[str] = field(default_factory=list)
    listed: dict[Path, str] = field(default_factory=dict)

    def read(self, unit: ReadingUnit, input_format: str | None) -> DocumentsByFile:
        found: DocumentsByFile = {}
        self.listed.update(unit.listed)
        for source in tracked(list(unit.sources), "Reading"):
            is_wanted = source in unit.asked or unit.is_only
            documents = []
            with self._skipping_failures(source, is_wanted, is_one_of_many=not unit.is_only):
                documents = list(unit.rows) or self.documents_in(source, input_format)
                if not documents and is_wanted:
                    raise InputError(f"{source} is empty. Add its text, or leave the file out.")
                if not documents:
                    notes.warning(f"Left out {source}, which is empty.")
            found[source] = [one for row in documents for one in self._with_listed_text(row, source, is_wanted)]
        return {source: own for source, own in found.items() if not self.listed or source.resolve() not in self.listed}

    @contextmanager
    def _skipping_failures(self, source: Path, is_wanted: bool, *, is_one_of_many: bool) -> Iterator[None]:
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

    def documents_in(self, path: Path, input_format: str | None) -> list[Document]:
        file, is_csv = replace(self.template, path=path), path.suffix.lower() == ".csv"
        if is_csv and self.table_encoding != "utf-8":
            file = replace(file, encoding=self.table_encoding)
        if _is_blank(file):
            return []
        kind = input_format or format_of(file)
        if is_csv and file.columns == PAIRED and not FORMATS["table"].recognises(file):
            raise InputError(f"{path}, line 1: word pairs need tabs between their columns. Save the file as .tsv.")
        return read_file(file, kind)

    def _with_listed_text(self, row: Document, table: Path, is_wanted: bool) -> list[Document]:
        """The documents in the file or folder that a table's row names, with the labels of that row."""
        if not isinstance(listed := row.original, ListedFile):
            return [row]
        documents: list[Document] = []
        with self._skipping_failures(table.parent / listed.name, True, is_one_of_many=True):
            path = listed.path(row.origin, table.parent, list(ENDINGS))
            if path is None and listed.is_required and is_wanted:
                raise InputError(f"{row.origin}: there is no {listed.name} beside the table. Add it, or mend its name.")
            documents = self._read_listed(path, row.origin) if path else []
            if not documents:
                notes.warning(f"{row.origin}: left out {listed.name}, for which there is no text.")
        if listed.has_id and len(documents) == 1:
            documents = [replace(documents[0], id=row.id)]
        return [document.with_metadata(row.metadata, row.origin) for document in documents]

    def _read_listed(self, path: Path, origin: str) -> list[Document]:
        files = sources_of([path], any_ending=False)
        for file in files:
            if (earlier := self.listed.setdefault(file.resolve(), origin)) != origin:
                raise InputError(f"{origin}: {file} also has a row at {earlier}. Keep one row.")
        found = {file: self.documents_in(file, None) for file in files}
        if any(isinstance(document.original, ListedFile) for own in found.values() for document in own):
            raise InputError(f"{origin}: {path} is itself a list of files. Name the texts.")
        return [document for own in with_pages_joined(found, [path], (), lambda *_: False).values() for document in own]


def _is_blank(file: InputFile) -> bool:
    if file.is_zip:
        return False
    try:
        return not file.text or file.text.isspace()
    except InputError:
        return False  # its format may know better how to decode it, or what to advise
