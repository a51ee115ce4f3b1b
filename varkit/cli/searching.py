"""`varkit search`."""

import shutil
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, TypeAlias

from typer import Argument, Option

import varkit
from varkit.cli import options as o
from varkit.cli.output import Output, more, readable_table
from varkit.cli.source import ReadingOptions
from varkit.corpus.labels import one_line
from varkit.errors import InputError, require_choice

if TYPE_CHECKING:
    from varkit.search.results import Concordance, GroupCount, Hit, SpellingCount

SHOWN_SPELLINGS = 4


def search(
    query: Annotated[str, Argument(metavar="QUERY", help="A lemma, a modern word or a spelling; or several, quoted.")],
    inputs: o.Inputs,
    out: Output,
    source: ReadingOptions,
    model: Annotated[
        str | None,
        Option("--model", "-m", metavar="MODEL", help="A tagger, to find a lemma; or a normaliser, a modern word."),
    ] = None,
    threshold: Annotated[float, Option(min=0, max=1, metavar="P", help="Show hits that are at least so sure.")] = 0.5,
    read_as: Annotated[
        str, Option("--as", metavar="WHAT", help="Take the query for a headword or a spelling; literal; or auto.")
    ] = "auto",
    by: Annotated[
        list[str] | None,
        Option(metavar="FIELD", help="Give counts by spelling, place, period or any field, not hits. Repeatable."),
    ] = None,
    period_years: Annotated[int | None, Option(min=1, metavar="N", help="The length of a period, if not 25.")] = None,
    context: Annotated[int, Option(min=0, max=1000, metavar="N", help="Words on either side of a hit.")] = 5,
    thorough: Annotated[bool, Option("--thorough", help="Let the model read every doubtful word, slowly.")] = False,
    transcription: o.Transcription = None,
    top: o.Top = None,
) -> None:
    """Find a word in all its spellings, and count them by place and period."""
    from varkit.search.query import READ_AS
    from varkit.search.results import Hit

    require_choice("--as", read_as, READ_AS)
    corpus = source.read(inputs, labelled=True, batch=True)
    out.protect([model, transcription, *corpus.files])
    options = o.given(threshold=threshold, read_as=read_as, context=context, transcription=transcription)
    found = varkit.search(query, corpus, model, thorough=thorough, **options)
    limit = out.limit(top)
    if by:
        counts = {name: _counts(found, name, period_years) for name in by}
        if missing := [name for name, rows in counts.items() if _are_unlabelled(rows)]:
            raise InputError(f"No document has a {missing[0]}. Put a metadata.csv beside the texts, or change --by.")
        sections = {name: [_record(row, out.kind) for row in rows[:top]] for name, rows in counts.items()}
        out.write_sections(sections, lambda: _readable_counts(counts, top))
        return
    rows = found.rows(limit)

    def readable() -> str:
        if not (hits := list(map(Hit._make, rows))):
            return ""
        counts = {name: _counts(found, name, period_years) for name in ("spelling", "place", "period")}
        labelled = {name: own for name, own in counts.items() if not _are_unlabelled(own)}
        return _readable_hits(hits) + more(len(hits), len(found), "hits") + "\n" + _readable_counts(labelled, limit)

    out.write(Hit._fields, rows, readable)


Counts: TypeAlias = "Sequence[SpellingCount] | Sequence[GroupCount]"


def _counts(found: "Concordance", name: str, period_years: int | None) -> Counts:
    return found.spellings() if name == "spelling" else found.by(name, period_years if name == "period" else None)


def _are_unlabelled(rows: Counts) -> bool:
    return [row[0] for row in rows] == [None]


def _record(row: "SpellingCount | GroupCount", format: str) -> dict[str, object]:
    record = row._asdict()
    if "spellings" in record and format != "jsonl":
        record["spellings"] = _listed(record["spellings"])
    return record


def _listed(spellings: dict[str, int], most: int | None = None) -> str:
    shown = [f"{form} {count:,}" for form, count in spellings.items()][:most]
    return ", ".join(shown + ["…"] * (len(shown) < len(spellings)))


def _readable_hits(hits: Sequence["Hit"]) -> str:
    """The contexts are cut to the width that is left, so that a hit has one line."""
    header = ["id", "place", "year", "line", "", "", "", "sure"]
    cells = [[hit.id, hit.place or "", str(hit.year or ""), str(hit.line), one_line(hit.spelling)] for hit in hits]
    taken = sum(max(len(cell) for cell in column) for column in zip(header[:5], *cells, strict=True))
    room = max((shutil.get_terminal_size((110, 0)).columns - taken - 3 * len(header) - 2) // 2, 10)
    rows = [
        [*own[:4], hit.left.strip()[-room:], own[4], hit.right.strip()[:room], f"{hit.confidence:.0%}"]
        for own, hit in zip(cells, hits, strict=True)
    ]
    return readable_table(header, rows, right=[3, 4, 7])


def _readable_counts(counts: dict[str, Counts], limit: int | None) -> str:
    tables = []
    for name, rows in counts.items():
        is_spelling, cells = name == "spelling", list(map(_cells, rows[:limit]))
        header = ["share", "documents", "sure"] if is_spelling else ["words", "per 10,000", "spellings"]
        table = readable_table([name, "hits", *header], cells, right=range(1, 4 + is_spelling))
        tables.append(table + more(len(cells), len(rows), "rows"))
    return "\n".join(tables)


def _cells(row: "SpellingCount | GroupCount") -> list[object]:
    from varkit.search.results import SpellingCount

    if isinstance(row, SpellingCount):
        return [row.spelling, row.hits, f"{row.share:.1%}", row.documents, f"{row.confidence:.0%}"]
    return [row.group or "(unknown)", row.hits, row.words, f"{row.rate:.1f}", _listed(row.spellings, SHOWN_SPELLINGS)]
