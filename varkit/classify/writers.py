"""Texts side by side: the richness of their vocabulary, and the rates of the most frequent words."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from varkit.arrays import Floats
from varkit.classify.grouping import grouping
from varkit.classify.methods.catalogue import AUTHORS, SCRIBES
from varkit.classify.methods.stylometry import delta_distances
from varkit.classify.shifts import MIN_WORDS
from varkit.corpus.document import Document
from varkit.corpus.labels import field_name, unify
from varkit.corpus.stream import WordStream
from varkit.engine.variants.transcription import Transcription
from varkit.errors import InputError, UsageError, brief_repr, some
from varkit.formats.arguments import report_read
from varkit.learn.matrices import one_hot_labels, scale_rows
from varkit.progress import notes

BRUNET_A = 0.172


class Richness(NamedTuple):
    """After Tweedie and Baayen, as Van Halteren's slides have them. A measure is None where it is undefined, as
    Honoré's is for a text that repeats no word."""

    type_token: float | None
    yule_k: float | None
    guiraud_r: float | None
    herdan_c: float | None
    honore_h: float | None
    sichel_s: float | None
    dugast_k: float | None
    tuldava_ln: float | None
    entropy: float | None
    brunet_w: float | None


def richness(counts: Floats) -> Richness:
    """From the frequency of each of a text's types. Logarithms are natural."""
    counts = counts.astype(float)
    tokens, types, once, twice = counts.sum(), np.float64(len(counts)), (counts == 1).sum(), (counts == 2).sum()
    with np.errstate(all="ignore"):
        values = (
            types / tokens,
            1e4 * (counts @ counts - tokens) / tokens**2,
            types / np.sqrt(tokens),
            np.log(types) / np.log(tokens),
            100 * np.log(tokens) / (1 - once / types),
            twice / types,
            np.log(types) / np.log(np.log(tokens)),
            (1 - types**2) / (types**2 * np.log(tokens)),
            -100 * (counts / tokens) @ np.log(counts / tokens),
            tokens**types**-BRUNET_A,
        )
    return Richness(*(round(float(value), 4) if np.isfinite(value) and tokens else None for value in values))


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
    __repr__ = brief_repr


def compare_writers(
    documents: Sequence[Document],
    label: str | None,
    group_by: str | None,
    frequent: int,
    sample: int | None,
    transcription: Transcription,
) -> Styles:
    stream, least = transcription.plain_stream(WordStream.of(documents)), sample or MIN_WORDS
    report_read(len(stream), len(stream.ids))
    if short := [d.id for d, length in zip(stream.documents, stream.lengths, strict=True) if length < least]:
        notes.warning(f"Left out, with under {least:,} words: {some(short)}.")
        stream = stream.select((stream.lengths >= least).nonzero()[0])
    if not len(stream):
        raise InputError(f"No text has {least:,} words.")
    documents = stream.documents
    present = [name for name in sorted(SCRIBES | AUTHORS) if any(d.label(name) for d in documents)]
    if not label and len(present) > 1:
        raise UsageError(f"The texts have the fields {' and '.join(present)}. Choose one with --label.")
    field = field_name(label) if label else next(iter(present), "writer")
    names = unify([document.label(field) for document in documents])
    if label and not any(names):
        raise InputError(f"No document has a {field}. Add that column to the metadata, or leave out --label.")
    if group_by is None and field in AUTHORS and any(document.label("work") for document in documents):
        notes.info("Texts of one work are held out together. For each text on its own, give --group-by id.")
        group_by = "work"
    groups = grouping(stream, {}, group_by or "id").numbers.tolist()
    result = _styles(stream, field, names, groups, frequent, sample or int(stream.lengths.min()))
    if alone := sorted({text.writer for text in result.texts if text.writer and not text.is_tested}):
        notes.warning(f"With no other text or group to compare with, these cannot be their own nearest: {some(alone)}.")
    return result


def _styles(
    stream: WordStream, field: str, writers: Sequence[str | None], groups: Sequence[object], frequent: int, sample: int
) -> Styles:
    """Principal component analysis and Burrows's Delta, on the z-scores of (texts, frequent words)."""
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
