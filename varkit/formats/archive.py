"""Office files, which are zip archives, unpacked within bounds."""

import io
from pathlib import Path

from varkit.errors import InputError

MAX_UNPACKED_BYTES = 500 << 20
MAX_GROWTH = 100  # real files unpack to some twenty times their size
ALWAYS_ALLOWED_BYTES = 20 << 20

_COMPOUND_FILE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
_LOCKED = "is protected by a password. Save a copy without one."


def is_office_file(raw: bytes) -> bool:
    """Or any other zip archive."""
    return raw.startswith((b"PK\x03\x04", _COMPOUND_FILE))


class Archive:
    """Nothing is unpacked until it is asked for, and never to disk."""

    def __init__(self, raw: bytes, path: Path) -> None:
        import zipfile

        if raw.startswith(_COMPOUND_FILE):
            if "EncryptedPackage".encode("utf-16-le") in raw:
                raise InputError(f"{path} {_LOCKED}")
            raise InputError(f"{path} is in an old format of Word or Excel (.doc, .xls). Save it as .docx or .xlsx.")
        self.path = path
        self._limit = self._room = min(MAX_UNPACKED_BYTES, ALWAYS_ALLOWED_BYTES + MAX_GROWTH * len(raw))
        try:
            self._zip = zipfile.ZipFile(io.BytesIO(raw))
        except (zipfile.BadZipFile, ValueError, NotImplementedError, OverflowError):
            raise self.damaged("it is no whole zip archive") from None
        self.names = list(dict.fromkeys(self._zip.namelist()))

    def read(self, name: str) -> bytes:
        import zipfile
        import zlib

        if name not in self.names:
            raise self.damaged(f"{name} is missing")
        member = self._zip.getinfo(name)
        if member.flag_bits & 1:
            raise InputError(f"{self.path} {_LOCKED}")
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # no other unpacks piecemeal
            raise self.damaged(f"{name} is packed in an unusual way")
        self._room -= member.file_size
        if self._room < 0:
            raise InputError(f"{self.path} would unpack to over {self._limit >> 20} MB. Split it, or save it as text.")
        try:
            with self._zip.open(member) as file:
                content = file.read(member.file_size + 1)  # the stated size may be false
        except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError, OverflowError):
            raise self.damaged(f"{name} cannot be unpacked") from None
        if name == "META-INF/manifest.xml" and b"encryption-data" in content:
            raise InputError(f"{self.path} {_LOCKED}")
        return content

    @property
    def is_spreadsheet(self) -> bool:
        return "xl/workbook.xml" in self.names or self.open_document_kind == "spreadsheet"

    @property
    def open_document_kind(self) -> str:
        """`text` or `spreadsheet`, say; empty for any other archive."""
        kind = self.read("mimetype").decode(errors="replace") if "mimetype" in self.names else ""
        return kind.partition("opendocument.")[2].strip().removesuffix("-template")

    def damaged(self, reason: str) -> InputError:
        return InputError(f"{self.path} is damaged: {reason}. Open it in the program that made it, and save it anew.")
