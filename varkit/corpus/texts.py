"""Texts in memory as programs hold them: in a list, a generator, a mapping or a pandas column."""

import glob
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import starmap
from numbers import Number
from typing import Any

from varkit.corpus.document import Document
from varkit.errors import InputError, UsageError

Texts = Iterable[str | Document | None] | Mapping[Any, str | Document | None]
MAX_PATH = 1000  # characters
_FILE_NAME = re.compile(r"\S*[/\\]\S*|.*\S\.[A-Za-z]\w{1,7}")


class KeyedId(str):
    """An id that still has the key or label that it was made of, so that a DataFrame can be joined on that."""

    key: object


def as_documents(texts: Texts) -> Iterator[Document]:
    """A string's id is its key, its label in the column, or its position from 0. A missing value is an empty text."""
    if isinstance(texts, str | Document):
        raise UsageError("Give several texts, such as a list of strings. For one, put it in a list: [text].")
    if hasattr(texts, "columns"):  # iterating over a DataFrame would give the names of its columns
        raise UsageError('Give one column of the table, such as table["text"].')
    if not isinstance(texts, Iterable) or isinstance(texts, bytes):
        raise UsageError(f"Give several texts, such as a list of strings; got {_described(texts)}")
    return starmap(_document, texts.items() if hasattr(texts, "items") else enumerate(texts))


def one_text(text: str) -> Document:
    if not isinstance(text, str):
        raise UsageError(
            f"text must be a string; got {_described(text)} For several, or gaps, use the model's pipe(texts)."
        )
    return Document("text", text)


def require_paths(arguments: Iterable[object]) -> None:
    """Refuses texts that were given where files are wanted."""
    for argument in arguments:
        if not (isinstance(argument, os.PathLike) or (isinstance(argument, str) and _may_be_path(argument))):
            shown = (
                f"No such file or folder: {argument[:60]!r}" if isinstance(argument, str) else f"Got {argument!r:.60}"
            )
            raise InputError(
                f"{shown}. A string is read as a path here. For texts in memory, use the model's pipe(texts), or "
                "give each as varkit.Document(id, text)."
            )


def _may_be_path(name: str) -> bool:
    """A missing file that has a folder or an ending gets the usual message when it is read."""
    if len(name) > MAX_PATH or "\0" in name or not name:
        return False
    return name == "-" or bool(_FILE_NAME.fullmatch(name)) or os.path.lexists(name) or bool(glob.glob(name))  # noqa: PTH207


def _document(key: object, text: object) -> Document:
    if isinstance(text, Document):
        return text
    if isinstance(text, str) or is_missing(text):
        id = KeyedId(key)
        id.key = key
        return Document(id, str(text) if isinstance(text, str) else "")
    raise UsageError(f"Text {key} must be a string; got {_described(text)}")


def is_missing(value: object) -> bool:
    """None, NaN, or pandas's NA and NaT, which are told by name so that pandas need not be there."""
    return (
        value is None or type(value).__name__ in ("NAType", "NaTType") or (isinstance(value, Number) and value != value)
    )


def _described(value: object) -> str:
    advice = " For files, give varkit.read_corpus(paths)." * isinstance(value, os.PathLike)
    return f"{type(value).__name__}.{advice}"
