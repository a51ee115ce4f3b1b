"""A figure with the numbers behind it, and how it is rendered."""

import io
import logging
import re
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from varkit.errors import require_choice
from varkit.formats.tables.rows import format_table

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

ASSETS = Path(__file__).parent / "assets"
FORMATS = ("svg", "png", "pdf")
# Okabe and Ito's colours, which the colour-blind can tell apart.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#e69f00", "#56b4e9", "#cc79a7", "#f0e442")
BLUE, VERMILION = COLOURS[:2]
INK, GREY = "#222222", "#999999"
WIDTH = 4.8  # inches: a column of a page, and still legible on a phone

_STYLE: dict[Any, Any] = {
    "font.family": ["DejaVu Sans", "Junicode Two Beta"],
    "font.size": 9,
    "text.parse_math": False,  # users' text stays text
    "text.usetex": False,
    "savefig.bbox": "standard",
    "figure.autolayout": False,
    "figure.constrained_layout.use": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    "legend.frameon": False,
    "legend.fontsize": 8,
    "pdf.fonttype": 3,
    "svg.hashsalt": "varkit",
    "path.simplify_threshold": 0.3,
}
_OLD_LETTER = re.compile("[ſ\u0250-\u036f\u1d00-\u1dff⁊\ua720-\ua7ff\ue000-\uf8ff]")
_UNDATED: dict[str, dict[str, None]] = {"svg": {"Date": None}, "png": {}, "pdf": {"CreationDate": None}}


@dataclass(frozen=True)
class ChartData:
    header: Sequence[str]
    rows: Sequence[Sequence[object]]

    def tsv(self) -> str:
        rounded = ([round(cell, 6) if isinstance(cell, float) else cell for cell in row] for row in self.rows)
        return format_table(self.header, rounded)


@dataclass(frozen=True)
class Chart:
    """`size` is in inches. A chart that is not `framed` fills its figure, as a map does."""

    name: str
    title: str
    caption: str
    table: ChartData
    draw: Callable[["Axes"], object]
    size: tuple[float, float] = (WIDTH, 3.2)
    framed: bool = True

    def figure(self) -> "Figure":
        """A Matplotlib figure, to change as you like."""
        with _style_context():
            from matplotlib.figure import Figure
            from matplotlib.text import Text

            figure = Figure(self.size, layout="constrained" if self.framed else None)
            self.draw(figure.add_subplot() if self.framed else figure.add_axes((0, 0, 1, 1)))
            # A word in two fonts looks misspelt, so one with an old letter is set in Junicode throughout.
            for text in figure.findobj(Text):
                if _OLD_LETTER.search(text.get_text()):
                    text.set(family=_STYLE["font.family"][::-1], size=1.25 * float(text.get_fontsize()))
            return figure

    def image(self, format: str) -> bytes:
        """Letters are drawn as shapes, so the file needs no font."""
        require_choice("format", format, FORMATS)
        return self._render(format, {})

    def inline(self) -> str:
        """SVG for a page, whose letters are text in the page's fonts."""
        svg = self._render("svg", {"svg.fonttype": "none", "svg.hashsalt": self.name}).decode()
        # Groups are numbered alike in every figure, and nothing refers to them.
        svg = re.sub(r'(<g) id="[^"]*"|(?s:<metadata>.*?</metadata>|<style.*?</style>)', r"\1", svg)
        svg = re.sub(r' d="[^"<>]*"(?=[^<>]*/>)', lambda path: re.sub(r"(\.\d\d)\d+| \n", r"\1", path[0]), svg)
        return svg[svg.index("<svg") :]

    def _render(self, format: str, style: dict[str, str]) -> bytes:
        content = io.BytesIO()
        with _style_context(**style):
            lay_out(figure := self.figure())
            figure.set_layout_engine(None)  # or saving would first draw it all in vain
            figure.savefig(content, format=format, dpi=300 if format != "svg" else 150, metadata=_UNDATED[format])
        return content.getvalue()


def lay_out(figure: "Figure") -> None:
    """Puts the axes where they will be drawn."""
    if engine := figure.get_layout_engine():
        engine.execute(figure)


@contextmanager
def _style_context(**changes: Any) -> Iterator[None]:
    import matplotlib

    _register_font()
    style: Any = _STYLE | changes
    with matplotlib.rc_context(style), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # a page leaves such a letter to the browser
        yield


@cache
def _register_font() -> None:
    logging.getLogger("matplotlib.font_manager").setLevel(logging.ERROR)
    from matplotlib.font_manager import fontManager

    fontManager.addfont(ASSETS / "junicode.otf")
