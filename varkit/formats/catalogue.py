"""The formats that can be read, and which of them a file is in."""

import re
from collections.abc import Callable
from typing import NamedTuple

from varkit.corpus.document import Document
from varkit.errors import InputError
from varkit.formats import (
    adelheid,
    alto,
    charters,
    conllu,
    cora,
    docx,
    fromdb,
    jsonl,
    page_xml,
    plain,
    table,
    token_rows,
    vard_reading,
    vertical,
)
from varkit.formats.folia import reading as folia
from varkit.formats.input_file import InputFile
from varkit.formats.tei import reading as tei


class Format(NamedTuple):
    """A file with one of the `endings` is taken from a folder. Where its content says nothing, the ending decides."""

    read: Callable[[InputFile], list[Document]]
    recognises: Callable[[InputFile], bool]
    endings: tuple[str, ...]


# Those with the surest signs come first, and before all the three that are known by their bytes, undecoded.
FORMATS = {
    "docx": Format(docx.read, docx.recognises, (".docx",)),
    "fromdb": Format(fromdb.read, fromdb.recognises, (".fromdb",)),
    "table": Format(table.read, table.recognises, (".csv", ".xlsx", ".ods")),
    "page": Format(page_xml.read, page_xml.recognises, (".xml",)),
    "alto": Format(alto.read, alto.recognises, (".xml",)),
    "cora": Format(cora.read, cora.recognises, (".xml",)),
    "charter": Format(charters.read_xml, charters.recognises_xml, (".xml",)),
    "charter-lines": Format(charters.read_lines, charters.recognises_lines, ()),
    "adelheid": Format(adelheid.read, adelheid.recognises, (".xml",)),
    "vertical": Format(vertical.read, vertical.recognises, (".vrt", ".vert")),
    "conllu": Format(conllu.read, conllu.recognises, (".conllu",)),
    "jsonl": Format(jsonl.read, jsonl.recognises, (".jsonl", ".ndjson")),
    # VARD's tags may stand in TEI, or in plain text.
    "vard": Format(vard_reading.read, vard_reading.recognises, (".xml",)),
    "tei": Format(tei.read, tei.recognises, (".xml", ".tei")),
    "folia": Format(folia.read, folia.recognises, (".xml",)),
    "tsv": Format(token_rows.read, token_rows.recognises, (".tsv",)),
    "text": Format(plain.read, lambda _: False, (".txt",)),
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
