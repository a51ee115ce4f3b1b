"""What the public functions accept as a corpus."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from varkit.arrays import batches_up_to
from varkit.corpus.document import Document
from varkit.errors import InputError, counted, some
from varkit.formats.reading import Corpus, read_corpus
from varkit.progress import Tally, notes
from varkit.storage.files import PathLike

Source = PathLike | Document | Iterable[PathLike | Document]


def as_corpus(source: Source, **reading: Any) -> Corpus:
    """A string is always a path. A text in memory is a `Document`. `reading` goes to `read_corpus`."""
    if isinstance(source, Corpus):
        return source
    if hasattr(source, "columns"):  # iterating over a DataFrame would give the names of its columns
        raise InputError('A table in memory is no corpus. Give one column to the model\'s pipe(texts): table["text"].')
    items = [source] if isinstance(source, str | os.PathLike | Document) else list(source)
    paths = [item for item in items if not isinstance(item, Document)]
    if len(paths) == len(items):
        return read_corpus(paths, **reading)
    parts = [Corpus([i], []) if isinstance(i, Document) else read_corpus(i, **reading) for i in items]
    return Corpus([d for part in parts for d in part], [file for part in parts for file in part.files])


def paths_among(*arguments: object) -> list[Path]:
    """The files that arguments name, alone or in lists, which no output may replace."""
    items = [item for one in arguments for item in (one if isinstance(one, list | tuple | set) else [one])]
    return [Path(item) for item in items if isinstance(item, str | os.PathLike)]


def report_read(documents: int, words: int) -> None:
    report(Tally(Counter(documents=documents, words=words)))


def report(tally: Tally) -> None:
    """What a job has read and done."""
    counts, names = tally.counts, tally.names
    if "lemmatised" in counts:
        report_lemmatised(tally, counts["documents"])
    formats = f", as {some(dict.fromkeys(names['formats']), 8)}" * bool(names["formats"])
    changes = f" Changed {counts['changed']:,}, and left {counts['doubtful']:,} as doubtful." * ("changed" in counts)
    notes.info(
        f"Read {counted(counts['documents'], 'document')} with {counted(counts['words'], 'word')}{formats}.{changes}"
    )
    report_namesakes(names["ids"])
    if "misfits" in counts:
        notes.info(f"Applied {counted(len(set(names['decisions'])) - counts['misfits'], 'decision')}.")
        if not tally.is_resumed and (others := sorted({*names["logged"]} - {*names["logged and read"]})):
            notes.warning(f"The log also has decisions for {some(others)}, which are not among these texts.")


def report_namesakes(ids: Iterable[str]) -> None:
    if twice := [name for name, count in Counter(ids).items() if count > 1]:
        notes.warning(f"Several documents have the same id: {some(twice)}.")


def report_lemmatised(tally: Tally, documents: int) -> None:
    tagged = tally.counts["lemmatised"]
    notes.info(f"Tagged {tagged:,} of {documents:,} documents. Their lemmas are a model's: expect some wrong ones.")


def in_batches(documents: Sequence[Document], characters: int) -> Iterator[list[Document]]:
    return batches_up_to(documents, characters, lambda document: len(document.text))
