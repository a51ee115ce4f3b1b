"""Texts side by side: the richness of their vocabulary, and the rates of the most frequent words."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from varkit.classify.methods.stylometry import delta_distances
from varkit.classify.writers.richness import Richness, richness
from varkit.corpus.stream import WordStream
from varkit.learn.matrices import one_hot_labels, scale_rows


class Style(NamedTuple):
    """`deltas` are to each writer's mean, which never includes this text or others of its group."""

    id: str
    writer: str | None
    words: int
    richness: Richness
    components: tuple[float, float]
    deltas: dict[str, float]

    @property
    def nearest(self) -> str | None:
        return min(self.deltas, key=self.deltas.__getitem__, default=None)

    @property
    def is_tested(self) -> bool:
        """Whether its own writer is among those that it could be nearest to."""
        return self.writer in self.deltas


@dataclass(frozen=True)
class Styles:
    """Richness is of the first `sample` words of each text. `explained` and `loadings` are of the two components."""

    field: str
    texts: list[Style]
    sample: int
    explained: tuple[float, float]
    loadings: dict[str, tuple[float, float]]


def styles(
    stream: WordStream, field: str, writers: Sequence[str | None], groups: Sequence[object], frequent: int, sample: int
) -> Styles:
    rates = scale_rows(stream.counts, 1 / stream.lengths)
    words = np.argsort(-rates.sum(axis=0), kind="stable")[:frequent]
    table = rates[:, words].toarray().astype(float)
    scores = (table - table.mean(axis=0)) / np.maximum(table.std(axis=0), 1e-9)
    left, values, right = (np.pad(part, (0, 1)) for part in np.linalg.svd(scores, full_matrices=False))
    signs = np.where(left[0, :2] > 0, -1, 1)  # a component's sign is arbitrary
    points, loadings = left[:-1, :2] * values[:2] * signs, right[:2, :-1].T * signs
    first, second = (values[:2] ** 2 / max(values @ values, 1e-9)).tolist()

    names, members = one_hot_labels(writers)
    sums, sizes, openings = members.T @ scores, members.sum(axis=0), stream.openings(sample).counts
    together: dict[object, list[int]] = {}
    for row, group in enumerate(groups):
        together.setdefault(group, []).append(row)
    deltas: dict[int, dict[str, float]] = {}
    for rows in together.values():
        rest = sizes - members[rows].sum(axis=0)
        known = np.flatnonzero(rest)
        means = (sums - members[rows].T @ scores[rows])[known] / rest[known, None]
        for row, found in zip(rows, delta_distances(scores[rows], means).round(4).tolist(), strict=True):
            deltas[row] = dict(zip((names[n] for n in known), found, strict=True))
    texts = [
        Style(d.id, writer, int(length), richness(openings[[row]].data), (round(x, 4), round(y, 4)), deltas[row])
        for row, (d, writer, length, (x, y)) in enumerate(
            zip(stream.documents, writers, stream.lengths, points.tolist(), strict=True)
        )
    ]
    by_word = {stream.types[n]: (round(x, 4), round(y, 4)) for n, (x, y) in zip(words, loadings.tolist(), strict=True)}
    return Styles(field, texts, sample, (first, second), by_word)
