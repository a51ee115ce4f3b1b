"""`varkit normalise`."""

from typing import Annotated

from typer import Option

import varkit
from varkit.cli import options as o
from varkit.cli.source import ReadingOptions


def normalise(
    inputs: o.Files,
    model: o.Model,
    threshold: Annotated[
        float, Option(min=0, max=1, metavar="P", help="Change a word only if its best reading is this likely.")
    ] = 0.7,
    keep: o.Keep = None,
    variants: o.Variants = None,
    rules: o.NormalisingRules = None,
    decisions: o.Decisions = None,
    tokenised: o.Tokenised = False,
    modernise: Annotated[
        bool, Option("--modernise", "--modernize", help="Also replace archaic forms: hath, -eth, 'tis.")
    ] = False,
    capitals: o.Capitals = None,
    modern: Annotated[
        str | None, Option(metavar="PIPELINE", help="A spaCy pipeline, whose tags your contextual rules then test.")
    ] = None,
    output: o.FileOrFolder = None,
    format: Annotated[
        str | None,
        Option("--format", metavar="FORMAT", help="text, tsv, jsonl, vard, tei, folia, conllu, vertical or xlsx."),
    ] = None,
    force: o.Force = False,
    jobs: o.Jobs = 1,
    scheduler: o.Scheduler = None,
    overwrite: o.Overwrite = False,
    *,
    source: ReadingOptions,
) -> None:
    """Put old spelling into modern spelling."""
    varkit.run_batch(
        "normalise",
        inputs,
        output,
        model=model,
        threshold=threshold,
        keep=keep or (),
        variants=variants,
        rules=rules or (),
        decisions=decisions,
        tokenised=tokenised,
        modernise=modernise,
        capitals=capitals,
        modern=modern,
        overwrite=overwrite,
        format=format,
        jobs=jobs,
        scheduler=scheduler,
        force=force,
        **source.settings,
    )
