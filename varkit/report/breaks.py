"""The page of `varkit breaks --report`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from varkit.breaks.results import BreakReport, Curve
from varkit.errors import counted
from varkit.report.chart import BLUE, GREY, INK, Chart, ChartData
from varkit.report.drawing import legend_below, percent_axis, series_style, short
from varkit.report.page import Listing, Report, Section

if TYPE_CHECKING:
    from matplotlib.axes import Axes

WIDE = 8.0
DASHES = ("-", "--", ":", "-.")
SMOOTHED_POINTS = 60  # the line through a writer's scores averages over about this part of the text


def report(result: BreakReport) -> Report:
    charts = [_evidence(result, result.evidence) if result.evidence else _scores(result)]
    charts += [_rates(result)] if result.rates else []
    rows = [
        (n, b.word, b.line, *b.interval, b.confidence, *([" → ".join(b.writers)] if b.writers else []))
        for n, b in enumerate(result.breaks, 1)
    ]
    header = ["break", "word", "line", "from", "to", "confidence", *["writers"] * bool(result.known)]
    caption = "Words are counted at spaces. If the change is real, it lies in the interval nine times in ten."
    sections = [Section("Along the text", [*charts, Listing("breaks", "Breaks", caption, ChartData(header, rows))])]
    sections += [Section("What changes", list(_features(result)))] if result.breaks else []
    if result.known:
        doubt = f"Known passages of two writers always have a break between them. {result.apart_text()}"
    else:
        doubt = "A new exemplar can look like a new writer, and writers who are alike can go unnoticed."
    return Report(result.id, [f"{counted(len(result.breaks), 'break')} in {result.words:,} words. {doubt}"], sections)


def _table(curves: list[Curve], name: str, value: str) -> ChartData:
    return ChartData([name, "word", value], [(c.name, *point) for c in curves for point in zip(*c[1:], strict=True)])


def _mark_breaks(axes: "Axes", result: BreakReport, *, named: bool = True) -> None:
    for number, found in enumerate(result.breaks, 1):
        axes.axvspan(*found.interval, color=INK, alpha=0.13, lw=0)
        axes.axvline(found.word, color=INK, lw=0.7)
        if named:
            axes.text(found.word, 1.02, str(number), ha="center", transform=axes.get_xaxis_transform())
    axes.set_xlim(0, result.words)
    axes.xaxis.set_major_formatter("{x:,.0f}")


def _evidence(result: BreakReport, curve: Curve) -> Chart:
    def draw(axes: "Axes") -> None:
        axes.plot(curve.words, curve.values, color=BLUE, lw=1.1)
        axes.axhline(0, color=GREY, lw=0.8, ls="--")
        _mark_breaks(axes, result)
        axes.set(xlabel="word", ylabel="log-odds of a change")

    caption = (
        "The odds of a change, if the nearest break were moved there. Above the dashed line a change is likelier than "
        "not. Numbered lines are the breaks, shaded over their intervals."
    )
    return Chart("evidence", "Evidence for a change", caption, _table([curve], "curve", "log-odds"), draw, (WIDE, 2.8))


def _scores(result: BreakReport) -> Chart:
    def draw(axes: "Axes") -> None:
        # With two writers, the second's curve only mirrors the first.
        for number, curve in enumerate(result.scores):
            colour = series_style(number)["color"]
            if number == 0 or len(result.scores) > 2:
                window = np.ones(max(len(curve.values) // SMOOTHED_POINTS, 1))
                total, count = (np.convolve(v, window, "same") for v in (curve.values, np.ones(len(curve.values))))
                axes.scatter(curve.words, curve.values, 3, colour, alpha=0.3, lw=0, rasterized=True)
                dashes = DASHES[number % len(DASHES)]
                axes.plot(curve.words, total / count, color=colour, lw=1.4, ls=dashes, label=short(curve.name))
            for n, passage in enumerate(p for p in result.known if p.writer == curve.name):
                label = "" if n else f"known: {short(curve.name)}"
                axes.axvspan(passage.first, passage.last, 0, 0.04, color=colour, lw=0, label=label)
        axes.axhline(0, color=GREY, lw=0.8, ls="--")
        _mark_breaks(axes, result)
        axes.set(xlabel="word", ylabel="lead over the other writers")
        legend_below(axes, 4)

    caption = (
        "Each dot is 50 words, and the line their running mean. Above 0 they are more like that writer than like any "
        "other. Bars mark the known passages, and numbered lines the breaks, shaded over their intervals."
    )
    return Chart("scores", "Whose words", caption, _table(result.scores, "writer", "score"), draw, (WIDE, 3.3))


def _rates(result: BreakReport) -> Chart:
    def draw(frame: "Axes") -> None:
        figure = frame.figure
        frame.remove()
        panels = figure.subplots(len(result.rates), sharex=True, squeeze=False).ravel()
        for number, (axes, curve) in enumerate(zip(panels, result.rates, strict=True)):
            axes.plot(curve.words, curve.values, ".-", color=BLUE, lw=0.6, ms=3)
            axes.set_ylabel(short(curve.name), rotation=0, ha="right", va="center")
            axes.set_ylim(0, None)
            percent_axis(axes.yaxis)
            axes.locator_params("y", nbins=2)
            _mark_breaks(axes, result, named=not number)
        figure.align_ylabels(list(panels))
        panels[-1].set_xlabel("word")

    caption = "Of the occasions for each, the share in which it is written."
    size = (WIDE, 0.7 + 0.7 * len(result.rates))
    return Chart("rates", "The features that change most", caption, _table(result.rates, "feature", "rate"), draw, size)


def _features(result: BreakReport) -> Iterator[Listing]:
    def read(times: int, occasions: int) -> str:
        return f"{times / max(occasions, 1):.1%} ({times:,} of {occasions:,})"

    header = ["kind", "feature", "times before", "occasions before", "times after", "occasions after"]
    for number, found in enumerate(result.breaks, 1):
        table = ChartData(header, [(f.kind, f.name, *f.before, *f.after) for f in found.features])
        rows = [(f.kind, f.name, read(*f.before), read(*f.after)) for f in found.features]
        shown = ChartData(["kind", "feature", "before", "after"], rows)
        yield Listing(f"break-{number}", f"Break {number}, at line {found.line:,}", "", table, shown)
