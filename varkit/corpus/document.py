"""A text, what is known about it, and the annotation that stands beside it."""

import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

from varkit.composing import check_marks, composed
from varkit.corpus.dates import Date, parse_date
from varkit.corpus.labels import clean, field_name, is_doubtful, is_region, is_unknown
from varkit.corpus.tokens import Token, tokenise
from varkit.errors import InputError

_REACH = 2000  # letters: how far ahead a word is looked for, after others that are not in the text
_clean = lru_cache(256)(clean)  # a long value that many documents inherit is then held once


class Reading(NamedTuple):
    """`probability` is that of both tag and lemma being right."""

    tag: str
    lemma: str
    probability: float


class Word(NamedTuple):
    """A word as an annotated corpus gives it. It may be part of a written token, or span several."""

    form: str
    tag: str = ""
    lemma: str = ""
    universal_tag: str = ""
    is_part: bool = False  # shares its lemma with another word: *af* ... *gheven*
    norm: str = ""
    alternatives: tuple[Reading, ...] = ()


class Position(NamedTuple):
    lat: float
    lon: float


@dataclass(frozen=True)
class Document:
    """`origin` is the file and line that its metadata came from, for messages, and `file` holds its text.

    `format` is that file's, and `original` what its reader has kept in order to hand the file back. `foreign` are the
    stretches of the text that an editor has marked as another language, and `fences` the places at which a verse or
    a paragraph begins, or a space or damage ends: no words are joined across one.
    """

    id: str
    text: str = field(repr=False)
    metadata: Mapping[str, str] = field(default_factory=dict)
    words: tuple[Word, ...] = field(default=(), repr=False)
    origin: str = field(default="", compare=False)
    file: Path | None = field(default=None, compare=False, repr=False)
    format: str = field(default="", compare=False, repr=False)
    original: object = field(default=None, compare=False, repr=False)
    foreign: Sequence[tuple[int, int]] = field(default=(), compare=False, repr=False)
    fences: Sequence[int] = field(default=(), compare=False, repr=False)

    def __post_init__(self) -> None:
        if not isinstance(self.text, str):
            raise InputError(f"The text of {self.id} must be a string; got {type(self.text).__name__}.")
        check_marks(self.text, self.origin or self.id)
        fields = {field_name(k): _clean(str(v)) for k, v in self.metadata.items() if v is not None}
        object.__setattr__(self, "metadata", fields)

    @classmethod
    def of_lines(cls, id: str, lines: Sequence[Sequence[Word]]) -> "Document":
        """From tokens alone."""
        text = "\n".join(" ".join([word.form for word in line]) for line in lines if line)
        return cls(id, text, words=tuple(word for line in lines for word in line))

    @cached_property
    def tokens(self) -> list[Token]:
        return tokenise(self.text)

    @cached_property
    def has_lemmas(self) -> bool:
        return any(word.lemma for word in self.words)

    def word_spans(self) -> Iterator[tuple[int, int] | None]:
        """Where each of `words` stands in the text, whatever the spacing; None if it is not written there."""
        if spans := self._literal_spans():
            yield from spans
            return
        # A word's letters are compared decomposed, so its source may be in either Unicode form.
        letters = [
            (part, offset)
            for offset, character in enumerate(self.text)
            if not character.isspace()
            for part in unicodedata.normalize("NFD", character)
        ]
        unspaced = "".join(part for part, _ in letters)
        position = skipped = 0
        for word in self.words:
            wanted = "".join(unicodedata.normalize("NFD", composed(word.form)).split())
            start = unspaced.find(wanted, position, position + skipped + len(wanted) + 2)
            if start < 0 or not wanted:
                skipped = min(skipped + len(wanted), _REACH)
                yield None
                continue
            position, skipped = start + len(wanted), 0
            yield letters[start][1], letters[position - 1][1] + 1

    def _literal_spans(self) -> list[tuple[int, int]] | None:
        """The quick way, for a text that is just its words with at most two characters between them."""
        spans, end, find = [], 0, self.text.find
        for form in map(itemgetter(0), self.words):
            start = find(form, end)
            if not 0 <= start - end <= 2 or not form:
                return None
            end = start + len(form)
            spans.append((start, end))
        return spans

    def value(self, name: str) -> str:
        return self.id if field_name(name) == "id" else self.metadata.get(field_name(name), "")

    def label(self, name: str) -> str | None:
        """The field's value, unless it is unknown, doubtful or (for a place) a region."""
        value, name = self.value(name), field_name(name)
        if value.startswith("[") and value.endswith("]"):  # supplied by an editor
            value = value[1:-1].strip()
        if is_unknown(value) or is_doubtful(value, name) or (name == "place" and is_region(value)):
            return None
        return value

    @cached_property
    def date(self) -> Date | None:
        """From `year` if that is filled in, since an editor has settled it, or else from `date`."""
        try:
            return parse_date(self.value("year")) or parse_date(self.value("date"))
        except InputError as error:
            raise self._error(str(error)) from None

    @cached_property
    def position(self) -> Position | None:
        lat, lon = self.value("lat"), self.value("lon")
        if is_unknown(lat) or is_unknown(lon) or is_doubtful(self.value("place"), "place"):
            return None
        position = Position(self._degrees("lat", lat, 90), self._degrees("lon", lon, 180))
        return position if any(position) else None  # exports write 0, 0 for "missing"

    def with_metadata(self, metadata: Mapping[str, str], origin: str) -> "Document":
        given = {name: value for name, value in metadata.items() if value}
        overruled = ("date", "year") if given.keys() & {"date", "year"} else ()
        own = {name: value for name, value in self.metadata.items() if name not in overruled}
        return replace(self, metadata={**metadata, **own, **given}, origin=origin)

    def _degrees(self, name: str, value: str, limit: int) -> float:
        try:
            degrees = float(value.replace(",", ".").replace("−", "-").strip("'°"))
        except ValueError:
            degrees = float("nan")
        if not -limit <= degrees <= limit:
            raise self._error(f"{name} is {value!r}. Give decimal degrees from -{limit} to {limit}, like 51.05.")
        return degrees

    def _error(self, message: str) -> InputError:
        return InputError(f"{self.origin or self.id}: {message}")
