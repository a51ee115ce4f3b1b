"""The project file: SQLite, with the user's files, what the models read in them, and the log of steps."""

import json
import re
import sqlite3
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from varkit.errors import InputError
from varkit.review.decisions import ACTIONS, Decision, Step
from varkit.review.token_table import NUMERIC_LAYERS
from varkit.storage.records import MISFITS, checked, parsed_json

FORMAT_VERSION = 1
APPLICATION_ID = int.from_bytes(b"vrkt", "big")
_TABLES = """
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE files (
    id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL UNIQUE, format TEXT NOT NULL, reading TEXT NOT NULL,
    encoding TEXT NOT NULL, content BLOB NOT NULL
);
CREATE TABLE documents (
    name TEXT PRIMARY KEY, file INTEGER NOT NULL REFERENCES files ON DELETE CASCADE, number INTEGER NOT NULL,
    metadata TEXT NOT NULL, is_tokenised INTEGER NOT NULL, text TEXT NOT NULL,
    strings TEXT NOT NULL, words BLOB NOT NULL
);
CREATE TABLE steps (
    id INTEGER PRIMARY KEY AUTOINCREMENT, is_undone INTEGER NOT NULL DEFAULT 0, label TEXT NOT NULL, time TEXT NOT NULL,
    threshold REAL, removed INTEGER, decisions TEXT NOT NULL
);
CREATE TABLE suggestions (form TEXT PRIMARY KEY, layers TEXT NOT NULL);
CREATE TABLE models (name TEXT PRIMARY KEY, kind TEXT NOT NULL, content BLOB NOT NULL);
"""


class ProjectStore:
    """Whatever has been committed is in the one file, and on the disk. No other program can open it meanwhile."""

    def __init__(self, path: Path) -> None:
        self.path = path
        if path.is_dir() or not path.parent.is_dir():
            raise InputError(f"{path}: a project is one file, in a folder that exists. Give a name such as my.review.")
        with self._errors_translated():
            self._db = sqlite3.connect(path, timeout=1, isolation_level=None, check_same_thread=False)
        with self.reporting_damage():
            self._begin()
            self._check()

    def _begin(self) -> None:
        with self._errors_translated():
            marks = [self._db.execute(f"PRAGMA {name}").fetchone()[0] for name in ("application_id", "user_version")]
            is_new = not self._db.execute("PRAGMA page_count").fetchone()[0]
            if not is_new and marks[0] != APPLICATION_ID:
                raise sqlite3.DatabaseError("file is not a database")
            if marks[1] > FORMAT_VERSION:
                raise InputError(f"{self.path} is a project of format {marks[1]}, from a later varkit. Upgrade varkit.")
            self._db.executescript("PRAGMA locking_mode=EXCLUSIVE; PRAGMA synchronous=FULL; PRAGMA foreign_keys=ON")
            self._db.execute("PRAGMA journal_size_limit=0")
            setting_up = f"PRAGMA application_id={APPLICATION_ID}; PRAGMA user_version={FORMAT_VERSION}; {_TABLES}"
            self._db.executescript(f"BEGIN EXCLUSIVE; {setting_up * is_new} COMMIT")

    def _check(self) -> None:
        """SQLite runs any view or trigger that a file brings along, and lets a column hold any type."""
        query = "SELECT sql FROM sqlite_master WHERE name NOT LIKE 'sqlite%' OR type IN ('view', 'trigger')"
        if {_bare(sql) for (sql,) in self.rows(query)} != {_bare(sql) for sql in _TABLES.split(";")[:-1]}:
            raise ValueError("its tables are not a project's")
        for table in re.findall(r"CREATE TABLE (\w+)", _TABLES):
            columns = self.rows(f"PRAGMA table_info({table})")
            fit = (f"typeof({name}) IN ('{kind.lower()}', 'null')" for _, name, kind, *_ in columns)
            if self.rows(f"SELECT 1 FROM {table} WHERE NOT ({' AND '.join(fit)}) LIMIT 1"):
                raise ValueError(f"a value among its {table} has the wrong type")
        if any(map(self.rows, ["PRAGMA foreign_key_check", "SELECT 1 FROM steps WHERE threshold NOT BETWEEN 0 AND 1"])):
            raise ValueError("its tables do not fit together")
        for (metadata,) in self.rows("SELECT metadata FROM documents"):
            parsed_json(metadata, dict[str, str])
        for (layers,) in self.rows("SELECT layers FROM suggestions"):
            for name, value in parsed_json(layers, dict).items():
                if name in NUMERIC_LAYERS:
                    fits = 0 <= float(value) <= 1.5  # varkit 0.1.0 wrote a tag's probability as a string
                else:
                    fits = 0 <= value <= 15 if name == "flags" else isinstance(value, str)
                if not fits:
                    raise ValueError(f"a suggestion has a wrong {name}")

    @contextmanager
    def reporting_damage(self) -> Iterator[None]:
        """For opening the project. If that fails, the file is let go."""
        try:
            yield
        except BaseException as error:
            self.close()
            if isinstance(error, InputError) or not isinstance(error, (*MISFITS, zlib.error)):
                raise
            raise InputError(f"{self.path} is damaged ({error}). Go back to a copy of it.") from error

    def close(self) -> None:
        self._db.close()

    @contextmanager
    def _errors_translated(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, UnicodeDecodeError) as error:
            if "locked" in str(error):
                raise InputError(f"{self.path} is open in another program. Use or close that one.") from None
            if "not a database" in str(error):
                raise InputError(
                    f"{self.path} is no review project. Name a new file, and add texts in the page."
                ) from None
            raise InputError(f"{self.path}: {error}. Check the disk, and that you may write there.") from None

    def rows(self, query: str, *values: object) -> list[Any]:
        """Outside a `transaction`, a change is committed at once."""
        with self._errors_translated():
            return self._db.execute(query, values).fetchall()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with self._errors_translated():
            self._db.execute("BEGIN")
            with self._db:
                yield

    def setting(self, name: str, default: Any) -> Any:
        found = self.rows("SELECT value FROM settings WHERE name = ?", name)
        return json.loads(found[0][0]) if found else default

    def set(self, name: str, value: object) -> None:
        self.rows("INSERT OR REPLACE INTO settings VALUES (?, ?)", name, json.dumps(value))

    def steps(self, *, undone: bool) -> list[Step]:
        query = "SELECT id, label, time, decisions, threshold, removed FROM steps WHERE is_undone = ? ORDER BY id"
        return [
            Step(id, label, time, tuple(map(_decision, json.loads(decisions))), threshold, removed)
            for id, label, time, decisions, threshold, removed in self.rows(query, undone)
        ]

    def log(self, step: Step, undone: list[Step]) -> int:
        """Returns its id. Steps that were undone can then no longer be redone."""
        values = step.label, step.time, step.threshold, step.removed, json.dumps(step.decisions, ensure_ascii=False)
        with self.transaction():
            self._db.executemany("DELETE FROM steps WHERE id = ?", [(one.id,) for one in undone])
            self.rows("INSERT INTO steps (label, time, threshold, removed, decisions) VALUES (?, ?, ?, ?, ?)", *values)
            return self.last_id()

    def rewrite(self, steps: Iterable[Step]) -> None:
        for step in steps:
            decisions = json.dumps(step.decisions, ensure_ascii=False)
            self.rows("UPDATE steps SET decisions = ? WHERE id = ?", decisions, step.id)

    def last_id(self) -> int:
        return self.rows("SELECT last_insert_rowid()")[0][0]


def _bare(sql: str) -> str:
    return "".join(sql.split())


def _decision(fields: list[Any]) -> Decision:
    decision = Decision(*fields).validated()
    starts = [decision.start, *checked(decision.others, list)]
    if decision.action not in ACTIONS or not decision.form.strip() or set(map(type, starts)) != {int}:
        raise ValueError("a step holds what is no decision")
    if decision.others and not 0 <= min(starts) <= max(starts) < 1 << 31:
        raise ValueError("a decision lies outside its text")
    return decision
