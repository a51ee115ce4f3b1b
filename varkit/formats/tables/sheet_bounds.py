"""Measuring a spreadsheet before Calamine reads it.

Calamine lays a sheet out as a full rectangle and spells out every repetition, so that a file of a few hundred bytes
can ask for more memory than there is, which ends the process.
"""

import io
import re
import zipfile
from collections import Counter
from functools import lru_cache
from xml.parsers import expat

from varkit.errors import InputError
from varkit.formats.archive import MAX_UNPACKED_BYTES, Archive
from varkit.formats.markup import local_name

MAX_CELLS = 20_000_000

_PARTS = re.compile(r"mimetype|content\.xml|META-INF/manifest\.xml|(xl/|_rels/).*\.(xml|rels)", re.IGNORECASE)
_ODS_CELLS = ("table-cell", "covered-table-cell")


def checked_copy(archive: Archive) -> io.BytesIO:
    """Only the parts that were measured, so that Calamine cannot find others, or unpack them differently."""
    copy, sizes = io.BytesIO(), _SizeCheck(archive)
    with zipfile.ZipFile(copy, "w") as packed:
        for name in filter(_PARTS.fullmatch, archive.names):
            content = archive.read(name)
            if name != "mimetype":
                sizes.add(name, content)
            packed.writestr(name, content)
    sizes.check_text()
    copy.seek(0)
    return copy


class _SizeCheck:
    def __init__(self, archive: Archive) -> None:
        self.archive = archive
        self.cells = self.characters = 0  # of the sheets that are done, and of all repetitions
        self.height = self.width = self.row = self.column = 0
        self.rows_repeated = self.columns_repeated = 1
        self.is_filled = self.is_shared = False
        self.began = 0  # the byte at which the open cell or string starts
        self.string_sizes: list[int] = []
        self.string_uses: Counter[str] = Counter()
        self.value: list[str] = []

    def add(self, name: str, content: bytes) -> None:
        def refuse_doctype(*_: object) -> None:
            if name != "META-INF/manifest.xml":  # where older programs name a DTD, which is not read
                raise ValueError

        def refuse_entity(*_: object) -> None:
            raise ValueError

        self.size, self.parser = len(content), expat.ParserCreate("utf-8")
        self.parser.StartDoctypeDeclHandler, self.parser.EntityDeclHandler = refuse_doctype, refuse_entity
        handlers = (self._start_ods, self._end_ods) if name.lower() == "content.xml" else (self._start, self._end)
        self.parser.StartElementHandler, self.parser.EndElementHandler = handlers
        try:
            self.parser.Parse(content, True)
        except InputError:
            raise
        except (expat.ExpatError, ValueError):
            raise self.archive.damaged(f"{name}, line {self.parser.CurrentLineNumber}, cannot be read") from None
        self._end_sheet()

    def check_text(self) -> None:
        sizes = self.string_sizes
        uses = ((int(use), times) for use, times in self.string_uses.items() if use.isdecimal() and len(use) < 10)
        self._add_text(sum(sizes[number] * times for number, times in uses if number < len(sizes)))

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        tag = local_name(name)
        if tag == "c":
            place = attributes.get("r", "")
            letters = place.rstrip("0123456789")
            self.column = _column_number(letters) if letters else self.column + 1
            self.row = _count(place[len(letters) :] or self.row)
            self.is_shared = attributes.get("t") == "s"
        elif tag in ("v", "is"):
            self._reach(self.row, self.column)
            if self.is_shared:
                self.parser.CharacterDataHandler = self.value.append
        elif tag == "row":
            self.row, self.column = _count(attributes.get("r", self.row + 1)), 0
        elif tag == "si":
            self.began = self.parser.CurrentByteIndex
        elif tag == "sst" and _count(attributes.get("uniqueCount", 0)) > self.size:
            raise ValueError

    def _end(self, name: str) -> None:
        if self.value:
            self.string_uses["".join(self.value).strip()] += 1
            self.value.clear()
            self.parser.CharacterDataHandler = None
        elif local_name(name) == "si":
            self.string_sizes.append(self.parser.CurrentByteIndex - self.began)

    def _start_ods(self, name: str, attributes: dict[str, str]) -> None:
        tag, given = local_name(name), {local_name(key): value for key, value in attributes.items()}
        if tag == "table-row":
            self.rows_repeated, self.column = _count(given.get("number-rows-repeated", 1)), 0
            self.row += self.rows_repeated
        elif tag in _ODS_CELLS:
            self.columns_repeated = _count(given.get("number-columns-repeated", 1))
            self.column += self.columns_repeated
            self.is_filled = any("value" in key or key == "formula" for key in given)
            self.began = self.parser.CurrentByteIndex
        elif tag == "p":
            self.is_filled = True
        elif tag == "s":
            self._add_text(_count(given.get("c", 1)) * self.rows_repeated * self.columns_repeated)

    def _end_ods(self, name: str) -> None:
        # The empty rows and columns that pad a sheet to its greatest size cost nothing.
        if local_name(name) in _ODS_CELLS and self.is_filled:
            self._reach(self.row, self.column)
            self._add_text((self.parser.CurrentByteIndex - self.began) * self.rows_repeated * self.columns_repeated)
        elif local_name(name) == "table":
            self._end_sheet()

    def _reach(self, row: int, column: int) -> None:
        self.height, self.width = max(self.height, row), max(self.width, column)
        if self.cells + self.height * self.width > MAX_CELLS:
            raise InputError(
                f"{self.archive.path}, row {row:,}, column {column:,}: with this cell the sheets span over "
                f"{MAX_CELLS:,} cells. Clear it if it is a stray one, or save the table as CSV."
            )

    def _add_text(self, characters: int) -> None:
        self.characters += characters
        if self.characters > MAX_UNPACKED_BYTES:
            raise InputError(
                f"{self.archive.path}: its cells hold over {MAX_UNPACKED_BYTES >> 20} MB of text. Split the table."
            )

    def _end_sheet(self) -> None:
        self.cells += self.height * self.width
        self.height = self.width = self.row = self.column = 0


@lru_cache(1024)
def _column_number(letters: str) -> int:
    if not (letters.isascii() and letters.isalpha() and len(letters) < 10):
        raise ValueError
    return sum((ord(letter) - ord("@")) * 26**power for power, letter in enumerate(reversed(letters.upper())))


def _count(written: str | int) -> int:
    if (number := int(written)) < 0:
        raise ValueError
    return number
