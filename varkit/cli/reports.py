"""Where a command's page and figures go."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

from typer import Option

from varkit.cli.output import Output
from varkit.errors import UsageError, counted
from varkit.progress import notes

Page = Annotated[Path | None, Option("--report", metavar="FILE.html", help="Also write a page that shows it all.")]
Figures = Annotated[Path | None, Option(metavar="FOLDER", help="Save each figure here, and its numbers as TSV.")]
FigureFormat = Annotated[
    str | None, Option(metavar="FORMATS", help="svg (the default), png or pdf, with commas between.")
]


class Reports:
    """Like `Output`, it is checked before the work is done."""

    def __init__(self, out: Output, page: Path | None, figures: Path | None, formats: str | None) -> None:
        if formats and not figures:
            raise UsageError("--figure-format goes with --figures FOLDER.")
        paths = [path.resolve() for path in (out.path, page, figures) if path]
        if len(set(paths)) < len(paths):
            raise UsageError("-o, --report and --figures each need a path of their own.")
        self.out, self.page, self.figures, self.formats = out, page, figures, formats or "svg"
        self.inputs: list[Path] = []

    def __bool__(self) -> bool:
        return bool(self.page or self.figures)

    def protect(self, inputs: Iterable[Path | str | None]) -> None:
        """For the output too."""
        self.inputs = [Path(source) for source in inputs if source]
        self.out.protect(self.inputs)
        if not self:
            return
        from varkit.report.page import check_figure_folder, check_page, figure_formats

        if self.page:
            check_page(self.page, self.inputs, self.out.force)
        if self.figures:
            figure_formats(self.formats)
            check_figure_folder(self.figures, self.out.force)

    def write(self, result: object) -> None:
        if not self:
            return
        from varkit import report

        shown = report.of(result)
        if self.page:
            shown.save(self.page, force=self.out.force, inputs=self.inputs)
            notes.info(f"Wrote {self.page}.")
        if self.figures:
            files = shown.save_figures(self.figures, self.formats, force=self.out.force, inputs=self.inputs)
            notes.info(f"Wrote {counted(len(files), 'file')} to {self.figures}.")
