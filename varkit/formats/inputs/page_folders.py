"""Which pages make one document."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from varkit.corpus.document import Document
from varkit.errors import InputError, counted, some
from varkit.formats.catalogue import FORMATS
from varkit.formats.input_file import InputFile, file_id
from varkit.formats.inputs.metadata import ABOUT_TEXTS
from varkit.formats.pages.blocks import is_page, join_pages
from varkit.progress import notes

PAGED = ("page", "alto")
_SUBFOLDERS = (*PAGED, "txt")  # in which an export keeps each format
_FORMAT_IN_NAME = re.compile(r"[._-]?(page|alto|gt)$", re.IGNORECASE)

DocumentsByFile = dict[Path, list[Document]]


def with_pages_joined(
    found: DocumentsByFile,
    named: Collection[Path],
    failed: Collection[Path],
    has_row: Callable[[Path, Path, Path], bool],
) -> DocumentsByFile:
    """Each file's documents, with a folder of pages as one document in the place of its first page.

    `has_row(text, page, folder)` says whether `text` has a row in the metadata table of that page in that folder.
    """
    kept = dict(found)
    for folder, files in _by_folder(found).items():
        pages = [file for file in files if is_page(found[file][0]) and found[file][0].file == file]
        if not pages:
            continue
        duplicates = set(_duplicates(pages, files, found))
        if duplicates:
            notes.info(f"{folder}: left out {counted(len(duplicates), 'file')} with the same pages in another format.")
            kept |= {duplicate: [] for duplicate in duplicates}
        pages = sorted((page for page in pages if page not in duplicates), key=natural_key)
        bad = [file.name for file in failed if _was_page(file, pages)]
        is_alone = len(pages) == 1 and pages[0] in named and not bad
        is_mixed = len(files) - len(duplicates) >= 2 * len(pages) or len({found[page][0].format for page in pages}) > 1
        are_apart = is_mixed or not _are_series(pages) or any(has_row(page, page, folder) for page in pages)
        if is_alone or (are_apart and not has_row(folder, pages[0], folder)):
            continue
        kept |= {page: [] for page in pages}
        if bad:
            notes.warning(f"Left out {folder}, which is not whole without {some(bad)}.")
            continue
        whole = replace(found[pages[0]][0], id=file_id(Path(f"{folder.name}.xml")), origin=str(folder), file=folder)
        kept[pages[0]] = [join_pages([found[page][0] for page in pages], whole)]
        notes.info(f"Read {counted(len(pages), 'page')} of {folder} as one document.")
    return {file: list(_with_text(documents)) for file, documents in kept.items()}


def _by_folder(found: DocumentsByFile) -> dict[Path, list[Path]]:
    parents, folders = defaultdict[Path, list[Path]](list), defaultdict[Path, list[Path]](list)
    for file, documents in found.items():
        if documents:
            parents[file.parent].append(file)
    for parent, files in parents.items():
        folders[folder_of(parent)] += files
    return folders


def folder_of(parent: Path) -> Path:
    """The folder that a document is named after, whose pages lie in `parent`."""
    folder = _with_name(parent)
    return _with_name(folder.parent) if folder.name.lower() in _SUBFOLDERS else folder


def _with_name(folder: Path) -> Path:
    return Path(os.path.abspath(folder)) if folder.name in ("", "..") else folder  # noqa: PTH100


def _duplicates(pages: list[Path], files: list[Path], found: Mapping[Path, list[Document]]) -> Iterator[Path]:
    """An export may hold each page as PAGE, as ALTO and as plain text, and the first of those says most."""
    best = "page" if any(found[page][0].format == "page" for page in pages) else "alto"
    names = {_FORMAT_IN_NAME.sub("", page.stem) for page in pages if found[page][0].format == best}
    for file in files:
        is_same = _FORMAT_IN_NAME.sub("", file.stem) in names or file.parent.name.lower() in _SUBFOLDERS
        if is_same and found[file][0].format in {"alto", "text"} - {best}:
            yield file


def _was_page(failed: Path, pages: list[Path]) -> bool:
    """A file too damaged to tell is taken for one, if it lies among several."""
    if (failed.parent, failed.suffix) != (pages[0].parent, pages[0].suffix):
        return False
    with suppress(InputError):
        if (file := InputFile(failed)).root:
            return any(FORMATS[name].recognises(file) for name in PAGED)
    return len(pages) > 1


def _are_series(pages: list[Path]) -> bool:
    """They are numbered, or else they have their folder to themselves."""
    if any(re.search(r"\d", page.stem) for page in pages):
        return True
    alike = {file.name for file in pages[0].parent.glob(f"[!.]*{pages[0].suffix}")} - {page.name for page in pages}
    return all(name.lower() in ABOUT_TEXTS for name in alike)


def natural_key(file: Path) -> list[tuple[str, int]]:
    """Page 2 comes before page 10."""
    return [(text, int(number or -1)) for text, number in re.findall(r"(\D*)(\d*)", file.stem.casefold())]


def _with_text(documents: list[Document]) -> Iterator[Document]:
    for document in documents:
        whole = join_pages([document], document) if is_page(document) else document
        if whole.text or whole.format not in PAGED:
            yield whole
        else:
            notes.warning(f"Left out {whole.file}, which holds no text.")
