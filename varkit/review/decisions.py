"""The events of a review's log: an editor's decisions, in steps, and their export as JSON lines."""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from varkit.composing import composed
from varkit.errors import InputError
from varkit.storage.files import PathLike, read_text, split_lines
from varkit.storage.records import MISFITS

ACTIONS = SET, IGNORE, DICTIONARY, MERGE, SPLIT = ("set", "ignore", "dictionary", "merge", "split")
LAYERS = ("norm", "tag", "lemma", "semantic")
CONTEXT = 40  # characters on either side
MAX_VALUE = 200


class Ambiguity(NamedTuple):
    """The most characters `before` and `after` a word in which any other of its form agreed with it. Of those that
    agreed in all, it was number `repetition`, from 0."""

    before: int
    after: int
    repetition: int
    repetitions: int


class Decision(NamedTuple):
    """`form` stands in `document` from `start`, between `before` and `after`, and is one word. A merge or a split
    says no more than that. With the scope "all", the values hold for every word of that form.

    `others` are the starts of further words like it. That is short for a decision on each, in this same text.
    """

    action: str
    document: str
    start: int
    form: str
    before: str
    after: str
    scope: str = "one"
    norm: str | None = None
    tag: str | None = None
    lemma: str | None = None
    semantic: str | None = None
    rivals: Ambiguity | None = None
    others: Sequence[int] = ()

    @classmethod
    def at(cls, action: str, document: str, text: str, start: int, end: int, **others: Any) -> "Decision":
        return cls(action, document, start, text[start:end], *context_of(text, start, end), **others)

    @property
    def context(self) -> tuple[str, str]:
        return self.before, self.after

    @property
    def values(self) -> list[str]:
        return [value for value in (self.norm, self.tag, self.lemma, self.semantic) if value is not None]

    def validated(self) -> "Decision":
        """For one that was read from JSON. Raises if its texts are no strings, or its `rivals` make no sense."""
        composed("".join([self.document, self.form, self.before, self.after, *self.values])).encode()
        if not self.rivals:
            return self
        rivals = Ambiguity(*map(int, self.rivals))
        if not 0 <= rivals.repetition < rivals.repetitions:
            raise ValueError("a decision is on no word")
        return self._replace(rivals=rivals)

    def to_dict(self) -> dict[str, Any]:
        return {name: value for name, value in self._asdict().items() if value is not None and name != "others"}


def context_of(text: str, start: int, end: int) -> tuple[str, str]:
    """With one space for any spacing, so that lines may be broken anew."""
    before, after = f"|{text[max(start - 2 * CONTEXT, 0) : start]}|", f"|{text[end : end + 2 * CONTEXT]}|"
    return " ".join(before.split())[1:-1][-CONTEXT:], " ".join(after.split())[1:-1][:CONTEXT]


@dataclass(frozen=True)
class Step:
    """What one undo takes back: decisions, a new `threshold`, or the removal of a file."""

    id: int
    label: str
    time: str
    decisions: tuple[Decision, ...] = ()
    threshold: float | None = None
    removed: int | None = None

    @property
    def size(self) -> int:
        return sum(1 + len(decision.others) for decision in self.decisions)


def log_lines(steps: Iterable[Step]) -> str:
    encode = json.JSONEncoder(ensure_ascii=False).encode
    return "".join(encode({**one.to_dict(), "time": step.time}) + "\n" for step in steps for one in step.decisions)


def read_log(path: PathLike) -> list[Decision]:
    return parse_log(read_text(Path(path), option=""), Path(path))


def parse_log(text: str, path: Path) -> list[Decision]:
    lines = enumerate(split_lines(text), 1)
    return [_decision(line, f"{path}, line {number}") for number, line in lines if line.strip()]


def _decision(line: str, origin: str) -> Decision:
    try:
        record = json.loads(line)
        decision = Decision(**{name: value for name, value in record.items() if name != "time"}).validated()
        if decision.others:
            raise ValueError
    except MISFITS:
        raise InputError(f"{origin}: this is no decision. Give the log as `varkit review` exports it.") from None
    if decision.action not in ACTIONS or decision.scope not in ("one", "all") or type(decision.start) is not int:
        raise InputError(
            f"{origin}: the action is one of {', '.join(ACTIONS)}, the scope one or all, and start a number."
        )
    if not decision.form or decision.form != decision.form.strip() or not all(map(is_value, decision.values)):
        raise InputError(f"{origin}: a decision needs a form, and values of one line of up to {MAX_VALUE} characters.")
    return decision


def is_value(text: str) -> bool:
    return len(text) <= MAX_VALUE and not re.search("[\0-\x1f\ud800-\udfff]", text)
