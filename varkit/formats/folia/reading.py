"""FoLiA, tokenised or not. A corrected text is read as corrected."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from varkit.corpus.annotated import Spans, with_loose_tokens
from varkit.corpus.document import Document, Word
from varkit.corpus.tokens import GAP
from varkit.errors import InputError
from varkit.formats.flow import BLANKS, BLOCK, BROKEN, LINE, Flow, starts_of
from varkit.formats.input_file import InputFile
from varkit.formats.markup import Element, Markup

NORMALISED = "contemporary"  # the class of a text in modern spelling, as Nederlab's corpora have it
CONTINUED = ".continued"  # ends the id of a <w> that goes on with the one before
_NOT_TEXT = {
    "metadata", "original", "suggestion", "alt", "altlayers", "note", "str", "hiddenw", "morphology", "phonology",
    "comment", "desc", "foreign-data", "external", "t", "ph", "ref", "content", "feat",
}  # fmt: skip
_CORRECTIONS = {"correction", "new", "current"}
_INLINE = {*_CORRECTIONS, "w", "part", "quote"}
_MARKERS = {"br": LINE, "t-hbr": BROKEN, "t-whitespace": BLOCK, "t-hspace": " ", "desc": "", "comment": ""}


class TextElement(NamedTuple):
    """A `<w>`, or an element whose text is not tokenised, with its place among the characters."""

    element: Element
    start: int
    end: int


@dataclass(frozen=True)
class FoliaTranscript:
    """What a document keeps of its file. `spans` are those of the `units` in the running text."""

    markup: Markup
    root: Element
    characters: str
    flow: Flow
    units: list[TextElement]
    spans: Spans


def read(file: InputFile) -> list[Document]:
    root = file.markup.tree()
    if root.tag != "FoLiA":
        raise InputError(f"{file.path}, line {root.line}: FoLiA begins with <FoLiA>. Give another --input-format.")
    pieces = list(_pieces(root))
    texts = [text for text, _ in pieces]
    bounds = pairwise(starts_of(texts).tolist())
    units = [TextElement(one, *span) for (_, one), span in zip(pieces, bounds, strict=True) if one is not None]
    flow = Flow(characters := "".join(texts))
    spans = flow.text_offsets(np.array([unit[1:] for unit in units], np.int64).reshape(-1, 2))
    transcript = FoliaTranscript(file.markup, root, characters, flow, units, spans)
    metadata = (meta for own in root.children()[:1] for meta in own.children("meta"))
    fields = {meta.get("id", ""): meta.all_text() for meta in metadata}
    id, origin = fields.pop("id", "") or root.get("xml:id") or file.id, f"{file.path}, line 1"
    document = Document(id, flow.text, fields, _words(transcript), origin, original=transcript, fences=flow.fences())
    return [document] if document.text else []


def in_force(element: Element) -> Iterator[Element]:
    """The children, with a correction's new or current ones in its place."""
    for child in element.children():
        if child.tag in _CORRECTIONS:
            yield from in_force(child)
        elif child.tag not in ("original", "suggestion") and child.get("auth") != "no":
            yield child


def annotations(word: Element) -> dict[str, list[Element]]:
    """By layer."""
    found: dict[str, list[Element]] = {}
    for child in in_force(word):
        is_norm = child.tag == "t" and re.match(f"{NORMALISED}|normali[sz]ed|modern", child.get("class", ""))
        if layer := "norm" if is_norm else {"pos": "tag", "lemma": "lemma", "sense": "semantic"}.get(child.tag):
            found.setdefault(layer, []).append(child)
    return found


def value_of(annotation: Element) -> str:
    return " ".join(annotation.all_text().split()) if annotation.tag == "t" else annotation.get("class", "")


def own_text(element: Element) -> Element | None:
    texts = [child for child in in_force(element) if child.tag == "t"]
    return min(
        texts, key=lambda t: (t.get("class", "current") != "current", t.get("class") == NORMALISED), default=None
    )


def _pieces(element: Element) -> Iterator[tuple[str, Element | None]]:
    """Each text is taken from the deepest element that has it."""
    text = own_text(element)
    if element.tag == "w":
        if text is not None and (form := "".join(_characters(text)).strip(BLANKS)):
            yield form.replace(LINE, BROKEN), element
            yield " " * (element.get("space") != "no"), None
        return
    edge = "" if element.tag in _INLINE else LINE if element.tag == "br" else BLOCK
    inner = [piece for child in in_force(element) if child.tag not in _NOT_TEXT for piece in _pieces(child)]
    if text is not None and not any(unit is not None for _, unit in inner):
        inner = [("".join(_characters(text)).strip(BLANKS), element), (" " * (element.get("space") != "no"), None)]
    if element.tag == "gap":
        inner = [(GAP, None)]
    for number in range(1, len(inner) - 1):  # a gap among words is no line of its own
        if inner[number] == (GAP, None) and any(
            unit is not None and unit.tag == "w" for _, unit in inner[max(number - 3, 0) : number + 3]
        ):
            inner[number - 1 : number + 2] = [("", None), inner[number], (" " * (inner[number - 2][0] == " "), None)]
    if inner or element.tag in ("br", "whitespace"):
        yield from [(edge, None), *inner, (edge, None)]


def _characters(text: Element) -> Iterator[str]:
    yield text.text or ""
    for child in text.children():
        if child.tag == "t-gap" and not child.all_text().strip():
            yield GAP
        else:
            yield from [_MARKERS[child.tag]] if child.tag in _MARKERS else _characters(child)
        yield child.tail or ""


def _whole_words(transcript: FoliaTranscript, numbers: list[int]) -> tuple[list[int], Spans]:
    """A word that ran over the edge of a `<part>` has got a `<w>` on each side, with its annotation on the first."""
    ids = (transcript.units[number].element.get("xml:id", "") for number in numbers)
    firsts = [place for place, id in enumerate(ids) if not (place and id.endswith(CONTINUED))]
    spans, ends = transcript.spans[numbers], np.array([*firsts[1:], len(numbers)])
    return [numbers[place] for place in firsts], np.column_stack([spans[firsts, 0], spans[ends - 1, 1]])


def _words(transcript: FoliaTranscript) -> tuple[Word, ...]:
    numbers = [n for n, unit in enumerate(transcript.units) if unit.element.tag == "w"]
    if not numbers:
        return ()
    text, words = transcript.flow.text, []
    numbers, own = _whole_words(transcript, numbers)
    spans, given = with_loose_tokens(text, own)
    for (start, end), n in zip(spans.tolist(), given.tolist(), strict=True):
        found = annotations(transcript.units[numbers[n]].element) if n >= 0 else {}
        tag, lemma, norm = (value_of(found[name][0]) if name in found else "" for name in ("tag", "lemma", "norm"))
        words.append(Word(text[start:end], tag, lemma, norm=norm))
    return tuple(words)
