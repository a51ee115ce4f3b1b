"""What can be converted: texts, and the results of `normalise` and `tag`."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Protocol, runtime_checkable

from varkit.corpus.annotated import Annotated
from varkit.corpus.document import Document
from varkit.errors import UsageError
from varkit.formats.arguments import Source, as_corpus
from varkit.formats.reading import Corpus


@runtime_checkable
class Result(Protocol):
    """A `Normalised` or a `Tagged`."""

    def annotated(self) -> Annotated: ...


def annotated_texts(texts: Source | Result | Iterable[Result]) -> tuple[list[Annotated], list[Path]]:
    """With the files that they came from."""
    items = [texts] if isinstance(texts, str | os.PathLike | Document | Result) else list(texts)
    results = [item.annotated() for item in items if isinstance(item, Result)]
    if not items or 0 < len(results) < len(items):
        raise UsageError("Give one or more texts, or one or more results, but not both.")
    sources = [item for item in items if not isinstance(item, Result)]
    corpus = texts if isinstance(texts, Corpus) else as_corpus(sources) if sources else Corpus([], [])
    annotated = results or list(map(Annotated, corpus))
    return annotated, [*corpus.files, *(text.document.file for text in annotated if text.document.file)]
