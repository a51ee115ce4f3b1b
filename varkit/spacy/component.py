"""What the components share: batching, and saving themselves with their model."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, islice, pairwise
from pathlib import Path
from typing import Any

import numpy as np
import srsly
from spacy.tokens import Doc
from typing_extensions import Self

from varkit.arrays import Array
from varkit.progress import quietly
from varkit.storage.files import PathLike, atomic_writer

FILE = "component.msgpack"
WORTHWHILE_TOKENS, MAX_TOP_UP = 60_000, 7


class Component(ABC):
    """The model is loaded on first use, since a saved pipeline brings its own copy and may outlive the path.

    It must not be called `model`: spaCy looks at that attribute before it restores a component.
    """

    @abstractmethod
    def annotate(self, docs: Sequence[Doc]) -> None: ...

    @abstractmethod
    def state(self) -> dict[str, Any]: ...

    @abstractmethod
    def restore(self, state: dict[str, Any]) -> None: ...

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], *, batch_size: int = 1000) -> Iterator[Doc]:
        waiting = iter(docs)
        while batch := list(islice(waiting, batch_size)):
            # Work is done once for each distinct word in a batch, so a batch of single lines is topped up.
            tokens = sum(map(len, batch))
            batch += islice(waiting, batch_size * min(MAX_TOP_UP, WORTHWHILE_TOKENS // (tokens + 1)))
            with quietly():
                self.annotate(batch)
            yield from batch

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return srsly.msgpack_dumps(self.state())

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        self.restore(srsly.msgpack_loads(data))
        return self

    def to_disk(self, path: PathLike, *, exclude: Iterable[str] = ()) -> None:
        Path(path).mkdir(exist_ok=True)
        with atomic_writer(Path(path) / FILE) as file:
            file.write(self.to_bytes())

    def from_disk(self, path: PathLike, *, exclude: Iterable[str] = ()) -> Self:
        return self.from_bytes((Path(path) / FILE).read_bytes())


def texts_of(docs: Sequence[Doc]) -> list[str]:
    """Each `doc.text`, without making a Token of every token."""
    orths, spaced = token_columns(docs, ["ORTH", "SPACY"])
    distinct, places = np.unique(orths, return_inverse=True)
    words = [f"{docs[0].vocab.strings[orth]}{space}" for orth in distinct.tolist() for space in ("", " ")]
    pieces = np.array(words, object)[2 * places + spaced.astype(np.int64)].tolist()
    return ["".join(pieces[start:end]) for start, end in pairwise(accumulate(map(len, docs), initial=0))]


def token_columns(docs: Sequence[Doc], attributes: list[str]) -> Array:
    """A row for each attribute, over all the documents' tokens."""
    return np.concatenate([doc.to_array(list(attributes)).reshape(len(doc), len(attributes)) for doc in docs]).T
