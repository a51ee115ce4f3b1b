"""Texts, or the results of `normalise` and `tag`, into one file of any format."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Protocol, runtime_checkable

from varkit.corpus.annotated import Annotated
from varkit.corpus.document import Document
from varkit.errors import UsageError, require_choice
from varkit.formats.arguments import Source, as_corpus
from varkit.formats.endings import CONVERTED, HANDED_BACK, format_named
from varkit.formats.reading import Corpus
from varkit.formats.writing import WRITERS, written
from varkit.storage.files import check_output, write_atomically


@runtime_checkable
class Result(Protocol):
    """A `Normalised` or a `Tagged`."""

    def annotated(self) -> Annotated: ...


def convert_texts(
    texts: Source | Result | Iterable[Result],
    output: Path | None,
    format: str | None,
    *,
    overwrite: bool,
    force: bool = False,
) -> bytes:
    items = [texts] if isinstance(texts, str | os.PathLike | Document | Result) else list(texts)
    sources = [item for item in items if not isinstance(item, Result)]
    if not items or 0 < len(sources) < len(items):
        raise UsageError("Give one or more texts, or one or more results, but not both.")
    corpus = texts if isinstance(texts, Corpus) else as_corpus(sources) if sources else Corpus([], [])
    annotated = [item.annotated() for item in items if isinstance(item, Result)] or list(map(Annotated, corpus))
    formats = {text.document.format for text in annotated}
    own = formats.pop() if len(formats) == 1 else ""
    if format is None and output is None and own not in HANDED_BACK:
        raise UsageError(f"Give an output, or a format: {', '.join(WRITERS)}.")
    format = format or (own if output is None else format_named(output, CONVERTED, own))
    require_choice("format", format, WRITERS)
    if output is not None:
        inputs = [*corpus.files, *(text.document.file for text in annotated if text.document.file)]
        check_output(output, inputs, force=force)
    content = written(annotated, format, overwrite=overwrite)
    if output is not None:
        write_atomically(output, [content])
    return content
