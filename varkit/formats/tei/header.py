"""When, where and by whom a text was written, from its `<teiHeader>`."""

import re
from collections.abc import Iterable, Iterator
from xml.etree.ElementTree import Element

from varkit.corpus.labels import clean
from varkit.formats.tei.elements import FIELD

MAX_GLYPH = 100  # characters: a longer mapping is a description, which each <g> would repeat
LAST_OLD_PRINT = 1800  # a later imprint is that of an edition, and says nothing of the text

_DATES = (".//origDate", ".//origin//date", ".//correspAction[@type='sent']/date", ".//creation//date")
_PLACES = (
    ".//origPlace", ".//origin//placeName", ".//origin//settlement", ".//correspAction[@type='sent']/placeName",
    ".//correspAction[@type='sent']/settlement", ".//creation//placeName", ".//creation//settlement",
    ".//creation//name[@type='place']", ".//creation//rs[@type='city']",
)  # fmt: skip
_IMPRINTED = re.compile(
    r"^\W*(?:(?:im)?printed |gh?edruc?kt |imprim[eé] )?(?:at|in|te|tot|zu|[aà]) |[\[\]]", re.IGNORECASE
)
_LATER_HISTORY = ("bindingDesc", "additions", "provenance", "acquisition", "decoDesc", "accMat")


def metadata_of(header: Element) -> dict[str, str]:
    for element in header.iter():
        if element.tag in _LATER_HISTORY:
            element.clear()
    listed, (printed, printed_at) = _interp_fields(header), _imprint(header)
    dates, places = (_first_found(header, paths) for paths in (_DATES, _PLACES))
    years = [listed.get(f"witnessYear_{end}", "") for end in ("from", "to")]
    position = next((_text(geo).replace(",", " ").split() for place in places for geo in place.iter("geo")), [])
    found = {
        "title": _text(header.find(".//titleStmt/title")),
        "author": _text(header.find(".//titleStmt/author")) or _text(header.find(".//msItem/author")),
        "date": _date(dates) or _span(years) or printed,
        "place": " or ".join(_distinct(map(_place, places))) or listed.get("localization_place") or printed_at,
    }
    if len(position) == 2:
        found["lat"], found["lon"] = position
    found |= {note.get("n", ""): _text(note) for note in header.findall(f".//notesStmt/note[@type='{FIELD}']")}
    return {name: value for name, value in found.items() if value}


def _first_found(header: Element, paths: Iterable[str]) -> list[Element]:
    """The elements on the first path that has any, each once."""
    return list(dict.fromkeys(next(filter(None, map(header.findall, paths)), [])))


def _text(element: Element | None) -> str:
    return "" if element is None else clean("".join(_words(element)))


def _words(element: Element) -> Iterator[str]:
    waiting: list[Element | str] = [element]
    while waiting:
        if isinstance(item := waiting.pop(), str):
            yield item
        elif item is element or item.tag not in ("note", "geo"):
            yield item.text or ""
            waiting += [part for child in reversed(item) for part in (child.tail or "", child)]


def _distinct(values: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(filter(None, values)))


def _date(elements: list[Element]) -> str:
    """Several dates, such as those of a manuscript's parts, make one span."""
    bounds = [bound for element in elements for bound in _bounds(element)]
    if len(bounds) == 1 and re.fullmatch(r"\d{4}-\d\d-\d\d", bounds[0]):
        return bounds[0]
    if bounds or not elements:
        return _span(bounds) or " to ".join(bounds)
    limits = [f"after {elements[0].get('notBefore', '')[:4]}", f"before {elements[0].get('notAfter', '')[:4]}"]
    return next((limit for limit in limits if limit[-1].isdigit()), _text(elements[0]))


def _bounds(element: Element) -> list[str]:
    given = {name.partition("-")[0]: value.strip() for name, value in reversed(element.attrib.items())}
    first, last = given.get("notBefore") or given.get("from"), given.get("notAfter") or given.get("to")
    exact = given.get("when") or given.get("value")
    return [exact] if exact else [first, last] if first and last else []


def _span(bounds: Iterable[str]) -> str:
    years = [int(year[0]) for bound in bounds if (year := re.match(r"\d{3,4}", bound))]
    return "-".join(_distinct(map(str, [min(years), max(years)]))) if years else ""


def _place(element: Element) -> str:
    town = next((one for tag in ("settlement", "placeName") for one in element.iter(tag)), None)
    area = next((one for tag in ("region", "country") for one in element.iter(tag)), None)
    is_area = town is None and area is not None and _text(area) in _text(element)[: len(_text(area))]
    name = f"region {_text(area)}" if is_area else _text(element if town is None else town)
    is_doubted = any(one.get("cert") in ("low", "medium", "unknown") for one in element.iter())
    return name + "?" * (is_doubted and bool(name))


def _interp_fields(header: Element) -> dict[str, str]:
    """Fields in `<interpGrp>`, as the Dutch Language Institute has them. Level 1 is the text, and 2 its collection."""
    groups = ((group.get("type", ""), group.find("interp")) for group in header.iter("interpGrp"))
    return {name.replace("Level1", ""): one.get("value") or _text(one) for name, one in groups if one is not None}


def _imprint(header: Element) -> tuple[str, str]:
    """The year and place of an old print that is the source."""
    for parent in _first_found(header, [".//sourceDesc//*"]):
        if parent.tag in ("publicationStmt", "imprint", "docImprint", "bibl"):
            dates = (date.get("when") or _text(date) for date in parent if date.tag in ("date", "docDate"))
            year = re.search(r"\b1\d{3}\b", " ".join(dates))
            if year and int(year[0]) <= LAST_OLD_PRINT:
                place = parent.find("pubPlace")
                return year[0], "" if place is None else _IMPRINTED.sub("", _place(place)).strip(" :,;.")
    return "", ""


def glyphs_of(header: Element) -> dict[str, str]:
    """The characters that the header gives for each `<g ref>`."""
    glyphs = {}
    for glyph in [*header.iter("char"), *header.iter("glyph")]:
        mappings = sorted(glyph.iter("mapping"), key=lambda one: one.get("type", "").upper() == "PUA")
        if letters := next((text for text in map(_text, mappings) if 0 < len(text) <= MAX_GLYPH), ""):
            code = re.fullmatch(r"U\+((?:10|0)?[0-9A-Fa-f]{4})", letters)
            glyphs[glyph.get("xml:id", "")] = chr(int(code[1], 16)) if code else letters
    return {
        name: letters for name, letters in glyphs.items() if min(letters) >= " " and not "\ud800" <= letters <= "\udfff"
    }
