"""A report: one page that needs nothing else, and its figures as files."""

import base64
import hashlib
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from varkit import __version__
from varkit.classify.verdicts import percent
from varkit.errors import InputError, UsageError, require_choice
from varkit.progress import tracked
from varkit.report.chart import ASSETS, FORMATS, Chart, ChartData
from varkit.storage.files import PathLike, check_output, write_atomically


@dataclass(frozen=True)
class Listing:
    """A table on the page. `shown` is how it reads there, if that is not as in its file."""

    name: str
    title: str
    caption: str
    table: ChartData
    shown: ChartData | None = None
    folded: bool = False


@dataclass(frozen=True)
class Section:
    title: str
    items: Sequence[Chart | Listing]
    text: Sequence[str] = ()


@dataclass(frozen=True)
class Report:
    """`context` is for a `template` that shows more than the sections."""

    title: str
    text: Sequence[str]
    sections: Sequence[Section]
    template: str = "page.html"
    context: dict[str, Any] = field(default_factory=dict, repr=False)

    @property
    def charts(self) -> dict[str, Chart]:
        return {item.name: item for section in self.sections for item in section.items if isinstance(item, Chart)}

    def html(self) -> str:
        import jinja2

        environment = jinja2.Environment(
            loader=jinja2.FileSystemLoader(ASSETS), autoescape=True, trim_blocks=True, undefined=jinja2.StrictUndefined
        )
        environment.filters |= {"percent": percent, "base64": lambda text: _base64(text.encode(errors="replace"))}
        script = (ASSETS / "page.js").read_text("utf-8")
        return environment.get_template(self.template).render(
            self.context,
            report=self,
            drawn={chart.name: chart.inline() for chart in tracked(list(self.charts.values()), "Drawing")},
            font=_base64((ASSETS / "junicode.woff2").read_bytes()),
            style=(ASSETS / "page.css").read_text("utf-8"),
            script=script,
            script_hash=_base64(hashlib.sha256(script.encode()).digest()),
            version=__version__,
        )

    def save(self, path: PathLike, *, force: bool = False, inputs: Iterable[PathLike] = ()) -> None:
        """`inputs` are files that must not be replaced, even with `force`."""
        check_page(Path(path), inputs, force)
        write_atomically(Path(path), [self.html().encode(errors="replace")])

    def save_figures(
        self,
        folder: PathLike,
        formats: str | Sequence[str] = "svg",
        *,
        force: bool = False,
        inputs: Iterable[PathLike] = (),
    ) -> list[Path]:
        """Each figure in each format, and the numbers of each figure and table as TSV."""
        folder, formats = Path(folder), figure_formats(formats)
        check_figure_folder(folder, force=True)
        tables = {item.name: item.table for section in self.sections for item in section.items}
        files = {folder / f"{name}.tsv": table.tsv().encode(errors="replace") for name, table in tables.items()}
        for chart in tracked(list(self.charts.values()), "Drawing"):
            files |= {folder / f"{chart.name}.{format}": chart.image(format) for format in formats}
        try:
            folder.mkdir(exist_ok=True)
        except OSError as error:
            raise InputError(f"cannot write {folder}: {error.strerror}.") from None
        sources = list(map(Path, inputs))
        for path in files:
            check_output(path, sources, force=force)
        for path, content in files.items():
            write_atomically(path, [content])
        return list(files)


def check_page(path: Path, inputs: Iterable[PathLike], force: bool) -> None:
    if path.suffix.lower() not in (".html", ".htm"):
        raise UsageError(f"A report is a web page, so end {path} in .html. For SVG, PNG or PDF, give --figures FOLDER.")
    check_output(path, map(Path, inputs), force=force)


def check_figure_folder(folder: Path, force: bool) -> None:
    if not folder.parent.is_dir():
        raise InputError(f"cannot write {folder}: the folder {folder.parent} does not exist.")
    if folder.exists() and not folder.is_dir():
        raise UsageError(f"{folder} is a file. Give a folder for the figures.")
    if not force and folder.exists() and any(folder.iterdir()):
        raise UsageError(f"{folder} is not empty. Give --force to replace the figures in it.")


def figure_formats(formats: str | Sequence[str]) -> list[str]:
    names = (formats if isinstance(formats, str) else ",".join(formats)).lower().replace(",", " ").split()
    for name in names or [""]:
        require_choice("--figure-format", name, FORMATS)
    return names


def file_name(*parts: object) -> str:
    """Fit for any file system. A number among the parts keeps alike names apart."""
    return re.sub(r"\W+", "-", "-".join(map(str, parts)).lower()).strip("-")[:60]


def _base64(content: bytes) -> str:
    return base64.b64encode(content).decode()
