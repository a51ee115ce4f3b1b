"""Lists of words, and tables of old forms with their modern words."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from varkit.corpus.labels import clean
from varkit.corpus.tokens import fold, is_word
from varkit.errors import InputError
from varkit.formats.token_rows import pair_column
from varkit.storage.files import PathLike, given_or_packaged
from varkit.storage.tables import read_lines

MAX_COUNT = 1e15  # sums of counts must fit in 64 bits
_COUNTED = re.compile(r"(.*?[^\s,;])[\s,;]+(\d{1,30}(?:\.\d+)?)")
_COUNT_NAMES = {"count", "frequency", "freq", ""}


class Variant(NamedTuple):
    """`form` is folded, and `origin` is the file and line."""

    form: str
    word: str
    times: float
    origin: str


def find_list(name: PathLike) -> Path:
    """A file, or else a packaged list such as `latin`."""
    return given_or_packaged(name, "lexicons")


def read_words(path: Path) -> Counter[str]:
    """A word to a line, as it is written there, perhaps with its count. Without one, it counts once."""
    words: Counter[str] = Counter()
    lines = [line for _, line in _lines(path)]
    if lines and (names := [pair_column(cell) for cell in re.split("[\t,;]", lines[0])])[0] == "form":
        lines = lines[bool(names[1:]) and set(names[1:]) <= _COUNT_NAMES :]
    for line in lines:
        if line.isalpha():
            words[line] += 1
        elif counted := _COUNTED.fullmatch(line):
            words[counted[1].strip('"')] += round(min(float(counted[2]), MAX_COUNT))
        else:
            words.update(clean(word).strip('"') for word in re.split("[,;]", line.split("\t")[0]) if word.strip())
    if not words:
        raise InputError(f"{path} holds no words. Put one on each line.")
    return words


def read_variants(path: Path) -> list[Variant]:
    """The header and the counts may be left out."""
    lines = list(_lines(path))
    separator = max("\t;,", key=lambda mark: sum(mark in line for _, line in lines[:100]))
    rows = [(number, _cells(line, separator)) for number, line in lines]
    columns = ["form", "norm", "count"]
    for place, (_, cells) in enumerate(rows[:5]):  # there may be a title above the header
        names = [pair_column(cell) for cell in cells]
        if {"form", "norm"} <= set(names):
            columns, rows = names, rows[place + 1 :]
            break
    if columns[0] == "form" and 2 * sum(cells[0].isdecimal() and len(cells) > 2 for _, cells in rows) >= len(rows) > 0:
        raise InputError(f"{path}, line {rows[0][0]}: the first column holds numbers. Name two columns form and norm.")
    variants = []
    for number, cells in rows:
        row = dict(zip(columns, cells, strict=False))
        if not any(cells):
            continue
        if not (is_word(row.get("form", "")) and row.get("norm")):
            raise InputError(
                f"{path}, line {number}: a row needs an old form and its modern word, with a tab, comma or "
                "semicolon between."
            )
        count = row.get("count", "")
        times = min(max(float(count), 1), MAX_COUNT) if count.isdecimal() else 1
        # In `Haue, Have` the capital is the sentence's, and in `iohn, John` the word's.
        word = row["norm"] if row["form"].islower() else row["norm"].lower()
        variants.append(Variant(fold(row["form"]), word, times, f"{path}, line {number}"))
    if not variants:
        raise InputError(f"{path} holds no variants. Put an old form and its modern word on each line.")
    return variants


def _cells(line: str, separator: str) -> list[str]:
    cells = next(csv.reader([line[:10_000]], delimiter=separator)) if '"' in line else line.split(separator)
    return [clean(cell) for cell in cells]


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(read_lines(path), 1):
        if line.strip() and not line.startswith(("# ", "sep=")):
            yield number, line.strip(" ").rstrip()
