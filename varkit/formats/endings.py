"""Which format a file's name asks for. Every command imports this, so it imports no writer."""

from collections.abc import Mapping
from pathlib import Path

from varkit.errors import UsageError

HANDED_BACK = ("tei", "folia", "conllu")  # an input in one of these can come back whole
# A format is written with the first of its endings.
ANNOTATED = {
    ".tei.xml": "tei", ".tei": "tei", ".folia.xml": "folia", ".conllu": "conllu", ".vrt": "vertical",
    ".vert": "vertical", ".xlsx": "xlsx",
}  # fmt: skip
TABLES = {".txt": "table", ".tsv": "tsv", ".csv": "csv", ".jsonl": "jsonl", ".xlsx": "xlsx"}
CONVERTED = {".xml": "tei", **ANNOTATED, ".txt": "text", ".tsv": "tsv", ".csv": "csv", ".jsonl": "jsonl"}


def format_named(path: Path, endings: Mapping[str, str], own: str = "") -> str:
    """`.xml` is the input's `own` format, if that is XML that can be handed back."""
    ending = max((ending for ending in endings if path.name.lower().endswith(ending)), key=len, default="")
    if not ending:
        raise UsageError(f"Cannot tell the format of {path}. End it in {', '.join(endings)}, or give --format.")
    return own if ending == ".xml" and own in ("tei", "folia") else endings[ending]


def refuse_binary(format: str, *, is_terminal: bool) -> None:
    if is_terminal and format == "xlsx":
        raise UsageError("A terminal cannot show xlsx. Give -o FILE.xlsx.")
