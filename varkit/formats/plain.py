"""Plain text: a file is one document."""

from varkit.corpus.document import Document
from varkit.formats.input_file import InputFile


def recognises(_: InputFile) -> bool:
    """It has no signature of its own, and is what is left."""
    return False


def read(file: InputFile) -> list[Document]:
    return [Document(file.id, file.text, origin=str(file.path))]
