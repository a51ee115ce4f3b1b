"""Dates as editors write them, read as intervals of years.

The year is taken as written: no style (Easter, Christmas) is guessed and no calendar converted.
"""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from varkit.corpus.labels import is_unknown
from varkit.errors import InputError

CIRCA_YEARS = 5
LATEST_YEAR = 2100
MAX_LENGTH = 100

# Beginnings of month names in English, Dutch, German, French, Latin and the Scandinavian languages.
_MONTHS = (
    "[ij]an|jaen", "fe[bv]", "ma(?:r|art|erz)|mrt", "a[pv]r", "ma[yij]|me[iy]", "[ij]ui?n",
    "[ij]ui?l", "aug|aout", "sep", "o[ck]t", "nov", "de[czs]",
)  # fmt: skip
_DAYS_IN_MONTH = (31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31)

_YEAR = r"(?P<year>\d{3,4})"
_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th|er|e)?"
_MONTH = rf"(?P<month>(?:{'|'.join(_MONTHS)})[a-z]*)"
_GAP = r"(?: of |[ ,./-]+)"
_CLOCK = r"(?:[ t]\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]m|z|[+-]\d\d:?\d\d)?)?"
_CIRCA = re.compile(r"^(?:circa|ca|c|about|around|um|omstreeks|omstr|rond|vers|~|±)\.? ?(?=\d)|(?:~| ca?\.?| circa)$")
_STYLE = re.compile(r",? (?:[no]\. ?st?\.?|[no]s|new style|old style)$")
_ILLEGIBLE = re.compile(r"(\d{3})[?x_]|(\d\d)[?x_]{2}")
_OPEN_ENDED = re.compile(r"(?:before|after|ante|post|voor|vor|nach|na|avant|apres|<|>) ?(?=\d)")
_CENTURY = re.compile(
    # A part of a century is read as the whole, which is sure to hold it.
    r"(?:(?:early|mid|late|begin|midden|einde?|anfang|mitte|ende|\S+ (?:half|helft|halfte|quarter|kwart))"
    r"(?: of the| van de| des)?[ -])?"
    r"(\d\d?)(?:st|nd|rd|th|[sd]?[td]?e|eme|\.)?[ -]?(?:century|cent|c|eeuw|jh|jhd|jahrhundert|siecle)\.?"
)
_ROMAN = "i ii iii iv v vi vii viii ix x xi xii xiii xiv xv xvi xvii xviii xix xx"
_SAECULUM = re.compile(r"s(?:aec)?\.? ?([xvi]+)(?:\.? ?(?:in|med|ex|[12]|[1-4]/[234])\.?)?(?:[/-]([xvi]+))?\.?")
_SPAN = re.compile(r"(\d{3,4}) ?([-/x]|to|tot|bis|or|of|oder) ?(\d{1,4})")
_CALENDAR_DAYS = [
    re.compile(pattern + _CLOCK)
    for pattern in (
        rf"{_YEAR}[ ./-](?P<month>\d\d?)[ ./-]{_DAY}",
        rf"{_DAY}[./-] ?(?P<month>\d\d?)[./-] ?{_YEAR}",
        rf"(?P<month>\d\d?)[./-](?P<day>\d\d?)[./-]{_YEAR}",  # the year is the same in either order
        rf"(?:{_DAY}{_GAP})?{_MONTH}{_GAP}{_YEAR}",
        rf"{_MONTH}{_GAP}{_DAY}{_GAP}{_YEAR}",
        rf"{_YEAR}{_GAP}{_MONTH}(?:{_GAP}{_DAY})?",
    )
]


@dataclass(frozen=True)
class Date:
    """The years from `first` to `last`, both included, and the text they were read from."""

    source: str
    first: int
    last: int
    doubtful: bool = False

    @property
    def year(self) -> int:
        return (self.first + self.last) // 2


class Period(NamedTuple):
    name: str
    first: int
    last: int


def period(year: int, length: int) -> Period:
    """Decades run from 1350 to 1359, but centuries and their parts from 1301 to 1400."""
    offset = 1 if length >= 25 else 0
    first = (year - offset) // length * length + offset
    return Period(f"{first}-{first + length - 1}" if length > 1 else str(year), first, first + length - 1)


def periods_of(years: Sequence[int | None], most: int = 12) -> tuple[list[str | None], list[str]]:
    """Each year's period, and all periods from the first to the last: the shortest of which `most` are enough."""
    known = [year for year in years if year is not None]
    if not known:
        return [None] * len(years), []
    length = next((n for n in (1, 5, 10, 25, 50, 100) if max(known) - min(known) < (most - 1) * n), 500)
    every = dict.fromkeys(period(year, length).name for year in range(min(known), max(known) + 1))
    return [None if year is None else period(year, length).name for year in years], list(every)


def parse_date(source: str | int) -> Date | None:
    """None where the source gives no bounds: `unknown`, `s.d.`, `before 1350`."""
    return _parsed(str(source))


@lru_cache(4096)
def _parsed(source: str) -> Date | None:
    if is_unknown(source):
        return None
    plain = _plain(source[: MAX_LENGTH + 1])
    if _OPEN_ENDED.match(plain):
        return None
    if illegible := _ILLEGIBLE.fullmatch(plain):
        digits = illegible[1] or illegible[2]
        return Date(source, int(digits.ljust(4, "0")), int(digits.ljust(4, "9")), doubtful=True)
    text, circa = _CIRCA.subn("", _STYLE.sub("", plain.replace("?", "").strip()))
    years = _years(text) if len(source) <= MAX_LENGTH else None
    if years is None or not 0 < years[0] <= years[1] <= LATEST_YEAR:
        raise InputError(
            f"cannot read the date {source[:MAX_LENGTH]!r}. Write it like 1350, 1350/51, ca. 1350, "
            "1340-1360, 1393-05-14, 14 May 1393 or 14th century, or leave it empty."
        )
    margin = CIRCA_YEARS if circa else 0
    return Date(source, years[0] - margin, years[1] + margin, doubtful="?" in plain or bool(circa))


def _plain(source: str) -> str:
    letters = (c for c in unicodedata.normalize("NFKD", source.lower()) if not unicodedata.combining(c))
    text = re.sub(r"[‐-―−]", "-", "".join(letters))
    return " ".join(re.sub(r"[\[\]()'’]", "", text).split())


def _years(text: str) -> tuple[int, int] | None:
    # A spreadsheet may have made a number of the year: 1350.0, 1,350.
    if number := re.fullmatch(r"(\d{3,4}|[12][ ,.]\d{3})(?:[.,]00?)?\.?", text):
        year = int(re.sub(r"\D", "", number[1]))
        return year, year
    if decade := re.fullmatch(r"(\d{2,3}0)s", text):
        year = int(decade[1])
        return year, year + (9 if year % 100 else 99)
    if century := _CENTURY.fullmatch(text):
        return int(century[1]) * 100 - 99, int(century[1]) * 100
    if (saeculum := _SAECULUM.fullmatch(text)) and {saeculum[1], saeculum[2] or "i"} <= set(numerals := _ROMAN.split()):
        return numerals.index(saeculum[1]) * 100 + 1, numerals.index(saeculum[2] or saeculum[1]) * 100 + 100
    if catalogued := re.fullmatch(r"(\d{4})(?:-(?:0\d|1[0-2])-00|(?:0\d|1[0-2])(?:[0-2]\d|3[01]))", text):
        return int(catalogued[1]), int(catalogued[1])
    if span := _SPAN.fullmatch(text):
        return _span(*span.groups())
    for pattern in _CALENDAR_DAYS:
        if (day := pattern.fullmatch(text)) and _exists(int(day["year"]), day["month"], int(day["day"] or 1)):
            return int(day["year"]), int(day["year"])
    return None


def _span(start: str, mark: str, end: str) -> tuple[int, int] | None:
    first = int(start)
    last = int(start[: max(0, len(start) - len(end))] + end)
    if mark == "-" and len(end) <= 2 and 1 <= int(end) <= 12:
        if last > first:
            raise InputError(
                f"the date '{start}-{end}' may be a month or a span of years. Write {first} or {first}-{last}."
            )
        return first, first
    if last < first and len(end) < len(start):
        last += 10 ** len(end)  # 1399/00
        if last - first > 20:
            return None
    return first, last


def _exists(year: int, month: str, day: int) -> bool:
    named = (number for number, names in enumerate(_MONTHS, 1) if re.match(names, month))
    number = int(month) if month.isdigit() else next(named)
    if (number, day) == (2, 29):
        # Julian leap years; in the Easter and Annunciation styles February still has the year before.
        return year % 4 in (0, 3)
    return 1 <= number <= 12 and 1 <= day <= _DAYS_IN_MONTH[number - 1]
