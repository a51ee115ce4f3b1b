"""Kloeke codes, which number the places of the Low Countries: E109p is Amsterdam, and E609r the region around it."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from varkit.corpus.document import Document
from varkit.corpus.labels import field_name, is_unknown
from varkit.errors import InputError, counted, some
from varkit.formats.tables.rows import Row, read_table
from varkit.progress import notes

REGION_OFFSET = 500
CHARTER_CODE = re.compile(r"(?P<kloeke>[A-Z]\d{3}[a-z])(?P<year>\d{3})\d{1,3}[a-z]?")

_CODE = re.compile(r"([A-Z]) ?(\d{1,3}) ?([A-Z]?)", re.IGNORECASE)
_DEGREES = re.compile(r"-?\d+(?:[.,]\d+)?")
_COLUMNS = {"code": "kloeke", "plaatsnaam": "place", "coordinates": "point"}


class _KloekePlace(NamedTuple):
    name: str
    lat: str
    lon: str


def code_fields(name: str) -> dict[str, str]:
    """What a charter's code tells, if `name` is one: E109p39509 is the ninth from E109p of 1395."""
    code = CHARTER_CODE.fullmatch(name)
    return {"kloeke": code["kloeke"], "year": f"1{code['year']}"} if code else {}


def with_kloeke_places(documents: Sequence[Document], table: Path | None, encoding: str) -> list[Document]:
    """With a place for each that has a code: the table's, or else the code itself. A place that is named stays."""
    codes = [_code(d.value("kloeke")) or (_likely_code(d) if table else "") for d in documents]
    places = _places(table, encoding) if table else {}
    own = {code: _town(code, places) for code in codes if code}
    if table and (unknown := [code for code, town in own.items() if town not in places]):
        notes.warning(f"{table} lacks {counted(len(unknown), 'code')}, so each is its own label: {some(unknown)}.")
    namesakes = defaultdict(set)
    for town in places.keys() & own.values():
        namesakes[places[town].name].add(places[town])

    def fields(code: str) -> dict[str, str]:
        if not (place := places.get(own[code])):
            return {"place": code}
        name = place.name if len(namesakes[place.name]) == 1 else f"{place.name} ({own[code]})"
        return {"place": "region " * code.endswith("r") + name, "lat": place.lat, "lon": place.lon}

    return [_with_fields(d, code, fields(code)) if code else d for d, code in zip(documents, codes, strict=True)]


def _likely_code(document: Document) -> str:
    """A code may stand for the place, or in the name of a charter's file."""
    return _code(document.value("place") or code_fields(document.id).get("kloeke", ""))


def _with_fields(document: Document, code: str, fields: dict[str, str]) -> Document:
    given = {name: value for name in fields if (value := document.value(name))}
    if _code(given.get("place", "")):
        del given["place"]
    return replace(document, metadata={**document.metadata, "kloeke": code, **fields, **given})


def _code(written: str) -> str:
    """`e 109` is E109p."""
    code = _CODE.fullmatch(written)
    return f"{code[1].upper()}{int(code[2]):03}{code[3].lower() or 'p'}" if code else ""


def _town(code: str, places: dict[str, _KloekePlace]) -> str:
    if code in places or not code.endswith("r"):
        return code
    return f"{code[0]}{int(code[1:4]) % REGION_OFFSET:03}p"


def _places(path: Path, encoding: str) -> dict[str, _KloekePlace]:
    def column(header: str) -> str:
        return _COLUMNS.get(field_name(header), field_name(header))

    rows = read_table(path, [{"kloeke", "place"}], column, encoding, "--metadata-encoding")
    return {_code(row.cells["kloeke"]): _place(row) for row in rows if row.cells["place"]}


def _place(row: Row) -> _KloekePlace:
    """Coordinates are in `lat` and `lon`, or together in `point`."""
    point = row.cells.get("point", "")
    if is_unknown(point):
        return _KloekePlace(row.cells["place"], row.cells.get("lat", ""), row.cells.get("lon", ""))
    degrees = _DEGREES.findall(point.replace(",", " ") if "." in point else point)
    if len(degrees) != 2:
        raise InputError(f"{row.origin}: the point is {point!r}. Give latitude and longitude, like 52.37, 4.92.")
    return _KloekePlace(row.cells["place"], *(reversed(degrees) if point.upper().startswith("POINT") else degrees))
