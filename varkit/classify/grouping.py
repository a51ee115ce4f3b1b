"""Which texts are held out together: those of one writer or archive, and near-copies."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from varkit.arrays import Indices, group_numbers
from varkit.classify.methods.catalogue import AUTHORS
from varkit.corpus.document import Document
from varkit.corpus.labels import field_name, unify
from varkit.corpus.stream import WordStream, count_matrix
from varkit.engine.variants.keys import skeleton_keys
from varkit.errors import InputError
from varkit.learn.matrices import document_frequency
from varkit.learn.ngram_hashing import word_grams, word_hashes

WRITER_FIELDS = ("scribe", "hand", "copyist", "writer", "author", "poet", "work", "archive", "collection")
LEAST_GROUPS = 5
SHINGLE_WORDS = 4
MOST_COPIES = 16  # a shingle in more texts is a formula
COPIED_SHARE = 0.5


class Grouping(NamedTuple):
    """A number for each text. `field` is None where only copies share one."""

    numbers: Indices
    field: str | None
    lacking: int = 0  # texts without that field

    def describe(self) -> str:
        """Nothing if every text is a group of its own."""
        count, sizes = self.numbers.max() + 1, np.bincount(self.numbers)
        if self.field:
            lacking = f", of which {self.lacking:,} are single texts without a {self.field}" * bool(self.lacking)
            return f"Texts of one {self.field} are held out together: {count:,} groups{lacking}." * (self.field != "id")
        return f"Copies and near-copies are held out together: {sizes[sizes > 1].sum():,} texts." * bool(
            sizes.max() > 1
        )


def grouping(stream: WordStream, labels: dict[str, list[Any]], field: str | None = None) -> Grouping:
    """By `field`, or else by the first of `WRITER_FIELDS` that leaves the labels something to be learned from."""
    copies = group_numbers(stream.fingerprints())
    if field is not None:
        numbers = _joined(copies, group_numbers(groups_of(stream.documents, field)))
        return Grouping(numbers, field_name(field), _lacking(stream, field))
    near = near_copies(stream)
    copies = _joined(copies, near) if leaves_enough(near, labels.values()) else copies
    lacking = {name: _lacking(stream, name) for name in WRITER_FIELDS}
    # A field that few texts have gives way to a fuller one.
    for name in sorted(WRITER_FIELDS, key=lambda name: lacking[name] > len(stream) / 2):
        if name not in labels and lacking[name] < len(stream):
            by_field = group_numbers(groups_of(stream.documents, name))
            for numbers in (_joined(copies, by_field), by_field):
                # An author's samples of one work share its subject and its copyist, however few the works.
                if leaves_enough(numbers, labels.values()) or (name == "work" and AUTHORS & labels.keys()):
                    return Grouping(numbers, name, lacking[name])
    return Grouping(copies, None)


def _lacking(stream: WordStream, field: str) -> int:
    return sum(not document.label(field) for document in stream.documents)


def groups_of(documents: Sequence[Document], field: str) -> list[Hashable]:
    """A document without the field is a group of its own."""
    values = unify([document.label(field) for document in documents])
    if not any(values):
        raise InputError(f"No document has a {field} to group by. Add that column to the metadata.")
    return [value or number for number, value in enumerate(values)]


def leaves_enough(groups: Indices, labels: Iterable[list[Any]]) -> bool:
    """Whether there are groups for every fold, and most texts have their label in another group too."""
    sizes = np.bincount(groups)
    if np.count_nonzero(sizes) < LEAST_GROUPS or sizes.max() > len(groups) / 2:
        return False
    for values in labels:
        totals, within = Counter(values), Counter(zip(values, groups.tolist(), strict=True))
        repeated = [(count, totals[value]) for (value, _), count in within.items() if value and totals[value] > 1]
        if 2 * sum(count for count, total in repeated if count < total) < sum(count for count, _ in repeated):
            return False
    return True


def near_copies(stream: WordStream) -> Indices:
    """Joins texts where half of one's word sequences, in any spelling, are in the other and in few besides."""
    owners, shingles = word_grams(word_hashes(skeleton_keys(stream.types))[stream.ids], stream.rows, SHINGLE_WORDS)
    vocabulary, columns = np.unique(shingles, return_inverse=True)
    has = count_matrix(owners, columns, (len(stream), len(vocabulary))).sign()
    frequency, sizes = document_frequency(has), np.diff(has.indptr)
    rare = has[:, np.flatnonzero((frequency > 1) & (frequency <= MOST_COPIES))]
    shared = (rare @ rare.T).tocoo()
    copied = shared.data >= COPIED_SHARE * sizes[shared.row]
    return _components(shared.row[copied], shared.col[copied], len(stream))


def _joined(first: Indices, second: Indices) -> Indices:
    """Texts share a group if they share one in either."""
    return _components(first, second + len(first), 2 * len(first))[first]


def _components(starts: Indices, ends: Indices, count: int) -> Indices:
    from scipy.sparse.csgraph import connected_components

    links = sparse.csr_array((np.ones(len(starts), bool), (starts, ends)), shape=(count, count))
    return connected_components(links, directed=False)[1].astype(np.intp)
