"""The page of `varkit writers --report`."""

from typing import TYPE_CHECKING

import numpy as np

from varkit.classify.writers import Richness, Style, Styles
from varkit.errors import some
from varkit.report.chart import BLUE, GREY, INK, WIDTH, Chart, ChartData
from varkit.report.drawing import heat_map, legend_below, name_points, series_style, short
from varkit.report.page import Listing, Report, Section

if TYPE_CHECKING:
    from matplotlib.axes import Axes

NAMED_WORDS = 40
MOST_IN_A_KEY = 21
UNKNOWN = "unknown"


def report(result: Styles) -> Report:
    groups: dict[str | None, list[Style]] = {}
    for text in sorted(result.texts, key=lambda text: (text.writer is None, text.writer or "")):
        groups.setdefault(text.writer, []).append(text)
    sections = [Section("Frequent words", [_components(result, groups), _loadings(result)])]
    if any(text.deltas for text in result.texts):
        sections.append(Section("Burrows's Delta", [*_nearest(result, groups), _deltas(result)]))
    sections.append(Section("Vocabulary richness", [_richness_chart(result, groups), _richness(result, groups)]))
    summary = (
        f"{len(result.texts):,} texts, on the rates of their {len(result.loadings):,} most frequent words, as they are "
        "spelled. These are a first look: genre, copyist and editor show in them as much as the writer does."
    )
    return Report("Who wrote what", [summary], sections)


def _axes_names(result: Styles) -> dict[str, str]:
    return {"xlabel": f"first component ({result.explained[0]:.1%})", "ylabel": f"second ({result.explained[1]:.1%})"}


def _scatter(axes: "Axes", points: dict[str | None, list[tuple[str, float, float]]]) -> None:
    """Texts without a writer are crosses, and get their names."""
    for number, (writer, found) in enumerate(points.items()):
        style = series_style(number) | {"alpha": 0.8, "lw": 0} if writer else {"color": INK, "marker": "x", "lw": 1.2}
        axes.scatter([x for _, x, _ in found], [y for _, _, y in found], 22, label=short(writer or UNKNOWN), **style)
    if len(points) <= MOST_IN_A_KEY:
        legend_below(axes, 2 if max(len(writer or "") for writer in points) > 9 else 5)
    if unknown := points.get(None, [])[:NAMED_WORDS]:
        name_points(axes, [name for name, _, _ in unknown], np.array([point[1:] for point in unknown]), 3)


def _components(result: Styles, groups: dict[str | None, list[Style]]) -> Chart:
    def draw(axes: "Axes") -> None:
        axes.set(**_axes_names(result))
        _scatter(axes, {writer: [(t.id, *t.components) for t in texts] for writer, texts in groups.items()})

    rows = [(text.id, text.writer, *text.components) for text in result.texts]
    table = ChartData(["text", result.field, "first", "second"], rows)
    caption = "Principal components of the words' z-scores, with the share of the variance that each explains."
    return Chart("components", "Texts", caption, table, draw, (WIDTH, 4.4))


def _loadings(result: Styles) -> Chart:
    words = sorted(result.loadings, key=lambda word: -np.hypot(*result.loadings[word]))

    def draw(axes: "Axes") -> None:
        points = np.array([result.loadings[word] for word in words])
        axes.scatter(points[NAMED_WORDS:, 0], points[NAMED_WORDS:, 1], 4, GREY, alpha=0.5, lw=0)
        axes.scatter(points[:NAMED_WORDS, 0], points[:NAMED_WORDS, 1], 9, BLUE, lw=0)
        axes.margins(0.15)
        axes.set(**_axes_names(result))
        name_points(axes, words[:NAMED_WORDS], points[:NAMED_WORDS], 1)

    table = ChartData(["word", "first", "second"], [(word, *result.loadings[word]) for word in words])
    return Chart("loadings", "Words", "A text lies towards the words that it favours.", table, draw, (WIDTH, 4.4))


def _nearest(result: Styles, groups: dict[str | None, list[Style]]) -> list[Chart]:
    writers = [writer for writer in groups if writer]
    tested = {writer: texts for writer in writers if (texts := [text for text in groups[writer] if text.is_tested])}
    if not tested:
        return []
    rows = [f"{writer} ({len(texts)})" for writer, texts in tested.items()]
    shares = [[float(np.mean([t.nearest == other for t in texts])) for other in writers] for texts in tested.values()]
    given = f"given {result.field} (texts)"
    draw, size = heat_map(np.array(shares), rows, writers, "of the texts", xlabel="nearest", ylabel=given)
    table = ChartData([result.field, *writers], [(writer, *row) for writer, row in zip(tested, shares, strict=True)])
    caption = "Each text against each writer's mean, without the text itself or others of its group."
    if alone := [writer for writer in writers if writer not in tested]:
        caption += f" That leaves nothing to test {some(alone)} on."
    return [Chart("delta-nearest", "Nearest by Delta", caption, table, draw, size)]


def _deltas(result: Styles) -> Listing:
    writers = sorted({writer for text in result.texts for writer in text.deltas})
    texts = sorted(result.texts, key=lambda text: text.writer is not None)
    rows = [(t.id, t.writer, t.nearest, *map(t.deltas.get, writers)) for t in texts]
    caption = (
        "Smaller is nearer, and empty means nothing to compare with. Some writer is always nearest, even if none wrote "
        "the text: for that, train a classifier."
    )
    table = ChartData(["text", result.field, "nearest", *writers], rows)
    return Listing("delta", "Each text's Delta", caption, table, folded=len(rows) > 30)


def _richness_chart(result: Styles, groups: dict[str | None, list[Style]]) -> Chart:
    def draw(axes: "Axes") -> None:
        axes.set(xlabel="type-token ratio", ylabel="Yule's K")
        points = {
            writer: [(t.id, t.richness.type_token or 0, t.richness.yule_k or 0) for t in texts]
            for writer, texts in groups.items()
        }
        _scatter(axes, points)

    caption = (
        f"Of the first {result.sample:,} words of each text, since most such measures change with length. A richer "
        "vocabulary, or a freer spelling, lies lower and to the right."
    )
    table = ChartData(["text", result.field, *Richness._fields], [(t.id, t.writer, *t.richness) for t in result.texts])
    return Chart("richness", "Richness", caption, table, draw, (WIDTH, 4.4))


def _richness(result: Styles, groups: dict[str | None, list[Style]]) -> Listing:
    def median(values: tuple[float | None, ...]) -> float | None:
        known = [value for value in values if value is not None]
        return float(f"{np.median(known):.4g}") if known else None

    rows = [
        (writer or UNKNOWN, *map(median, zip(*(text.richness for text in texts), strict=True)))
        for writer, texts in groups.items()
    ]
    header = [result.field, *(name.replace("_", " ") for name in Richness._fields)]
    return Listing("richness-medians", "Medians", "", ChartData(header, rows))
