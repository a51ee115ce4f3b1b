"""A map around some places, with Natural Earth's coasts, lakes and rivers."""

from collections.abc import Iterable
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np

from varkit.corpus.document import Position
from varkit.report.chart import ASSETS, INK, WIDTH
from varkit.verify.estimator import Floats
from varkit.verify.geography import EARTH_RADIUS_KM

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.path import Path

SEA, LAND, COAST, RIVER = "#e3eef5", "#fbfaf6", "#93a7b3", "#a9c8dc"
LEAST_SPAN_KM = 120
MARGIN = 0.14
KM_PER_DEGREE = EARTH_RADIUS_KM * np.pi / 180
POINTS_PER_INCH = 72


class Map:
    """In kilometres from its middle, on the azimuthal equidistant projection."""

    def __init__(self, positions: Iterable[Position], width: float = WIDTH) -> None:
        given = np.array(list(positions))
        self.middle = (given.min(axis=0) + given.max(axis=0)) / 2
        points = self.project(given)
        span = np.maximum(np.ptp(points, axis=0), LEAST_SPAN_KM)
        span += 2 * MARGIN * span.max()
        span = np.maximum(span, span[::-1] * (0.85, 0.66))
        self.low = (points.min(axis=0) + points.max(axis=0) - span) / 2
        self.span, self.size = span, (width, float(width * span[1] / span[0]))

    def project(self, positions: Any) -> Floats:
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
        land = axes.add_artist(PathPatch(self._layer("land"), fc=LAND, ec=COAST, lw=0.4, zorder=0))
        axes.add_artist(PathPatch(self._layer("rivers"), fill=False, ec=RIVER, lw=0.6, zorder=0.6))
        axes.add_artist(PathPatch(self._layer("lakes"), fc=SEA, ec=COAST, lw=0.3, zorder=0.7))
        bar = max(n for power in range(5) for step in (1, 2, 5) if (n := step * 10**power) < self.span[0] / 4)
        x, y = self.low + self.span * (0.97, 0.035)
        axes.plot([x - bar, x], [y, y], color=INK, lw=1.2, solid_capstyle="butt")
        axes.text(x - bar / 2, y + self.span[1] * 0.012, f"{bar:,} km", ha="center", va="bottom", size=7)
        return land

    def _layer(self, name: str) -> "Path":
        """What lies outside is pressed against the frame, which keeps shapes closed and the file small."""
        from matplotlib.path import Path

        positions, starts, least, most = _lines(name)
        reach = np.hypot(*self.span) / KM_PER_DEGREE * 0.75
        reach = np.array([reach, reach / max(np.cos(np.radians(min(abs(self.middle[0]) + reach, 90))), 1e-3)])
        near = np.flatnonzero(((most > self.middle - reach) & (least < self.middle + reach)).all(axis=1))
        grain, paths = self.span[0] / self.size[0] / 120, []
        for start, end in zip(starts[near], starts[near + 1], strict=True):
            line = self.project(np.clip(positions[start:end], self.middle - reach, self.middle + reach))
            line = np.clip(line, self.low - 5 * grain, self.low + self.span + 5 * grain)
            cells = np.round(line / grain)
            at_frame = (line == self.low - 5 * grain) | (line == self.low + self.span + 5 * grain)
            moves = np.diff(cells, axis=0, prepend=np.inf).any(axis=1)
            moves[1:-1] &= ~(at_frame[:-2] & at_frame[1:-1] & at_frame[2:] & (line[:-2] == line[2:])).any(axis=1)
            moves[1:] |= (at_frame[1:] != at_frame[:-1]).any(axis=1)
            moves[-1] = True
            if moves.sum() > 3:
                paths.append(Path(line[moves]))
        return Path.make_compound_path(*paths)


@cache
def _lines(layer: str) -> tuple[Floats, Any, Floats, Floats]:
    """Latitudes and longitudes end to end, where each line starts, and each line's least and greatest."""
    with np.load(ASSETS / "natural-earth.npz") as arrays:
        positions, starts = (
            arrays[layer].cumsum(axis=1).T[:, ::-1] / arrays["steps_per_degree"],
            arrays[f"{layer}_starts"],
        )
    return positions, starts, np.minimum.reduceat(positions, starts[:-1]), np.maximum.reduceat(positions, starts[:-1])
