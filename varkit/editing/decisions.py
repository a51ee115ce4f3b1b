"""What an editor has decided, as it is logged, and finding its place again in a text that may have changed."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from rapidfuzz.distance import Prefix

from varkit.errors import InputError
from varkit.storage.files import PathLike, read_text, split_lines

ACTIONS = SET, IGNORE, DICTIONARY, MERGE, SPLIT = ("set", "ignore", "dictionary", "merge", "split")
LAYERS = ("norm", "tag", "lemma", "semantic")
CONTEXT = 40  # characters on either side
ENOUGH = 16  # of them that must agree, on one side
MAX_VALUE = 200
MAX_PLACES = 200


class Decision(NamedTuple):
    """`form` stands in `document` from `start`, between `before` and `after`, and is one word. A merge or a split
    says no more than that. With the scope "all", the values hold for every word of that form."""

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

    @classmethod
    def at(cls, action: str, document: str, text: str, start: int, end: int, **others: Any) -> "Decision":
        context = text[max(start - CONTEXT, 0) : start], text[end : end + CONTEXT]
        return cls(action, document, start, text[start:end], *context, **others)

    def to_dict(self) -> dict[str, Any]:
        return {name: value for name, value in self._asdict().items() if value is not None}

    def place(self, text: str, shift: int = 0) -> int | None:
        """Where the word starts now. `shift` is how far the last one had moved."""
        whole, expected = self.before + self.form + self.after, self.start + shift
        for start in (self.start, expected):
            if start >= len(self.before) and text.startswith(whole, start - len(self.before)):
                return start if self._has_same_edges(text, start) else None
        left, right = self.before[-ENOUGH:], self.after[:ENOUGH]
        found = {start + len(left) for start in _places(text, left + self.form, expected)}
        found |= set(_places(text, self.form + right, expected))
        scores = {start: self._agreement(text, start) for start in found if self._has_same_edges(text, start)}
        best = [start for start, score in scores.items() if score == max(scores.values()) >= ENOUGH]
        # Among repetitions of a whole passage the nearest is meant, but half a formula could be any of them.
        if len(best) > 1 and scores[best[0]] < 2 * CONTEXT:
            return None
        return min(best, key=lambda start: abs(start - expected), default=None)

    def _agreement(self, text: str, start: int) -> int:
        """A side that ends with the text agrees in full, if it did so before."""
        end = start + len(self.form)
        sides = [
            (self.before[::-1], text[max(start - CONTEXT, 0) : start][::-1]),
            (self.after, text[end : end + CONTEXT]),
        ]
        return sum(CONTEXT if old == new else Prefix.similarity(old, new) for old, new in sides)

    def _has_same_edges(self, text: str, start: int) -> bool:
        """So that *haue* is not found in *behaue*."""
        now = text[max(start - 1, 0) : start], text[start + len(self.form) : start + len(self.form) + 1]
        return list(map(str.isalnum, now)) == [self.before[-1:].isalnum(), self.after[:1].isalnum()]


def _places(text: str, wanted: str, near: int) -> list[int]:
    """The nearest on either side."""
    places, later, earlier = list[int](), max(near, 0) - 1, max(near, 0)
    while len(places) < MAX_PLACES and (later := text.find(wanted, later + 1)) >= 0:
        places.append(later)
    while len(places) < 2 * MAX_PLACES and (earlier := text.rfind(wanted, 0, earlier + len(wanted) - 1)) >= 0:
        places.append(earlier)
    return places


@dataclass(frozen=True)
class Step:
    """What one undo takes back: decisions, a new `threshold`, or the removal of a file."""

    id: int
    label: str
    time: str
    decisions: tuple[Decision, ...] = ()
    threshold: float | None = None
    removed: int | None = None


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
        decision = Decision(**{name: value for name, value in record.items() if name != "time"})
        texts = [decision.document, decision.form, decision.before, decision.after]
        values = [value for layer in LAYERS if (value := getattr(decision, layer)) is not None]
        "".join(texts + values).encode()
    except (ValueError, TypeError, AttributeError, RecursionError):
        raise InputError(f"{origin}: this is no decision. Give the log as `varkit review` exports it.") from None
    if decision.action not in ACTIONS or decision.scope not in ("one", "all") or type(decision.start) is not int:
        raise InputError(
            f"{origin}: the action is one of {', '.join(ACTIONS)}, the scope one or all, and start a number."
        )
    if not decision.form or decision.form != decision.form.strip() or not all(map(is_value, values)):
        raise InputError(f"{origin}: a decision needs a form, and values of one line of up to {MAX_VALUE} characters.")
    return decision


def is_value(text: str) -> bool:
    return len(text) <= MAX_VALUE and not any(
        character < " " or "\ud800" <= character <= "\udfff" for character in text
    )
