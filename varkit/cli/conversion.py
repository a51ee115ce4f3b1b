"""`varkit convert`."""

from typing import Annotated

from typer import Option

import varkit
from varkit.cli import options as o
from varkit.cli.source import ReadingOptions

_FORMATS = "tei, folia, conllu, vertical, text, tsv, jsonl, csv, xlsx, or table to see what was read."


def convert(
    inputs: o.Files,
    batch: o.BatchOptions,
    source: ReadingOptions,
    format: Annotated[str | None, Option("--format", metavar="FORMAT", help=_FORMATS)] = None,
) -> None:
    """Write texts in another format, or without -o show what is read from them."""
    varkit.run_batch("convert", inputs, format=format, **o.given(batch), **source.settings)
