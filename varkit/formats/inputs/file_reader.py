"""From the paths that were named to files, and to the documents in those and in the files that their tables list."""

import glob
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from varkit.corpus.document import Document
from varkit.corpus.labels import clean
from varkit.errors import InputError, counted, some
from varkit.formats.catalogue import ENDINGS, FORMATS, UnknownFormatError, format_of, read_file
from varkit.formats.input_file import PAIRED, InputFile
from varkit.formats.inputs.metadata import ABOUT_TEXTS, tables_in
from varkit.formats.inputs.page_folders import DocumentsByFile, with_pages_joined
from varkit.formats.tables.corpus import ListedFile
from varkit.formats.tables.rows import NoHeaderError
from varkit.progress import notes, tracked

_NOT_TEXTS = re.compile(r"(readme|licen[cs]e|metadata)(\..*)?|mets\.xml|~\$.*", re.IGNORECASE)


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
            path = listed.path(row.origin, table.parent)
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
