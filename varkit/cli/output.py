"""Where a result goes, and in which format."""

import shutil
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from varkit.corpus.labels import printable
from varkit.errors import require_choice
from varkit.formats.endings import TABLES, format_named, refuse_binary
from varkit.formats.tables.rows import format_table, json_lines
from varkit.formats.tables.spreadsheets import format_xlsx
from varkit.storage.files import STANDARD_INPUT, check_output, write_atomically

SHOWN_ON_A_TERMINAL = 30


class Output:
    """Checked when it is made, so that a long run does not end in a refusal."""

    def __init__(self, path: Path | None, format: str | None, force: bool, endings: Mapping[str, str] = TABLES) -> None:
        """`endings` give the formats on offer."""
        self.path = None if path == STANDARD_INPUT else path
        self.force = force
        usual = "table" if sys.stdout.isatty() and "table" in endings.values() else "tsv"
        self.format = format or (format_named(self.path, endings) if self.path else usual)
        require_choice("--format", self.format, list(endings.values()))
        refuse_binary(self.format, is_terminal=not self.path and sys.stdout.isatty())

    def protect(self, inputs: Iterable[Path | str | None]) -> None:
        if self.path:
            check_output(self.path, [Path(source) for source in inputs if source], force=self.force)

    def limit(self, top: int | None) -> int | None:
        return top or (SHOWN_ON_A_TERMINAL if self.format == "table" and not self.path else None)

    def write(
        self,
        header: Sequence[str],
        rows: Iterable[Sequence[object]],
        records: Iterable[Mapping[str, Any]],
        readable: Callable[[], str],
    ) -> None:
        if self.format == "jsonl":
            self.write_text(json_lines(records))
        elif self.format == "table":
            self.write_text(readable())
        elif self.format == "xlsx":
            self.write_text(format_xlsx(header, rows))
        else:
            self.write_text(format_table(header, rows, "," if self.format == "csv" else "\t"))

    def write_sections(self, sections: Mapping[str, Iterable[Mapping[str, Any]]], readable: Callable[[], str]) -> None:
        """Records of several kinds, in one table that has all their columns."""
        records = [
            {"section": section} | {key: round(v, 4) if isinstance(v, float) else v for key, v in item.items()}
            for section, items in sections.items()
            for item in items
        ]
        header = list(dict.fromkeys(key for record in records for key in record))
        rows = [["" if record.get(key) is None else record[key] for key in header] for record in records]
        self.write(header, rows, records, readable)

    def write_text(self, text: str | bytes) -> None:
        """Bytes are a binary file."""
        if self.path:
            encoding = "utf-8-sig" if self.format == "csv" else "utf-8"  # Excel needs the mark
            write_atomically(self.path, [text if isinstance(text, bytes) else text.encode(encoding)])
            return
        if isinstance(text, bytes):
            sys.stdout.buffer.write(text)
        else:
            sys.stdout.write(printable(text.replace("\r\n", "\n"), keep="\t") if sys.stdout.isatty() else text)
        sys.stdout.flush()


def readable_table(
    header: Sequence[str], rows: Iterable[Sequence[object]], *, right: Sequence[int] = (), title: str = ""
) -> str:
    """The columns numbered in `right` are aligned on the right."""
    from rich import box
    from rich.console import Console
    from rich.table import Table

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, show_header=any(header))
    for number, name in enumerate(header):
        table.add_column(printable(name), justify="right" if number in right else "left", overflow="fold")
    for row in rows:
        table.add_row(*(f"{cell:,}" if isinstance(cell, int) else printable(str(cell)) for cell in row))
    width = shutil.get_terminal_size((110, 0)).columns
    console = Console(markup=False, emoji=False, highlight=False, color_system=None, width=width)
    with console.capture() as captured:
        console.print(table)
    lines = [printable(title)] * bool(title) + [line.rstrip() for line in captured.get().splitlines()]
    return "\n".join(lines) + "\n"


def more(shown: int, total: int, what: str) -> str:
    return f"These are {shown:,} of {total:,} {what}. For more, give --top or -o FILE.tsv.\n" if shown < total else ""
