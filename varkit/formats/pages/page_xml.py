"""PAGE XML, in any version of its schema, with the `custom` tags that Transkribus and eScriptorium add."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from varkit.corpus.document import Document
from varkit.corpus.tokens import BREAK_MARKS, GAP
from varkit.formats.flow import BLOCK, JOIN, LINE
from varkit.formats.input_file import DIPLOMATIC, REGULARISED, InputFile
from varkit.formats.markup import Element
from varkit.formats.pages.blocks import Page

_CUSTOM_TAG = re.compile(r"(?<![\w-])([\w-]+)\s*\{([^{}]*)\}")
_ESCAPE = re.compile(r"\\u(?![dD][89a-fA-F]|00[01])([0-9a-fA-F]{4})")
_UNNUMBERED = float("inf")


class _Replacement(NamedTuple):
    """Transkribus counts in UTF-16. A tag that is `continued` stands on both lines of a broken word."""

    start: int
    end: int
    text: str
    continued: bool


def read(file: InputFile) -> list[Document]:
    page = Page()
    for element in file.markup.tree().outermost("Page"):
        ranks = {name: rank for rank, name in enumerate(dict.fromkeys(_references(element.children("ReadingOrder"))))}
        for region in _regions(element, ranks, page):
            characters, types = _region_text(region, file.reading, page), _types(region)
            if "drop-capital" in types and region.get("id") in ranks and len(characters) == len("A" + LINE):
                characters = characters[0] + JOIN
            page.add(characters + BLOCK * (_cell(region) is not None), types)
    return [page.document(file)]


def _references(members: Iterable[Element]) -> Iterator[str]:
    for member in sorted(members, key=lambda member: _number(member.get("index"))):
        if name := member.get("regionRef"):
            yield name
        yield from _references(member.children())


def _regions(parent: Element, ranks: dict[str, int], page: Page) -> Iterator[Element]:
    """Those that the reading order names come first. One that it does not name stays with the region around it."""
    placed: list[tuple[float, Element]] = []

    def visit(outer: Element, rank: float) -> None:
        inner = [child for child in outer.children() if child.tag.endswith("Region") or child.tag == "TableCell"]
        for region in sorted(inner, key=lambda region: (_cell(region) or (), _index(region))):
            own = ranks.get(region.get("id", ""), rank)
            # The text of a region that holds others only repeats theirs.
            is_holder = any(part is not region for part in region.every("TextRegion"))
            if region.children("TextLine") or not is_holder:
                placed.append((own, region))
            elif page.leaves_out(_types(region), region.all_text()):
                continue
            visit(region, own)

    visit(parent, _UNNUMBERED)
    return (region for _, region in sorted(placed, key=lambda pair: pair[0]))


def _cell(region: Element) -> tuple[float, float] | None:
    """Its row and column."""
    if region.tag == "TableCell":
        return _number(region.get("row")), _number(region.get("col"))
    role = region.find("Roles/TableCellRole")
    return None if role is None else (_number(role.get("rowIndex")), _number(role.get("columnIndex")))


def _region_text(region: Element, reading: str, page: Page) -> str:
    lines, carried = [], None
    for line in sorted(region.children("TextLine"), key=_index):
        text = _own_text(line)
        replacements = sorted(_replacements(line, reading)) if text else []
        first = replacements[0] if replacements else None
        if first and first.start == 0 and first.continued and first.text == carried:
            replacements[0] = first._replace(text="")
        carried = replacements[-1].text if replacements and replacements[-1].continued else None
        lines.append((line, _replace_all(text, replacements) if text.strip() else _text_of_parts(line, "Word", " ")))
    if not any(text.strip() for _, text in lines):
        return "".join(text.strip() + LINE for text in _own_text(region).split("\n"))
    return "".join(text.strip() + LINE for line, text in lines if not page.leaves_out(_types(line), text))


def _own_text(element: Element) -> str:
    """Of several readings, the one with the lowest index is the main one."""
    readings = sorted(element.children("TextEquiv"), key=lambda reading: _number(reading.get("index")))
    texts = (reading.findtext("Unicode") or reading.findtext("PlainText") or "" for reading in readings)
    return next((text for text in texts if text.strip()), "")


def _text_of_parts(element: Element, tag: str, between: str) -> str:
    parts = sorted(element.children(tag), key=_index)
    return between.join(_own_text(part).strip() or _text_of_parts(part, "Glyph", "") for part in parts)


def _replacements(line: Element, reading: str) -> Iterator[_Replacement]:
    for name, given in _custom(line):
        is_struck = name == "textStyle" and given.get("strikethrough") == "true"
        if name == "gap" or (name == "supplied" and reading == DIPLOMATIC):
            text = GAP
        elif name == "abbrev" and reading != DIPLOMATIC:
            text = given.get("expansion", "")
        else:
            text = given.get("correction", "") if name == "sic" and reading == REGULARISED else ""
        start, length = _number(given.get("offset")), _number(given.get("length", "0"))
        if (text or is_struck) and start + length < _UNNUMBERED:
            yield _Replacement(int(start), int(start + length), text, given.get("continued") == "true" and text != GAP)


def _replace_all(text: str, replacements: list[_Replacement]) -> str:
    if not replacements:
        return text
    units = [unit for character in text for unit in ([character, ""] if character > "\uffff" else [character])]
    parts, done, filled = [], 0, len(text.rstrip(" " + BREAK_MARKS).encode("utf-16-le")) // 2
    for start, end, new, continued in replacements:
        if done <= start <= len(units):  # else it overlaps another, or the line has changed since
            parts += [*units[done:start], new]
            done = len(units) if continued and end >= filled else end
    return "".join([*parts, *units[done:]])


def _custom(element: Element) -> Iterator[tuple[str, dict[str, str]]]:
    for name, body in _CUSTOM_TAG.findall(element.get("custom", "")):
        pairs = (item.partition(":") for item in body.split(";"))
        yield name, {key.strip(): _ESCAPE.sub(lambda code: chr(int(code[1], 16)), v.strip()) for key, _, v in pairs}


def _types(element: Element) -> list[str]:
    """What a user has made of it outranks what layout analysis first took it for."""
    own = [given.get("type", "") for name, given in _custom(element) if name == "structure"]
    return own or [element.get("type", "")]


def _index(element: Element) -> float:
    indices = (given.get("index") for name, given in _custom(element) if name == "readingOrder")
    return _number(next(indices, element.get("index")))


def _number(written: str | None) -> float:
    return int(written) if written and written.strip().isdecimal() and len(written) < 10 else _UNNUMBERED
