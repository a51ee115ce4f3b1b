"""Markup that scripts have written around plain text, which need not have a root element or escape its `&`."""

import re

from varkit.formats.input_file import InputFile
from varkit.formats.markup import Element, Markup

_BARE_AMPERSAND = re.compile(r"(<!\[CDATA\[(?s:.*?)(?:\]\]>|\Z))|&(?!#?[\w.-]+;)")
_DECLARATION = re.compile(r"<\?xml\s[^<>]*\?>")


def rooted(text: str, file: InputFile) -> Element:
    """The tree of the file's `text`, within an element that is not the file's."""
    text = _BARE_AMPERSAND.sub(lambda found: found[1] or "&amp;", _DECLARATION.sub("", text))
    if "<!DOCTYPE" not in text[:100_000]:
        # The DOCTYPE lets in letters such as &thorn;.
        return Markup(f"<!DOCTYPE file><file>{text}</file>".encode(), file.path).tree()
    around = Element("file")
    around.append(Markup(text.encode(), file.path).tree())
    return around
