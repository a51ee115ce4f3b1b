"""Answers that are worked out a batch at a time, and then remembered."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Generic, TypeVar

Question = TypeVar("Question", bound=Hashable)
Answer = TypeVar("Answer")
MAX_ANSWERS = 300_000
BATCH = 5000


class Memory(Generic[Question, Answer]):
    """When it is full it starts afresh: what is common is soon back."""

    def __init__(self) -> None:
        self._answers: dict[Question, Answer] = {}

    def __len__(self) -> int:
        return len(self._answers)

    def answers(
        self, questions: Sequence[Question], work: Callable[[list[Question]], Iterable[Answer]]
    ) -> list[Answer]:
        known = self._answers  # replaced and never emptied, since another thread may be reading it
        new = [question for question in questions if question not in known]
        for batch in (new[start : start + BATCH] for start in range(0, len(new), BATCH)):
            known.update(zip(batch, work(batch), strict=True))
        if len(known) > MAX_ANSWERS:
            self._answers = {}
        return list(map(known.__getitem__, questions))
