"""`varkit convert`."""

from typing import Annotated

from typer import Option

import varkit
from varkit.cli import options
from varkit.cli.source import ReadingOptions

_FORMATS = "tei, folia, conllu, vertical, text, tsv, jsonl, csv, xlsx, or table to see what was read."


def convert(
    inputs: options.Files,
    output: options.FileOrFolder = None,
    format: Annotated[str | None, Option("--format", metavar="FORMAT", help=_FORMATS)] = None,
    force: options.Force = False,
    jobs: options.Jobs = 1,
    scheduler: options.Scheduler = None,
    *,
    source: ReadingOptions,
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
