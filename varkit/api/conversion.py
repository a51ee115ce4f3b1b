"""From any format to another, and from results back into the user's own file."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Protocol, runtime_checkable

from varkit.api.sources import Source, as_corpus
from varkit.corpus.annotated import Annotated
from varkit.corpus.document import Document
from varkit.errors import UsageError, require_choice
from varkit.formats.endings import CONVERTED, HANDED_BACK, format_named
from varkit.formats.reading import Corpus
from varkit.formats.writing import WRITERS, written
from varkit.storage.files import PathLike, check_output, written_whole


@runtime_checkable
class Result(Protocol):
    """A `Normalised` or a `Tagged`."""

    def annotated(self) -> Annotated: ...


def convert(
    texts: Source | Result | Iterable[Result],
    output: PathLike | None = None,
    *,
    format: str | None = None,
    overwrite: bool = False,
    force: bool = False,
) -> bytes:
    """One file's content, which is also written to `output`. The texts may be what `normalise` or `tag` returned.

    The format goes by the ending of `output`, or else is the texts' own. In their own format, TEI, FoLiA and CoNLL-U
    come back whole, and keep the annotation that they have unless `overwrite` is true.
    """
    annotated, inputs = _annotated(texts)
    formats = {text.document.format for text in annotated}
    own = formats.pop() if len(formats) == 1 else ""
    if format is None and output is None and own not in HANDED_BACK:
        raise UsageError(f"Give an output, or a format: {', '.join(WRITERS)}.")
    format = format or (own if output is None else format_named(Path(output), CONVERTED, own))
    require_choice("format", format, WRITERS)
    if output is not None:
        check_output(Path(output), inputs, force=force)
    content = written(annotated, format, overwrite=overwrite)
    if output is not None:
        with written_whole(Path(output)) as file:
            file.write(content)
    return content


def _annotated(texts: Source | Result | Iterable[Result]) -> tuple[list[Annotated], list[Path]]:
    """With the files that they came from."""
    items = [texts] if isinstance(texts, str | os.PathLike | Document | Result) else list(texts)
    results = [item.annotated() for item in items if isinstance(item, Result)]
    if not items or 0 < len(results) < len(items):
        raise UsageError("Give one or more texts, or one or more results, but not both.")
    sources = [item for item in items if not isinstance(item, Result)]
    corpus = texts if isinstance(texts, Corpus) else as_corpus(sources) if sources else Corpus([], [])
    annotated = results or list(map(Annotated, corpus))
    return annotated, [*corpus.files, *(text.document.file for text in annotated if text.document.file)]
