"""A reviewed document as a file."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from varkit.corpus.annotated import Annotated
from varkit.corpus.document import Document
from varkit.errors import require_choice
from varkit.formats.endings import CONVERTED, HANDED_BACK
from varkit.formats.uploads import label
from varkit.formats.writing import WRITERS, written


def export_document(
    documents: Mapping[str, Document], name: str, format: str | None, annotated: Callable[[str], Annotated]
) -> tuple[str, bytes]:
    """`documents` are those of one file. It is handed back with all of them."""
    own = documents[name]
    format = format or (own.format if own.format in HANDED_BACK else "normalised")
    require_choice("format", format, ["normalised", *WRITERS])
    if format == "normalised":
        return f"{label(name)}.normalised.txt", annotated(name).normalised_text().encode()
    if format == own.format and format in HANDED_BACK:
        return str(own.file), written([_without_own(annotated(one)) for one in documents], format)
    ending = next(ending for ending, named in CONVERTED.items() if named == format)
    return label(name) + ending, written([annotated(name)], format)


def _without_own(text: Annotated) -> Annotated:
    """The file has those values already, perhaps in another column or attribute than they would be written to."""
    layers = dict(text.layers)
    for name in {"norm", "tag", "lemma"} & layers.keys() if text.document.words else ():
        pairs = zip(text.document.words, layers[name], strict=True)
        layers[name] = [value * (value != getattr(word, name)) for word, value in pairs]
    return replace(text, layers=layers)
