"""A table as a corpus: a row for each text, which stands in a cell or in a file that the row names."""

from itertools import count, takewhile
from pathlib import Path
from typing import NamedTuple

from varkit.corpus.document import Document
from varkit.corpus.labels import clean, field_name
from varkit.errors import InputError, counted, some
from varkit.formats.archive import Archive, is_office_file
from varkit.formats.catalogue import ENDINGS
from varkit.formats.input_file import InputFile
from varkit.formats.tables.rows import SEPARATORS, parse_table
from varkit.formats.tables.spreadsheets import continuation_column
from varkit.progress import notes
from varkit.storage.files import split_lines

_LABELS = {"id", "file", "name", "title", "place", "kloeke", "date", "year", "scribe", "author"}
_OF_TOKENS = {"form", "tag", "lemma"}
_LINES_TO_HEADER = 5


class ListedFile(NamedTuple):
    """The `original` of a document whose text is still to be read from the file of this name."""

    name: str
    is_required: bool  # beside a column of texts, a column of files may well name scans
    has_id: bool

    def path(self, origin: str, folder: Path) -> Path | None:
        """None if there is none. The name may lack its ending."""
        options = [folder / (self.name + ending) for ending in ("", *ENDINGS)]
        try:
            path = next((option for option in options if option.exists()), options[0])
            is_within, exists = folder.resolve() in path.resolve().parents, path.is_file() or path.is_dir()
        except (OSError, ValueError, RuntimeError):
            is_within, exists = True, False
        if not is_within:
            raise InputError(f"{origin}: {self.name} lies outside the table's folder. Move it in.")
        return path if exists and (self.is_required or path.suffix.lower() in ENDINGS) else None


def recognises(file: InputFile) -> bool:
    if is_office_file(file.raw):
        return Archive(file.raw, file.path).is_spreadsheet
    lines = [line[:2000] for line in file.first_lines[: _LINES_TO_HEADER + 1]]
    for line, below in zip(lines[:_LINES_TO_HEADER], [*lines[1:], ""], strict=False):
        for separator in (mark for mark in SEPARATORS if mark in line):
            names = {field_name(cell.strip(' "')) for cell in line.split(separator)}
            # In a token file, *text* may be the first token, and in prose a word between commas.
            is_labelled = len(names & {*_LABELS, "text"}) > 1 and max(map(len, names)) < 40
            is_above_prose = "text" in names and separator == "\t" and "\t" in below and below.count(" ") > 2
            if names & {"text", "file"} and not names & _OF_TOKENS and (is_labelled or is_above_prose):
                return True
    return False


def read(file: InputFile) -> list[Document]:
    content = file.raw if is_office_file(file.raw) else file.text
    documents, empty = [], []
    for origin, cells in parse_table(content, file.path, [{"text"}, {"file"}], field_name):
        number, name = origin.rpartition(" ")[2], cells.get("file", "").replace("\\", "/")
        further = [cells.pop(column) for column in takewhile(cells.__contains__, map(continuation_column, count(2)))]
        text, own = "\n".join(split_lines("".join([cells.get("text", ""), *further]))), clean(cells.get("id", ""))
        listed = ListedFile(name, "text" not in cells, bool(own)) if name and not text else None
        metadata = {key: value for key, value in cells.items() if key not in ("text", "file", "id")}
        if text or listed:
            own = own or clean(Path(name).stem or cells.get("name", "")) or f"{file.id}:{number}"
            documents.append(Document(own, text, metadata, origin=origin, original=listed))
        else:
            empty.append(number)
    if empty:
        notes.warning(f"{file.path}: left out {counted(len(empty), 'row')} without a text: {some(empty)}.")
    return documents
