"""Parallel text: old and modern lines in two columns of one file, or line for line in two files."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from varkit.errors import InputError, counted
from varkit.formats.tables.rows import read_lines
from varkit.formats.token_rows import pair_column
from varkit.progress import notes

MAX_LINE_LENGTH = 20_000


class ParallelLine(NamedTuple):
    old: str
    modern: str


def read_parallel(paths: Sequence[Path], encoding: str = "utf-8") -> list[ParallelLine]:
    files = [read_lines(path, encoding, "--encoding") for path in paths]
    for lines in files:
        while len(lines) > 1 and not lines[-1].strip():
            lines.pop()
    for path, lines in zip(paths, files, strict=True):
        if long := [number for number, line in enumerate(lines, 1) if len(line) > MAX_LINE_LENGTH]:
            raise InputError(
                f"{path}, line {long[0]}: more than {MAX_LINE_LENGTH:,} characters. Divide it into verses or sentences."
            )
    if len(files) == 2 and not any(map(_has_columns, files)):
        if len(files[0]) != len(files[1]):
            raise InputError(
                f"{paths[0]} has {counted(len(files[0]), 'line')} and {paths[1]} has {len(files[1]):,}. "
                "Make them agree line for line."
            )
        rows = [ParallelLine(*pair) for pair in zip(*files, strict=True)]
    else:
        rows = [row for path, lines in zip(paths, files, strict=True) for row in _columns(path, lines)]
    whole = [row for row in rows if row.old.strip() and row.modern.strip()]
    if halves := sum(bool(row.old.strip()) != bool(row.modern.strip()) for row in rows):
        notes.warning(f"Left out {counted(halves, 'line')} with only one side.")
    if not whole:
        raise InputError(f"{paths[0]} holds no line with both an old and a modern side.")
    return whole


def _has_columns(lines: list[str]) -> bool:
    filled = [line.strip() for line in lines if line.strip()]
    return 2 * sum("\t" in line for line in filled) > len(filled)


def _columns(path: Path, lines: list[str]) -> list[ParallelLine]:
    """Not by `read_table`, since commas and quotation marks belong to the text."""
    if not _has_columns(lines):
        raise InputError(
            f"{path}, line 1: parallel text has the old line, a tab, and the modern line. "
            "Or give two files that agree line for line, the old one first."
        )
    rows = [line.rstrip().split("\t") for line in lines]
    top = next(number for number, row in enumerate(rows) if any(row))
    names = [pair_column(cell) for cell in rows[top]]
    if {"form", "norm"} <= set(names):
        rows[top] = []
    else:
        names = ["form", "norm"]
    if wide := [number for number, row in enumerate(rows, 1) if len(row) > len(names)]:
        raise InputError(
            f"{path}, line {wide[0]}: more than {len(names)} columns. Take out the extra tab, or add a header in "
            "which two columns are named old and modern."
        )
    cells = [dict(zip(names, row, strict=False)) for row in rows]
    return [ParallelLine(row.get("form", ""), row.get("norm", "")) for row in cells]
