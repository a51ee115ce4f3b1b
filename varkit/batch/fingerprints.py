"""Hashes of all that an output depends on, so that finished work can be told from stale."""

import hashlib
import json
import os
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

from varkit import __version__
from varkit.batch.commands import FILE_OPTIONS, BatchJob
from varkit.batch.units import files_of
from varkit.formats.input_file import file_id
from varkit.formats.inputs.file_reader import ReadingUnit
from varkit.formats.inputs.metadata import MetadataTables
from varkit.storage.files import DATA, STANDARD_INPUT


def fingerprint_of(*values: object) -> str:
    return hashlib.sha256(json.dumps(values, sort_keys=True, default=_plain).encode()).hexdigest()[:24]


def _plain(value: Any) -> object:
    """A model in memory could be any model, so work done with it is never taken up again."""
    if isinstance(value, set | frozenset):
        return sorted(value)
    return os.fspath(value) if isinstance(value, os.PathLike) else os.urandom(16).hex()


def job_fingerprint(job: BatchJob, metadata: "MetadataRows") -> str:
    """Models and tables count by their content, so that installing them again changes nothing."""
    from varkit.models.catalogue import installed_models

    def content(value: Any, models: Mapping[str, Path]) -> object:
        if isinstance(value, list | tuple):
            return [content(item, models) for item in value]
        if not isinstance(value, str | os.PathLike):
            return value
        return _digest(Path(value) if os.path.exists(value) else models.get(str(value))) or str(value)  # noqa: PTH110

    models = installed_models()
    options = {name: content(value, models) if name in FILE_OPTIONS else value for name, value in job.options.items()}
    reading = asdict(job.reading) | {"metadata": bool(job.reading.metadata), "kloeke": None}
    own = sorted([*(DATA / "rules").glob("*.tsv"), *(DATA / "lexicons").glob("*.tsv")])
    contents = list(map(_digest, [Path(job.reading.kloeke) if job.reading.kloeke else None, *own]))
    return fingerprint_of(__version__, job.name, job.format, job.overwrite, options, reading, contents, metadata.other)


def _digest(file: Path | None) -> str:
    if file is None:
        return ""
    if file.is_dir():  # a spaCy pipeline
        return fingerprint_of([_state(part, file) for part in sorted(file.rglob("*")) if part.is_file()])
    return hashlib.sha256(file.read_bytes() if file.is_file() else os.urandom(16)).hexdigest()


class MetadataRows(NamedTuple):
    """The row of metadata that names each file, and the `other` rows, which may belong to a text in any file."""

    own: dict[Path, object]
    other: list[object]


def metadata_rows_of(units: Iterable[ReadingUnit], paths: Iterable[Path], tables: MetadataTables) -> MetadataRows:
    """`paths` are those of all the tables that may be read."""
    own, used = dict[Path, object](), defaultdict[Path, list[str]](list)
    for unit in units:
        for source, root in unit.sources.items():
            for file in files_of(unit) if unit.listed else [source]:
                if (table := tables.of(file, source, root)) and (row := table.row_name(file_id(file), file)):
                    own[file] = table.cells(row)
                    used[table.path].append(row)
    others = {
        path: list(map(table.cells, table.other_than(used[path]))) for path, table in tables.read.items() if used[path]
    }
    return MetadataRows(own, [others[path] if path in others else _digest(path) for path in paths])


def unit_fingerprint(unit: ReadingUnit, job: str, root: Path, metadata: MetadataRows) -> str:
    """Texts count by their size and the time of their last change, since there may be many gigabytes of them."""
    rows = [(row.id, row.metadata) for row in unit.rows]
    return fingerprint_of(job, rows, [(_state(file, root), metadata.own.get(file)) for file in files_of(unit)])


def _state(file: Path, root: Path) -> object:
    if file == STANDARD_INPUT or not file.is_file():
        return os.urandom(16).hex()
    status = file.stat()
    return Path(os.path.relpath(file, root)).as_posix(), status.st_size, status.st_mtime_ns
