"""Annotation into a FoLiA file, beside the user's own. Text that is not tokenised gets its `<w>` below its `<t>`."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import count, groupby
from operator import itemgetter
from typing import cast

import numpy as np

from varkit.corpus.annotated import Annotated, rows_of
from varkit.corpus.labels import one_line
from varkit.corpus.tokens import GAP
from varkit.errors import InputError, UsageError, counted
from varkit.formats.flow import BLOCK, BROKEN, LINE
from varkit.formats.folia.declarations import NAME, Declarations, element
from varkit.formats.folia.reading import CONTINUED, NORMALISED, FoliaTranscript, annotations, own_text, value_of
from varkit.formats.markup import DECLARATION, Element, content, identifiers
from varkit.formats.splicing import Edit, Precedence, attributes, spliced
from varkit.progress import notes

NAMESPACE = "http://ilk.uvt.nl/folia"
_ELEMENTS = {"norm": "t", "tag": "pos", "lemma": "lemma", "semantic": "sense"}


def merge(texts: Sequence[Annotated], precedence: Precedence) -> bytes:
    (text,) = texts
    transcript = cast(FoliaTranscript, text.document.original)
    if not text.layers:
        return transcript.markup.content
    if any("<" in value for value in transcript.markup.entities.values()):
        raise InputError(f"{text.document.file} has elements in entities, where no annotation can go. Spell them out.")
    merger = _Merger(transcript, precedence)
    edits = list(merger.edits(text if text.document.words else text.whole()))
    if merger.regularised and "norm" in text.layers:
        notes.info(f"{text.document.file}: words below a modern text of its own got no normal form.")
    replaced = {start for start, end, _ in edits if start < end}
    edits += [edit for edit in merger.declarations.edits() if edit[0] not in replaced]
    return spliced(transcript.markup.content, sorted(edits, key=lambda edit: edit[:2]))


class _Merger:
    def __init__(self, transcript: FoliaTranscript, precedence: Precedence) -> None:
        self.transcript, self.precedence, self.declarations = transcript, precedence, Declarations(transcript)
        self.prefix, root = self.declarations.prefix, transcript.root
        above = (one for one in root.iter() if one.tag != "w" and one.find(f"t[@class='{NORMALISED}']") is not None)
        self.regularised = {unit for one in above for unit in one.iter()}
        taken = {one.get("xml:id", "").removesuffix(CONTINUED) for one in root.iter()}
        self.ids = (id for n in count(1) if (id := f"{root.get('xml:id', 'text')}.w.{n}") not in taken)

    def edits(self, text: Annotated) -> Iterator[Edit]:
        transcript, rows, decided = self.transcript, _rows(text), text.layer("decided")
        spaced = [*map(bool, text.gaps()), True]
        for unit, own in groupby(self._pieces(text), itemgetter(0)):
            parent, words = transcript.units[unit].element, []
            above, has_gaps = own_text(parent), parent.find(".//t-gap") is not None
            for _, n, start, end, is_first, is_last in own:
                ours = {layer: value for layer, value in rows[n].items() if is_first}
                if parent in self.regularised:
                    ours.pop("norm", None)
                if parent.tag == "w":
                    yield from self._word_edits(parent, ours, decided[n])
                    break
                written = transcript.characters[start:end]
                is_gap = written == GAP and has_gaps
                gap = element(f"{self.prefix}gap", "")
                is_spaced = spaced[n] if is_last else transcript.spans[unit, 1] < transcript.spans[unit + 1, 0]
                words.append(gap if is_gap else self._word(above, written, ours, is_spaced, is_first))
            if words:
                yield parent.close, parent.close, "\n".join(["", *words, ""]).encode()

    def _pieces(self, text: Annotated) -> Iterator[tuple[int, int, int, int, bool, bool]]:
        """Each word in each unit that has some of it: their numbers, its characters, and which end they are."""
        units, spans = self.transcript.units, self.transcript.spans
        firsts = np.searchsorted(spans[:, 1], text.spans[:, 0], "right")
        ends = np.searchsorted(spans[:, 0], text.spans[:, 1])
        rows = rows_of(np.column_stack([firsts, ends, self.transcript.flow.source_spans(text.spans)]))
        for number, (first, last, start, end) in enumerate(rows):
            for unit in range(first, last):
                within = max(start, units[unit].start), min(end, units[unit].end)
                yield unit, number, *within, unit == first, unit == last - 1

    def _word(
        self, above: Element | None, written: str, ours: Mapping[str, str], is_spaced: bool, is_first: bool
    ) -> str:
        """FoLiA wants the words to spell the text above them, hyphens and line breaks and all."""
        parts = re.split(f"([{LINE}{BLOCK}{BROKEN}])", written)
        parts[::2] = map(content, parts[::2])
        parts[1::2] = [element(self.prefix + ("t-hbr" if marker == BROKEN else "br"), "") for marker in parts[1::2]]
        text_class = attributes([("class", "" if above is None else above.get("class", ""))])
        inner = [element(f"{self.prefix}t", text_class + self.declarations.credit("t"), "".join(parts))]
        inner += [self._annotation(layer, value, {}) for layer, value in ours.items()]
        given = attributes([("xml:id", next(self.ids) + CONTINUED * (not is_first)), ("space", "no" * (not is_spaced))])
        return element(f"{self.prefix}w", given + self.declarations.credit("w"), "".join(inner))

    def _word_edits(self, word: Element, ours: Mapping[str, str], decided: str) -> Iterator[Edit]:
        found, markup = annotations(word), self.transcript.markup
        for layer, value in ours.items():
            own = found.get(layer, [])[: None if layer == "semantic" else 1]
            if layer == "norm" and own and own[0] is own_text(word):  # it is all the text that the word has
                continue
            if self.precedence.writes(layer, " ".join(map(value_of, own)), value, decided):
                new = self._annotation(layer, value, own[0].attrib if own else {}).encode()
                places = [(one.start, markup.element_end(one.start, one.close)) for one in own]
                for number, (start, end) in enumerate(places or [(word.close, word.close)]):
                    yield start, end, b"" if number else new

    def _annotation(self, layer: str, value: str, replaced: Mapping[str, str]) -> str:
        credit = self.declarations.credit(_ELEMENTS[layer], replaced.get("set", ""))
        return _annotation(layer, value, self.prefix, credit, replaced.get("class", NORMALISED))


def _rows(text: Annotated) -> list[dict[str, str]]:
    """For each word, the layers that have a value."""
    rows = zip(*map(text.layer, _ELEMENTS), strict=True)
    return [{layer: one_line(value) for layer, value in zip(_ELEMENTS, row, strict=True) if value} for row in rows]


def _annotation(layer: str, value: str, prefix: str = "", credit: str = "", text_class: str = NORMALISED) -> str:
    name = prefix + _ELEMENTS[layer]
    if layer == "norm":
        return element(name, attributes([("class", text_class)]) + credit, content(value))
    values = value.split() if layer == "semantic" else [value]
    return "".join(element(name, attributes([("class", one)]) + credit) for one in values)


def write(texts: Sequence[Annotated]) -> str:
    """A new file, with a sentence for each line."""
    if len(texts) > 1:
        raise UsageError(f"A FoLiA file holds one text; got {counted(len(texts), 'document')}. Give a folder to -o.")
    text, document = texts[0].whole(), texts[0].document
    (id,), rows = identifiers([document.id]), _rows(text)
    used = [name for layer, name in _ELEMENTS.items() if layer != "norm" and any(text.layer(layer))]
    declared = [f"<{name}-annotation/>" for name in ("text", "sentence", "token")]
    declared += [f'<{name}-annotation set="{NAME}"/>' for name in used]
    fields = {"id": document.id * (id != document.id), **document.metadata}
    parts = [DECLARATION, f'<FoLiA xmlns="{NAMESPACE}" xml:id="{id}" version="2.5.3" generator="varkit">\n']
    parts += [f'<metadata type="native">\n<annotations>{"".join(declared)}</annotations>\n']
    parts += [f"<meta{attributes([('id', name)])}>{content(value)}</meta>\n" for name, value in fields.items() if value]
    parts += [f'</metadata>\n<text xml:id="{id}.text">\n']
    spaced = [*map(bool, text.gaps()), True]
    for number, line in enumerate(text.lines(), 1):
        parts.append(f'<s xml:id="{id}.s.{number}">\n')
        for n in range(line.start, line.stop):
            own = attributes([("xml:id", f"{id}.w.{n + 1}"), ("space", "no" * (not spaced[n]))])
            inner = "".join(_annotation(layer, value) for layer, value in rows[n].items())
            parts.append(f"<w{own}><t>{content(one_line(text.forms[n]))}</t>{inner}</w>\n")
        parts.append("</s>\n")
    return "".join([*parts, "</text>\n</FoLiA>\n"])
