"""Files that are given as bytes. Their names are only labels: nothing is looked up by them."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from varkit.corpus.document import Document
from varkit.corpus.labels import clean
from varkit.errors import InputError, require_choice
from varkit.formats.catalogue import FORMATS, format_of, read_file
from varkit.formats.input_file import EXPANDED, READINGS, InputFile
from varkit.formats.inputs.page_folders import natural_key
from varkit.formats.pages.blocks import is_page, join_pages
from varkit.formats.tables.corpus import ListedFile

MAX_NAME = 150


class Upload(NamedTuple):
    """An empty `format` is recognised from the content."""

    name: str
    content: bytes
    format: str = ""
    reading: str = EXPANDED
    encoding: str = "utf-8"


def label(name: str) -> str:
    """Without any folders, and fit to be shown and to name a download."""
    last = re.split(r"[/\\]", name.encode(errors="replace").decode())[-1]
    return clean(re.sub(r'[\x00-\x1f\x7f-\x9f<>:"|?*]', "_", last))[-MAX_NAME:].strip(". -") or "text"


def documents_of(upload: Upload) -> list[Document]:
    require_choice("reading", upload.reading, READINGS)
    require_choice("format", upload.format or "text", sorted(FORMATS))
    file = InputFile(Path(label(upload.name)), upload.encoding, upload.reading, content=upload.content)
    kind = upload.format or format_of(file)
    documents = read_file(file, kind) if upload.content.strip() else []
    if any(isinstance(document.original, ListedFile) for document in documents):
        raise InputError(f"{file.path} only lists files. Add those files themselves.")
    return documents


def read_uploads(uploads: Sequence[Upload]) -> list[tuple[Upload, list[Document]]]:
    """Pages that come together make one plain text."""
    found, pages = [], []
    for upload in sorted(uploads, key=lambda upload: natural_key(Path(label(upload.name)))):
        documents = documents_of(upload)
        if documents and is_page(documents[0]):
            pages += documents
        elif not any(document.text.strip() for document in documents):
            raise InputError(f"{label(upload.name)} is empty. Add its text, or leave the file out.")
        else:
            found.append((upload._replace(name=label(upload.name), format=documents[0].format), documents))
    if pages:
        text = Upload(f"{pages[0].id}.txt", join_pages(pages, pages[0]).text.encode(), "text")
        found += read_uploads([text])
    return found
