"""Annotation into a FoLiA file, beside the user's own. Text that is not tokenised gets its `<w>` below its `<t>`."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import count, groupby
from typing import cast

import numpy as np

from varkit.corpus.annotated import Annotated
from varkit.corpus.labels import one_line
from varkit.errors import UsageError, counted
from varkit.formats.flow import BLOCK, BROKEN, LINE
from varkit.formats.folia.reading import NORMALISED, Transcript, annotations, own_text, value_of
from varkit.formats.markup import DECLARATION, Element, content, identifiers
from varkit.formats.splicing import Edit, Precedence, attributes, spliced

NAMESPACE = "http://ilk.uvt.nl/folia"
_ELEMENTS = {"tag": "pos", "lemma": "lemma", "semantic": "sense"}
_LAYERS = ("norm", *_ELEMENTS)
_OURS = ' annotator="varkit" annotatortype="auto"'


def merge(texts: Sequence[Annotated], precedence: Precedence) -> bytes:
    (text,) = texts
    transcript = cast(Transcript, text.document.original)
    if not text.layers:
        return transcript.markup.content
    merger = _Merger(transcript, precedence)
    edits = list(merger.edits(text if text.document.words else text.whole()))
    return spliced(transcript.markup.content, sorted([*merger.declarations(), *edits], key=lambda edit: edit[:2]))


class _Merger:
    def __init__(self, transcript: Transcript, precedence: Precedence) -> None:
        self.transcript, self.markup, self.precedence = transcript, transcript.markup, precedence
        root = transcript.root
        self.prefix = self.markup.content[root.start + 1 : root.start + 200].partition(b"FoLiA")[0].decode()
        self.declared = next(root.every("annotations"), None)
        self.sets: dict[str, list[str]] = {}
        for declaration in self.declared.children() if self.declared is not None else ():
            self.sets.setdefault(declaration.tag.removesuffix("-annotation"), []).append(declaration.get("set", ""))
        self.used: dict[str, None] = {}
        taken = {element.get("xml:id") for element in root.iter()}
        self.ids = (id for n in count(1) if (id := f"{root.get('xml:id', 'text')}.w.{n}") not in taken)

    def edits(self, text: Annotated) -> Iterator[Edit]:
        transcript, spans = self.transcript, text.spans
        units = np.searchsorted(transcript.spans[:, 1], spans[:, 0], "right")
        within = np.append(transcript.spans[:, 0], len(text.document.text))[units] <= spans[:, 0]
        sources = transcript.flow.sources(spans).tolist()
        layers, spaced = {name: text.layer(name) for name in _LAYERS}, [*map(bool, text.gaps()), True]
        for unit, numbers in groupby(np.flatnonzero(within).tolist(), units.__getitem__):
            element, words = transcript.units[unit].element, []
            for n in numbers:
                ours = {name: one_line(values[n]) for name, values in layers.items()}
                if element.tag == "w":
                    yield from self._completed(element, ours)
                    continue
                # FoLiA wants the words to spell the text above them, hyphens and line breaks and all.
                written = self._written(transcript.characters[slice(*sources[n])])
                inner = "".join(self._annotation(name, value, None) for name, value in ours.items())
                own = attributes([("xml:id", next(self.ids)), ("space", "no" * (not spaced[n]))])
                words.append(self._element("w", own, self._element("t", self._class_of(element), written) + inner))
                self.used["token"] = None
            if words:
                yield element.close, element.close, "\n".join(["", *words, ""]).encode()

    def _class_of(self, element: Element) -> str:
        text = own_text(element)
        return attributes([("class", "" if text is None else text.get("class", ""))])

    def _written(self, characters: str) -> str:
        parts = re.split(f"([{LINE}{BLOCK}{BROKEN}])", characters)
        parts[::2] = map(content, parts[::2])
        parts[1::2] = [f"<{self.prefix}{'t-hbr' if sign == BROKEN else 'br'}/>" for sign in parts[1::2]]
        return "".join(parts)

    def _completed(self, word: Element, ours: Mapping[str, str]) -> Iterator[Edit]:
        found = annotations(word)
        for name, value in ours.items():
            own = found.get(name, [])
            own = own if name == "semantic" else own[:1]
            if self.precedence.writes(name, " ".join(map(value_of, own)), value):
                new = self._annotation(name, value, own[0] if own else None).encode()
                places = [(one.start, self.markup.element_end(one.start, one.close)) for one in own]
                for number, (start, end) in enumerate(places or [(word.close, word.close)]):
                    yield start, end, b"" if number else new

    def _annotation(self, layer: str, value: str, replaced: Element | None) -> str:
        """It goes in the file's own set: a second would make the user's annotation ambiguous, where that names none."""
        name, sets = _ELEMENTS.get(layer, "t"), self.sets.get(_ELEMENTS.get(layer, ""), [])
        if value and layer != "norm":
            self.used[name] = None
        chosen = replaced.get("set", "") if replaced is not None else sets[0] if len(sets) > 1 else ""
        text_class = NORMALISED if replaced is None else replaced.get("class", "")
        return _annotation(layer, value, self.prefix, attributes([("set", chosen)]) + _OURS, text_class)

    def _element(self, name: str, given: str, inner: str = "") -> str:
        return _element(self.prefix + name, given, inner)

    def declarations(self) -> list[Edit]:
        missing = [name for name in self.used if name not in self.sets]
        new = "".join(self._element(f"{name}-annotation", ' set="varkit"' * (name != "token")) for name in missing)
        if not new or self.declared is None:
            return []
        start, end = self.declared.start, self.markup.tag_end(self.declared.start)
        tag = self.markup.content[start:end]
        if tag.endswith(b"/>"):
            return [(start, end, self._element("annotations", "", new).encode())]
        return [(self.declared.close, self.declared.close, new.encode())]


def _element(name: str, given: str, inner: str = "") -> str:
    return f"<{name}{given}>{inner}</{name}>" if inner else f"<{name}{given}/>"


def _annotation(layer: str, value: str, prefix: str = "", given: str = "", text_class: str = NORMALISED) -> str:
    if layer == "norm":
        return value and _element(f"{prefix}t", attributes([("class", text_class)]), content(value))
    values = filter(None, value.split() if layer == "semantic" else [value])
    return "".join(_element(prefix + _ELEMENTS[layer], attributes([("class", one)]) + given) for one in values)


def write(texts: Sequence[Annotated]) -> str:
    """A new file, with a sentence for each line."""
    if len(texts) > 1:
        raise UsageError(f"A FoLiA file holds one text; got {counted(len(texts), 'document')}. Give a folder to -o.")
    text, document = texts[0].whole(), texts[0].document
    (id,), layers = identifiers([document.id]), {name: text.layer(name) for name in _LAYERS}
    used = [name for layer, name in _ELEMENTS.items() if any(layers[layer])]
    declared = [f"<{name}-annotation/>" for name in ("text", "sentence", "token")]
    declared += [f'<{name}-annotation set="varkit"/>' for name in used]
    fields = {"id": document.id * (id != document.id), **document.metadata}
    parts = [DECLARATION, f'<FoLiA xmlns="{NAMESPACE}" xml:id="{id}" version="2.5.1" generator="varkit">\n']
    parts += [f'<metadata type="native">\n<annotations>{"".join(declared)}</annotations>\n']
    parts += [f"<meta{attributes([('id', name)])}>{content(value)}</meta>\n" for name, value in fields.items() if value]
    parts += [f'</metadata>\n<text xml:id="{id}.text">\n']
    spaced = [*map(bool, text.gaps()), True]
    for number, line in enumerate(text.lines(), 1):
        parts.append(f'<s xml:id="{id}.s.{number}">\n')
        for n in range(line.start, line.stop):
            own = attributes([("xml:id", f"{id}.w.{n + 1}"), ("space", "no" * (not spaced[n]))])
            inner = "".join(_annotation(name, one_line(values[n])) for name, values in layers.items())
            parts.append(f"<w{own}><t>{content(one_line(text.forms[n]))}</t>{inner}</w>\n")
        parts.append("</s>\n")
    return "".join([*parts, "</text>\n</FoLiA>\n"])
