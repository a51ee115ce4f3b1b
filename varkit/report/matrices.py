"""Heat maps."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from varkit.arrays import Floats
from varkit.report.chart import INK, WIDTH, percent_axis, short

if TYPE_CHECKING:
    from matplotlib.axes import Axes

CELL = 0.26  # inches
MOST_INCHES = 9
MOST_TICKS = 70


def grid_size(rows: Sequence[str], columns: Sequence[str]) -> tuple[float, float]:
    left, below = (0.07 * max(map(len, map(short, names))) for names in (rows, columns))
    width, height = (min(CELL * len(names), MOST_INCHES) for names in (columns, rows))
    return max(width + left + 1.1, WIDTH), max(height, 1.4) + below + 0.5


def shade_cells(axes: "Axes", shares: Floats, meaning: str, **placing: Any) -> None:
    image = axes.imshow(shares, cmap="Blues", vmin=0, vmax=1, aspect="auto", interpolation="none", **placing)
    percent_axis(axes.figure.colorbar(image, label=meaning, fraction=0.04, aspect=30, pad=0.02).ax.yaxis)


def shade(axes: "Axes", shares: Floats, rows: Sequence[str], columns: Sequence[str], meaning: str) -> None:
    """`shares` are `(rows, columns)`. NaN is hatched. Cells that are large enough get their percentage."""
    axes.patch.set(hatch="////", edgecolor="#cccccc")
    shade_cells(axes, shares, meaning)
    for set_ticks, names, turn in ((axes.set_xticks, columns, 90), (axes.set_yticks, rows, 0)):
        step = -(-len(names) // MOST_TICKS)
        set_ticks(range(0, len(names), step), list(map(short, names[::step])), rotation=turn, size=8)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    if max(shares.shape) * CELL <= MOST_INCHES:
        for row, column in zip(*np.nonzero(shares >= 0.005), strict=True):
            share = shares[row, column]
            colour = "white" if share > 0.55 else INK
            axes.text(
                column, row, f"{100 * share:.0f}", ha="center", va="center", size=7, color=colour, in_layout=False
            )
