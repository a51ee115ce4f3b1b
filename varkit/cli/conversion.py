"""`varkit convert`."""

from typing import Annotated

from typer import Option

import varkit
from varkit.cli import options as o
from varkit.cli.source import Source

_FORMATS = "tei, folia, conllu, vertical, text, tsv, jsonl, csv, xlsx, or table to see what was read."


def convert(
    inputs: o.Files,
    output: o.FileOrFolder = None,
    format: Annotated[str | None, Option("--format", metavar="FORMAT", help=_FORMATS)] = None,
    force: o.Force = False,
    jobs: o.Jobs = 1,
    scheduler: o.Scheduler = None,
    *,
    source: Source,
) -> None:
    """Write texts in another format, or without -o show what is read from them."""
    varkit.run_batch(
        "convert",
        inputs,
        output,
        format=format,
        jobs=jobs,
        scheduler=scheduler,
        force=force,
        **source.settings,
    )
