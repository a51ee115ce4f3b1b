"""Where a result goes and in which format, and where its page and figures go."""

import shutil
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, ClassVar

from typer import Option

from varkit.cli import options as o
from varkit.corpus.labels import printable
from varkit.errors import UsageError, counted, require_choice
from varkit.formats.endings import TABLES, format_named, refuse_binary
from varkit.formats.tables.rows import format_table, json_lines
from varkit.formats.tables.spreadsheets import format_xlsx
from varkit.progress import notes
from varkit.storage.files import STANDARD_INPUT, check_output, write_atomically

SHOWN_ON_A_TERMINAL = 30
Figures = Annotated[Path | None, Option(metavar="FOLDER", help="Save each figure here, and its numbers as TSV.")]
FigureFormat = Annotated[
    str | None, Option(metavar="FORMATS", help="svg (the default), png or pdf, with commas between.")
]


@dataclass(kw_only=True)
class Output:
    """Checked when it is made, so that a long run does not end in a refusal. `endings` give the formats on offer."""

    endings: ClassVar[Mapping[str, str]] = TABLES

    output: o.OutputFile = None
    format: o.Format = None
    force: o.Force = False

    def __post_init__(self) -> None:
        self.path, self.inputs = None if self.output == STANDARD_INPUT else self.output, list[Path]()
        usual = "table" if sys.stdout.isatty() and "table" in self.endings.values() else "tsv"
        self.kind = self.format or (format_named(self.path, self.endings) if self.path else usual)
        require_choice("--format", self.kind, list(self.endings.values()))
        refuse_binary(self.kind, is_terminal=not self.path and sys.stdout.isatty())

    def protect(self, inputs: Iterable[Path | str | None]) -> None:
        self.inputs = [Path(source) for source in inputs if source]
        if self.path:
            check_output(self.path, self.inputs, force=self.force)

    def limit(self, top: int | None) -> int | None:
        return top or (SHOWN_ON_A_TERMINAL if self.kind == "table" and not self.path else None)

    def write(
        self,
        header: Sequence[str],
        rows: Iterable[Sequence[object]],
        readable: Callable[[], str],
        records: Iterable[Mapping[str, Any]] | None = None,
    ) -> None:
        """`records` are for JSON Lines, if those hold more than the rows."""
        if self.kind == "jsonl":
            self.write_text(
                json_lines((dict(zip(header, row, strict=True)) for row in rows) if records is None else records)
            )
        elif self.kind == "table":
            self.write_text(readable())
        elif self.kind == "xlsx":
            self.write_text(format_xlsx(header, rows))
        else:
            self.write_text(format_table(header, rows, "," if self.kind == "csv" else "\t"))

    def write_sections(self, sections: Mapping[str, Iterable[Any]], readable: Callable[[], str]) -> None:
        """Records of several kinds, in one table that has all their columns."""
        records = section_records(sections)
        header = list(dict.fromkeys(key for record in records for key in record))
        self.write(header, ([record.get(key) for key in header] for record in records), readable, records)

    def write_text(self, text: str | bytes) -> None:
        """Bytes are a binary file."""
        if self.path:
            encoding = "utf-8-sig" if self.kind == "csv" else "utf-8"  # Excel needs the mark
            write_atomically(self.path, [text if isinstance(text, bytes) else text.encode(encoding)])
            return
        if isinstance(text, bytes):
            sys.stdout.buffer.write(text)
        else:
            sys.stdout.write(printable(text.replace("\r\n", "\n"), keep="\t") if sys.stdout.isatty() else text)
        sys.stdout.flush()


@dataclass(kw_only=True)
class ReportOutput(Output):
    report: Annotated[Path | None, Option(metavar="FILE.html", help="Also write a page that shows it all.")] = None
    figures: Figures = None
    figure_format: FigureFormat = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.figure_format and not self.figures:
            raise UsageError("--figure-format goes with --figures FOLDER.")
        paths = [path.resolve() for path in (self.path, self.report, self.figures) if path]
        if len(set(paths)) < len(paths):
            raise UsageError("-o, --report and --figures each need a path of their own.")
        self.draws, self.formats = bool(self.report or self.figures), self.figure_format or "svg"

    def protect(self, inputs: Iterable[Path | str | None]) -> None:
        super().protect(inputs)
        if not self.draws:
            return
        from varkit.report.page import check_figure_folder, check_page, figure_formats

        if self.report:
            check_page(self.report, self.inputs, self.force)
        if self.figures:
            figure_formats(self.formats)
            check_figure_folder(self.figures, self.force)

    def draw(self, result: object) -> None:
        if not self.draws:
            return
        from varkit import report

        shown = report.of(result)
        if self.report:
            shown.save(self.report, force=self.force, inputs=self.inputs)
            notes.info(f"Wrote {self.report}.")
        if self.figures:
            files = shown.save_figures(self.figures, self.formats, force=self.force, inputs=self.inputs)
            notes.info(f"Wrote {counted(len(files), 'file')} to {self.figures}.")


def section_records(sections: Mapping[str, Iterable[Any]]) -> list[dict[str, Any]]:
    """From mappings or named tuples."""
    return [
        {"section": section} | {key: round(v, 4) if isinstance(v, float) else v for key, v in record.items()}
        for section, items in sections.items()
        for record in (item if isinstance(item, Mapping) else item._asdict() for item in items)
    ]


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
        table.add_row(
            *(f"{cell:,}" if isinstance(cell, int) else printable("" if cell is None else str(cell)) for cell in row)
        )
    width = shutil.get_terminal_size((110, 0)).columns
    console = Console(markup=False, emoji=False, highlight=False, color_system=None, width=width)
    with console.capture() as captured:
        console.print(table)
    lines = [printable(title)] * bool(title) + [line.rstrip() for line in captured.get().splitlines()]
    return "\n".join(lines) + "\n"


def more(shown: int, total: int, what: str) -> str:
    return f"These are {shown:,} of {total:,} {what}. For more, give --top or -o FILE.tsv.\n" if shown < total else ""
