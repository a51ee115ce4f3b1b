"""The reading options, which every command that reads texts takes."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from typer import Option

import varkit
from varkit.errors import UsageError

Encoding = Annotated[str, Option(metavar="NAME", help="Of the texts, such as cp1252.")]
EditionReading = Annotated[
    str, Option(metavar="WHICH", help="Of an edition: expanded, diplomatic (as abbreviated) or regularised.")
]
Metadata = Annotated[Path | None, Option(metavar="TABLE", help="Labels, instead of a metadata.csv beside the texts.")]
Where = Annotated[list[str] | None, Option(metavar="FIELD=VALUE", help="Keep only these documents. Repeatable.")]
_FORMATS = (
    "text, docx, table, tsv, jsonl, conllu, tei, folia, page, alto, cora, fromdb, charter, charter-lines, "
    "vard, vertical or adelheid."
)


@dataclass(frozen=True, kw_only=True)
class ReadingOptions:
    where: Where = None
    input_format: Annotated[str | None, Option(metavar="FORMAT", help=_FORMATS)] = None
    reading: EditionReading = "expanded"
    encoding: Encoding = "utf-8"
    metadata: Metadata = None
    metadata_encoding: Annotated[str, Option(metavar="NAME", help="Of the metadata table.")] = "utf-8"
    kloeke: Annotated[Path | None, Option(metavar="TABLE", help="The places and coordinates of Kloeke codes.")] = None

    @property
    def settings(self) -> dict[str, Any]:
        """As `run_batch` takes them."""
        values = defaultdict(list)
        for condition in self.where or ():
            field, equals, value = condition.partition("=")
            if not (field and equals):
                raise UsageError(f"--where takes FIELD=VALUE, such as status=original; got {condition!r}.")
            values[field].append(value)
        return vars(self) | {"where": dict(values)}

    def read(self, inputs: list[Path], *, labelled: bool = False, **further: Any) -> "varkit.Corpus":
        """A command that needs no labels is not held up by a faulty metadata table."""
        settings = self.settings | further
        settings["metadata"] = self.metadata or (labelled or bool(self.where))
        return varkit.read_corpus(inputs, **settings)
