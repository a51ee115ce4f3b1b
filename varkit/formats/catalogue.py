"""The formats that can be read, and which of them a file is in."""

import re
from dataclasses import replace
from importlib import import_module
from typing import Any, NamedTuple

from varkit.corpus.document import Document
from varkit.errors import InputError
from varkit.formats.input_file import InputFile


class Format(NamedTuple):
    """A file with one of the `endings` is taken from a folder. Where its content says nothing, the ending decides.

    The `module` has `read` and `recognises`, with a `suffix` if it holds two formats. One that `is_xml` is imported
    only for XML, so that a plain text does not wait for them all. Some are known by a pattern for their `root` element.
    """

    module: str
    endings: tuple[str, ...]
    is_xml: bool = False
    suffix: str = ""
    root: str = ""

    def recognises(self, file: InputFile) -> bool:
        if self.root:
            return bool(re.fullmatch(self.root, file.root))
        return bool(self.module and (not self.is_xml or file.opening)) and self.function("recognises")(file)

    def function(self, name: str) -> Any:
        return getattr(import_module(f"varkit.formats.{self.module}"), name + self.suffix)


# Those with the surest signatures come first, and before all the three that are known by their bytes, undecoded.
FORMATS = {
    "docx": Format("docx", (".docx",)),
    "fromdb": Format("fromdb", (".fromdb",)),
    "table": Format("tables.corpus", (".csv", ".xlsx", ".ods")),
    "page": Format("pages.page_xml", (".xml",), root="PcGts"),
    "alto": Format("pages.alto", (".xml",), root="(?i)alto"),
    "cora": Format("cora", (".xml",), is_xml=True),
    "charter": Format("charters", (".xml",), is_xml=True, suffix="_xml"),
    "charter-lines": Format("charters", (), suffix="_lines"),
    "adelheid": Format("adelheid", (".xml",), is_xml=True),
    "vertical": Format("vertical", (".vrt", ".vert")),
    "conllu": Format("conllu.reading", (".conllu",)),
    "jsonl": Format("jsonl", (".jsonl", ".ndjson")),
    "vard": Format("vard", (".xml",)),  # its tags may stand in TEI, or in plain text
    "tei": Format("tei.reading", (".xml", ".tei"), is_xml=True),
    "folia": Format("folia.reading", (".xml",), root="FoLiA"),
    "tsv": Format("token_rows", (".tsv",)),
    "text": Format("", (".txt",)),  # it has no signature, and is what is left
}
ENDINGS = {ending: name for name, format in FORMATS.items() for ending in format.endings}
_OTHER_MARKUP = re.compile(r"\s*(<\?xml|<!doctype|<html\b|\{\\rtf|%pdf)", re.IGNORECASE)


class UnknownFormatError(InputError):
    """In a folder, such a file is left out rather than refused."""


def format_of(file: InputFile) -> str:
    if known := next((name for name, format in FORMATS.items() if format.recognises(file)), None):
        return known
    ending = file.path.suffix.lower()
    if file.is_zip:
        raise UnknownFormatError(f"{file.path} is a zip archive, but no .docx, .xlsx or .ods. Unpack it.")
    if _OTHER_MARKUP.match(file.text) or ending == ".xml":
        if ending == ".xml" or file.text.lstrip().startswith("<?xml"):
            file.markup.run(file.markup.parser())  # it may be a known format, but for a slip
        raise UnknownFormatError(
            f"{file.path}, line 1: this is markup of a kind that varkit does not know. Save its text as "
            f"plain text, or give --input-format: {', '.join(sorted(FORMATS))}."
        )
    return ENDINGS.get(ending, "text")


def read_file(file: InputFile, format: str) -> list[Document]:
    if format == "text":
        return [Document(file.id, file.text, origin=str(file.path), file=file.path, format=format)]
    return [replace(document, file=file.path, format=format) for document in FORMATS[format].function("read")(file)]
