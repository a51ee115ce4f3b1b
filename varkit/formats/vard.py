"""VARD's markup: `<normalised orig="...">` around each word that was changed."""

from collections.abc import Iterable, Sequence

from varkit.formats.markup import attribute, content

Pieces = Iterable[tuple[str, str, str]]  # the text before each word, its original, and its normalised form


def write(texts: Sequence[tuple[str, Pieces]]) -> str:
    """A `<text>` element for each id and its pieces; several stand in a `<corpus>`."""
    elements = "".join(f'<text id="{attribute(id)}">{_marked(pieces)}</text>\n' for id, pieces in texts)
    return elements if len(texts) == 1 else f"<corpus>\n{elements}</corpus>\n"


def _marked(pieces: Pieces) -> str:
    parts = []
    for before, original, normalised in pieces:
        parts.append(content(before))
        if normalised == original:
            parts.append(content(original))
        else:
            parts.append(f'<normalised orig="{attribute(original)}">{content(normalised)}</normalised>')
    return "".join(parts)
