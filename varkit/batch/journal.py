"""Checkpoints for an output folder: a hidden file with a line of JSON for each finished part of a job."""

import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from varkit.errors import InputError
from varkit.storage.files import write_atomically

NAME = ".varkit-journal"
_BEGUN = "begun"  # in the place of a part's fingerprint, until the job has reached its end

Sizes = Mapping[str, int]  # of outputs, by their place in the folder


class Journal:
    """It only saves work: without a line, a part is done again, and an output with the same content is left alone."""

    def __init__(self, folder: Path, job: str) -> None:
        self.path, self.job = folder / NAME, job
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
