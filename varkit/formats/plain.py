"""Plain text: a file is one document."""

from pathlib import Path

from varkit.corpus.document import Document
from varkit.corpus.labels import clean
from varkit.storage.files import STANDARD_INPUT


def file_id(path: Path) -> str:
    # A name that is not valid Unicode could not be written to any output.
    return "stdin" if path == STANDARD_INPUT else clean(path.stem.encode(errors="replace").decode())


def read(text: str, path: Path) -> list[Document]:
    return [Document(file_id(path), text, origin=str(path))]
