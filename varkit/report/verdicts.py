"""The page of `varkit classify --report`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from varkit.classify.explanation import Case, Explanation, Spread
from varkit.classify.quality import quality_heading, quality_lines
from varkit.classify.verdicts import Verdict, date_text, percent
from varkit.corpus.document import Position
from varkit.corpus.tokens import fold, tokenise
from varkit.errors import counted, some
from varkit.report.chart import BLUE, GREY, INK, VERMILION, WIDTH, Chart, ChartData
from varkit.report.drawing import name_points, percent_axis, short
from varkit.report.maps import Map
from varkit.report.page import Listing, Report, Section, file_name

if TYPE_CHECKING:
    from matplotlib.axes import Axes

SHOWN_LABELS = 8
SHOWN_CHARACTERS = 60_000
NAMED_ATTESTATIONS = 3


def report(explanation: Explanation) -> Report:
    sites = explanation.sites
    area = Map(sites.values()) if sites else None
    sections = [
        Section(case.verdict.id, list(_items(number, case, explanation, area)))
        for number, case in enumerate(explanation.cases, 1)
    ]
    texts = [list(_pieces(case)) for case in explanation.cases]
    forms = {form for pieces in texts for _, form, _ in pieces if form}
    attested = {
        "fields": {name: _spread_as_lists(spread, forms) for name, spread in explanation.spreads.items()},
        "sites": area and list(zip(sites, area.on_paper(list(sites.values())).round(1).tolist(), strict=True)),
    }
    context = {
        "cases": [(case.verdict, text) for case, text in zip(explanation.cases, texts, strict=True)],
        "cut": {case.verdict.id for case in explanation.cases if len(case.document.text) > SHOWN_CHARACTERS},
        "explanation": explanation,
        "attested": attested,
        "blank_map": area and Chart("blank", "", "", ChartData([], []), area.draw, area.size, framed=False).inline(),
        "quality": (quality_heading(explanation.manifest), list(quality_lines(explanation.manifest))),
    }
    title = sections[0].title if len(sections) == 1 else counted(len(sections), "text")
    return Report(title, (), sections, "verdicts.html", context)


def _items(number: int, case: Case, explanation: Explanation, area: Map | None) -> Iterator[Chart | Listing]:
    verdict, name = case.verdict, file_name(number, case.verdict.id)
    for field, probabilities in case.chances.items():
        if field == "place" and area:
            yield _origin_map(f"{name}-map", case, explanation.sites, area)
        if not verdict.labels[field].position:
            yield _ranking(f"{name}-{file_name(field)}", field, probabilities, verdict)
    if case.curve:
        yield _date_curve(f"{name}-date", case)
    if not verdict.is_answered:
        return
    yield _spellings(f"{name}-spellings", verdict, explanation.spreads)
    dated = any(known.year for known in case.nearest)
    rows = [
        [known.id, *known.labels.values(), *[known.year] * dated, round(known.likeness, 2), ", ".join(known.shared)]
        for known in case.nearest
    ]
    caption = (
        "Likeness is the cosine of the spellings that two texts have, with rare ones counting for more. It is a "
        "second opinion: the verdict weighs spellings by what they say about the answer."
    )
    header = ["text", *case.nearest[0].labels, *["year"] * dated, "likeness", "rarest shared spellings"]
    yield Listing(f"{name}-nearest", "Nearest known texts", caption, ChartData(header, rows))


def _origin_map(name: str, case: Case, sites: dict[str, Position], area: Map) -> Chart:
    answer, probabilities = case.verdict.labels["place"], case.chances["place"]
    order = sorted(sites, key=lambda site: -probabilities[site])

    def draw(axes: "Axes") -> None:
        from matplotlib.patches import Circle

        area.draw(axes)
        if at := answer.position:
            x, y = area.project((at.lat, at.lon))
            axes.add_artist(Circle((x, y), at.radius_km, fc=f"{VERMILION}14", ec=VERMILION, ls="--", lw=1))
        radii = np.array([max(11 * probabilities[site] ** 0.5, 1.8) for site in order])
        colours = [VERMILION if site in answer.accepted else "white" for site in order]
        x, y = area.project([sites[site] for site in order]).T
        axes.scatter(x, y, (2 * radii) ** 2, colours, edgecolors=INK, linewidths=0.6, zorder=3)
        labels = [f"{site} {percent(probabilities[site])}" if probabilities[site] >= 0.005 else site for site in order]
        name_points(axes, labels, np.column_stack([x, y]), radii)
        # A saved figure is seen without the page's warnings.
        warnings = ["refused text"] * case.verdict.overridden
        warnings += [f"a place not in the model: {percent(answer.elsewhere)}"] if answer.elsewhere is not None else []
        box = {"fc": "white", "ec": "none", "alpha": 0.8, "pad": 2}
        axes.text(
            0.98, 0.98, "\n".join(warnings), transform=axes.transAxes, ha="right", va="top", size=8, bbox=box, zorder=5
        )

    rows = [
        [place, *sites.get(place, ("", "")), probability, str(place in answer.accepted).lower()]
        for place, probability in sorted(probabilities.items(), key=lambda item: -item[1])
    ]
    caption = "A dot's area is the place's probability, and it is filled if its verifier accepts the text. "
    if answer.position:
        caption += "The dashed circle should hold the true place nine times in ten, even one that the model lacks. "
    unplaced = [place for place, *_ in rows if place not in sites]
    caption += f"Without coordinates, and not shown: {some(list(map(str, unplaced)))}. " * bool(unplaced)
    caption += "Coasts are today's."
    table = ChartData(["place", "lat", "lon", "probability", "accepted"], rows)
    return Chart(name, "Likely origin", caption, table, draw, area.size, framed=False)


def _ranking(name: str, field: str, probabilities: dict[str, float], verdict: Verdict) -> Chart:
    answer = verdict.labels[field]
    rows = [(label, probability, label in answer.accepted) for label, probability in probabilities.items()]
    rows.sort(key=lambda row: -row[1])
    others = [] if answer.elsewhere is None else [("one not in the model", answer.elsewhere, False)]
    shown = rows[:SHOWN_LABELS] + others

    def draw(axes: "Axes") -> None:
        colours = [VERMILION if accepted else "white" for _, _, accepted in shown]
        bars = axes.barh(range(len(shown)), [row[1] for row in shown], color=colours, edgecolor=INK, linewidth=0.6)
        axes.bar_label(bars, [percent(row[1]) for row in shown], padding=3)
        axes.set_yticks(range(len(shown)), [short(row[0]) for row in shown])
        axes.set(xlim=(0, 1.18), xticks=[0, 0.5, 1], ylim=(len(shown) - 0.4, -0.6), xlabel="probability")
        percent_axis(axes.xaxis)

    table = ChartData([field, "probability", "accepted"], [(*row[:2], str(row[2]).lower()) for row in rows + others])
    caption = f"A bar is filled if that {field}'s verifier accepts the text."
    return Chart(name, f"Likely {field}", caption, table, draw, (WIDTH, 0.8 + 0.27 * len(shown)))


def _date_curve(name: str, case: Case) -> Chart:
    date = case.verdict.date
    assert date and date.interval and date.corpus_years
    years, probabilities = np.array(list(case.curve)), np.array(list(case.curve.values()))
    (start, end), (first, last) = date.corpus_years, date.interval
    shown = ((start <= years) & (years <= end)) | (date.before is None)
    reach = years[0] if first is None else first, years[-1] if last is None else last

    def draw(axes: "Axes") -> None:
        # Fixed margins spare a second pass over the figure.
        axes.set_position((0.15, 0.15, 0.81, 0.76))
        inside = (shown & (reach[0] <= years) & (years <= reach[1])).tolist()
        axes.fill_between(years, probabilities, where=inside, color=BLUE, alpha=0.25, lw=0)
        axes.plot(years[shown], probabilities[shown], color=BLUE, lw=1.3)
        top = probabilities.max() * 1.1
        for side, edge, share in (((years[0], start), "earlier", date.before), ((end, years[-1]), "later", date.after)):
            axes.axvspan(*side, color=GREY, alpha=0.15, lw=0)
            if share is not None:
                axes.text(np.mean(side), top / 2, f"{edge}: {percent(share)}", rotation=90, ha="center", va="center")
        axes.plot(reach, [top, top], color=INK, lw=1)
        for year, mark in zip(reach, ("<" if first is None else "|", ">" if last is None else "|"), strict=True):
            axes.plot(year, top, mark, color=INK, clip_on=False)
        if date.year is not None:
            axes.plot([date.year, date.year], [0, top], color=GREY, lw=0.8)
        axes.set_title("refused text: " * case.verdict.overridden + date_text(date.year, (first, last)), size="medium")
        axes.set(xlim=(years[0], years[-1]), ylim=(0, top * 1.03), xlabel="year", ylabel="probability of the year")
        axes.locator_params(nbins=6)
        percent_axis(axes.yaxis)

    caption = (
        "The line marks the best year. The shaded interval is set to hold the true year nine times in ten, and ends in "
        f"an arrow where it is open. Grey years lie beyond the corpus: {date.corpus_text()}."
    )
    beyond = [(f"before {start}", date.before), (f"after {end}", date.after)] if date.before is not None else []
    rows = [*beyond[:1], *zip(years[shown].tolist(), probabilities[shown].tolist(), strict=True), *beyond[1:]]
    return Chart(name, "Likely date", caption, ChartData(["year", "probability"], rows), draw, framed=False)


def _spellings(name: str, verdict: Verdict, spreads: dict[str, Spread]) -> Listing:
    rows = [
        [item.spelling, field, item.count, item.weight, _attestation_summary(item.spelling, spreads[field])]
        + ([] if verdict.lemmas is None else [verdict.lemmas.get(item.spelling)])
        for field, evidence in verdict.evidence.items()
        for item in evidence
    ]
    header = ["spelling", "tells the", "times", "weight", "most attested", *["lemma"] * (verdict.lemmas is not None)]
    caption = (
        "The weight is what a word added to the score of the answer. A word that no training text has can still tell, "
        "by its letters. Attestations count training texts."
    )
    return Listing(name, "Telling spellings", caption, ChartData(header, rows))


def _attestation_summary(spelling: str, spread: Spread) -> str:
    found = spread.spellings.get(spelling, {})
    # One text of one is weaker than nine of ten.
    best = sorted(found, key=lambda value: -found[value] / (spread.texts[value] + 2))[:NAMED_ATTESTATIONS]
    rest = sum(found.values()) - sum(found[value] for value in best)
    named = [f"{value} ({found[value]} of {spread.texts[value]})" for value in best]
    return ", ".join(named + [counted(rest, "other text")] * bool(rest)) or "in no training text"


def _pieces(case: Case) -> Iterator[tuple[str, str, list[str]]]:
    """The text in pieces, each with its folded form if it is a word, and with what it is evidence for."""
    text, end = case.document.text, 0
    tells: dict[str, list[str]] = {}
    for field, evidence in case.verdict.evidence.items():
        for item in evidence:
            tells.setdefault(item.spelling, []).append(field)
    for token in tokenise(text[:SHOWN_CHARACTERS]):
        if token.is_word:
            yield text[end : token.start], "", []
            yield token.text, fold(token.text), tells.get(fold(token.text), [])
            end = token.end
    yield text[end:SHOWN_CHARACTERS].rstrip(), "", []


def _spread_as_lists(spread: Spread, forms: set[str]) -> dict[str, Any]:
    """Lists, since a script would take a key such as `__proto__` for something else."""
    number = {value: n for n, value in enumerate(spread.texts)}
    spellings = [
        [form, [[number[value], count] for value, count in found.items()]]
        for form, found in spread.spellings.items()
        if form in forms
    ]
    return {"texts": list(spread.texts.items()), "spellings": spellings}
