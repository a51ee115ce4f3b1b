"""`varkit convert`."""

import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

from typer import Option

from varkit.cli import options as o
from varkit.cli.output import readable_table
from varkit.cli.per_file import PerFileOutput
from varkit.errors import counted, some
from varkit.formats.endings import CONVERTED
from varkit.progress import notes

if TYPE_CHECKING:
    from varkit import Document

BEGINNING = 60  # characters
_FORMATS = "tei, folia, conllu, vertical, text, tsv, jsonl, csv, xlsx, or table to see what was read."


def convert(
    inputs: o.Files,
    output: o.FileOrFolder = None,
    format: Annotated[str | None, Option("--format", metavar="FORMAT", help=_FORMATS)] = None,
    force: o.Force = False,
    reading: o.Reading = "expanded",
    input_format: o.InputFormat = None,
    encoding: o.Encoding = "utf-8",
    metadata: o.Metadata = None,
    metadata_encoding: o.MetadataEncoding = "utf-8",
    kloeke: o.Kloeke = None,
    where: o.Where = None,
) -> None:
    """Write texts in another format, or without -o show what is read from them."""
    from varkit.corpus.tokens import count_words

    settings = (inputs, input_format, reading, encoding, metadata, metadata_encoding, kloeke, where)
    corpus = o.read(*settings, labelled=True, batch=True)
    if format is None and output is None:
        format = "table" if sys.stdout.isatty() else "text"
    out = PerFileOutput(
        corpus, inputs, [], output, format, force, CONVERTED | {".table.txt": "table"}, "text", gathers=True
    )
    formats = some(dict.fromkeys(document.format for document in corpus), 8)
    words = sum(count_words(document.text) for document in corpus)
    notes.info(f"Read {counted(len(corpus), 'document')} with {counted(words, 'word')}, as {formats}.")
    out.write(corpus, {"table": _table})


def _table(documents: "Sequence[Document]") -> str:
    from varkit.corpus.tokens import count_words

    rows = []
    for document in documents:
        layers = [name for name in ("norm", "tag", "lemma") if any(getattr(word, name) for word in document.words)]
        labels = [document.value("place"), document.value("year") or document.value("date")]
        annotation = " ".join(layers) or "tokens" * bool(document.words)
        beginning = " ".join(document.text[: 4 * BEGINNING].split())[:BEGINNING]
        rows.append([document.id, document.format, count_words(document.text), *labels, annotation, beginning])
    return readable_table(["id", "format", "words", "place", "date", "annotation", "begins"], rows, right=[2])
