"""`varkit normalise`."""

from typing import Annotated

from typer import Option

import varkit
from varkit.cli import options as o
from varkit.cli.source import ReadingOptions


def normalise(
    inputs: o.Files,
    model: o.Model,
    lists: o.UserLists,
    batch: o.BatchOptions,
    source: ReadingOptions,
    threshold: Annotated[
        float, Option(min=0, max=1, metavar="P", help="Change a word only if its best reading is this likely.")
    ] = 0.7,
    decisions: o.Decisions = None,
    tokenised: o.Tokenised = False,
    modernise: Annotated[
        bool, Option("--modernise", "--modernize", help="Also replace archaic forms: hath, -eth, 'tis.")
    ] = False,
    capitals: o.Capitals = None,
    modern: Annotated[
        str | None, Option(metavar="PIPELINE", help="A spaCy pipeline, whose tags your contextual rules then test.")
    ] = None,
    format: Annotated[
        str | None,
        Option("--format", metavar="FORMAT", help="text, tsv, jsonl, vard, tei, folia, conllu, vertical or xlsx."),
    ] = None,
    overwrite: o.Overwrite = False,
) -> None:
    """Put old spelling into modern spelling."""
    options = o.given(batch, lists, threshold=threshold, modernise=modernise, capitals=capitals, modern=modern)
    options |= o.given(decisions=decisions, tokenised=tokenised, format=format, overwrite=overwrite)
    varkit.run_batch("normalise", inputs, model=model, **options, **source.settings)
