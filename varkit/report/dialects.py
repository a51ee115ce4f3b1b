"""The page of `varkit dialects --report`."""

from collections import Counter
from collections.abc import Iterator
from itertools import combinations, groupby
from typing import TYPE_CHECKING

import numpy as np

from varkit.dialects.feature_ranking import DistinctiveFeature
from varkit.dialects.survey import Dialects, SpellingTrace, VariantCount
from varkit.engine.choices import OTHERWISE
from varkit.report.chart import BLUE, COLOURS, GREY, INK, WIDTH, Chart, ChartData
from varkit.report.dialect_maps import DialectMaps, plane_colours
from varkit.report.drawing import heat_map, legend_below, name_points, percent_axis, series_style, short
from varkit.report.page import Listing, Report, Section, file_name

if TYPE_CHECKING:
    from matplotlib.axes import Axes

SHOWN_OPTIONS = 6
MIN_OCCASIONS = 5
PALE = "#e6e6e6"


def report(result: Dialects) -> Report:
    field, places = result.field, result.places
    maps = DialectMaps(places) if field == "place" and any(place.position for place in places) else None
    sections = [
        Section(trace.name, list(_trace_charts(n, trace, field, maps))) for n, trace in enumerate(result.traces, 1)
    ]
    unplaced = [place.name for place in places if not place.position]
    missing = [f"Without coordinates, and so on no map: {', '.join(unplaced)}."] if maps and unplaced else []
    continuum = [*([maps.continuum()] if maps else []), _mds_plot(result), _geographic_distances(result)]
    sections += [
        Section("Continuum", continuum, missing),
        Section("Clusters", [_dendrogram(result), *([maps.clusters()] if maps else []), _places(result)]),
        *([Section("Rules by " + field, [_profiles(result)])] if result.profiles else []),
        Section("Telling features", list(_feature_listings(result)), [_FEATURES_CAPTION]),
    ]
    summary = (
        f"{len(places)} {field}s with {sum(place.texts for place in places):,} texts. Two are compared on the "
        f"{result.compared}s that they choose for words that both use: 0 is the same choices in the same proportions, "
        "and 1 is never the same. Time is not held constant, so places whose texts are of different ages differ more."
    )
    text = [summary, str(result.correlation)] if result.correlation else [summary]
    return Report(f"Spelling by {field}", text, sections)


_FEATURES_CAPTION = (
    "What each has more of than the others, by RELIEF and by the default model. Here and elsewhere are the shares of "
    "texts that have the feature. Examples are its commonest words, or for a variant the word's other spellings. "
    "Words that are at home in one place are left out, and names and numerals as far as tags or capitals show them. "
    "_ is the edge of a word."
)


def _leaves(result: Dialects) -> list[int]:
    from scipy.cluster.hierarchy import leaves_list

    return leaves_list(result.tree).tolist()


def _dendrogram(result: Dialects) -> Chart:
    places, leaves = result.places, _leaves(result)

    def draw(axes: "Axes") -> None:
        # Each node: its row, its distance, and its cluster if it is within one.
        nodes = [(float(leaves.index(n)), 0.0, place.cluster) for n, place in enumerate(places)]
        for left, right, distance, _ in result.tree:
            (y1, x1, first), (y2, x2, second) = nodes[int(left)], nodes[int(right)]
            cluster = first if first == second else 0
            colour = series_style(cluster - 1)["color"] if cluster else GREY
            axes.plot([x1, distance, distance, x2], [y1, y1, y2, y2], color=colour, lw=1.2)
            nodes.append(((y1 + y2) / 2, distance, cluster))
        for row, _, cluster in nodes[: len(places)]:
            axes.plot(0, row, ms=5.5, mec=INK, mew=0.4, clip_on=False, zorder=3, **series_style(cluster - 1))
        axes.set_yticks(range(len(leaves)), [short(places[n].name) for n in leaves], size=8)
        axes.set(xlim=(0, None), ylim=(len(leaves) - 0.4, -0.6), xlabel="distance in spelling")
        axes.tick_params("y", length=0, pad=6)
        axes.spines["left"].set_visible(False)

    names = [place.name for place in places] + [f"node {n}" for n in range(1, len(places))]
    rows = [
        (names[len(places) + n], names[int(a)], names[int(b)], float(d)) for n, (a, b, d, _) in enumerate(result.tree)
    ]
    caption = "Complete linkage: two groups join at the distance between their two most different members."
    size = (WIDTH, max(2, min(0.7 + (0.19 if len(places) < 40 else 0.125) * len(places), 60)))
    table = ChartData(["node", "joins", "with", "distance"], rows)
    return Chart("dendrogram", "Dendrogram", caption, table, draw, size)


def _places(result: Dialects) -> Listing:
    rows = [(p.name, p.cluster, p.texts, p.words) for p in map(result.places.__getitem__, _leaves(result))]
    table = ChartData([result.field, "cluster", "texts", "words"], rows)
    caption = "The fewer the words, the less certain the position in the tree."
    return Listing("places", "Sizes", caption, table, folded=True)


def _mds_plot(result: Dialects) -> Chart:
    places = sorted(result.places, key=lambda place: -place.texts)

    def draw(axes: "Axes") -> None:
        colours, points = plane_colours(places), np.array([place.plane for place in places])
        axes.scatter(points[:, 0], points[:, 1], 60, np.array(list(colours.values())), edgecolors=INK, linewidths=0.6)
        axes.margins(0.16)
        axes.set(xlabel="first dimension", ylabel="second dimension")
        axes.set_aspect("equal", "datalim")
        name_points(axes, [place.name for place in places], points, 4)

    caption = "Classical scaling of the distances in spelling."
    table = ChartData([result.field, "first dimension", "second dimension"], [(p.name, *p.plane) for p in places])
    return Chart("plane", "The two main dimensions", caption, table, draw, (WIDTH, 3.6))


def _geographic_distances(result: Dialects) -> Chart | Listing:
    names = [place.name for place in result.places]
    kilometres = np.where(np.isnan(result.kilometres), np.array(None), result.kilometres)
    pairs = [
        (names[a], names[b], float(result.distances[a, b]), kilometres[a, b])
        for a, b in combinations(range(len(names)), 2)
    ]
    table = ChartData([result.field, "other", "distance in spelling", "km"], pairs)
    if not result.correlation:
        nearest = [(a, b, round(distance, 3)) for a, b, distance, _ in sorted(pairs, key=lambda pair: pair[2])[:30]]
        return Listing("distances", "Nearest pairs", "", table, ChartData(table.header[:3], nearest), folded=True)

    def draw(axes: "Axes") -> None:
        spelling, km = np.array([pair[2:] for pair in pairs if pair[3] is not None]).T
        many = len(km) > 500
        axes.scatter(km, spelling, 5 if many else 16, BLUE, alpha=0.3 if many else 0.6, lw=0, rasterized=many)
        ends = np.array([km.min(), km.max()])
        axes.plot(ends, np.polyval(np.polyfit(km, spelling, 1), ends), color=INK, lw=1)
        axes.set(xlabel="kilometres", ylabel="distance in spelling", xlim=(0, None))

    caption = f"Each dot is a pair of places. {result.correlation}"
    return Chart("distances", "Spelling and distance", caption, table, draw)


def _count_table(field: str, uses: list[VariantCount]) -> ChartData:
    return ChartData([field, "spelling", "times", "chances", "share"], [(*use, use.share) for use in uses])


def _profiles(result: Dialects) -> Chart:
    rules = list(dict.fromkeys(use.option for use in result.profiles))
    places = [result.places[n].name for n in _leaves(result)]
    shares = {(use.group, use.option): use.share for use in result.profiles if use.occasions >= MIN_OCCASIONS}
    grid = np.array([[shares.get((place, rule), np.nan) for rule in rules] for place in places], float)
    draw, size = heat_map(grid, places, rules, "share of its chances")
    caption = (
        "The rules that differ most, and how often each is used in the words where it could be. Hatched cells had "
        f"under {MIN_OCCASIONS} chances. Rows are in the order of the dendrogram."
    )
    return Chart("profiles", "Profiles", caption, _count_table(result.field, result.profiles), draw, size)


def _feature_listings(result: Dialects) -> Iterator[Listing]:
    header = [result.field, *DistinctiveFeature._fields[1:]]
    for number, (place, group) in enumerate(groupby(result.telling, key=lambda item: item.place), 1):
        found = list(group)
        ranks = {(item.kind, item.feature, item.method): item.rank for item in found}
        uses = {(i.kind, i.feature): (f"{i.here:.0%}", f"{i.elsewhere:.0%}", ", ".join(i.examples)) for i in found}
        shown = [(*key, ranks.get((*key, "relief")), ranks.get((*key, "model")), *use) for key, use in uses.items()]
        yield Listing(
            file_name("telling", number, place),
            place,
            "",
            ChartData(header, [(*item[:-1], " ".join(item.examples)) for item in found]),
            ChartData(["kind", "feature", "RELIEF rank", "model rank", "here", "elsewhere", "examples"], shown),
            folded=number > 1,
        )


def _trace_charts(number: int, trace: SpellingTrace, field: str, maps: DialectMaps | None) -> Iterator[Chart]:
    name, kept = file_name("trace", number, trace.name), trace.options[:SHOWN_OPTIONS]
    colours = {option: PALE if option == OTHERWISE else colour for option, colour in zip(kept, COLOURS, strict=False)}
    colours |= {OTHERWISE: PALE} if len(trace.options) > len(kept) else {}

    def merge_rare(uses: list[VariantCount]) -> list[VariantCount]:
        times: Counter[tuple[str, str, float]] = Counter()
        for use in uses:
            times.update({(use.group, use.option if use.option in kept else OTHERWISE, use.occasions): use.times})
        return [VariantCount(group, option, count, occasions) for (group, option, occasions), count in times.items()]

    where = merge_rare(trace.places), colours, _count_table(field, trace.places)
    if maps:
        yield maps.pies(f"{name}-map", "Where", *where)
    else:
        yield _stacked_bars(f"{name}-by-{file_name(field)}", "Where", *where)
    if trace.periods:
        when = merge_rare(trace.periods), colours, _count_table("period", trace.periods)
        yield _stacked_bars(f"{name}-timeline", "When", *when)


def _stacked_bars(name: str, title: str, uses: list[VariantCount], colours: dict[str, str], table: ChartData) -> Chart:
    occasions = {use.group: use.occasions for use in uses}

    def draw(axes: "Axes") -> None:
        positions, below = range(len(occasions)), np.zeros(len(occasions))
        widths = [0.85 if count >= MIN_OCCASIONS else 0.15 for count in occasions.values()]
        # A rule on its own needs no bar for the rest, which would dwarf it.
        shown = dict(list(colours.items())[:1]) if list(colours)[1:] == [OTHERWISE] else colours
        for option, colour in shown.items():
            shares = np.array([use.share or 0 for use in uses if use.option == option])
            axes.bar(positions, shares, widths, below, color=colour, ec="white", lw=0.6, label=short(option))
            below += shares
        labels = [f"{short(group)} ({count:,.0f})" for group, count in occasions.items()]
        axes.set_xticks(positions, labels, rotation=40 if len(labels) < 15 else 90, ha="right", size=8)
        axes.set(ylim=(0, 1 if len(shown) > 1 else None), ylabel="share")
        percent_axis(axes.yaxis)
        legend_below(axes, min(len(colours), 3))

    caption = (
        f"In brackets, how often the choice arose; a bar is thin if that is under {MIN_OCCASIONS}. Places and periods "
        "are seldom sampled evenly, so a change in time may be one of place."
    )
    return Chart(name, title, caption, table, draw, (max(WIDTH, min(0.14 * len(occasions), 12)), 3.7))
