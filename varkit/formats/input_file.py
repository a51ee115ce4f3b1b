"""A file that is being read, in each of the shapes that a format may want. Each is made once, when it is asked for."""

import codecs
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from varkit.corpus.labels import clean
from varkit.errors import InputError, UsageError
from varkit.formats.markup import Markup
from varkit.storage.files import STANDARD_INPUT, decode_text, read_bytes, split_lines

READINGS = EXPANDED, DIPLOMATIC, REGULARISED = ("expanded", "diplomatic", "regularised")
TAGGED, PAIRED, UNTAGGED = ("form", "tag", "lemma", "part"), ("form", "norm"), ("form", "tag")
# Python's codecs that are no character sets. They can make half a character, or take quadratic time.
_ESCAPES = {"utf-7", "idna", "punycode", "unicode-escape", "raw-unicode-escape", "undefined"}
_DECLARED = re.compile(rb"""\s*<\?xml[^>]*?encoding\s*=\s*["']([\w.-]+)["']""")
_DECLARATION = re.compile(r"""\A(<\?xml[^>]*?encoding\s*=\s*["'])(?!(?i:utf-8)["'])[\w.-]+""")


def file_id(path: Path) -> str:
    # A name that is not valid Unicode could not be written to any output.
    return "stdin" if path == STANDARD_INPUT else clean(path.stem.encode(errors="replace").decode())


@dataclass(frozen=True)
class InputFile:
    """`reading` is one of READINGS. `columns` are those of a token file that has no header, and `training` refuses
    a row of it that has too few cells, or too many."""

    path: Path
    encoding: str = "utf-8"
    reading: str = EXPANDED
    columns: Sequence[str] = TAGGED
    training: bool = False
    content: bytes | None = field(default=None, repr=False)  # if it is not to be read from `path`

    @property
    def id(self) -> str:
        return file_id(self.path)

    def document_id(self, number: int, documents: int) -> str:
        """For a document that has none of its own."""
        return f"{self.id}:{number}" if documents > 1 else self.id

    @cached_property
    def raw(self) -> bytes:
        return read_bytes(self.path) if self.content is None else self.content

    @property
    def is_zip(self) -> bool:
        return self.raw.startswith(b"PK\x03\x04")

    @cached_property
    def text(self) -> str:
        """XML names its own encoding, as its standard prescribes, and anything else has the one that was asked for."""
        if self.raw.startswith(("\ufeff<".encode("utf-16-le"), "\ufeff<".encode("utf-16-be"))):
            return decode_text(self.raw, self.path, "utf-16")
        declared = _DECLARED.match(self.raw) if self.encoding == "utf-8" else None
        codec = _codec(declared[1].decode() if declared else self.encoding)
        if declared and not codec:
            raise InputError(f"{self.path}, line 1: unknown encoding {declared[1].decode()}. Give --encoding.")
        if not codec:
            raise UsageError(f"--encoding must name an encoding, such as cp1252; got {self.encoding!r}.")
        if not declared:
            return decode_text(self.raw, self.path, self.encoding)
        # A declaration that could be read as ASCII is not in UTF-16: an editor has saved the file anew.
        return decode_text(self.raw, self.path, "utf-8" if codec.startswith("utf-16") else codec)

    @cached_property
    def first_lines(self) -> list[str]:
        """Those that are not empty."""
        return [] if self.is_zip else [line for line in split_lines(self.text[:50_000]) if line.strip()][:100]

    @cached_property
    def markup(self) -> Markup:
        text = self.text.lstrip() if re.match(r"\s+<\?xml", self.text) else self.text
        return Markup(_DECLARATION.sub(r"\1UTF-8", text).encode(), self.path)

    @cached_property
    def opening(self) -> list[tuple[str, dict[str, str]]]:
        """The first elements with their attributes, if it begins like XML."""
        return self.markup.opening() if self.first_lines and self.first_lines[0].lstrip().startswith("<") else []

    @property
    def root(self) -> str:
        return self.opening[0][0] if self.opening else ""


def _codec(encoding: str) -> str:
    """Its usual name, or nothing if it is no encoding of text."""
    try:
        "".encode(encoding)
    except (LookupError, ValueError):
        return ""
    name = codecs.lookup(encoding).name
    return "" if name in _ESCAPES else name
