"""What the figures share: series, axes and legends, names beside points, and heat maps."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from varkit.arrays import Floats
from varkit.report.chart import COLOURS, INK, WIDTH, lay_out

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MARKERS = "os^DvPX"  # they differ with the colours, for print
LONGEST_LABEL = 28
LABEL_SIZE = 7.5
SIDES = np.array([(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (1, -1), (-1, 1), (-1, -1)])
CELL = 0.26  # inches
MOST_INCHES = 9
MOST_TICKS = 70


def short(label: str) -> str:
    """Fit for an axis or a legend, which hides a label that starts with `_`."""
    label = "".join(letter for letter in label if letter >= " ").replace("_", "\u200b_", label.startswith("_"))
    return label if len(label) <= LONGEST_LABEL else label[: LONGEST_LABEL - 1] + "…"


def series_style(number: int) -> dict[str, Any]:
    """A colour and a shape, in 49 different pairs."""
    return {"color": COLOURS[number % 7], "marker": MARKERS[(number + number // 7) % 7]}


def percent_axis(axis: Any) -> None:
    axis.set_major_formatter(lambda share, _: f"{100 * share:g}%")


def legend_below(axes: "Axes", columns: int = 2) -> None:
    axes.figure.legend(loc="outside lower center", ncols=columns)


def name_points(axes: "Axes", names: Sequence[str], points: Floats, radii: float | Floats) -> None:
    """Greedy label placement, which leaves out a later name with no room.

    `points` are `(names, 2)`, and `radii` in typographic points.
    """
    figure = axes.get_figure(root=True)
    assert figure
    lay_out(figure)
    axes.apply_aspect()
    axes.get_xlim()  # brings the limits up to date with the points
    to_points = 72 / figure.dpi
    places, frame = axes.transData.transform(points) * to_points, axes.bbox.get_points() * to_points
    reach = np.broadcast_to(radii, len(places))[:, None]
    taken = np.hstack([places - 0.7 * reach, places + 0.7 * reach])
    for name, point, place, radius in zip(map(short, names), points, places, reach, strict=True):
        box = np.array([0.6 * len(name), 1.05]) * LABEL_SIZE
        for side in SIDES:
            gap = side * (radius + 2) / np.hypot(*side)
            low, high = place + gap + (side - 1) * box / 2, place + gap + (side + 1) * box / 2
            free = not ((low < taken[:, 2:]) & (high > taken[:, :2])).all(axis=1).any()
            if free and (low > frame[0]).all() and (high < frame[1]).all():
                taken = np.vstack([taken, [*low, *high]])
                align = ("right", "center", "left")[side[0] + 1]
                offset = (gap[0], gap[1] + side[1] * box[1] / 2)
                label = axes.annotate(name, point, offset, textcoords="offset points", ha=align, va="center")
                label.set(size=LABEL_SIZE, zorder=5, in_layout=False)
                break


def shade_cells(axes: "Axes", shares: Floats, meaning: str, **placing: Any) -> None:
    image = axes.imshow(shares, cmap="Blues", vmin=0, vmax=1, aspect="auto", interpolation="none", **placing)
    percent_axis(axes.figure.colorbar(image, label=meaning, fraction=0.04, aspect=30, pad=0.02).ax.yaxis)


def heat_map(
    shares: Floats, rows: Sequence[str], columns: Sequence[str], meaning: str, **axis_labels: str
) -> tuple[Callable[["Axes"], None], tuple[float, float]]:
    """A chart's `draw` and `size`, for shares of `(rows, columns)`. NaN is hatched. Large cells get a percentage."""

    def draw(axes: "Axes") -> None:
        axes.patch.set(hatch="////", edgecolor="#cccccc")
        shade_cells(axes, shares, meaning)
        for set_ticks, names, turn in ((axes.set_xticks, columns, 90), (axes.set_yticks, rows, 0)):
            step = -(-len(names) // MOST_TICKS)
            set_ticks(range(0, len(names), step), list(map(short, names[::step])), rotation=turn, size=8)
        axes.tick_params(length=0)
        axes.spines[:].set_visible(False)
        axes.set(**axis_labels)
        if max(shares.shape) * CELL <= MOST_INCHES:
            for y, x in zip(*np.nonzero(shares >= 0.005), strict=True):
                share = shares[y, x]
                colour = "white" if share > 0.55 else INK
                axes.text(x, y, f"{100 * share:.0f}", ha="center", va="center", size=7, color=colour, in_layout=False)

    left, below = (0.07 * max(map(len, map(short, names))) for names in (rows, columns))
    width, height = (min(CELL * len(names), MOST_INCHES) for names in (columns, rows))
    return draw, (max(width + left + 1.1, WIDTH), max(height, 1.4) + below + 0.5)
