"""What known writers are compared on: n-grams of lemmas and tags, or else of words as they are written."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from varkit.arrays import Indices, numbered
from varkit.breaks.text import LongText
from varkit.corpus.stream import count_matrix
from varkit.corpus.tokens import is_word
from varkit.learn.matrices import document_frequency

PARTS = 20
MIN_PARTS = 3
MAX_NGRAMS = 1000


class NgramLayer(NamedTuple):
    """Word `n` begins the n-gram `names[ids[n]]`, or none if that is -1."""

    kind: str
    names: list[str]
    ids: Indices


def ngram_layers(text: LongText) -> list[NgramLayer]:
    """With lemmas the spelling is left out, since it may be a copyist's."""
    if not text.document.has_lemmas:
        return [_ngrams(NgramLayer("word", text.forms, text.ids), size) for size in (1, 2)]
    lemmas, tags = _annotation(text, "lemma"), _annotation(text, "tag")
    return [*(_ngrams(lemmas, size) for size in (1, 2)), *(_ngrams(tags, size) for size in (1, 2, 3))]


def _ngrams(layer: NgramLayer, size: int) -> NgramLayer:
    """The commonest n-grams. One that occurs only locally belongs to a subject, and is left out."""
    windows = np.lib.stride_tricks.sliding_window_view(layer.ids, size)
    _, first, ngram = np.unique(windows @ len(layer.names) ** np.arange(size), return_index=True, return_inverse=True)
    parts = document_frequency(count_matrix(np.arange(len(ngram)) * PARTS // len(ngram), ngram, (PARTS, len(first))))
    named = np.array(list(map(bool, layer.names)))[windows[first]].all(axis=1)
    kept = np.flatnonzero(named & (parts >= MIN_PARTS))
    kept = kept[np.argsort(-np.bincount(ngram)[kept], kind="stable")[:MAX_NGRAMS]]
    numbers = np.full(len(first), -1)
    numbers[kept] = np.arange(len(kept))
    names = [" ".join(layer.names[item] for item in items) for items in windows[first[kept]].tolist()]
    return NgramLayer(layer.kind + "s" * (size > 1), names, np.append(numbers[ngram], np.full(size - 1, -1)))


def _annotation(text: LongText, field: str) -> NgramLayer:
    """Where the annotation has several words for one that is written, they are joined by +."""
    document = text.document
    words = [(word, span[0]) for word, span in zip(document.words, document.word_spans(), strict=True) if span]
    positions = np.searchsorted(text.offsets, [start for _, start in words], side="right") - 1
    values = defaultdict(list)
    for (word, _), position in zip(words, positions.tolist(), strict=True):
        if getattr(word, field) and is_word(word.form):
            values[position].append(getattr(word, field))
    return NgramLayer(field, *numbered(["+".join(values.get(position, ())) for position in range(len(text))]))
