"""Checkpoints, by which finished work is told from stale: fingerprints, which are hashes of all that an output depends
on, and an output folder's journal, a hidden file with a line of JSON for each finished part of a job."""

import hashlib
import json
import os
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

from varkit import __version__
from varkit.batch.commands import FILE_OPTIONS, BatchJob
from varkit.errors import InputError
from varkit.formats.input_file import file_id
from varkit.formats.inputs.file_reader import ReadingUnit
from varkit.formats.inputs.metadata import MetadataTables
from varkit.storage.files import DATA, STANDARD_INPUT, write_atomically

JOURNAL_NAME = ".varkit-journal"
_BEGUN = "begun"  # in the place of a part's fingerprint, until the job has reached its end
Sizes = Mapping[str, int]  # of outputs, by their place in the folder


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
        return fingerprint_of([file_state(part, file) for part in sorted(file.rglob("*")) if part.is_file()])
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
            for file in unit.files if unit.listed else [source]:
                if (table := tables.of(file, source, root)) and (row := table.row_name(file_id(file), file)):
                    own[file] = table.rows[row].cells
                    used[table.path].append(row)
    others = {path: table.other_than(used[path]) for path, table in tables.read.items() if used[path]}
    return MetadataRows(own, [list(others[path].values()) if path in others else _digest(path) for path in paths])


def file_state(file: Path, root: Path) -> object:
    if file == STANDARD_INPUT or not file.is_file():
        return os.urandom(16).hex()
    status = file.stat()
    return Path(os.path.relpath(file, root)).as_posix(), status.st_size, status.st_mtime_ns


class Journal:
    """It only saves work: without a line, a part is done again, and an output with the same content is left alone."""

    def __init__(self, folder: Path, job: str) -> None:
        self.path, self.job = folder / JOURNAL_NAME, job
        self.finished = self._own()
        self.was_interrupted = (job, _BEGUN) in self._entries()

    def begin(self, *, anew: bool) -> None:
        self.finished = {} if anew else self.finished
        self._rewrite({**self.finished, _BEGUN: {}})

    def add(self, parts: Mapping[str, Sizes]) -> None:
        try:
            with self.path.open("ab") as file:
                file.write(_lines(((self.job, part), sizes) for part, sizes in parts.items()))
        except OSError as error:
            raise InputError(f"cannot write {self.path}: {error.strerror}.") from None

    def end(self, *, is_complete: bool) -> None:
        self._rewrite(self._own() | ({} if is_complete else {_BEGUN: {}}))

    def _own(self) -> dict[str, Sizes]:
        return {part: sizes for (job, part), sizes in self._entries().items() if job == self.job and part != _BEGUN}

    def _rewrite(self, own: Mapping[str, Sizes]) -> None:
        entries = {key: sizes for key, sizes in self._entries().items() if key[0] != self.job}
        entries |= {(self.job, part): sizes for part, sizes in own.items()}
        write_atomically(self.path, [_lines(sorted(entries.items()))])

    def _entries(self) -> dict[tuple[str, str], Sizes]:
        """An output belongs to the part that wrote it last. A line that was cut short is passed over."""
        entries, writers = {}, dict[str, tuple[str, str]]()
        for line in self.path.read_bytes().splitlines() if self.path.is_file() else ():
            with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
                entry: Any = json.loads(line)
                key = str(entry["job"]), str(entry["part"])
                entries[key] = {name: int(size) for name, size in entry["outputs"].items()}
                writers |= dict.fromkeys(entries[key], key)
        return {key: sizes for key, sizes in entries.items() if all(writers[name] == key for name in sizes)}


def _lines(entries: Iterable[tuple[tuple[str, str], Sizes]]) -> bytes:
    lines = (json.dumps({"job": job, "part": part, "outputs": sizes}) + "\n" for (job, part), sizes in entries)
    return "".join(lines).encode()
