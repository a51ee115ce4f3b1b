"""`varkit breaks`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import varkit
from varkit.cli import options as o
from varkit.cli.output import ReportOutput, readable_table
from varkit.cli.source import ReadingOptions
from varkit.progress import notes

HEADER = ["word", "line", "from", "to", "confidence", "writers", "features"]
PASSAGE = "WRITER=FROM-TO"


def breaks(
    file: Annotated[Path, Argument(metavar="FILE", help="One long text, or - for standard input.")],
    out: ReportOutput,
    source: ReadingOptions,
    known: Annotated[
        list[str] | None, Option(metavar=PASSAGE, help="Words whose writer is known: A=500-8500, B=45000-. Repeatable.")
    ] = None,
    known_lines: Annotated[list[str] | None, Option(metavar=PASSAGE, help="The same, in lines.")] = None,
    wording: Annotated[bool, Option("--wording", help="Seek a new author by frequent words, not a new hand.")] = False,
    tagger: Annotated[
        str | None, Option(metavar="MODEL", help="Compare known writers on lemmas and tags, and not on spelling.")
    ] = None,
    transcription: o.PlainLetters = "none",
) -> None:
    """Find where the hand or the author changes in one long text."""
    corpus = source.read([file])
    out.protect([*corpus.files, tagger, transcription])
    options = o.given(known=known, known_lines=known_lines, tagger=tagger, transcription=transcription)
    result = varkit.breaks(corpus, wording=wording, **options)
    found = result.breaks
    if not found and out.kind != "table":
        notes.info("No break found.")
    out.write(
        HEADER,
        map(_row, found),
        lambda: "\n".join(map(_readable, found)) or "No break found.\n",
        (one.to_dict() for one in found),
    )
    out.draw(result)


def _row(found: "varkit.Break") -> list[object]:
    features = "; ".join(f"{one.name}: {one.rates[0]:.1%} → {one.rates[1]:.1%}" for one in found.features)
    return [found.word, found.line, *found.interval, found.confidence, " → ".join(found.writers or ()), features]


def _readable(found: "varkit.Break") -> str:
    writers = f", from {found.writers[0]} to {found.writers[1]}" if found.writers else ""
    title = (
        f"Word {found.word:,}, line {found.line:,}{writers}: confidence {found.confidence:.2f}, "
        f"90% interval {found.interval[0]:,} to {found.interval[1]:,}"
    )
    rows = [[one.kind, one.name, _share(*one.before), _share(*one.after)] for one in found.features]
    return readable_table(["kind", "feature", "before", "after"], rows, right=(2, 3), title=title)


def _share(times: int, occasions: int) -> str:
    return f"{times:,} of {occasions:,} ({times / max(occasions, 1):.1%})"
