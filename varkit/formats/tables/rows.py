"""Tables as spreadsheets save them: any usual separator, a title above the header, empty rows."""

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from contextlib import suppress
from itertools import dropwhile, groupby, islice, zip_longest
from pathlib import Path
from typing import Any, NamedTuple

from varkit.composing import composed
from varkit.errors import InputError, some
from varkit.formats.archive import is_office_file
from varkit.formats.tables.spreadsheets import TEXT_COLUMN, read_sheets
from varkit.progress import notes
from varkit.storage.files import decode_text, read_bytes, split_lines

SEPARATORS = "\t;,|"
ROWS_TO_HEADER = 30
ROWS_TO_OPTIONAL_HEADER = 5  # further down, `old, new` is likelier a row
MAX_MISSING_CELLS = 5_000_000  # at the ends of short rows, which take memory but no room in the file
ROWS_AT_ONCE = 500
_FORMULA = re.compile(r"'*[=+\-@]")

_NumberedRows = Iterator[tuple[int, list[str]]]


class Row(NamedTuple):
    origin: str  # file and line
    cells: dict[str, str]


class NoHeaderError(InputError):
    """The file is not the kind of table that was looked for."""


class _HeadedRows(NamedTuple):
    """`where` and a row's number make its origin. `line` is the header's."""

    where: str
    line: int
    names: list[str]
    rows: _NumberedRows


def read_table(
    path: Path,
    headers: Sequence[Set[str]],
    column_name: Callable[[str], str] = str.lower,
    encoding: str = "utf-8",
    option: str = "",
    *,
    default_header: Sequence[str] = (),
) -> list[Row]:
    """The rows below the first row that has all the columns of one of `headers`, in a spreadsheet or in text.

    With a `default_header` the header may be left out. No header then shows that a row is whole, so each line is one
    row, which may lack cells or have further ones. The first of those has the name "".
    """
    if not default_header:
        return parse_table(_content(path, encoding, option), path, headers, column_name)
    lines, where = read_entries(path, encoding, option), f"{path}, line"
    separator = max(SEPARATORS, key=lambda mark: sum(mark in line for _, line in lines[:100]))
    rows = list(_filled_rows((number, _split_line(line, separator)) for number, line in lines))
    table = _find_header(where, iter(rows), headers, column_name, ROWS_TO_OPTIONAL_HEADER)
    names, body = [*(table.names if table else default_header), ""], table.rows if table else rows
    return [Row(f"{where} {number}", dict(zip(names, cells, strict=False))) for number, cells in body]


def parse_table(
    content: bytes | str, path: Path, headers: Sequence[Set[str]], column_name: Callable[[str], str]
) -> list[Row]:
    """Bytes are a spreadsheet. Its sheet with the most columns is the table, which others with the same continue."""
    if isinstance(content, str):
        candidates = {mark: (f"{path}, line", _filled_rows(_split_rows(path, content, mark))) for mark in SEPARATORS}
    else:
        sheets = read_sheets(content, path)
        candidates = {name: (f"{path}, sheet {name}, row", _filled_rows(rows)) for name, rows in sheets.items()}
    tables = {key: table for key, own in candidates.items() if (table := _find_header(*own, headers, column_name))}
    if not tables:
        wanted = " or ".join(" and ".join(sorted(header)) for header in headers)
        top = "line" if isinstance(content, str) else "row"
        raise NoHeaderError(f"{path}, {top} 1: found no header with a column {wanted}. Add a row of column names.")
    key, best = max(tables.items(), key=lambda item: sum(map(bool, item[1].names)))
    if isinstance(content, str):
        if TEXT_COLUMN in best.names:
            rows = _filled_rows(_split_rows(path, content, key, has_prose=True))
            best = best._replace(rows=dropwhile(lambda row: row[0] <= best.line, rows))
        return _named_rows(best)
    alike = {name: table for name, table in tables.items() if {*table.names, ""} == {*best.names, ""}}
    if others := [name for name in tables if name not in alike]:
        notes.warning(f"{path}: read sheet {key}, and left out {some(others)}, whose columns differ.")
    return [row for table in alike.values() for row in _named_rows(table)]


def read_lines(path: Path, encoding: str = "utf-8", option: str = "") -> list[str]:
    """Those of a text, or the rows of a spreadsheet's first sheet, with tabs between the cells."""
    if isinstance(content := _content(path, encoding, option), str):
        return split_lines(content)
    rows = dict(next(filter(None, read_sheets(content, path).values()), []))
    margin = min((next(n for n, cell in enumerate(cells) if cell) for cells in rows.values()), default=0)
    every = (rows.get(number, [])[margin:] for number in range(1, max(rows, default=1) + 1))
    return ["\t".join(" ".join(cell.split()) for cell in cells) for cells in every]


def read_entries(path: Path, encoding: str = "utf-8", option: str = "") -> list[tuple[int, str]]:
    """The lines of a list, with their numbers: not the empty ones, comments or Excel's `sep=`."""
    lines = enumerate(read_lines(path, encoding, option), 1)
    return [(n, line.strip(" ").rstrip()) for n, line in lines if line.strip() and not line.startswith(("# ", "sep="))]


def _content(path: Path, encoding: str, option: str) -> bytes | str:
    raw = read_bytes(path)
    return raw if is_office_file(raw) else decode_text(raw, path, encoding, option)


def _split_line(line: str, separator: str) -> list[str]:
    return next(csv.reader([line[:10_000]], delimiter=separator)) if '"' in line else line.split(separator)


def _split_rows(path: Path, text: str, separator: str, *, has_prose: bool = False) -> _NumberedRows:
    """Lines of prose may look like swallowed rows, so there the quotation marks themselves must be in order."""
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=has_prose)
    line = 1
    try:
        for cells in reader:
            if not has_prose and any(_swallows_rows(cell, separator) for cell in cells):
                raise csv.Error("a quotation mark swallows the rows below")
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


def _filled_rows(rows: Iterable[tuple[int, list[str]]]) -> _NumberedRows:
    for line, raw in rows:
        cells = [composed(cell).strip() for cell in raw]
        if any(cells) and not (cells[0].startswith("# ") and not any(cells[1:])):
            yield line, cells


def _find_header(
    where: str,
    rows: _NumberedRows,
    headers: Sequence[Set[str]],
    column_name: Callable[[str], str],
    within: int = ROWS_TO_HEADER,
) -> _HeadedRows | None:
    with suppress(InputError):  # quotes that make no sense with this separator
        for line, cells in islice(rows, within):
            names = [column_name(cell) for cell in cells]
            if any(header <= set(names) for header in headers):
                return _HeadedRows(where, line, names, rows)
    return None


def _named_rows(table: _HeadedRows) -> list[Row]:
    where, line, names, rows = table
    if repeated := [name for name, times in Counter(names).items() if name and times > 1]:
        raise InputError(f"{where} {line}: two columns both mean {repeated[0]!r}. Rename one.")
    filled = list(rows)
    if sum(max(len(names) - len(cells), 0) for _, cells in filled) > MAX_MISSING_CELLS:
        raise InputError(f"{where} {line}: {len(names):,} columns, of which the rows have far fewer. Mend the header.")
    named = []
    for number, cells in filled:
        if any(cells[len(names) :]):
            raise InputError(
                f"{where} {number}: {len(cells)} cells under {len(names)} column names. "
                "Put quotation marks around a value that holds the separator."
            )
        pairs = zip_longest(names, cells, fillvalue="")
        named.append(Row(f"{where} {number}", {name: cell for name, cell in pairs if name}))
    return named


def json_lines(records: Iterable[object]) -> str:
    encode = json.JSONEncoder(ensure_ascii=False).encode
    return "".join([encode(record) + "\n" for record in records])


def format_table(header: Sequence[str], rows: Iterable[Sequence[object]], separator: str = "\t") -> str:
    """Text that a spreadsheet would run as a formula gets an apostrophe, which `read_table` takes off."""
    lines = [separator.join(_format_cells(header, separator))]
    for _, alike in groupby(rows, len):
        while block := list(islice(alike, ROWS_AT_ONCE)):
            columns = [_format_cells(column, separator) for column in zip(*block, strict=True)]
            lines += [line or '""' for line in map(separator.join, zip(*columns, strict=True))] or [""] * len(block)
    return "\n".join([*lines, ""])


def _format_cells(values: Sequence[Any], separator: str) -> Sequence[str]:
    """As `csv.writer` writes them, but several times as fast: few columns need a look at each cell."""
    kinds = set(map(type, values))
    if kinds <= {int, float}:
        return list(map(repr, values))
    cells = values if kinds == {str} else ["" if value is None else str(value) for value in values]
    whole = "\0" + "\0".join(cells)
    if any(mark in whole and f"\0{mark}" in whole for mark in "'=+-@"):
        pairs = zip(values, cells, strict=True)
        cells = [f"'{cell}" if isinstance(value, str) and _FORMULA.match(cell) else cell for value, cell in pairs]
    if any(mark in whole for mark in separator + '"\n\r'):
        needs_quotes = re.compile(f'[{re.escape(separator)}"\n\r]').search
        cells = ['"' + cell.replace('"', '""') + '"' if needs_quotes(cell) else cell for cell in cells]
    return cells
