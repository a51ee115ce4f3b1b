"""Word's .docx: the body as it reads with all changes accepted, without notes, comments, headers or hidden text."""

from collections.abc import Collection, Iterable
from pathlib import Path
from typing import cast

from varkit.corpus.document import Document
from varkit.errors import InputError
from varkit.formats.archive import Archive, is_office_file
from varkit.formats.flow import BLOCK, LINE, Flow
from varkit.formats.input_file import InputFile
from varkit.formats.markup import Element, Markup, local_name
from varkit.progress import notes

_SOFT_HYPHEN = "\u00ad"
_MARKERS = {"tab": " ", "ptab": " ", "br": LINE, "cr": LINE, "noBreakHyphen": "-", "softHyphen": _SOFT_HYPHEN}
_NOT_TEXT = {"del", "moveFrom", "pPr", "rPr", "sdtPr", "rt"}
_STYLES = "word/styles.xml"


def recognises(file: InputFile) -> bool:
    if not is_office_file(file.raw):
        return False
    archive = Archive(file.raw, file.path)
    return any(name.startswith("word/") for name in archive.names) or archive.open_document_kind == "text"


def read(file: InputFile) -> list[Document]:
    archive = Archive(file.raw, file.path)
    if archive.open_document_kind:
        raise InputError(f"{file.path} is an OpenDocument file (.odt). Save it as .docx or as plain text.")
    styles = _part(archive, _STYLES).every("style") if _STYLES in archive.names else ()
    body = _Body({_value(style, "styleId") for style in styles if _is_hidden(style)})
    root = _part(archive, _main_part(archive))
    if root.tag != "document":
        raise InputError(f"{file.path} is no Word document. Save it as .docx or as plain text.")
    body.add(root)
    if root.find("body/altChunk") is not None:
        notes.warning(f"{file.path}: left out a file that is embedded in it. Save it anew in Word to take that in.")
    text = Flow("".join(body.parts)).text.replace(_SOFT_HYPHEN, "")
    return [Document(file.id, text, origin=str(file.path))] if text.strip() else []


def _part(archive: Archive, name: str) -> Element:
    return Markup(archive.read(name), Path(f"{archive.path} ({name})")).tree()


def _main_part(archive: Archive) -> str:
    links = _part(archive, "_rels/.rels") if "_rels/.rels" in archive.names else ()
    targets = (link.get("Target", "") for link in links if link.get("Type", "").endswith("/officeDocument"))
    return next(targets, "word/document.xml").lstrip("./")


class _Body:
    def __init__(self, hidden_styles: Collection[str]) -> None:
        self.hidden_styles = hidden_styles
        self.parts: list[str] = []
        self.boxes: list[Element] = []  # which wait for the end of their paragraph
        self.shown = [True]  # outside fields, and in each that is open: its result is shown, but not its instruction
        self.is_hidden = False  # the paragraph, by its style

    def add(self, element: Element) -> None:
        tag = element.tag
        if tag == "t" or tag == "sym" or tag in _MARKERS:
            if self.shown[-1]:
                self.parts.append(_characters(element))
        elif tag == "p":
            self._add_paragraph(element)
        elif tag == "fldChar":
            kind = _value(element, "fldCharType")
            if kind != "begin" and len(self.shown) > 1:
                self.shown.pop()
            if kind != "end":
                self.shown.append(kind == "separate" and self.shown[-1])
        elif tag == "txbxContent":
            self.boxes.append(element)
        elif tag == "AlternateContent":  # the same thing for newer and for older programs
            self._add_all(element.children()[:1])
        elif tag == "r" and self._hides(element):
            self._add_all(element.every("fldChar"))
        elif tag not in _NOT_TEXT and not (tag == "tr" and element.find("trPr/del") is not None):
            self._add_all(element.children())
            self.parts += [BLOCK] * (tag == "tc")

    def _add_all(self, elements: Iterable[Element]) -> None:
        for element in elements:
            self.add(element)

    def _add_paragraph(self, paragraph: Element) -> None:
        """Transcribers make a paragraph of each line, so a word may be broken over two."""
        self.is_hidden = self._has_hidden_style(paragraph, "pPr/pStyle")
        self._add_all(paragraph.children())
        if paragraph.find("pPr/rPr/del") is None and paragraph.find("pPr/rPr/moveFrom") is None:
            self.parts.append(LINE)
        boxes, self.boxes = self.boxes, []
        for box in boxes:
            self.parts.append(BLOCK)
            self._add_all(box.children())
            self.parts.append(BLOCK)

    def _hides(self, run: Element) -> bool:
        own = _is_hidden(run)
        return (self.is_hidden or self._has_hidden_style(run, "rPr/rStyle")) if own is None else own

    def _has_hidden_style(self, element: Element, where: str) -> bool:
        style = element.find(where) if self.hidden_styles else None
        return isinstance(style, Element) and _value(style) in self.hidden_styles


def _characters(element: Element) -> str:
    if element.tag != "sym":
        return _MARKERS.get(element.tag) or element.text or ""
    try:
        symbol = chr(int(_value(element, "char"), 16))
    except (ValueError, OverflowError):
        return ""
    return symbol if symbol.isprintable() or "\ue000" <= symbol <= "\uf8ff" else ""


def _is_hidden(element: Element) -> bool | None:
    """Or struck out. None if it does not say."""
    marks = [mark for mark in element.iterfind("rPr/*") if mark.tag in ("vanish", "strike", "dstrike")]
    return any(_value(cast(Element, mark)) not in ("0", "false", "off") for mark in marks) if marks else None


def _value(element: Element, name: str = "val") -> str:
    return next((value for key, value in element.items() if local_name(key) == name), "")
