"""Semantic lexicons: tables as UCREL publishes them, in which a row may also have a period."""

from pathlib import Path
from typing import NamedTuple

from varkit.corpus.dates import parse_date
from varkit.errors import InputError
from varkit.formats.tables.rows import read_table

_ALIASES = {"word": "lemma", "upos": "pos", "tags": "semantic_tags", "semantic": "semantic_tags", "date": "period"}
CLASSES = "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X".split()  # noqa: SIM905
FUNCTION_CLASSES = {"ADP", "CCONJ", "DET", "PART", "PRON", "PUNCT", "SCONJ"}


class Sense(NamedTuple):
    """`entry` is a word, or a phrase's template such as `by_* and_* by_*`. A sense of all times has no years."""

    entry: str
    pos: str
    tags: str
    first: int | None = None
    last: int | None = None

    @property
    def is_phrase(self) -> bool:
        return " " in self.entry

    @property
    def is_vague(self) -> bool:
        """A template that fits any noun, verb or adjective, and names no word with content: `*_VERB *_PRON`."""
        words = [word.rpartition("_")[::2] for word in self.entry.split()]
        is_open = any(word == "*" and pos in ("NOUN", "VERB", "ADJ") for word, pos in words)
        return is_open and all(word == "*" or pos in FUNCTION_CLASSES for word, pos in words)


def read_senses(path: Path) -> list[Sense]:
    """Templates with optional words in braces are left out, as pymusas leaves them out."""
    rows = read_table(path, [{"lemma", "semantic_tags"}, {"mwe_template", "semantic_tags"}], _column)
    if not rows:
        raise InputError(f"{path} holds no senses. Put a lemma and its semantic tags on each line.")
    return [sense for row in rows if "{" not in (sense := _sense(*row)).entry]


def _column(header: str) -> str:
    name = header.lower().replace(" ", "_")
    return _ALIASES.get(name, name)


def _sense(origin: str, cells: dict[str, str]) -> Sense:
    words, tags = (cells.get("lemma") or cells.get("mwe_template", "")).split(), cells["semantic_tags"].split()
    pos = cells.get("pos", "").upper()
    if not (words and tags):
        raise InputError(f"{origin}: a row needs a lemma or a template, and its semantic tags.")
    if pos and pos not in CLASSES:
        raise InputError(f"{origin}: pos is empty or one of {', '.join(CLASSES)}; got {cells['pos']!r}.")
    if len(words) > 1:
        words = [word if "_" in word else f"{word}_*" for word in words]
        if "{" not in "".join(words) and any(word.count("_") > 1 for word in words):
            raise InputError(f"{origin}: each word of a template has one _ before its class, as in by_ADP or by_*.")
    try:
        period = parse_date(cells["period"]) if cells.get("period") else None
    except InputError as error:
        raise InputError(f"{origin}: {error}") from None
    return Sense(" ".join(words), pos, " ".join(tags), *((period.first, period.last) if period else ()))
