"""A document's tokens as an integer table: the models' readings, and the editor's choices."""

import json
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from varkit.arrays import Array, distinct, picked
from varkit.corpus.tokens import fold, is_word
from varkit.storage.records import parsed_json

NOTHING, KEPT = -1, -2  # among the chosen values: no choice, and the form as it is written
SURE = 1000  # probabilities are in thousandths
NUMERIC_LAYERS = ("norm_chance", "as_written", "tag_chance")  # the probabilities, as a project file names them

Layers = Mapping[str, Sequence[Any] | Array]


class Flag:
    """The bits of `Column.FLAGS`. The last two are for what the file itself has."""

    IS_WORD, IS_MODERN, OWN_NORM, OWN_TAG = 1, 2, 4, 8


class Column:
    """Those up to FLAGS are stored. AS_WRITTEN is the probability that the form needs no change. CHOSEN are the
    editor's four values, and STEP is the last step that touched the token."""

    START, END, FORM, NORM, TAG, LEMMA, SEMANTIC, UPOS, NORM_PROBABILITY, AS_WRITTEN, TAG_PROBABILITY, FLAGS = range(12)
    STORED, CHOSEN, STEP, COUNT = 12, slice(12, 16), 16, 17
    SPAN, STRINGS, VALUES = slice(START, END + 1), slice(FORM, UPOS + 1), slice(NORM, SEMANTIC + 1)


class StringTable:
    """Interns all the strings of a project. The empty one is 0."""

    def __init__(self) -> None:
        self.texts, self._numbers, self._folds = [""], {"": 0}, np.zeros(1024, np.int32)

    def __getitem__(self, number: int) -> str:
        return self.texts[number]

    def __len__(self) -> int:
        return len(self.texts)

    @property
    def folds(self) -> Array:
        """For each, the number of its folded form."""
        return self._folds[: len(self.texts)]

    def number(self, text: str) -> int:
        if (number := self._numbers.get(text)) is None:
            number = self._numbers[text] = len(self.texts)
            self.texts.append(text)
            if number == len(self._folds):
                self._folds = np.concatenate([self._folds, self._folds])
            folded = self.number(" ".join(fold(text).split()) or text)
            self._folds[number] = folded
        return number

    def folded_number(self, text: str) -> int:
        number = self.number(text)  # first, since it may replace `_folds`
        return int(self._folds[number])

    def numbers(self, texts: Sequence[str]) -> Array:
        known = {text: self.number(text) for text in dict.fromkeys(texts)}
        return np.fromiter(map(known.__getitem__, texts), np.int32, len(texts))


def rows_for(strings: StringTable, forms: Sequence[str], spans: Array, layers: Layers) -> Array:
    """Returns (tokens, columns). Any layer may be missing, and its probabilities are from 0 to 1."""
    rows = _undecided(len(forms))
    rows[:, Column.SPAN], rows[:, Column.FORM] = spans, strings.numbers(forms)
    for column, name in enumerate(("norm", "tag", "lemma", "semantic", "upos"), Column.NORM):
        rows[:, column] = strings.numbers(list(layers[name])) if name in layers else 0
    for column, name in enumerate(NUMERIC_LAYERS, Column.NORM_PROBABILITY):
        rows[:, column] = np.rint(np.array(layers.get(name, 0), float) * SURE)
    used, places = distinct(rows[:, Column.FORM])
    are_words = np.array(list(map(is_word, picked(strings.texts, used))), bool)
    rows[:, Column.FLAGS] = are_words[places] + layers.get("flags", 0)
    return rows


def _undecided(count: int) -> Array:
    rows = np.zeros((count, Column.COUNT), np.int32, order="F")
    rows[:, Column.CHOSEN] = NOTHING
    return rows


def pack_rows(rows: Array, strings: StringTable) -> tuple[str, bytes]:
    """The strings that they use as JSON, and the stored columns, compressed."""
    stored = rows[:, : Column.STORED].copy()
    used, places = np.unique(stored[:, Column.STRINGS], return_inverse=True)
    stored[:, Column.STRINGS] = places.reshape(len(rows), -1) if len(rows) else 0
    return json.dumps(picked(strings.texts, used)), zlib.compress(stored.T.astype("<i4").tobytes(), 1)


def unpack_rows(texts: str, columns: bytes, strings: StringTable, characters: int) -> Array:
    """Raises unless they are words of a text of so many characters."""
    unpacker = zlib.decompressobj()
    stored = np.frombuffer(unpacker.decompress(columns, 4 * Column.STORED * (2 * characters + 100)), "<i4")
    stored = stored.reshape(Column.STORED, -1).T
    starts, ends = stored[:, Column.START], stored[:, Column.END]
    is_within = stored.min(initial=0) == 0 and (starts <= ends).all() and ends.max(initial=0) <= characters
    is_ordered, greatest = (np.diff(starts) >= 0).all(), stored[:, Column.NORM_PROBABILITY :].max(initial=0)
    if not (unpacker.eof and is_within and is_ordered and greatest < 2 * SURE):
        raise ValueError("the words of a document do not fit its text")
    rows = _undecided(len(stored))
    rows[:, : Column.STORED] = stored
    rows[:, Column.STRINGS] = strings.numbers(parsed_json(texts, list[str]))[stored[:, Column.STRINGS]]
    return rows


@dataclass(eq=False)
class TokenTable:
    """`rows` (tokens, columns) are in the text's order. Tokens that were given are never merged or split."""

    name: str
    text: str
    rows: Array
    is_tokenised: bool = False
    file: int = 0

    def __post_init__(self) -> None:
        self._reserve(len(self.rows))

    def _reserve(self, size: int) -> None:
        """Column-major, so that a column is searched without a copy, and with spare capacity for splits."""
        self._buffer = np.empty((size + size // 100 + 10, Column.COUNT), np.int32, order="F")
        self._buffer[: len(self.rows)] = self.rows
        self.rows = self._buffer[: len(self.rows)]

    def at(self, places: slice | Array) -> Array:
        """These rows. Taking them column by column is quicker than `rows[places]`."""
        return self.rows[places] if isinstance(places, slice) else self._buffer.T.take(places, axis=1).T

    def find(self, spans: Array) -> Array:
        """The row of each, or -1 if it is no word."""
        if not len(self.rows):
            return np.full(len(spans), -1)
        starts, ends = self.rows[:, Column.START], self.rows[:, Column.END]
        places = starts[:-1].searchsorted(spans[:, 0].astype(np.int32))
        places[(starts[places] != spans[:, 0]) | (ends[places] != spans[:, 1])] = -1
        return places

    def overlapping(self, start: int, end: int) -> slice:
        first = self.rows[:, Column.END].searchsorted(np.int32(start), "right")
        return slice(int(first), int(self.rows[:, Column.START].searchsorted(np.int32(end))))

    def replace_rows(self, old: Array, new: Array) -> None:
        """Each is some rows. Unless they are of the same words, they are in order."""
        places = self.find(old[:, Column.SPAN])
        if np.array_equal(old[:, Column.SPAN], new[:, Column.SPAN]):
            self.rows[places] = new
            return
        # Only the stretch that changes is sorted.
        edges = np.concatenate([old, new])
        stretch = self.overlapping(int(edges[:, Column.START].min()), int(edges[:, Column.END].max()))
        middle = np.concatenate([np.delete(self.rows[stretch], places - stretch.start, axis=0), new])
        self._put(stretch, middle[np.argsort(middle[:, Column.START], kind="stable")])

    def _put(self, stretch: slice, new: Array) -> None:
        """Moving the rest within spare capacity is several times as fast as making a long array anew."""
        old_size, end = len(self.rows), stretch.start + len(new)
        if (size := old_size + end - stretch.stop) > len(self._buffer):
            self._reserve(size)
        for column in self._buffer.T:
            column.data[end:size] = column.data[stretch.stop : old_size]
        self._buffer[stretch.start : end], self.rows = new, self._buffer[:size]
