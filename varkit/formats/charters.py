"""The two formats of the thesis on Middle Dutch charters: `<charter>` XML, and a charter to a line after its code.

In both, `<nl>` ends a line, and `A@kind:B` annotates the word A: B is its expansion, its reconstruction or a note.
"""

import re

from varkit.corpus.document import Document
from varkit.corpus.labels import clean, field_name, is_unknown
from varkit.corpus.tokens import GAP
from varkit.errors import InputError
from varkit.formats.flow import LINE, Flow
from varkit.formats.input_file import DIPLOMATIC, InputFile
from varkit.formats.inputs.kloeke import CHARTER_CODE, code_fields
from varkit.formats.markup import Element, parse_fragment
from varkit.storage.files import split_lines

_CODE_PREFIX = "_o:"
_NEW_LINE = re.compile(r"<nl\s*/?>")
_ANNOTATED = re.compile(rf"(?<![^\s{LINE}])([^\s{LINE}@]*)((?:@[^\s{LINE}@:]{{1,20}}:[^\s{LINE}@]*)+)")
_NOTE = re.compile(r"n|com|opm|rem|voet|foot", re.IGNORECASE)
_LOST = re.compile(r"\[[.?]*\]|\.{2,}|…|^[.?_]*$")
_SETTLED_PLACE = ("localisation", "localization", "location")


def recognises_xml(file: InputFile) -> bool:
    tags = [tag for tag, _ in file.opening]
    return "charter" in tags[:3] and not {"number", "place", "date", "description", "text"}.isdisjoint(tags)


def read_xml(file: InputFile) -> list[Document]:
    source = _NEW_LINE.sub("&lt;nl&gt;", file.text).replace("</nl>", "")  # as the thesis has it, it is never closed
    charters = parse_fragment(source, file.path).outermost("charter")
    return [
        _charter(charter, file.document_id(number, len(charters)), file) for number, charter in enumerate(charters, 1)
    ]


def _charter(charter: Element, name: str, file: InputFile) -> Document:
    given = {child.tag.lower(): child.all_text() for child in charter.children()}
    origin = f"{file.path}, line {charter.line}"
    if "text" not in given:
        raise InputError(f"{origin}: this <charter> has no <text>. Add it.")
    text = given.pop("text")
    # These are an editor's verdicts on <place> and <date>, and `unknown` is a verdict too.
    for settled in [key for key in _SETTLED_PLACE if given.get(key, "").strip()]:
        given["place_note"], given["place"] = given.get("place", ""), given.pop(settled)
    if given.get("year", "").strip() and is_unknown(given["year"]):
        given["date_note"] = given.pop("date", "")
    fields = {field_name(key): value for key, value in (charter.attrib | given).items() if key not in _SETTLED_PLACE}
    name = clean(fields.pop("number", "") or fields.pop("id", "")).removeprefix(_CODE_PREFIX) or name
    known = {key: value for key, value in code_fields(name).items() if key != "year" or "date" not in fields}
    return Document(name, _text(text, file.reading), known | fields, origin=origin)


def recognises_lines(file: InputFile) -> bool:
    return any(line.lstrip().startswith(_CODE_PREFIX) for line in file.first_lines[:3])


def read_lines(file: InputFile) -> list[Document]:
    """A line without a code goes on with the charter above it."""
    charters: list[tuple[str, str, list[str]]] = []
    for number, line in enumerate(split_lines(file.text), 1):
        origin, (first, *rest) = f"{file.path}, line {number}", line.split(maxsplit=1) or [""]
        if first.startswith(_CODE_PREFIX) and CHARTER_CODE.fullmatch(code := first.removeprefix(_CODE_PREFIX)):
            charters.append((code, origin, rest))
        elif first.startswith(_CODE_PREFIX) or (first and not charters):
            raise InputError(
                f"{origin}: {first[:30]!r} is no charter code. Start the line like _o:E109p39509: a Kloeke number, "
                "p or r, the last three digits of the year, and a serial number."
            )
        elif first:
            charters[-1][2].append(line)
    return [
        Document(code, _text(LINE.join(lines), file.reading), code_fields(code), origin=origin)
        for code, origin, lines in charters
    ]


def _text(source: str, reading: str) -> str:
    characters = _NEW_LINE.sub(LINE, source) if _NEW_LINE.search(source) else source.replace("\n", LINE)
    if "@" in characters:
        characters = _ANNOTATED.sub(lambda found: _word(found[1], found[2], reading), characters)
    return Flow(characters + LINE).text


def _word(written: str, annotations: str, reading: str) -> str:
    pairs = (annotation.partition(":") for annotation in annotations.split("@")[1:])
    fuller = [value for kind, _, value in pairs if not _NOTE.match(kind) and _is_fuller(value, written, kind)]
    if fuller and reading != DIPLOMATIC:
        return fuller[-1]
    return _LOST.sub(GAP, written).replace("_", "") if fuller or written else ""


def _is_fuller(value: str, written: str, kind: str) -> bool:
    """The names of the kinds are not fixed, but an expansion or a reconstruction keeps the letters that can be read."""
    rest = iter(value.lower())
    keeps_letters = all(letter in rest for letter in written.lower() if letter.isalpha())
    return bool(value) and (keeps_letters or "_" in written or kind.lower().startswith(("a", "exp", "r", "sup", "unc")))
