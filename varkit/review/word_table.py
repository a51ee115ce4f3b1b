"""A document's words as rows of numbers: what the models made of each, and what the editor has chosen for it."""

import json
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from varkit.arrays import Array, distinct, picked
from varkit.corpus.tokens import fold, is_word
from varkit.storage.records import parsed_json

# The stored columns. Those from FORM to UPOS number strings, and chances are in thousandths. AS_WRITTEN is the chance
# that the form itself is right.
START, END, FORM, NORM, TAG, LEMMA, SEMANTIC, UPOS, NORM_CHANCE, AS_WRITTEN, TAG_CHANCE, FLAGS = range(STORED := 12)
STRINGS, VALUES = slice(FORM, UPOS + 1), slice(NORM, SEMANTIC + 1)
# The editor's four values, and the last step that touched the word.
CHOSEN, STEP, COLUMNS = slice(STORED, STORED + 4), STORED + 4, STORED + 5
NOTHING, KEPT = -1, -2  # among those values: no choice, and the form as it is written
IS_WORD, IS_MODERN, OWN_NORM, OWN_TAG = 1, 2, 4, 8  # flags; the last two for what the file itself has
SURE = 1000

Layers = Mapping[str, Sequence[Any] | Array]


class Strings:
    """Numbers for all the strings of a project. The empty one is 0."""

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

    def numbers(self, texts: Sequence[str]) -> Array:
        known = {text: self.number(text) for text in dict.fromkeys(texts)}
        return np.fromiter(map(known.__getitem__, texts), np.int32, len(texts))


def rows_for(strings: Strings, forms: Sequence[str], spans: Array, layers: Layers) -> Array:
    """`layers` are named as the columns are, in lower case, and any may be missing. Chances are from 0 to 1."""
    rows = _undecided(len(forms))
    rows[:, :FORM], rows[:, FORM] = spans, strings.numbers(forms)
    for column, name in enumerate(("norm", "tag", "lemma", "semantic", "upos"), NORM):
        rows[:, column] = strings.numbers(list(layers[name])) if name in layers else 0
    for column, name in enumerate(("norm_chance", "as_written", "tag_chance"), NORM_CHANCE):
        rows[:, column] = np.rint(np.array(layers.get(name, 0), float) * SURE)
    used, places = distinct(rows[:, FORM])
    rows[:, FLAGS] = np.array(list(map(is_word, picked(strings.texts, used))), bool)[places] + layers.get("flags", 0)
    return rows


def _undecided(count: int) -> Array:
    rows = np.zeros((count, COLUMNS), np.int32, order="F")
    rows[:, CHOSEN] = NOTHING
    return rows


def packed(rows: Array, strings: Strings) -> tuple[str, bytes]:
    """The strings that they use, and the stored columns, one after the other."""
    stored = rows[:, :STORED].copy()
    used, places = np.unique(stored[:, STRINGS], return_inverse=True)
    stored[:, STRINGS] = places.reshape(len(rows), -1) if len(rows) else 0
    return json.dumps(picked(strings.texts, used)), zlib.compress(stored.T.astype("<i4").tobytes(), 1)


def unpacked(texts: str, columns: bytes, strings: Strings, characters: int) -> Array:
    """Raises unless they are words of a text of so many characters."""
    unpacker = zlib.decompressobj()
    stored = np.frombuffer(unpacker.decompress(columns, 4 * STORED * (2 * characters + 100)), "<i4")
    stored = stored.reshape(STORED, -1).T
    starts, ends = stored[:, START], stored[:, END]
    is_within = stored.min(initial=0) == 0 and (starts <= ends).all() and ends.max(initial=0) <= characters
    if not (
        unpacker.eof
        and is_within
        and (np.diff(starts) >= 0).all()
        and stored[:, NORM_CHANCE:].max(initial=0) < 2 * SURE
    ):
        raise ValueError("the words of a document do not fit its text")
    rows = _undecided(len(stored))
    rows[:, :STORED] = stored
    rows[:, STRINGS] = strings.numbers(parsed_json(texts, list[str]))[stored[:, STRINGS]]
    return rows


@dataclass(eq=False)
class Sheet:
    """`rows` are in the text's order. Tokens that were given are never merged or split."""

    name: str
    text: str
    rows: Array
    is_tokenised: bool = False
    file: int = 0

    def __post_init__(self) -> None:
        self._make_room(len(self.rows))

    def _make_room(self, size: int) -> None:
        """Each column lies in one piece, so that it is searched without a copy, and has room for the next splits."""
        self._room = np.empty((size + size // 100 + 10, COLUMNS), np.int32, order="F")
        self._room[: len(self.rows)] = self.rows
        self.rows = self._room[: len(self.rows)]

    def at(self, places: slice | Array) -> Array:
        """These rows. Taking them column by column is quicker than `rows[places]`."""
        return self.rows[places] if isinstance(places, slice) else self._room.T.take(places, axis=1).T

    def find(self, spans: Array) -> Array:
        """The row of each, or -1 if it is no word."""
        if not len(self.rows):
            return np.full(len(spans), -1)
        starts, ends = self.rows[:, START], self.rows[:, END]
        places = starts[:-1].searchsorted(spans[:, 0].astype(np.int32))
        places[(starts[places] != spans[:, 0]) | (ends[places] != spans[:, 1])] = -1
        return places

    def overlapping(self, start: int, end: int) -> slice:
        first = self.rows[:, END].searchsorted(np.int32(start), "right")
        return slice(int(first), int(self.rows[:, START].searchsorted(np.int32(end))))

    def exchange(self, old: Array, new: Array) -> None:
        """Each is some rows. Unless they are of the same words, they are in order."""
        places = self.find(old[:, :FORM])
        if np.array_equal(old[:, :FORM], new[:, :FORM]):
            self.rows[places] = new
            return
        # Only the stretch that changes is sorted.
        edges = np.concatenate([old, new])
        stretch = self.overlapping(int(edges[:, START].min()), int(edges[:, END].max()))
        middle = np.concatenate([np.delete(self.rows[stretch], places - stretch.start, axis=0), new])
        self._put(stretch, middle[np.argsort(middle[:, START], kind="stable")])

    def _put(self, stretch: slice, new: Array) -> None:
        """Moving the rest within spare room is several times as fast as making a long array anew."""
        old_size, end = len(self.rows), stretch.start + len(new)
        if (size := old_size + end - stretch.stop) > len(self._room):
            self._make_room(size)
        for column in self._room.T:
            column.data[end:size] = column.data[stretch.stop : old_size]
        self._room[stretch.start : end], self.rows = new, self._room[:size]
