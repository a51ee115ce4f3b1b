"""ALTO, versions 1 to 4."""

from collections.abc import Iterator

from varkit.corpus.document import Document
from varkit.corpus.tokens import BREAK_MARKS
from varkit.formats.flow import BROKEN, JOIN, LINE
from varkit.formats.input_file import DIPLOMATIC, InputFile
from varkit.formats.markup import Element
from varkit.formats.pages.blocks import Page

_MAX_REFS = 500  # characters of TAGREFS, which are read anew for each block within
_Zone = tuple[Element, list[Element]]  # a block of text, and all that it lies in


def read(file: InputFile) -> list[Document]:
    root, page = file.markup.tree(), Page()
    labels = {tag.get("ID", ""): tag.get("LABEL", "") for tags in root.every("Tags") for tag in tags}
    references = [name for reference in root.every("ElementRef") for name in reference.get("REF", "").split()]
    ranks = {name: rank for rank, name in enumerate(dict.fromkeys(references))}

    def types(*elements: Element) -> list[str]:
        tags = [name for element in elements for name in element.get("TAGREFS", "")[:_MAX_REFS].split()]
        return [*(labels.get(tag, "") for tag in tags), *(element.get("TYPE", element.tag) for element in elements)]

    def rank(*elements: Element) -> int:
        return next((ranks[name] for element in elements if (name := element.get("ID", "")) in ranks), len(ranks))

    for sheet in root.outermost("Page"):
        zones = _in_idnext_order(list(_zones(sheet, [])))
        if ranks:
            zones.sort(key=lambda zone: min([rank(zone[0], *zone[1]), *map(rank, zone[0].children())]))
        for block, around in zones:
            lines = [(line, _line_text(line, file.reading)) for line in sorted(block.outermost("TextLine"), key=rank)]
            kept = [text for line, text in lines if not page.leaves_out(types(line), text)]
            page.add("".join(kept), types(block, *around))
    return [page.document(file)]


def _zones(parent: Element, around: list[Element]) -> Iterator[_Zone]:
    # The schema has the margins above the print space, whose text they would cut off from the page before.
    for child in sorted(parent.children(), key=lambda child: child.tag.endswith("Margin")):
        if child.tag == "TextBlock":
            yield child, around
        else:
            yield from _zones(child, [child, *around])


def _in_idnext_order(zones: list[_Zone]) -> list[_Zone]:
    """Each block is followed by the one that its IDNEXT names."""
    numbers = {block.get("ID"): number for number, (block, _) in enumerate(zones) if block.get("ID")}
    following = [numbers.get(block.get("IDNEXT")) for block, _ in zones]
    followers, order = set(following), dict[int, None]()
    for first in sorted(range(len(zones)), key=followers.__contains__):
        number: int | None = first
        while number is not None and number not in order:
            order[number], number = None, following[number]
    return [zones[number] for number in order]


def _line_text(line: Element, reading: str) -> str:
    """Strings are words, with or without an <SP> between, unless one holds the whole line."""
    strings = list(line.every("String"))
    words = [_content(string, reading) for string in strings]
    text = " ".join(filter(None, words))
    if not text:
        return ""
    if strings[-1].get("SUBS_TYPE") == "HypPart1":
        # The halves are kept as they are written; SUBS_CONTENT tells whether the hyphen is the word's own.
        has_hyphen = strings[-1].get("SUBS_CONTENT", "").startswith(words[-1].rstrip(BREAK_MARKS) + "-")
        return text.rstrip(BREAK_MARKS) + BROKEN + f"-{JOIN}" * has_hyphen
    if line.find("HYP") is not None and text[-1] not in BREAK_MARKS:
        return f"{text}-{LINE}"
    return text + LINE


def _content(string: Element, reading: str) -> str:
    is_expanded = string.get("SUBS_TYPE") == "Abbreviation" and reading != DIPLOMATIC
    return ((is_expanded and string.get("SUBS_CONTENT")) or string.get("CONTENT", "")).strip()
