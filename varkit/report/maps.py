"""A map around some places, with Natural Earth's coasts, lakes and rivers."""

from collections.abc import Iterable
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from varkit.arrays import Floats, spans
from varkit.corpus.document import Position
from varkit.corpus.geography import EARTH_RADIUS_KM
from varkit.report.chart import ASSETS, INK, WIDTH

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.path import Path

SEA, LAND, COAST, RIVER = "#e3eef5", "#fbfaf6", "#93a7b3", "#a9c8dc"
LEAST_SPAN_KM = 40
MARGIN = 0.14
KM_PER_DEGREE = EARTH_RADIUS_KM * np.pi / 180
POINTS_PER_INCH = 72


class Map:
    """In kilometres from its middle, on the azimuthal equidistant projection."""

    def __init__(self, positions: Iterable[Position]) -> None:
        given = np.array(list(positions))
        self.middle = (given.min(axis=0) + given.max(axis=0)) / 2
        points = self.project(given)
        span = np.maximum(np.ptp(points, axis=0), LEAST_SPAN_KM)
        span += 2 * MARGIN * span.max()
        span = np.maximum(span, span[::-1] * (0.85, 0.66))
        self.low = (points.min(axis=0) + points.max(axis=0) - span) / 2
        self.span, self.size = span, (WIDTH, float(WIDTH * span[1] / span[0]))

    def project(self, positions: Any) -> Floats:
        """From latitude and longitude to east and north, both `(positions, 2)`."""
        (lat, lon), (lat0, lon0) = np.radians(np.array(positions, float)).T, np.radians(self.middle)
        east = np.cos(lat) * np.sin(lon - lon0)
        north = np.cos(lat0) * np.sin(lat) - np.sin(lat0) * np.cos(lat) * np.cos(lon - lon0)
        angle = np.arccos(np.clip(np.sin(lat0) * np.sin(lat) + np.cos(lat0) * np.cos(lat) * np.cos(lon - lon0), -1, 1))
        return (EARTH_RADIUS_KM * np.array([east, north]) / np.maximum(np.sinc(angle / np.pi), 1e-3)).T

    def on_paper(self, positions: Any) -> Floats:
        """In points from the bottom left corner."""
        return (self.project(positions) - self.low) / self.span * self.size * POINTS_PER_INCH

    def draw(self, axes: "Axes") -> Any:
        """Returns the land, to clip colours to."""
        from matplotlib.patches import PathPatch

        axes.set_axis_off()
        axes.figure.set_facecolor(SEA)
        axes.set(xlim=(self.low[0], self.low[0] + self.span[0]), ylim=(self.low[1], self.low[1] + self.span[1]))
        land = axes.add_artist(PathPatch(self._layers["land"], fc=LAND, ec=COAST, lw=0.4, zorder=0))
        axes.add_artist(PathPatch(self._layers["rivers"], fill=False, ec=RIVER, lw=0.6, zorder=0.6))
        axes.add_artist(PathPatch(self._layers["lakes"], fc=SEA, ec=COAST, lw=0.3, zorder=0.7))
        bar = max(n for power in range(5) for step in (1, 2, 5) if (n := step * 10**power) < self.span[0] / 4)
        x, y = self.low + self.span * (0.97, 0.035)
        axes.plot([x - bar, x], [y, y], color=INK, lw=1.2, solid_capstyle="butt")
        axes.text(x - bar / 2, y + self.span[1] * 0.012, f"{bar:,} km", ha="center", va="bottom", size=7)
        return land

    @cached_property
    def _layers(self) -> dict[str, "Path"]:
        return {name: self._layer(name) for name in ("land", "rivers", "lakes")}

    def _layer(self, name: str) -> "Path":
        """What lies outside is pressed against the frame, which keeps shapes closed and the file small."""
        from matplotlib.path import Path

        positions, starts = _lines(name)
        north = np.hypot(*self.span) / KM_PER_DEGREE * 0.75
        reach = np.array([north, north / max(np.cos(np.radians(min(abs(self.middle[0]) + north, 90))), 1e-3)])
        least, most = (extreme.reduceat(positions, starts[:-1]) for extreme in (np.minimum, np.maximum))
        near = np.flatnonzero(((most > self.middle - reach) & (least < self.middle + reach)).all(axis=1))
        if not len(near):
            return Path(np.empty((0, 2)))
        line, picked = spans(starts[near], np.diff(starts)[near])
        grain = self.span[0] / self.size[0] / 120
        frame = self.low - 5 * grain, self.low + self.span + 5 * grain
        points = np.clip(self.project(np.clip(positions[picked], self.middle - reach, self.middle + reach)), *frame)
        sides = (points == frame[1]).astype(int) - (points == frame[0])
        wanted = np.diff(np.round(points / grain), axis=0, prepend=np.inf).any(axis=1)
        wanted[1:-1] &= ~(np.abs(sides[:-2] + sides[1:-1] + sides[2:]) == 3).any(axis=1)
        turns = np.diff(sides, axis=0, prepend=np.inf).any(axis=1) | (np.diff(line, prepend=-1) > 0)
        wanted |= turns | np.roll(turns, -1)
        wanted &= np.bincount(line, wanted)[line] > 3
        return Path(points[wanted], np.where(np.diff(line[wanted], prepend=-1), Path.MOVETO, Path.LINETO))


@cache
def _lines(layer: str) -> tuple[Floats, Any]:
    """Latitudes and longitudes end to end, `(points, 2)`, and where each line starts."""
    with np.load(ASSETS / "natural-earth.npz") as arrays:
        return arrays[layer].cumsum(axis=1).T[:, ::-1] / arrays["steps_per_degree"], arrays[f"{layer}_starts"]
