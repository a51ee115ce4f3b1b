"""What the XML formats share: safe parsing, and escaping.

Expat is used directly because it tells where in the file each element stands, which writing back needs.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from html import escape, unescape
from html.entities import html5
from pathlib import Path
from typing import NoReturn, cast
from xml.etree import ElementTree
from xml.parsers import expat

from varkit.errors import InputError

MAX_DEPTH = 256
MAX_NESTED_ENTITIES = 1000
MAX_ENTITY_DEPTH = 20  # handing a file back takes a pass for each level
MAX_ENTITY_TEXT = 10_000_000  # characters that all uses of entities and default attributes may add
OPENING_ELEMENTS = 200
DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_REFERENCE = re.compile(rb"&([^\s#&;<>\"']+);")
_ELEMENT = re.compile(rb"<([^\s<>/]+)")
_ENDLESS_NUMBER = re.compile(r"&#\d{100,};?")
_PREDEFINED = {"amp", "lt", "gt", "quot", "apos"}
_TAG = re.compile(rb"""<[^>"']*(?:(?:"[^"]*"|'[^']*')[^>"']*)*>""")
_BARE_AMPERSAND = re.compile(r"(<!\[CDATA\[(?s:.*?)(?:\]\]>|\Z))|&(?!#?[\w.-]+;)")
_ANY_DECLARATION = re.compile(r"<\?xml\s[^<>]*\?>")


class Element(ElementTree.Element):
    """`tag` has no namespace or prefix, and attributes are named as written: `xml:id`.

    `start` is the byte at which its start tag begins, and `close` that of its end tag, or else the byte after it.
    """

    line: int
    start: int
    close: int

    def children(self, tag: str = "") -> list["Element"]:
        """All, or those of this tag."""
        return cast(list[Element], [child for child in self if child.tag == tag] if tag else list(self))

    def every(self, *tags: str) -> Iterator["Element"]:
        """Those of these tags, at any depth, in the file's order."""
        return cast(Iterator[Element], (element for element in self.iter() if element.tag in tags))

    def outermost(self, *tags: str) -> list["Element"]:
        """Like `every`, but without those that lie within another, whose content would be read twice."""
        found, waiting = [], [self]
        while waiting:
            if (element := waiting.pop()).tag in tags:
                found.append(element)
            else:
                waiting += element.children()[::-1]
        return found

    def all_text(self) -> str:
        return "".join(self.itertext())


@dataclass(frozen=True)
class Markup:
    """A file's XML, in UTF-8 whatever it declares. Nothing outside it is ever read."""

    content: bytes
    path: Path
    entities: dict[str, str] = field(default_factory=dict)  # as the file declares them, once it has been parsed

    def parser(self) -> expat.XMLParserType:
        """Letters such as `&eacute;`, which older files leave to a DTD elsewhere, are read as HTML has them."""
        parser, entities, doctypes = expat.ParserCreate("utf-8"), self.entities, list[str | None]()
        defaults = Counter[bytes]()  # what each element gains

        def declare(name: str, is_parameter: bool, value: str | None, *_: object) -> None:
            if not is_parameter:
                entities[name] = value or ""

        def declare_default(element: str, name: str, _type: str, default: str | None, _is_required: object) -> None:
            defaults[element.encode()] += 1 if default is None else len(name) + len(default)

        def resolve_external(context: str | None, _base: object, address: str | None, _public: object) -> int:
            if context is not None:
                self.refuse(parser, f"an entity stands for {address}, and no other file is read. Put its text here")
            letters = self._letters() if address in doctypes else ""
            return parser.ExternalEntityParserCreate(None).Parse(letters, True)

        def undeclared(name: str, is_parameter: bool) -> None:
            if not is_parameter:
                cure = f'Add <!ENTITY {name} "..."> to its DOCTYPE'
                self.refuse(parser, f"&{name}; is not declared in this file, and no other file is read. {cure}")

        parser.SetParamEntityParsing(expat.XML_PARAM_ENTITY_PARSING_ALWAYS)
        parser.UseForeignDTD(b"<!DOCTYPE" in self.content[:100_000])
        parser.StartDoctypeDeclHandler = lambda _name, address, *_: doctypes.append(address)
        parser.ExternalEntityRefHandler, parser.SkippedEntityHandler = resolve_external, undeclared
        parser.EntityDeclHandler, parser.AttlistDeclHandler = declare, declare_default
        parser.EndDoctypeDeclHandler = lambda: self._check_growth(parser, defaults)
        return parser

    def _letters(self) -> str:
        names = {name.decode() for name in set(_REFERENCE.findall(self.content))} - _PREDEFINED
        letters = {
            name: "".join(f"&#{'38;#' * (c in '<&')}{ord(c)};" for c in html5.get(f"{name};", ""))
            for name in sorted(names)
        }
        return "".join(f'<!ENTITY {name} "{letter}">' for name, letter in letters.items() if letter)

    def _check_growth(self, parser: expat.XMLParserType, defaults: Counter[bytes]) -> None:
        """Before any is expanded. Expat's own bound is a hundred times the file, and it has none on nesting."""
        from graphlib import CycleError, TopologicalSorter

        entities = self.entities

        def implied(text: bytes) -> int:
            return sum(defaults[found[1]] for found in _ELEMENT.finditer(text)) if defaults else 0

        def used(text: bytes) -> list[str]:
            return [name for name in map(bytes.decode, _REFERENCE.findall(text)) if name in entities]

        uses, sizes = {name: used(value.encode()) for name, value in entities.items()}, dict[str, int]()
        if sum(map(bool, uses.values())) > MAX_NESTED_ENTITIES:
            self.refuse(parser, f"more than {MAX_NESTED_ENTITIES:,} entities use other entities. Spell them out")
        depths = dict[str, int]()
        try:
            for name in TopologicalSorter(uses).static_order():
                depths[name] = 1 + max((depths[other] for other in uses[name]), default=0)
                if depths[name] > MAX_ENTITY_DEPTH:
                    self.refuse(parser, f"entities use other entities over {MAX_ENTITY_DEPTH} deep. Spell them out")
                own = len(entities[name]) + implied(entities[name].encode())
                sizes[name] = own + sum(sizes[other] for other in uses[name])
        except CycleError:
            self.refuse(parser, "an entity is defined by itself. Mend the DOCTYPE")
        added = implied(self.content) + (sum(sizes[name] for name in used(self.content)) if sizes else 0)
        if added > MAX_ENTITY_TEXT + len(self.content):
            kind = "entities and default attributes" if defaults else "entities"
            self.refuse(parser, f"its {kind} would add over {MAX_ENTITY_TEXT:,} characters. Spell them out")

    def refuse(self, parser: expat.XMLParserType, reason: str) -> NoReturn:
        raise InputError(
            f"{self.path}, line {parser.CurrentLineNumber}, column {parser.CurrentColumnNumber + 1}: {reason}."
        )

    def refuse_depth(self, parser: expat.XMLParserType) -> NoReturn:
        self.refuse(parser, f"elements are nested more than {MAX_DEPTH} deep. Check that they are closed")

    def run(self, parser: expat.XMLParserType) -> None:
        try:
            parser.Parse(self.content, True)
        except expat.ExpatError as error:
            cause = expat.ErrorString(error.code).removeprefix("not well-formed (").removesuffix(")")
            raise InputError(
                f"{self.path}, line {error.lineno}, column {error.offset + 1}: this is not well-formed XML ({cause}). "
                "Mend it."
            ) from None

    def tree(self) -> Element:
        """Without comments and processing instructions."""
        parser, builder, depth = self.parser(), ElementTree.TreeBuilder(Element), 0

        def start(name: str, attributes: dict[str, str]) -> None:
            nonlocal depth
            if (depth := depth + 1) > MAX_DEPTH:
                self.refuse_depth(parser)
            element = cast(Element, builder.start(local_name(name), attributes))
            element.line, element.start = parser.CurrentLineNumber, parser.CurrentByteIndex

        def end(name: str) -> None:
            nonlocal depth
            depth -= 1
            cast(Element, builder.end(name)).close = parser.CurrentByteIndex

        parser.StartElementHandler, parser.EndElementHandler, parser.CharacterDataHandler = start, end, builder.data
        parser.buffer_text = True
        self.run(parser)
        return cast(Element, builder.close())

    def opening(self) -> list[tuple[str, dict[str, str]]]:
        """The first elements and their attributes, as far as they are well-formed: enough to know the format by."""
        parser, found = self.parser(), []

        def start(name: str, attributes: dict[str, str]) -> None:
            found.append((local_name(name), attributes))
            if len(found) == OPENING_ELEMENTS:
                raise StopIteration

        parser.StartElementHandler = start
        with suppress(InputError, StopIteration):
            self.run(parser)
        return found

    def tag_end(self, start: int) -> int:
        """The byte after the tag that begins at `start`."""
        found = _TAG.match(self.content, start)
        return found.end() if found else start

    def element_end(self, start: int, close: int) -> int:
        """The byte after the element that the parser began at `start` and ended at `close`."""
        end = self.tag_end(start)
        return end if self.content[end - 2 : end] == b"/>" else self.tag_end(close)


@lru_cache(1024)
def local_name(name: str) -> str:
    return name.rpartition(":")[2]


def identifiers(ids: Iterable[str]) -> list[str]:
    """Each as a distinct name that may be an `xml:id`."""
    names: dict[str, None] = {}
    for number, id in enumerate(ids, 1):
        name = re.sub(r"^(?![A-Za-z_])|[^\w.-]", "_", id, flags=re.ASCII)
        while name in names:
            name = f"{name}.{number}"
        names[name] = None
    return list(names)


def unescape_html(text: str) -> str:
    """As HTML has it. Python refuses a number of thousands of digits, and no character has one."""
    return unescape(_ENDLESS_NUMBER.sub("\ufffd", text)) if "&" in text else text


@lru_cache(1 << 16)
def attribute(text: str) -> str:
    """A parser would turn a plain line break here into a space."""
    return content(text).replace('"', "&quot;").replace("\n", "&#10;").replace("\t", "&#9;")


def content(text: str) -> str:
    if text.isalpha() or text == " ":
        return text
    return _NOT_XML.sub("\ufffd", escape(text, quote=False).replace("\r", "&#13;"))


def parse_fragment(text: str, path: Path) -> Element:
    """Markup that a script has put around plain text, perhaps with no root or a bare `&`, under a root of ours."""
    text = _BARE_AMPERSAND.sub(lambda found: found[1] or "&amp;", _ANY_DECLARATION.sub("", text))
    if "<!DOCTYPE" not in text[:100_000]:
        # The DOCTYPE lets in letters such as &thorn;.
        return Markup(f"<!DOCTYPE file><file>{text}</file>".encode(), path).tree()
    around = Element("file")
    around.append(Markup(text.encode(), path).tree())
    return around
