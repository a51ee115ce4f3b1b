"""The reading options, which every command that reads texts takes as one `ReadingOptions`."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from inspect import signature
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from varkit.errors import UsageError

if TYPE_CHECKING:
    from varkit.formats.reading import Corpus

InputFormat = Annotated[
    str | None,
    Option(
        metavar="FORMAT",
        help="text, docx, table, tsv, jsonl, conllu, tei, folia, page, alto, cora, fromdb, charter, charter-lines, "
        "vard, vertical or adelheid.",
    ),
]
EditionReading = Annotated[
    str, Option(metavar="WHICH", help="Of an edition: expanded, diplomatic (as abbreviated) or regularised.")
]
Encoding = Annotated[str, Option(metavar="NAME", help="Of the texts, such as cp1252.")]
Metadata = Annotated[Path | None, Option(metavar="TABLE", help="Labels, instead of a metadata.csv beside the texts.")]
MetadataEncoding = Annotated[str, Option(metavar="NAME", help="Of the metadata table.")]
Kloeke = Annotated[Path | None, Option(metavar="TABLE", help="The places and coordinates of Kloeke codes.")]
Where = Annotated[list[str] | None, Option(metavar="FIELD=VALUE", help="Keep only these documents. Repeatable.")]


@dataclass(frozen=True, kw_only=True)
class ReadingOptions:
    where: Where = None
    input_format: InputFormat = None
    reading: EditionReading = "expanded"
    encoding: Encoding = "utf-8"
    metadata: Metadata = None
    metadata_encoding: MetadataEncoding = "utf-8"
    kloeke: Kloeke = None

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

    def read(self, inputs: list[Path], *, labelled: bool = False, **further: Any) -> "Corpus":
        """A command that needs no labels is not held up by a faulty metadata table."""
        from varkit.formats.reading import read_corpus

        settings = self.settings | further
        settings["metadata"] = self.metadata or (labelled or bool(self.where))
        return read_corpus(inputs, **settings)


def with_reading_options(command: Callable[..., None]) -> Callable[..., None]:
    """Shows Typer the fields of `ReadingOptions` in the place of the parameter `source`."""
    own, fields = dict(signature(command).parameters), signature(ReadingOptions).parameters
    if not own.pop("source", None):
        return command

    @wraps(command)
    def wrapper(**given: Any) -> None:
        command(source=ReadingOptions(**{name: given.pop(name) for name in fields}), **given)

    vars(wrapper)["__signature__"] = signature(command).replace(parameters=[*own.values(), *fields.values()])
    return wrapper
