"""Tables as spreadsheets save them: any usual separator, a title above the header, empty rows."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from itertools import groupby, islice
from pathlib import Path
from typing import Any, NamedTuple

from varkit.errors import InputError
from varkit.storage.files import read_text

SEPARATORS = "\t;,|"
MAX_TITLE_ROWS = 30
ROWS_AT_ONCE = 500
_FORMULA = re.compile(r"'*[=+\-@]")


class Row(NamedTuple):
    origin: str  # file and line
    cells: dict[str, str]


def read_table(
    path: Path,
    headers: Sequence[Set[str]],
    column_name: Callable[[str], str] = str.lower,
    encoding: str = "utf-8",
    option: str = "",
) -> list[Row]:
    """The rows below the first row that has all the columns of one of `headers`."""
    text = read_text(path, encoding, option)
    candidates = []
    for separator in SEPARATORS:
        rows = _rows(path, text, separator)
        try:
            for _, (line, cells) in zip(range(MAX_TITLE_ROWS), rows, strict=False):
                names = [column_name(cell) for cell in cells]
                if any(header <= set(names) for header in headers):
                    candidates.append((sum(map(bool, names)), line, names, rows))
                    break
        except InputError:
            continue  # quotes that make no sense with this separator
    if not candidates:
        wanted = " or ".join(" and ".join(sorted(header)) for header in headers)
        raise InputError(f"{path}, line 1: found no header with a column {wanted}. Add a row of column names.")
    _, line, names, rows = max(candidates, key=lambda candidate: candidate[0])
    if repeated := [name for name in names if name and names.count(name) > 1]:
        raise InputError(f"{path}, line {line}: two columns both mean {repeated[0]!r}. Rename one.")
    return [_named(f"{path}, line {line}", names, cells) for line, cells in rows]


def _rows(path: Path, text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for raw in reader:
            cells = [unicodedata.normalize("NFC", cell).strip() for cell in raw]
            if any(_swallows_rows(cell, separator) for cell in raw):
                raise csv.Error("a quotation mark swallows the rows below")
            if any(cells) and not (cells[0].startswith("# ") and not any(cells[1:])):
                yield line, [cell[1:] if cell[:1] == "'" and _FORMULA.match(cell) else cell for cell in cells]
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{path}, line {line}: {error}. Check the quotation marks.") from None


def _swallows_rows(cell: str, separator: str) -> bool:
    """A ditto mark, or a quotation mark that is never closed, rather than a note of several lines."""
    lines = cell.strip().splitlines()
    return len(lines) > 1 and (
        cell.startswith((separator, "\n", "\r"))
        or (all(separator in line for line in lines[1:]) and " " not in lines[1].partition(separator)[0])
    )


def _named(origin: str, names: list[str], cells: list[str]) -> Row:
    if any(cells[len(names) :]):
        raise InputError(
            f"{origin}: {len(cells)} cells under {len(names)} column names. "
            "Put quotation marks around a value that holds the separator."
        )
    padded = cells + [""] * len(names)
    return Row(origin, {name: cell for name, cell in zip(names, padded, strict=False) if name})


def format_table(header: Sequence[str], rows: Iterable[Sequence[object]], separator: str = "\t") -> str:
    """Text that a spreadsheet would run as a formula gets an apostrophe, which `read_table` takes off."""
    lines = [separator.join(_cells(header, separator))]
    for _, alike in groupby(rows, len):
        while block := list(islice(alike, ROWS_AT_ONCE)):
            columns = [_cells(column, separator) for column in zip(*block, strict=True)]
            lines += [line or '""' for line in map(separator.join, zip(*columns, strict=True))] or [""] * len(block)
    return "\n".join([*lines, ""])


def _cells(values: Sequence[Any], separator: str) -> Sequence[str]:
    """As `csv.writer` writes them, but several times as fast: few columns need a look at each cell."""
    kinds = set(map(type, values))
    if kinds <= {int, float}:
        return list(map(repr, values))
    cells = values if kinds == {str} else ["" if value is None else str(value) for value in values]
    whole = "\0" + "\0".join(cells)
    if any(sign in whole and f"\0{sign}" in whole for sign in "'=+-@"):
        pairs = zip(values, cells, strict=True)
        cells = [f"'{cell}" if isinstance(value, str) and _FORMULA.match(cell) else cell for value, cell in pairs]
    if any(sign in whole for sign in separator + '"\n\r'):
        needs_quotes = re.compile(f'[{re.escape(separator)}"\n\r]').search
        cells = ['"' + cell.replace('"', '""') + '"' if needs_quotes(cell) else cell for cell in cells]
    return cells
