"""Greedy label placement: names beside points, where there is room for them."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from varkit.arrays import Floats
from varkit.report.chart import lay_out, short

if TYPE_CHECKING:
    from matplotlib.axes import Axes

SIZE = 7.5
SIDES = np.array([(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (1, -1), (-1, 1), (-1, -1)])


def name_points(axes: "Axes", names: Sequence[str], points: Floats, radii: float | Floats) -> None:
    """`points` are `(names, 2)`, and `radii` in typographic points. A later name with no room is left out."""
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
        box = np.array([0.6 * len(name), 1.05]) * SIZE
        for side in SIDES:
            gap = side * (radius + 2) / np.hypot(*side)
            low, high = place + gap + (side - 1) * box / 2, place + gap + (side + 1) * box / 2
            free = not ((low < taken[:, 2:]) & (high > taken[:, :2])).all(axis=1).any()
            if free and (low > frame[0]).all() and (high < frame[1]).all():
                taken = np.vstack([taken, [*low, *high]])
                align = ("right", "center", "left")[side[0] + 1]
                offset = (gap[0], gap[1] + side[1] * box[1] / 2)
                label = axes.annotate(name, point, offset, textcoords="offset points", ha=align, va="center", size=SIZE)
                label.set(zorder=5, in_layout=False)
                break
