"""Stamps that change with anything that an output depends on, so that finished work can be told from stale."""

import hashlib
import json
import os
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from varkit import __version__
from varkit.api.batch.commands import FILE_OPTIONS, Job
from varkit.formats.file_reader import Unit
from varkit.formats.units import files_of
from varkit.storage.files import DATA, STANDARD_INPUT


def stamp_of(*facts: object) -> str:
    return hashlib.sha256(json.dumps(facts, sort_keys=True, default=_plain).encode()).hexdigest()[:24]


def _plain(value: Any) -> object:
    """A model in memory could be any model, so work done with it is never taken up again."""
    if isinstance(value, set | frozenset):
        return sorted(value)
    return os.fspath(value) if isinstance(value, os.PathLike) else os.urandom(16).hex()


def job_stamp(job: Job, tables: Iterable[Path]) -> str:
    """Models and tables count by their content, so that installing them again changes nothing."""
    from varkit.api.models import installed_models

    def content(value: Any, models: Mapping[str, Path]) -> object:
        if isinstance(value, list | tuple):
            return [content(item, models) for item in value]
        if not isinstance(value, str | os.PathLike):
            return value
        return _digest(Path(value) if os.path.exists(value) else models.get(str(value))) or str(value)  # noqa: PTH110

    models = installed_models()
    options = {name: content(value, models) if name in FILE_OPTIONS else value for name, value in job.options.items()}
    reading = asdict(job.reading) | {"metadata": bool(job.reading.metadata), "kloeke": None}
    tables = tables if job.reading.metadata or job.reading.kloeke else ()
    own = sorted([*(DATA / "rules").glob("*.tsv"), *(DATA / "lexicons").glob("*.tsv")])
    contents = sorted(map(_digest, [*tables, *own]))
    return stamp_of(__version__, job.name, job.format, job.overwrite, options, reading, contents)


def _digest(file: Path | None) -> str:
    if file is None:
        return ""
    if file.is_dir():  # a spaCy pipeline
        return stamp_of([_state(part, file) for part in sorted(file.rglob("*")) if part.is_file()])
    return hashlib.sha256(file.read_bytes() if file.is_file() else os.urandom(16)).hexdigest()


def unit_stamp(unit: Unit, job: str, root: Path) -> str:
    """Texts count by their size and the time of their last change, since there may be many gigabytes of them."""
    rows = [(row.id, row.metadata) for row in unit.rows]
    return stamp_of(job, rows, [_state(file, root) for file in files_of(unit)])


def _state(file: Path, root: Path) -> object:
    if file == STANDARD_INPUT or not file.is_file():
        return os.urandom(16).hex()
    status = file.stat()
    return Path(os.path.relpath(file, root)).as_posix(), status.st_size, status.st_mtime_ns
