"""Numbered text without its offsets, for those who count words: its document-term matrix, subsets and excerpts."""

import hashlib
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from varkit.arrays import Indices, Mask, numbered, picked, spans
from varkit.corpus.document import Document
from varkit.corpus.numbered_text import NumberedText
from varkit.corpus.texts import Texts, as_documents

Result = TypeVar("Result")


@dataclass(frozen=True)
class WordStream:
    """Text `n` is `types[i] for i in ids[bounds[n] : bounds[n + 1]]`.

    `covered` says where it starts and ends in its document, as shares of the document's words. `aliases` has the
    type that now stands for a form of the documents, where that is another.
    """

    documents: Sequence[Document]
    types: list[str]
    ids: Indices
    bounds: Indices
    capitalised: NDArray[np.bool_]
    covered: NDArray[np.float64]
    aliases: Mapping[str, str] = field(default_factory=dict, repr=False)
    _cache: dict[Hashable, Any] = field(default_factory=dict, repr=False, init=False)

    @classmethod
    def of(cls, texts: "Texts | WordStream") -> "WordStream":
        if isinstance(texts, WordStream):
            return texts
        documents = list(as_documents(texts))
        text = NumberedText([document.text for document in documents])
        capitalised = np.array([word[0].isupper() for word in text.words], bool).take(text.word_of)
        return cls(documents, text.forms, text.ids, text.bounds, capitalised, np.tile([0.0, 1.0], (len(documents), 1)))

    @classmethod
    def of_ids(cls, types: list[str], ids: Indices) -> "WordStream":
        """One text that is numbered already, and has no capitals."""
        bounds, capitalised = np.array([0, len(ids)]), np.zeros(len(ids), bool)
        return cls([Document("", "")], types, ids, bounds, capitalised, np.array([[0.0, 1.0]]))

    def __len__(self) -> int:
        return len(self.documents)

    @cached_property
    def lengths(self) -> Indices:
        return np.diff(self.bounds)

    @cached_property
    def rows(self) -> Indices:
        """For each token, the number of its text."""
        return np.repeat(np.arange(len(self)), self.lengths)

    @cached_property
    def counts(self) -> sparse.csr_array:
        """Texts by types."""
        return count_matrix(self.rows, self.ids, (len(self), len(self.types)))

    def fingerprints(self) -> list[str]:
        """Equal for texts that have the same words."""
        words = np.array(self.types, object)[self.ids]
        texts = (" ".join(text).encode(errors="replace") for text in np.split(words, self.bounds[1:-1]))
        return [hashlib.blake2b(text, digest_size=8).hexdigest() for text in texts]

    def cached(self, name: Hashable, compute: Callable[[], Result]) -> Result:
        """Work on the types that several readers of this stream need."""
        if name not in self._cache:
            self._cache[name] = compute()
        return self._cache[name]

    def select(self, rows: Indices, starts: Indices | None = None, lengths: Indices | None = None) -> "WordStream":
        """Some of the texts, or a stretch of each. Types that do not occur in those are forgotten."""
        lengths = self.lengths[rows] if lengths is None else lengths
        starts = np.zeros_like(lengths) if starts is None else starts
        bounds, tokens = np.append([0], np.cumsum(lengths)), spans(self.bounds[rows] + starts, lengths)[1]
        shares = np.column_stack([starts, starts + lengths]) / np.maximum(self.lengths[rows], 1)[:, None]
        covered = self.covered[rows, :1] + shares * np.diff(self.covered[rows])
        return replace(self._of_tokens(tokens), documents=picked(self.documents, rows), bounds=bounds, covered=covered)

    def only(self, kept: Mask) -> "WordStream":
        """Every text, with only these tokens."""
        return replace(
            self._of_tokens(np.flatnonzero(kept)), bounds=np.append([0], np.cumsum(kept, dtype=np.intp))[self.bounds]
        )

    def _of_tokens(self, tokens: Indices) -> "WordStream":
        used = np.bincount(self.ids[tokens], minlength=len(self.types)) > 0
        types, ids = picked(self.types, np.flatnonzero(used)), (np.cumsum(used) - 1)[self.ids[tokens]]
        return replace(self, types=types, ids=ids, capitalised=self.capitalised[tokens])

    def respelled(self, forms: Sequence[str]) -> "WordStream":
        """With a new form for each type. Types that get the same become one."""
        types, numbers = numbered(forms)
        aliases = {old: new for old, new in zip(self.types, forms, strict=True) if old != new}
        return replace(self, types=types, ids=numbers[self.ids], aliases=aliases)

    def with_tokens(self, tokens: Indices, forms: Sequence[str]) -> "WordStream":
        """With a new form for each of these tokens."""
        types, numbers = numbered([*self.types, *forms])
        ids = self.ids.copy()
        ids[tokens] = numbers[len(self.types) :]
        return replace(self, types=types, ids=ids)._of_tokens(np.arange(len(ids)))

    def followed_by(self, other: "WordStream") -> "WordStream":
        types, numbers = numbered([*self.types, *other.types])
        return WordStream(
            [*self.documents, *other.documents],
            types,
            np.append(self.ids, numbers[len(self.types) :][other.ids]),
            np.append(self.bounds, other.bounds[1:] + len(self.ids)),
            np.append(self.capitalised, other.capitalised),
            np.vstack([self.covered, other.covered]),
        )

    def openings(self, words: int) -> "WordStream":
        """The first words of every text."""
        return self.select(np.arange(len(self)), lengths=np.minimum(self.lengths, words))


def count_matrix(rows: Indices, columns: Indices, shape: tuple[int, int]) -> sparse.csr_array:
    cells = (rows.astype(np.int32), columns.astype(np.int32))
    return sparse.csr_array((np.ones(len(rows), np.float32), cells), shape=shape)
