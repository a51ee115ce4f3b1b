"""What known writers are compared on: runs of lemmas and tags, or else words as they are written."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
import regex

from varkit.arrays import Indices, numbered
from varkit.breaks.text import LongText
from varkit.corpus.stream import count_matrix
from varkit.corpus.tokens import is_word
from varkit.learn.matrices import document_frequency

PARTS = 20
LEAST_PARTS = 3
MOST_ITEMS = 1000


class Layer(NamedTuple):
    """Word `n` begins the item `names[ids[n]]`, or none if that is -1."""

    kind: str
    names: list[str]
    ids: Indices


def layers(text: LongText) -> list[Layer]:
    """With lemmas the spelling is left out, since it may be a copyist's."""
    if not text.document.has_lemmas:
        return [_runs(Layer("word", text.forms, text.ids), size) for size in (1, 2)]
    lemmas, tags = _annotated(text, "lemma"), _annotated(text, "tag")
    return [*(_runs(lemmas, size) for size in (1, 2)), *(_runs(tags, size) for size in (1, 2, 3))]


def _runs(layer: Layer, size: int) -> Layer:
    """The commonest runs of `size` items. One that occurs only locally belongs to a subject, and is left out."""
    windows = np.lib.stride_tricks.sliding_window_view(layer.ids, size)
    _, first, run = np.unique(windows @ len(layer.names) ** np.arange(size), return_index=True, return_inverse=True)
    parts = document_frequency(count_matrix(np.arange(len(run)) * PARTS // len(run), run, (PARTS, len(first))))
    named = np.array(list(map(bool, layer.names)))[windows[first]].all(axis=1)
    kept = np.flatnonzero(named & (parts >= LEAST_PARTS))
    kept = kept[np.argsort(-np.bincount(run)[kept], kind="stable")[:MOST_ITEMS]]
    numbers = np.full(len(first), -1)
    numbers[kept] = np.arange(len(kept))
    names = [" ".join(layer.names[item] for item in items) for items in windows[first[kept]].tolist()]
    return Layer(layer.kind + "s" * (size > 1), names, np.append(numbers[run], np.full(size - 1, -1)))


def _annotated(text: LongText, field: str) -> Layer:
    """Where the annotation has several words for one that is written, they are joined by +."""
    document = text.document
    starts = [found.start() for found in regex.finditer(r"[^\s\x1c-\x1f]+", document.text.replace("\ufeff", " ", 1))]
    words = [(word, span[0]) for word, span in zip(document.words, document.word_spans(), strict=True) if span]
    places = np.searchsorted(starts, [start for _, start in words], side="right") - 1
    values = defaultdict(list)
    for (word, _), place in zip(words, places.tolist(), strict=True):
        if getattr(word, field) and is_word(word.form):
            values[place].append(getattr(word, field))
    return Layer(field, *numbered(["+".join(values.get(place, ())) for place in range(len(text))]))
