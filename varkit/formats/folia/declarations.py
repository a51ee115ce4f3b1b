"""FoLiA wants each kind of annotation declared, with its set and with who made it."""

import re
from collections.abc import Iterator
from functools import cache

from varkit.formats.folia.reading import FoliaTranscript
from varkit.formats.markup import Element
from varkit.formats.splicing import Edit, attributes, with_attributes

NAME = "varkit"
_PREFIX = re.compile(rb"[^\s<>]*:")
_KINDS = {"w": "token", "t": "text"}


def element(name: str, given: str, inner: str = "") -> str:
    return f"<{name}{given}>{inner}</{name}>" if inner else f"<{name}{given}/>"


class Declarations:
    """Ours goes in the file's own set: a second would make the user's annotation ambiguous, where that names none."""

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
            yield self._within(self.list, "".join(element(self.prefix + tag, given) for tag, given in tags))
        found = {self._declaration(name, own_set): name for name, own_set in self.used}
        joined = {own: name for own, name in found.items() if own is not None and self._needs_processor(name, own)}
        for declaration, name in joined.items():
            makers = [child.get("processor", "") for child in declaration.every("annotator")]
            if NAME not in makers:
                yield self._within(declaration, element(f"{self.prefix}annotator", f' processor="{NAME}"'))
                yield from self._processor_edits(name, declaration, makers[0]) if len(makers) == 1 else ()
        provenance = next(self.root.every("provenance"), None)
        if joined and provenance is not None and all(one.get("xml:id") != NAME for one in provenance.iter()):
            yield self._within(provenance, element(f"{self.prefix}processor", f' xml:id="{NAME}" name="{NAME}"'))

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
