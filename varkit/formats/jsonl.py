"""JSON Lines: an object to a line, with `text` and any metadata."""

import json
import re

from varkit.corpus.document import Document
from varkit.corpus.labels import clean, field_name
from varkit.errors import InputError
from varkit.formats.input_file import InputFile
from varkit.storage.files import split_lines

_CURE = 'Write one object to a line, like {"id": "a1", "place": "Gent", "year": 1350, "text": "..."}.'


def recognises(file: InputFile) -> bool:
    return bool(re.match(r'\s*(\[\s*)?\{\s*"', "".join(file.first_lines[:3])))


def read(file: InputFile) -> list[Document]:
    return [
        _document(line, f"{file.id}:{number}", f"{file.path}, line {number}")
        for number, line in enumerate(split_lines(file.text), 1)
        if line.strip()
    ]


def _document(line: str, default_id: str, origin: str) -> Document:
    try:
        record = json.loads(line.removeprefix("\ufeff"))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{origin}: not JSON ({getattr(error, 'msg', 'too deep or long')}). {_CURE}") from None
    if not isinstance(record, dict):
        raise InputError(f"{origin}: not a JSON object. {_CURE}")
    nested = [value for key, value in record.items() if key in ("meta", "metadata") and isinstance(value, dict)]
    pairs = [(key, value) for source in (*nested, record) for key, value in source.items()]
    # Last wins, so a field under its own name outranks one under an alias.
    pairs.sort(key=lambda pair: pair[0].strip().lower() == field_name(pair[0]))
    fields = {field_name(key): value for key, value in pairs}
    text = fields.pop("text", None)
    if isinstance(fields.get("words"), list):  # varkit's own annotation, and no label
        del fields["words"]
    if not isinstance(text, str):
        raise InputError(f'{origin}: no "text" that is a string. {_CURE}')
    metadata = {name: _scalar(value) for name, value in fields.items() if not isinstance(value, dict)}
    try:
        "".join([text, *metadata, *metadata.values()]).encode()
    except UnicodeEncodeError:
        raise InputError(f"{origin}: holds half of a \\u surrogate pair. Export the file again as UTF-8.") from None
    return Document(clean(metadata.pop("id", "")) or default_id, text, metadata, origin=origin)


def _scalar(value: object) -> str:
    if isinstance(value, list):  # several places are a doubt, and two years a span
        return " or ".join(map(str, value))
    return "" if value is None else str(value)
