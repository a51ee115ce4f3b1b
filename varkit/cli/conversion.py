"""`varkit convert`."""

from typing import Annotated

from typer import Option

import varkit
from varkit.cli import options as o

_FORMATS = "tei, folia, conllu, vertical, text, tsv, jsonl, csv, xlsx, or table to see what was read."


def convert(
    inputs: o.Files,
    output: o.FileOrFolder = None,
    format: Annotated[str | None, Option("--format", metavar="FORMAT", help=_FORMATS)] = None,
    force: o.Force = False,
    jobs: o.Jobs = 1,
    scheduler: o.Scheduler = None,
    where: o.Where = None,
    input_format: o.InputFormat = None,
    reading: o.Reading = "expanded",
    encoding: o.Encoding = "utf-8",
    metadata: o.Metadata = None,
    metadata_encoding: o.MetadataEncoding = "utf-8",
    kloeke: o.Kloeke = None,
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
        reading=reading,
        input_format=input_format,
        encoding=encoding,
        metadata=metadata,
        metadata_encoding=metadata_encoding,
        kloeke=kloeke,
        where=o.selection(where),
    )
