"""The four commands that run in batches, and a job: one of them with all its settings."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from varkit.batch import layouts
from varkit.batch.layouts import Layout
from varkit.batch.verdict_layouts import VERDICTS
from varkit.formats.endings import ANNOTATED, CONVERTED, TABLES
from varkit.formats.input_file import UNTAGGED
from varkit.formats.reading import ReadingSettings

FILE_OPTIONS = ("model", "keep", "variants", "rules", "decisions", "semantic", "tagger", "modern")


class Command(NamedTuple):
    """`annotator` is imported by name, so that the process that only deals out the work never imports a learner.
    `endings` give the formats on offer, and those without a layout are `convert`'s.

    The `usual` format is for texts that cannot be handed back, unless they are shown `on_terminal` or are `for_tokens`.
    A command that `gathers` writes several inputs to one file, and one that `hands_back` can write a file for each.
    """

    doing: str
    annotator: str
    endings: Mapping[str, str]
    layouts: Mapping[str, Layout]
    reading: Mapping[str, Any]
    usual: str
    on_terminal: str = ""
    for_tokens: str = ""
    gathers: bool = False
    hands_back: bool = True

    def knows_ending(self, path: Path) -> bool:
        return path.name.lower().endswith(tuple(self.endings))


_TEXT_ONLY = {"metadata": False, "columns": UNTAGGED}
COMMANDS = {
    "normalise": Command(
        "Normalising",
        "varkit.batch.normalising:Normalising",
        {".txt": "text", ".tsv": "tsv", ".jsonl": "jsonl", ".xml": "vard"} | ANNOTATED,
        layouts.NORMALISED,
        _TEXT_ONLY,
        usual="text",
        for_tokens="tsv",
    ),
    "tag": Command(
        "Tagging",
        "varkit.batch.tagging:Tagging",
        {".tsv": "tsv", ".jsonl": "jsonl", ".xml": "adelheid", ".txt": "table"} | ANNOTATED,
        layouts.TAGGED,
        _TEXT_ONLY,
        usual="tsv",
        on_terminal="table",
    ),
    "classify": Command(
        "Classifying",
        "varkit.batch.classifying:Classifying",
        TABLES,
        VERDICTS,
        {"metadata": False},
        usual="tsv",
        on_terminal="table",
        gathers=True,
        hands_back=False,
    ),
    "convert": Command(
        "Converting",
        "",
        CONVERTED | {".table.txt": "table"},
        layouts.READ,
        {"metadata": True},
        usual="text",
        on_terminal="table",
        gathers=True,
    ),
}


@dataclass(frozen=True)
class BatchJob:
    """All that a worker needs to know. `run` tells it from an earlier job, whose files may have changed since.

    With a `root`, each file under it has an output of its own, and `format` may be left to the file.
    """

    name: str
    options: Mapping[str, Any]
    reading: ReadingSettings
    overwrite: bool
    format: str | None
    root: Path | None = None
    run: bytes = field(default_factory=lambda: os.urandom(16))

    @property
    def command(self) -> Command:
        return COMMANDS[self.name]

    @property
    def option_files(self) -> list[Path]:
        """Some may be the names of models, tables or pipelines instead."""
        values = [self.options.get(name) for name in FILE_OPTIONS]
        items = [item for value in values for item in (value if isinstance(value, list | tuple) else [value])]
        return [Path(item) for item in items if isinstance(item, str | os.PathLike) and str(item)]

    def layout(self, format: str) -> Layout:
        return self.command.layouts.get(format) or layouts.conversion_layout(format, overwrite=self.overwrite)
