"""The page of `varkit evaluate classifier --report`: the figures of Van Uytvanck (2007), and what the model doubts."""

from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from varkit.classify.dater import LEVEL
from varkit.classify.evaluation.results import SHIFT_KEY, Acceptance, DateAnswer, Evaluation, LabelAnswer
from varkit.classify.verdicts import percent, span_text
from varkit.learn.calibration import CALIBRATION_BINS
from varkit.learn.measures import wilson_interval
from varkit.report.chart import BLUE, GREY, INK, VERMILION, WIDTH, Chart, ChartData
from varkit.report.drawing import heat_map, legend_below, percent_axis, shade_cells
from varkit.report.page import Listing, Report, Section, file_name

if TYPE_CHECKING:
    from matplotlib.axes import Axes

SHOWN_DOUBTS = 20
LEVELS = np.arange(1, 20) / 20


def report(result: Evaluation) -> Report:
    shifts: list[Chart | Listing] = [
        Listing(f"shifts-{number}", header[0].capitalize(), SHIFT_KEY, ChartData(header, rows))
        for number, (header, rows) in enumerate(result.shift_tables(), 1)
    ]
    sections = [Section("On unlike text", shifts)]
    sections += [Section(name.capitalize(), list(_label_items(result, name))) for name in result.labels]
    sections += [Section("Date", list(_date_items(result)))] if result.dates else []
    rows = [(part, m.name, m.value, m.baseline, m.documents) for part, found in result.measures.items() for m in found]
    header = ["section", "measure", "value", "baseline", "texts"]
    shown = [[round(c, 1 if c > 1 else 3) if isinstance(c, float) else c for c in row] for row in rows]
    caption = "The baseline always answers the commonest label, the median year, or the middle of the map."
    measures = Listing("measures", "All measures", caption, ChartData(header, rows), ChartData(header, shown))
    sections = [section for section in sections if section.items] + [Section("Measures", [measures])]
    return Report("How well it classifies", [result.method, " ".join(_headlines(result))], sections)


def _headlines(result: Evaluation) -> Iterator[str]:
    for section, measures in result.measures.items():
        for m in measures:
            if m.name == "accuracy":
                yield f"The {section} is right for {m.value:.1%} of {m.documents:,} texts (baseline {m.baseline:.1%})."
            elif m.name == "mean error in years":
                yield f"The date is {m.value:.1f} years out on average (baseline {m.baseline:.1f})."


def _label_items(result: Evaluation, field: str) -> Iterator[Chart | Listing]:
    if field not in result.acceptance:
        return
    name, answers = file_name(field), result.labels[field]
    yield _acceptance(f"{name}-acceptance", field, result.acceptance[field])
    yield _by_class_size(f"{name}-by-class-size", field, answers)
    yield from _by_length(f"{name}-by-length", result, field, "accuracy")
    yield _reliability(f"{name}-calibration", field, [answer for answer in answers if answer.best])
    doubted = result.doubted_labels(field)
    header = ["text", f"given {field}", "its probability", f"likeliest {field}", "probability"]
    shown = [
        (a.id, a.given, percent(a.given_probability), a.best, percent(a.probability)) for a in doubted[:SHOWN_DOUBTS]
    ]
    caption = _doubt_caption(len(doubted), f"for which the model prefers another {field}")
    title = f"Texts whose {field} is most in doubt"
    yield Listing(f"{name}-doubted", title, caption, ChartData(header, doubted), ChartData(header, shown))


def _doubt_caption(count: int, which: str) -> str:
    shown = f", of which the TSV has all and this table {SHOWN_DOUBTS}" if count > SHOWN_DOUBTS else ""
    return (
        f"Texts {which}: {count:,}{shown}. Most are the model's own errors, but a copy, a forgery or a slip in the "
        "metadata would show up here."
    )


def _cells(found: Acceptance, field: str) -> ChartData:
    rows = [[row, texts, *shares] for row, texts, shares in zip(found.rows, found.texts, found.shares, strict=True)]
    return ChartData([field, "texts", *(f"accepted by {name}" for name in found.columns)], rows)


def _acceptance(name: str, field: str, found: Acceptance) -> Chart:
    rows = [f"{row} ({texts})" for row, texts in zip(found.rows, found.texts, strict=True)]
    given = f"given {field} (texts)"
    draw, size = heat_map(np.array(found.shares), rows, found.columns, "accepted", xlabel="verifier", ylabel=given)
    caption = (
        f"Of each {field}'s texts, the percentage that each verifier accepts. A text can be accepted by several, or by "
        "none, so a row need not make 100."
    )
    return Chart(name, "Who accepts whose texts", caption, _cells(found, field), draw, size)


def _by_class_size(name: str, field: str, answers: list[LabelAnswer]) -> Chart:
    sizes, wrong = Counter(a.given for a in answers), Counter(a.given for a in answers if a.best != a.given)
    rows = [(label, size, wrong[label] / size) for label, size in sizes.most_common()]

    def draw(axes: "Axes") -> None:
        axes.scatter([row[1] for row in rows], [row[2] for row in rows], color=BLUE, alpha=0.6, linewidths=0)
        _log_axis(axes, list(sizes.values()))
        axes.set(xlabel=f"scored texts of the {field}", ylabel="wrong", ylim=(-0.04, 1.04))
        percent_axis(axes.yaxis)

    caption = f"Each dot is a {field}, with the share of its texts whose likeliest {field} is another."
    return Chart(name, "Error by class size", caption, ChartData([field, "texts", "wrong"], rows), draw)


def _log_axis(axes: "Axes", values: list[int]) -> None:
    steps = [step * 10**power for power in range(7) for step in (1, 2, 5)]
    ticks = steps[int(np.searchsorted(steps, min(values), "right")) - 1 : int(np.searchsorted(steps, max(values))) + 1]
    axes.set_xscale("log")
    axes.set_xticks(ticks, [f"{tick:,}" for tick in ticks])
    axes.minorticks_off()


def _by_length(name: str, result: Evaluation, section: str, measure: str) -> Iterator[Chart]:
    if not result.by_length:
        return
    trials = {str(words): trial for words, trial in result.by_length.items()} | {"all": result}
    values = [trial.value(section, measure) for trial in trials.values()]
    errors, meaning = ([1 - value for value in values], "wrong") if measure == "accuracy" else (values, measure)
    refused = [trial.value("texts", "refused") for trial in trials.values()]

    def draw(axes: "Axes") -> None:
        axes.plot(list(trials), errors, "o-", color=BLUE, clip_on=False)
        axes.set(xlabel="words read, from the start of each text", ylabel=meaning, ylim=(0, max(errors) * 1.1 or 0.1))
        if measure == "accuracy":
            percent_axis(axes.yaxis)

    caption = (
        "The same held-out texts, cut short. One that gets no verdict counts as wrong, and as dated by the baseline."
    )
    table = ChartData(["words", meaning, "refused"], list(zip(trials, errors, refused, strict=True)))
    yield Chart(name, "Error by text length", caption, table, draw)


def _reliability(name: str, field: str, answers: list[LabelAnswer]) -> Chart:
    bins: dict[int, list[LabelAnswer]] = {}
    for answer in answers:
        bins.setdefault(min(int(answer.probability * CALIBRATION_BINS), CALIBRATION_BINS - 1), []).append(answer)
    rows = []
    for _, found in sorted(bins.items()):
        right = sum(answer.best == answer.given for answer in found)
        stated = sum(answer.probability for answer in found) / len(found)
        rows.append((stated, right / len(found), *wilson_interval(right, len(found)), len(found)))

    def draw(axes: "Axes") -> None:
        stated, right, low, high, texts = np.array(rows).reshape(-1, 5).T
        axes.vlines(stated, low, high, color=BLUE, lw=1)
        axes.scatter(stated, right, 12 + 150 * texts / max(len(answers), 1), BLUE, clip_on=False)
        _diagonal(axes, f"stated probability of the likeliest {field}", "right")

    caption = "Honest probabilities lie on the diagonal. A larger dot has more texts; bars are 95% intervals."
    return Chart(name, "Calibration", caption, ChartData(["probability", "right", "from", "to", "texts"], rows), draw)


def _diagonal(axes: "Axes", stated: str, observed: str) -> None:
    axes.plot([0, 1], [0, 1], color=GREY, lw=0.8, ls="--", zorder=0)
    axes.set(xlim=(0, 1), ylim=(0, 1), xlabel=stated, ylabel=observed)
    percent_axis(axes.xaxis)
    percent_axis(axes.yaxis)


def _date_items(result: Evaluation) -> Iterator[Chart | Listing]:
    if kind := next((k for k in ("windows", "decades") if len(result.classes.get(k, ())) > 1), None):
        yield _windows(result.acceptance[kind], kind)
    if "halves" in result.classes:
        yield _halves(result)
    yield _estimates(result.dates)
    yield from _by_length("date-by-length", result, "date", "mean error in years")
    yield _coverage(result)
    doubted = result.doubted_dates()
    header = ["text", "given year", "estimate"]
    table = ChartData([*header, "from", "to", "share of the curve before the given year"], doubted)
    shown = [(a.id, a.given, a.year, span_text((a.first, a.last))) for a in doubted[:SHOWN_DOUBTS]]
    caption = _doubt_caption(len(doubted), "whose given year lies outside their interval, as one in ten should")
    title = "Texts whose date is most in doubt"
    yield Listing("date-doubted", title, caption, table, ChartData([*header, "interval"], shown))


def _windows(found: Acceptance, kind: str) -> Chart:
    years = np.array(found.rows, int)
    ends = np.array([name.split("-") for name in found.columns], int)

    def draw(axes: "Axes") -> None:
        shares = np.full((np.ptp(years) + 1, len(ends)), np.nan)
        shares[years - years[0]] = found.shares
        extent = (-0.5, len(ends) - 0.5, years[0] - 0.5, years[-1] + 0.5)
        axes.set_facecolor("#e4e4e4")
        shade_cells(axes, shares, "accepted", origin="lower", extent=extent)
        for edge in (ends[:, 0] - 0.5, ends[:, 1] + 0.5):
            axes.stairs(edge, np.arange(len(ends) + 1) - 0.5, baseline=None, color=VERMILION, lw=1.2)
        ticks = np.unique(np.linspace(0, len(ends) - 1, 7).round().astype(int))
        axes.set_xticks(ticks, [found.columns[n] for n in ticks], rotation=35, ha="right", size=8)
        axes.set(xlabel="verifier", ylabel="given year", ylim=extent[2:])

    which = "A window runs from an attested year until it holds 100 texts." if kind == "windows" else ""
    caption = (
        f"Of each year's texts, the share that each period's verifier accepts. {which} A perfect model is dark between "
        "the lines and white outside. Grey years have no texts."
    )
    return Chart(f"date-{kind}", f"Years by {kind}", caption, _cells(found, "year"), draw, (WIDTH, 4))


def _halves(result: Evaluation) -> Chart:
    rows = [(int(c.name.split()[-1]), c.frf, c.far, c.frr, c.documents) for c in result.classes["halves"]]

    def draw(axes: "Axes") -> None:
        years, frf, far, frr, _ = np.array(rows).T
        axes.plot(years, frf, color=INK, lw=1.8, marker="o" if len(rows) < 3 else "", label="FRF")
        axes.plot(years, far, color=VERMILION, lw=1, ls="--", label="later accepted")
        axes.plot(years, frr, color=BLUE, lw=1, ls=":", label="earlier rejected")
        axes.set(xlabel="dividing year", ylabel="error rate", ylim=(0, None))
        legend_below(axes, 3)

    caption = "How well the texts up to each year are told from the later ones. A dip may be a gap in the corpus."
    table = ChartData(["year", "FRF", "FAR", "FRR", "texts up to it"], rows)
    return Chart("date-halves", "FRF by dividing year", caption, table, draw)


def _estimates(answers: list[DateAnswer]) -> Chart:
    def draw(axes: "Axes") -> None:
        given, year = np.array([answer[1:3] for answer in answers]).T
        inside, size = np.array([answer.holds for answer in answers]), 14 if len(answers) < 1000 else 5
        axes.scatter(given[inside], year[inside], size, BLUE, alpha=0.5, lw=0, label="inside its interval")
        axes.scatter(given[~inside], year[~inside], size, VERMILION, marker="x", lw=0.9, label="outside")
        axes.axline((given[0], given[0]), slope=1, color=GREY, lw=0.8, ls="--", zorder=0)
        axes.set(xlabel="given year", ylabel="estimate")
        legend_below(axes)

    table = ChartData(["text", "given year", "estimate", "from", "to"], [answer[:5] for answer in answers])
    return Chart("date-estimates", "Given and estimated years", "Each mark is a held-out text.", table, draw)


def _coverage(result: Evaluation) -> Chart:
    reach = 2 * np.abs(np.array([answer.quantile for answer in result.dates]) - 0.5)
    held, reported = (reach[:, None] <= LEVELS).mean(axis=0), result.value("date", "interval coverage")

    def draw(axes: "Axes") -> None:
        axes.plot(LEVELS, held, color=BLUE, label="middle of the curve")
        axes.plot(LEVEL, reported, "D", color=VERMILION, label="the reported interval", clip_on=False)
        _diagonal(axes, "stated probability", "holds the given year")
        legend_below(axes)

    rows = [("curve", *row) for row in zip(LEVELS.tolist(), held.tolist(), strict=True)]
    table = ChartData(["interval", "probability", "coverage"], [*rows, ("reported", LEVEL, reported)])
    return Chart("date-calibration", "Calibration", "Honest intervals lie on the diagonal.", table, draw)
