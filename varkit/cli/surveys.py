"""`varkit dialects` and `varkit writers`."""

from itertools import groupby
from typing import Annotated, Any

from typer import Option

import varkit
from varkit.cli import options as o
from varkit.cli.output import ReportOutput, more, readable_table
from varkit.cli.source import ReadingOptions

SHOWN_FEATURES = 3


def dialects(
    inputs: o.Inputs,
    grouping: o.GroupingOptions,
    out: ReportOutput,
    source: ReadingOptions,
    rules: Annotated[
        list[str] | None, Option("--rule", metavar="RULE", help="Trace a rule, such as 'a>ae'. Repeatable.")
    ] = None,
    words: Annotated[
        list[str] | None, Option("--word", metavar="WORD", help="Trace its spellings. Repeatable.")
    ] = None,
    label: Annotated[str, Option(metavar="FIELD", help="Compare the values of this field.")] = "place",
    compare: Annotated[str, Option(metavar="WHAT", help="Measure distance on variants or rules.")] = "variants",
    clusters: Annotated[
        int | None, Option(min=1, metavar="N", help="So many clusters. By default as many as fit best.")
    ] = None,
    top: Annotated[int, Option(min=1, metavar="N", help="Telling features of each kind, by each method.")] = 5,
    min_documents: Annotated[int, Option(min=1, metavar="N", help="Leave out places with fewer texts.")] = 5,
    transcription: o.Transcription = None,
) -> None:
    """Show how spelling differs between places: telling features, profiles, clusters and maps."""
    corpus = source.read(inputs, labelled=True)
    out.protect([*corpus.files, grouping.tagger, transcription])
    options = o.given(grouping, compare=compare, clusters=clusters, rules=rules, words=words, top=top)
    result = varkit.dialects(corpus, label=label, min_documents=min_documents, transcription=transcription, **options)
    out.write_sections(_sections(result), lambda: _readable(result))
    out.draw(result)


def _sections(result: "varkit.Dialects") -> dict[str, list[dict[str, Any]]]:
    traced = [
        {"feature": use.option, "of": trace.name, key: use.group, "times": use.times, "chances": use.occasions}
        for trace in result.traces
        for key, uses in (("place", trace.places), ("period", trace.periods))
        for use in uses
    ]
    return {
        "telling": [item._asdict() | {"examples": " ".join(item.examples)} for item in result.telling],
        "cluster": [{"place": p.name, "cluster": p.cluster, "texts": p.texts} for p in result.places],
        "correlation": [result.correlation._asdict()] if result.correlation else [],
        "trace": traced,
    }


def _readable(result: "varkit.Dialects") -> str:
    best = {
        key: ", ".join([item.feature for item in items][:SHOWN_FEATURES])
        for key, items in groupby(result.telling, key=lambda item: (item.place, item.kind, item.method))
    }
    kinds = "trigram", "variant", "rule"
    rows = [
        [p.cluster, p.name, p.texts, *(best.get((p.name, kind, "model"), "") for kind in kinds)]
        for p in sorted(result.places, key=lambda place: place.cluster)
    ]
    parts = [readable_table(["cluster", result.field, "texts", "trigrams", "variants", "rules"], rows, right=[0, 2])]
    parts += [f"{result.correlation}\n"] if result.correlation else []
    for trace in result.traces:
        uses = [(group, list(found)) for group, found in groupby(trace.places + trace.periods, lambda use: use.group)]
        rows = [[group, ", ".join(f"{u.option} {u.times:.0f}" for u in found if u.times)] for group, found in uses]
        parts.append(readable_table(["", ""], rows, title=trace.name))
    return "\n".join(parts)


def writers(
    inputs: o.Inputs,
    out: ReportOutput,
    source: ReadingOptions,
    label: Annotated[str | None, Option(metavar="FIELD", help="The writer. By default scribe or author.")] = None,
    group_by: o.GroupBy = None,
    frequent: Annotated[int, Option(min=2, metavar="N", help="Compare on so many frequent words.")] = 300,
    sample: Annotated[
        int | None, Option(min=20, metavar="N", help="Richness of the first N words. By default the shortest text's.")
    ] = None,
    transcription: o.Transcription = None,
    top: o.Top = None,
) -> None:
    """Compare texts by vocabulary richness, principal components and Burrows's Delta."""
    corpus = source.read(inputs, labelled=True)
    out.protect([*corpus.files, transcription])
    options = o.given(label=label, group_by=group_by, sample=sample, transcription=transcription)
    result = varkit.writers(corpus, frequent=frequent, **options)
    records: list[dict[str, Any]] = [
        {"id": t.id, "writer": t.writer, "words": t.words, "nearest": t.nearest, "delta": t.deltas.get(t.nearest or "")}
        | dict(zip(("pc1", "pc2"), t.components, strict=True))
        | t.richness._asdict()
        for t in result.texts
    ]

    def readable() -> str:
        header = ["id", "writer", "words", "nearest", "delta", "type_token", "yule_k"]
        shown = sorted(records, key=lambda record: record["writer"] is not None)[: out.limit(top)]
        rows = [[record[key] for key in header] for record in shown]
        return readable_table(header, rows, right=[2, 4, 5, 6]) + more(len(shown), len(records), "texts")

    out.write(list(records[0]), [list(record.values()) for record in records[:top]], readable)
    out.draw(result)
