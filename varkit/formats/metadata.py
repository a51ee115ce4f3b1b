"""A table of labels for texts that are kept in other files."""

from collections.abc import Iterator
from pathlib import Path

from varkit.corpus.document import Document
from varkit.corpus.labels import clean, field_name
from varkit.errors import InputError
from varkit.storage.tables import Row, read_table

FILE_NAMES = ("metadata.csv", "metadata.tsv")
_KEYS = ("file", "id", "name")


class MetadataTable:
    """Rows find their text by its path, its file name (with or without the ending) or its id."""

    def __init__(self, path: Path, encoding: str) -> None:
        self.path = path
        rows = read_table(path, [{key} for key in _KEYS], field_name, encoding, "--metadata-encoding")
        self._key = next((key for key in _KEYS if rows and key in rows[0].cells), "file")
        self._rows: dict[str, Row] = {}
        for row in rows:
            name = clean(row.cells[self._key]).replace("\\", "/").removeprefix("./")
            if not name and sum(map(bool, row.cells.values())) > 1:
                raise InputError(f"{row.origin}: the {self._key} is missing. Fill it in, or remove the row.")
            earlier = self._rows.setdefault(name, row)
            if name and earlier.cells != row.cells:
                raise InputError(f"{row.origin}: {name} has other values at {earlier.origin}. Keep one row.")
        self._rows.pop("", None)
        self._loose: dict[str, list[str]] = {}
        for name in self._rows:
            self._loose.setdefault(name.rpartition("/")[2].casefold(), []).append(name)
        self._used: set[str] = set()

    def describe(self, document: Document, source: Path, *, alone: bool) -> Document | None:
        """The document with its row's labels, if it has a row. `alone` says that it fills its file."""
        names = [clean(name) for name in self._names(document, source, alone)]
        exact = (name for name in names if name in self._rows)
        loose = (found[0] for name in names if len(found := self._loose.get(name.casefold(), [])) == 1)
        name = next(exact, None) or next((name for name in loose if self._may_mean(name, source)), None)
        if name is None:
            return None
        self._used.add(name)
        origin, cells = self._rows[name]
        return document.with_metadata({k: v for k, v in cells.items() if k not in ("file", "id")}, origin)

    def _may_mean(self, name: str, source: Path) -> bool:
        """A row that names another file which exists is that file's."""
        named = self.path.parent / name
        return not named.is_file() or named.samefile(source)

    def _names(self, document: Document, source: Path, alone: bool) -> Iterator[str]:
        if not alone:
            yield document.id
        if source.resolve().is_relative_to(self.path.parent.resolve()):
            relative = source.resolve().relative_to(self.path.parent.resolve())
            yield from (relative.as_posix(), relative.with_suffix("").as_posix())
        yield from (source.name, source.stem, document.id)

    def unused(self) -> list[str]:
        return [name for name in self._rows if name not in self._used]
