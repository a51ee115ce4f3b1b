"""What the XML formats share: safe parsing, and escaping."""

import re
from functools import lru_cache
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING

from varkit.errors import InputError

if TYPE_CHECKING:
    from lxml.etree import _Element

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def parse(text: str, path: Path) -> "_Element":
    """Nothing outside the file is read, and libxml2 bounds nesting and the growth of entities."""
    from lxml import etree

    parser = etree.XMLParser(encoding="utf-8", resolve_entities="internal", no_network=True)  # type: ignore[arg-type]
    try:
        return etree.fromstring(text.encode(), parser)
    except etree.XMLSyntaxError as error:
        raise InputError(f"{path}, line {error.lineno}: this is not well-formed XML ({error.msg}). Mend it.") from None


@lru_cache(1 << 16)
def attribute(text: str) -> str:
    """A parser would turn a plain line break here into a space."""
    return content(text).replace('"', "&quot;").replace("\n", "&#10;").replace("\t", "&#9;")


def content(text: str) -> str:
    if text.isalpha() or text == " ":
        return text
    return _NOT_XML.sub("\ufffd", escape(text, quote=False).replace("\r", "&#13;"))
