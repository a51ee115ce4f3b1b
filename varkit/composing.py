"""Unicode's composed form, in linear time: Python takes quadratic time over a pile of combining marks."""

import unicodedata

from varkit.errors import InputError

MAX_MARKS = 1000  # on one letter


def composed(text: str) -> str:
    if len(text) > MAX_MARKS:
        check_marks(text, repr(text[:20]))
    return unicodedata.normalize("NFC", text)


def check_marks(text: str, origin: str) -> None:
    """A pile that is too high covers a whole stride, so most of the text needs no look."""
    stride = MAX_MARKS // 2
    for start in range(0, len(text) - stride + 1, stride) if not text.isascii() else ():
        if all(unicodedata.category(character) == "Mn" for character in text[start : start + stride]):
            raise InputError(f"{origin}: hundreds of combining marks stand on one letter. Take them out.")
