"""Annotation into a FoLiA file, beside the user's own. Text that is not tokenised gets its `<w>` below its `<t>`."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import count, groupby
from operator import itemgetter
from typing import cast

import numpy as np

from varkit.corpus.annotated import Annotated, rows_of
from varkit.corpus.labels import one_line
from varkit.corpus.tokens import GAP
from varkit.errors import InputError, UsageError, counted
from varkit.formats.flow import BLOCK, BROKEN, LINE
from varkit.formats.folia.reading import CONTINUED, NORMALISED, FoliaTranscript, annotations, own_text, value_of
from varkit.formats.markup import DECLARATION, Element, content, identifiers
from varkit.formats.splicing import Edit, Precedence, attributes, spliced, with_attributes
from varkit.progress import notes

NAME = "varkit"
_PREFIX = re.compile(rb"[^\s<>]*:")
_KINDS = {"w": "token", "t": "text"}
NAMESPACE = "http://ilk.uvt.nl/folia"
_ELEMENTS = {"norm": "t", "tag": "pos", "lemma": "lemma", "semantic": "sense"}


def _element(name: str, given: str, inner: str = "") -> str:
    return f"<{name}{given}>{inner}</{name}>" if inner else f"<{name}{given}/>"


class _Declarations:
    """FoLiA wants each kind of annotation declared, with its set and with who made it. Ours goes in the file's own set:
    a second would make the user's annotation ambiguous, where that names none."""

    def __init__(self, transcript: FoliaTranscript) -> None:
        self.markup, self.root = transcript.markup, transcript.root
        self.prefix = (_PREFIX.match(self.markup.content, self.root.start + 1) or [b""])[0].decode()
        self.list = next(self.root.every("annotations"), None)
        self.used: dict[tuple[str, str], str] = {}
        self._declared, self._declaration = cache(self._find_all), cache(self._find)

    def credit(self, name: str, own_set: str = "") -> str:
        """The attributes for one of our elements, which may replace one of `own_set`."""
        if (name, own_set) not in self.used:
            declared, own = self._declared(name), self._declaration(name, own_set)
            given = [("set", own.get("set", "") if own is not None and len(declared) > 1 else own_set)]
            if self._needs_processor(name, own):
                given.append(("processor", NAME))
            elif name not in _KINDS:
                given += [("annotator", NAME), ("annotatortype", "auto")]
            self.used[name, own_set] = attributes(given)
        return self.used[name, own_set]

    def edits(self) -> Iterator[Edit]:
        """What the elements that were credited call for."""
        missing = {name: None for name, _ in self.used if name != "t" and not self._declared(name)}
        tags = [(f"{_KINDS.get(name, name)}-annotation", f' set="{NAME}"' * (name not in _KINDS)) for name in missing]
        if tags and self.list is not None:
            yield self._within(self.list, "".join(_element(self.prefix + tag, given) for tag, given in tags))
        found = {self._declaration(name, own_set): name for name, own_set in self.used}
        joined = {own: name for own, name in found.items() if own is not None and self._needs_processor(name, own)}
        for declaration, name in joined.items():
            makers = [child.get("processor", "") for child in declaration.every("annotator")]
            if NAME not in makers:
                yield self._within(declaration, _element(f"{self.prefix}annotator", f' processor="{NAME}"'))
                yield from self._processor_edits(name, declaration, makers[0]) if len(makers) == 1 else ()
        provenance = next(self.root.every("provenance"), None)
        if joined and provenance is not None and all(one.get("xml:id") != NAME for one in provenance.iter()):
            yield self._within(provenance, _element(f"{self.prefix}processor", f' xml:id="{NAME}" name="{NAME}"'))

    def _find_all(self, name: str) -> list[Element]:
        return [] if self.list is None else list(self.list.every(f"{_KINDS.get(name, name)}-annotation"))

    def _find(self, name: str, own_set: str) -> Element | None:
        declared = self._declared(name)
        named = [own for own in declared if own_set and own_set in (own.get("set"), own.get("alias"))]
        return next(iter(named or declared), None)

    def _needs_processor(self, name: str, declaration: Element | None) -> bool:
        """Words and their text may pass for those of the file's only tokeniser."""
        return declaration is not None and len(list(declaration.every("annotator"))) > (name in _KINDS)

    def _processor_edits(self, name: str, declaration: Element, maker: str) -> Iterator[Edit]:
        """Beside a second processor, the first is no longer understood."""
        for own in self.root.every(name):
            if "processor" not in own.attrib and self._declaration(name, own.get("set", "")) is declaration:
                end = self.markup.tag_end(own.start)
                yield own.start, end, with_attributes(self.markup.content[own.start : end], (("processor", maker),))

    def _within(self, parent: Element, new: str) -> Edit:
        end = self.markup.tag_end(parent.start)
        if self.markup.content[end - 2 : end] == b"/>":
            return end - 2, end, f">{new}</{self.prefix}{parent.tag}>".encode()
        return parent.close, parent.close, new.encode()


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
        self.transcript, self.precedence, self.declarations = transcript, precedence, _Declarations(transcript)
        self.prefix, root = self.declarations.prefix, transcript.root
        above = (one for one in root.iter() if one.tag != "w" and one.find(f"t[@class='{NORMALISED}']") is not None)
        self.regularised = {unit for one in above for unit in one.iter()}
        taken = {one.get("xml:id", "").removesuffix(CONTINUED) for one in root.iter()}
        self.ids = (id for n in count(1) if (id := f"{root.get('xml:id', 'text')}.w.{n}") not in taken)

    def edits(self, text: Annotated) -> Iterator[Edit]:
        transcript, rows, decided = self.transcript, _rows(text), text.layer("decided")
        spaced, gap = [*map(bool, text.gaps()), True], _element(f"{self.prefix}gap", "")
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
        parts[1::2] = [_element(self.prefix + ("t-hbr" if marker == BROKEN else "br"), "") for marker in parts[1::2]]
        text_class = attributes([("class", "" if above is None else above.get("class", ""))])
        inner = [_element(f"{self.prefix}t", text_class + self.declarations.credit("t"), "".join(parts))]
        inner += [self._annotation(layer, value, {}) for layer, value in ours.items()]
        given = attributes([("xml:id", next(self.ids) + CONTINUED * (not is_first)), ("space", "no" * (not is_spaced))])
        return _element(f"{self.prefix}w", given + self.declarations.credit("w"), "".join(inner))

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
        return _element(name, attributes([("class", text_class)]) + credit, content(value))
    values = value.split() if layer == "semantic" else [value]
    return "".join(_element(name, attributes([("class", one)]) + credit) for one in values)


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
