"""A text as a tagger has read it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple, Protocol

import numpy as np

from varkit.corpus.annotated import Annotated
from varkit.corpus.document import Document, Reading, Word


class TaggedWord(NamedTuple):
    """`written` is what the scribe has between his spaces: *vor ghe hat*, or *Weret* for both its words.

    `alternatives` begin with the chosen reading. Parts of one word have the number of its first part in `part_of`.
    """

    form: str
    tag: str
    lemma: str
    confidence: float
    written: str
    start: int
    end: int
    alternatives: tuple[Reading, ...]
    part_of: int | None

    def to_dict(self) -> dict[str, Any]:
        return self._asdict() | {"alternatives": [reading._asdict() for reading in self.alternatives]}


class Columns(Protocol):
    """The words of a batch of texts. The plain columns are there at once, and the rest is made when it is asked for."""

    def plain(self, text: int) -> tuple[list[str], list[str], list[str]]: ...

    def line_starts(self, text: int) -> list[int]: ...

    def words(self, text: int) -> list[TaggedWord]: ...

    def layers(self, text: int) -> dict[str, list[str]]: ...


@dataclass(frozen=True)
class Tagged:
    """`source` is the document as it was given."""

    source: Document
    _columns: Columns
    _number: int

    def __repr__(self) -> str:
        return f"Tagged(id={self.id!r}, words={len(self.forms)})"

    @property
    def id(self) -> str:
        return self.source.id

    @cached_property
    def _plain(self) -> tuple[list[str], list[str], list[str]]:
        return self._columns.plain(self._number)

    @property
    def forms(self) -> list[str]:
        return self._plain[0]

    @property
    def tags(self) -> list[str]:
        return self._plain[1]

    @property
    def lemmas(self) -> list[str]:
        return self._plain[2]

    @cached_property
    def words(self) -> list[TaggedWord]:
        return self._columns.words(self._number)

    @cached_property
    def layers(self) -> dict[str, list[str]]:
        """Further columns, a value for each word. A modern pipeline gives `norm`, `upos` and perhaps `semantic`."""
        return self._columns.layers(self._number)

    def lines(self) -> Iterator[slice]:
        """The words of each line of the source, or of each sentence of a token file."""
        starts: Sequence[int] = self._columns.line_starts(self._number)
        return (slice(start, end) for start, end in pairwise([*starts, len(self.forms)]))

    def document(self) -> Document:
        """The source with these words as its annotation."""
        classes, norms = (self.layers.get(name, [""] * len(self.forms)) for name in ("upos", "norm"))
        words = (
            Word(word.form, word.tag, word.lemma, upos, word.part_of is not None, norm)
            for word, upos, norm in zip(self.words, classes, norms, strict=True)
        )
        return replace(self.source, words=tuple(words))

    def annotated(self) -> Annotated:
        words = self.words
        layers = {
            "tag": self.tags,
            "lemma": self.lemmas,
            "confidence": [f"{word.confidence:.4f}" for word in words],
            "part": ["" if word.part_of is None else str(word.part_of + 1) for word in words],
            "written": [word.written * (word.written != word.form) for word in words],
        }
        spans = np.array([(word.start, word.end) for word in words], np.int64).reshape(-1, 2)
        if decided := getattr(self._columns, "decided", None):
            layers["decided"] = decided(self._number)
        return Annotated(self.source, layers | self.layers, (self.forms, spans))

    def to_dict(self) -> dict[str, Any]:
        words = [word.to_dict() for word in self.words]
        for name, values in self.layers.items():
            for word, value in zip(words, values, strict=True):
                word[name] = value
        return {"id": self.id, "text": self.source.text, "words": words}
