"""VARD's markup: `<normalised orig="...">` around each word that was changed."""

import re
from collections.abc import Iterable, Sequence
from html import escape

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


Pieces = Iterable[tuple[str, str, str]]  # the text before each word, its original, and its normalised form


def write(texts: Sequence[tuple[str, Pieces]]) -> str:
    """A `<text>` element for each id and its pieces; several stand in a `<corpus>`."""
    elements = "".join(f'<text id="{_attribute(id)}">{_marked(pieces)}</text>\n' for id, pieces in texts)
    return _NOT_XML.sub("\ufffd", elements if len(texts) == 1 else f"<corpus>\n{elements}</corpus>\n")


def _marked(pieces: Pieces) -> str:
    parts = []
    for before, original, normalised in pieces:
        parts.append(_text(before))
        if normalised == original:
            parts.append(_text(original))
        else:
            parts.append(f'<normalised orig="{_attribute(original)}">{_text(normalised)}</normalised>')
    return "".join(parts)


def _attribute(text: str) -> str:
    """A parser would turn a plain line break here into a space."""
    return _text(text).replace('"', "&quot;").replace("\n", "&#10;").replace("\t", "&#9;")


def _text(text: str) -> str:
    return text if text.isalpha() or text == " " else escape(text, quote=False).replace("\r", "&#13;")
