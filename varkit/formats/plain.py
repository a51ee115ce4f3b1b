"""Plain text: a file is one document."""

from varkit.corpus.document import Document
from varkit.formats.input_file import InputFile


def read(file: InputFile) -> list[Document]:
    return [Document(file.id, file.text, origin=str(file.path))]
