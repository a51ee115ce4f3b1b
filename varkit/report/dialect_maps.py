"""The maps of `varkit dialects`."""

from typing import TYPE_CHECKING, Any

import numpy as np

from varkit.arrays import Floats
from varkit.corpus.document import Position
from varkit.dialects.survey import Site, VariantCount
from varkit.report.chart import INK, Chart, ChartData
from varkit.report.drawing import name_points, series_style, short
from varkit.report.maps import POINTS_PER_INCH, Map

if TYPE_CHECKING:
    from matplotlib.axes import Axes

PIXELS = 240
KEY: dict[str, Any] = {"loc": "upper left", "frameon": True, "edgecolor": "none", "framealpha": 0.85, "fontsize": 7.5}


class DialectMaps:
    """Of the places that have coordinates, the largest first."""

    def __init__(self, places: list[Site]) -> None:
        self.places = sorted((place for place in places if place.position), key=lambda place: -place.texts)
        self.positions: dict[str, Position] = {p.name: p.position for p in self.places if p.position}
        self.area = Map(self.positions.values())
        self.points = self.area.project(list(self.positions.values()))
        self.radius = 4.5 if len(self.places) < 40 else 3.2
        self.colours = plane_colours(places)

    def clusters(self) -> Chart:
        def draw(axes: "Axes") -> None:
            self.area.draw(axes)
            clusters = np.array([place.cluster for place in self.places])
            for cluster in np.unique(clusters):
                x, y = self.points[clusters == cluster].T
                style: dict[str, Any] = series_style(cluster - 1) | {"edgecolors": INK, "linewidths": 0.5, "zorder": 3}
                axes.scatter(x, y, (2 * self.radius) ** 2, label=str(cluster), **style)
            name_points(axes, list(self.positions), self.points, self.radius)
            axes.legend(**KEY, ncols=4, columnspacing=0.6, handletextpad=0)

        rows = [(place.name, *self.positions[place.name], place.cluster) for place in self.places]
        caption = "The clusters of the dendrogram, which knows nothing of where the places lie."
        table = ChartData(["place", "lat", "lon", "cluster"], rows)
        return Chart("cluster-map", "Clusters on the map", caption, table, draw, self.area.size, framed=False)

    def continuum(self) -> Chart:
        colours = np.array([self.colours[place.name] for place in self.places])
        apart = np.linalg.norm(self.points[:, None] - self.points, axis=-1) / self.area.span.max()
        # Colour reaches about as far as places usually lie from their next.
        reach = np.clip(2.2 * np.median(np.where(apart > 0, apart, 1).min(axis=1)), 0.04, 0.25)

        def draw(axes: "Axes") -> None:
            land, low, high = self.area.draw(axes), self.area.low, self.area.low + self.area.span
            grid = np.stack(np.meshgrid(*np.linspace(low, high, PIXELS).T), axis=-1)
            mixed, weights, nearest = np.zeros((PIXELS, PIXELS, 3)), 0.0, np.full((PIXELS, PIXELS), np.inf)
            for point, colour in zip(self.points, colours, strict=True):
                distance = np.linalg.norm(grid - point, axis=-1) / self.area.span.max()
                weight = (distance[..., None] + 0.02) ** -4
                mixed, weights, nearest = mixed + weight * colour, weights + weight, np.minimum(nearest, distance)
            image = np.dstack([mixed / weights, 0.9 * np.exp(-((nearest / reach) ** 4))])
            extent = (low[0], high[0], low[1], high[1])
            shown = axes.imshow(image, extent=extent, origin="lower", aspect="auto", interpolation="none", zorder=0.5)
            shown.set_clip_path(land)
            x, y = self.points.T
            axes.scatter(x, y, (1.5 * self.radius) ** 2, colours, edgecolors=INK, linewidths=0.6, zorder=3)
            name_points(axes, list(self.positions), self.points, 0.75 * self.radius)

        caption = (
            "Places that spell alike have like colours: those of the plot of the two main dimensions. Between the "
            "places the colours are only blended, and they fade where there is no evidence."
        )
        rows = [(place.name, *self.positions[place.name], *place.plane) for place in self.places]
        table = ChartData(["place", "lat", "lon", "first dimension", "second dimension"], rows)
        return Chart("dialect-map", "Dialect map", caption, table, draw, self.area.size, framed=False)

    def pies(self, name: str, title: str, uses: list[VariantCount], colours: dict[str, str], table: ChartData) -> Chart:
        """`uses` are of the options in `colours`."""

        def draw(axes: "Axes") -> None:
            from matplotlib.patches import Patch, Wedge

            self.area.draw(axes)
            times = {(use.group, use.option): use.times for use in uses}
            counts = np.array([[times[place, option] for option in colours] for place in self.positions])
            totals = counts.sum(axis=1)
            radii = np.where(totals > 0, self.radius * (0.6 + 1.6 * np.sqrt(totals / max(totals.max(), 1))), 1.5)
            scale = self.area.span[0] / self.area.size[0] / POINTS_PER_INCH
            for n in np.argsort(-radii):
                (x, y), radius = self.points[n], radii[n] * scale
                angles = 90 + 360 * np.append([0], counts[n].cumsum()) / (totals[n] or 1)
                for start, end, colour in zip(angles, angles[1:], colours.values(), strict=False):
                    if end > start:
                        axes.add_artist(Wedge((x, y), radius, start, end, fc=colour, ec=INK, lw=0.3, zorder=3))
                if not totals[n]:
                    axes.plot(x, y, "x", color=INK, ms=3, mew=0.6)
            name_points(axes, list(self.positions), self.points, radii)
            axes.legend(handles=[Patch(fc=c, ec=INK, lw=0.3, label=short(text)) for text, c in colours.items()], **KEY)

        caption = "A larger circle stands for more occurrences, and a cross for none."
        return Chart(name, title, caption, table, draw, self.area.size, framed=False)


def plane_colours(places: list[Site]) -> dict[str, Floats]:
    """Blue to orange for the first dimension, and dark to light for the second: the colour-blind see both."""
    points = np.array([place.plane for place in places])
    low, high = np.quantile(points, [0.02, 0.98], axis=0)
    # One scale for both, so that a weak second dimension does not look strong.
    across, up = np.clip(0.5 + (points - (low + high) / 2) / max((high - low).max(), 1e-9), 0, 1).T[:, :, None]
    dark = (1 - across) * np.array([0.0, 0.33, 0.78]) + across * np.array([0.8, 0.3, 0.0])
    light = (1 - across) * np.array([0.62, 0.9, 1.0]) + across * np.array([1.0, 0.92, 0.35])
    return dict(zip((place.name for place in places), (1 - up) * dark + up * light, strict=True))
