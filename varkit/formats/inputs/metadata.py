"""Labels from a table beside the texts, or from a text's own header."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from varkit.corpus.dates import parse_date
from varkit.corpus.document import Document
from varkit.corpus.labels import clean, field_name
from varkit.errors import InputError
from varkit.formats.tables.rows import Row, read_table
from varkit.progress import notes
from varkit.storage.files import STANDARD_INPUT, PathLike

FILE_NAMES = ("metadata.csv", "metadata.tsv", "metadata.xlsx", "metadata.ods")
ABOUT_TEXTS = (*FILE_NAMES, "metadata.xml", "mets.xml")
_KEYS = ("file", "id", "name")


class MetadataTable:
    """Rows find their text by its path, its file name (with or without the ending) or its id."""

    def __init__(self, path: Path, encoding: str) -> None:
        self.path = path
        rows = read_table(path, [{key} for key in _KEYS], field_name, encoding, "--metadata-encoding")
        self._key = next((key for key in _KEYS if rows and key in rows[0].cells), "file")
        self.rows: dict[str, Row] = {}
        for row in rows:
            name = clean(row.cells[self._key]).replace("\\", "/").removeprefix("./").removesuffix("/")
            if not name and sum(map(bool, row.cells.values())) > 1:
                raise InputError(f"{row.origin}: the {self._key} is missing. Fill it in, or remove the row.")
            earlier = self.rows.setdefault(name, row)
            if name and earlier.cells != row.cells:
                raise InputError(f"{row.origin}: {name} has other values at {earlier.origin}. Keep one row.")
        self.rows.pop("", None)
        self._loose: dict[str, list[str]] = {}
        for name in self.rows:
            self._loose.setdefault(name.rpartition("/")[2].casefold(), []).append(name)

    def with_row(self, document: Document, row_name: str) -> Document:
        origin, cells = self.rows[row_name]
        return document.with_metadata({k: v for k, v in cells.items() if k not in ("file", "id", "text")}, origin)

    def row_name(self, id: str, source: Path, *, alone: bool = True) -> str | None:
        """`alone` says that the document fills its file."""
        names = [clean(name) for name in self._names(id, source, alone)]
        exact = (name for name in names if name in self.rows)
        loose = (found[0] for name in names if len(found := self._loose.get(name.casefold(), [])) == 1)
        return next(exact, None) or next((name for name in loose if self._may_mean(name, source)), None)

    def _may_mean(self, name: str, source: Path) -> bool:
        """A row that names another file which exists is that file's."""
        named = self.path.parent / name
        return not named.is_file() or named.samefile(source)

    def _names(self, id: str, source: Path, alone: bool) -> Iterator[str]:
        if not alone:
            yield id
        if self.path.parent.resolve() in source.resolve().parents:
            relative = source.resolve().relative_to(self.path.parent.resolve())
            yield from (relative.as_posix(), relative.with_suffix("").as_posix())
        yield from (source.name, source.stem, id)

    def other_than(self, row_names: Iterable[str]) -> dict[str, dict[str, str]]:
        used = set(row_names)
        return {name: row.cells for name, row in self.rows.items() if name not in used}


class MetadataTables:
    """The table for each text: the one that was given, or else the nearest. Each is read once."""

    def __init__(self, given: PathLike | bool, encoding: str) -> None:
        self._given = None if isinstance(given, bool) else Path(given)
        self._encoding = encoding
        self._nearest: dict[tuple[Path, Path], Path | None] = {}
        self._faulty: set[Path] = set()
        self.read: dict[Path, MetadataTable] = {}

    def of(self, text: Path, source: Path, root: Path, folder: Path | None = None) -> MetadataTable | None:
        """The search goes up from `source` to `root`. For a page it goes on to the `folder` that its book is named
        after, and if `text` is that whole folder, to what stands beside it."""
        path = self._given
        if not path and source != STANDARD_INPUT:
            path = self._above(source.parent, root)
            if folder and not path:
                path = self._above(folder, folder.parent if text == folder else folder)
        if path is None or (path.name == source.name and path.resolve() == source.resolve()):
            return None
        return self.at(path)

    def at(self, path: Path) -> MetadataTable:
        if path not in self.read:
            self.read[path] = MetadataTable(path, self._encoding)
        return self.read[path]

    def lists(self, roots: Mapping[Path, Path], text: Path, page: Path, folder: Path) -> bool:
        """A faulty table lists nothing: it holds up only a command that needs its labels."""
        if folder not in self._faulty:
            with suppress(InputError):
                table = self.of(text, page, roots[page], folder)
                return bool(table and table.row_name(text.name, text))
            self._faulty.add(folder)
        return False

    def _above(self, folder: Path, root: Path) -> Path | None:
        if (folder, root) not in self._nearest:
            tables = tables_in(folder)
            if len(tables) > 1:
                raise InputError(f"{folder} holds both {tables[0].name} and {tables[1].name}. Choose with --metadata.")
            is_last = tables or folder in (root, folder.parent)
            self._nearest[folder, root] = next(iter(tables), None) if is_last else self._above(folder.parent, root)
        return self._nearest[folder, root]


def tables_in(folder: Path) -> list[Path]:
    return sorted(file for file in folder.glob("[mM]*") if file.name.lower() in FILE_NAMES)


def with_readable_date(fields: dict[str, str], path: Path) -> dict[str, str]:
    """A header is free prose, and often not the user's to mend, so a date that cannot be read stops nothing."""
    try:
        parse_date(fields.get("date", ""))
    except InputError:
        notes.warning(f"{path}: cannot read the date {fields['date'][:60]!r}. Give it in a metadata table.")
        return {"date_note" if name == "date" else name: value for name, value in fields.items()}
    return fields
