"""Reading .xlsx and .ods as rows of text, and writing .xlsx."""

import io
import warnings
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, timezone
from itertools import chain
from numbers import Real
from pathlib import Path
from typing import Any

from varkit.errors import InputError
from varkit.formats.archive import Archive

EXCEL_ROWS, EXCEL_COLUMNS, EXCEL_CELL_LENGTH = 1_048_576, 16_384, 32_767
TEXT_COLUMN = "text"  # which may hold whole texts
_EXACT_DIGITS = 15
_COLUMN_WIDTHS = range(8, 61)
_OTHER_FORMAT = "Write .tsv or .csv instead."

Sheet = list[tuple[int, list[str]]]  # the rows that are not empty, with their numbers


def continuation_column(number: int) -> str:
    """The name of a column in which a long text goes on."""
    return f"{TEXT_COLUMN} ({number})"


def read_sheets(raw: bytes, path: Path) -> dict[str, Sheet]:
    """The sheets that are not hidden, by name."""
    import python_calamine as calamine

    from varkit.formats.tables.sheet_bounds import checked_copy

    archive = Archive(raw, path)
    if not archive.is_spreadsheet:
        raise InputError(f"{path} is no spreadsheet. Save the table as .xlsx, .ods or .csv.")
    copy = checked_copy(archive)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", DeprecationWarning)  # of merged cells, which are unused
            book = calamine.CalamineWorkbook.from_filelike(copy)
            return {
                sheet.name: _filled_rows(book.get_sheet_by_name(sheet.name).to_python(skip_empty_area=False))
                for sheet in book.sheets_metadata
                if sheet.visible == calamine.SheetVisibleEnum.Visible and sheet.typ == calamine.SheetTypeEnum.WorkSheet
            }
    except BaseException as error:  # a panic in its Rust is no Exception
        if not isinstance(error, Exception) and type(error).__name__ != "PanicException":
            raise
        raise archive.damaged(str(error)[:100].rstrip(".")) from None


def _filled_rows(values: Sequence[Sequence[object]]) -> Sheet:
    filled = ((number, row) for number, row in enumerate(values, 1) if row.count("") < len(row))
    return [(number, [value if type(value) is str else _cell_text(value) for value in row]) for number, row in filled]


def _cell_text(value: object) -> str:
    """A year is 1350 and not 1350.0, and a date is 1393-05-14."""
    return f"{value:.{_EXACT_DIGITS}g}" if isinstance(value, float) else str(value).removesuffix(" 00:00:00")


def format_xlsx(header: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    """Text stays text, whatever it looks like. The same table gives the same bytes."""
    import xlsxwriter

    (header, table), file = _with_long_texts_cut(header, list(rows)), io.BytesIO()
    if len(table) >= EXCEL_ROWS or max(map(len, chain([header], table))) > EXCEL_COLUMNS:
        raise InputError(
            f"A sheet holds {EXCEL_ROWS:,} rows of {EXCEL_COLUMNS:,} cells, and this table has {len(table) + 1:,} "
            f"rows of {len(header):,}. {_OTHER_FORMAT}"
        )
    book = xlsxwriter.Workbook(file, {"in_memory": True})
    book.set_properties({"created": datetime(2000, 1, 1, tzinfo=timezone.utc)})
    # A cell in the text format does not become a formula when it is edited, either.
    bold, as_text = book.add_format({"bold": True, "num_format": "@"}), book.add_format({"num_format": "@"})
    sheet = book.add_worksheet()
    sheet.freeze_panes(1, 0)
    for column, cells in enumerate(zip(header, *table[:200], strict=False)):
        widest = max(len(str(cell)) for cell in cells) + 2
        sheet.set_column(column, column, min(max(widest, _COLUMN_WIDTHS[0]), _COLUMN_WIDTHS[-1]))
    for number, row in enumerate(chain([header], table)):
        for column, value in enumerate(row):
            if value is not None and value != "":
                _write_cell(sheet, number, column, value, as_text if number else bold)
    book.close()
    return file.getvalue()


def _with_long_texts_cut(
    header: Sequence[str], table: list[Sequence[object]]
) -> tuple[Sequence[str], list[Sequence[object]]]:
    """A text in the last column that is too long for a cell goes on in further ones, which are read as one again."""
    if list(header[-1:]) != [TEXT_COLUMN]:
        return header, table
    table = [[*row[:-1], *_cut_to_cells(row[-1])] if row and _is_too_long(str(row[-1])) else row for row in table]
    further = max(map(len, table), default=0) - len(header)
    return [*header, *map(continuation_column, range(2, further + 2))], table


def _cut_to_cells(value: object) -> Iterator[str]:
    """Cut within a word, since space at the edge of a cell is not read."""
    text, start, size = str(value), 0, EXCEL_CELL_LENGTH // 2  # a character may count as two
    while len(text) - start > size:
        places = range(start + size, start, -1)
        end = next((place for place in places if text[place - 1 : place + 1].isalnum()), places[0])
        yield text[start:end]
        start = end
    yield text[start:]


def _is_too_long(text: str) -> bool:
    return len(text) > EXCEL_CELL_LENGTH // 2 and len(text.encode("utf-16-le")) > 2 * EXCEL_CELL_LENGTH


def _write_cell(sheet: Any, row: int, column: int, value: object, style: object) -> None:
    if isinstance(value, bool):
        sheet.write_boolean(row, column, value)
    elif isinstance(value, Real) and abs(float(value)) < 10**_EXACT_DIGITS:  # and not NaN
        sheet.write_number(row, column, value)
    elif _is_too_long(text := str(value)):
        raise InputError(
            f"A cell holds {EXCEL_CELL_LENGTH:,} characters, and row {row + 1:,}, column {column + 1} has more. "
            + _OTHER_FORMAT
        )
    elif text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take it for its own markup
        sheet.write_rich_string(row, column, text[:1], text[1:2], text[2:], style)
    else:
        sheet.write_string(row, column, text, style)
