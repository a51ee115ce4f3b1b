"""Sharing a text out among writers of whom some passages are known, after Van Halteren's study of the Rijmkroniek.

Naive Bayes scores every word with weights that were learned without its fold, a linear discriminant calibrates the
scores, and a hidden Markov model joins them. Further rounds are self-training.
"""

from collections import defaultdict
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy import sparse

from varkit.arrays import Floats, Indices, numbered
from varkit.breaks.contrast import deviance
from varkit.breaks.location import locate
from varkit.breaks.results import (
    MIN_ACCURACY,
    RUN,
    SHOWN_FEATURES,
    Break,
    BreakReport,
    ChangedFeature,
    Curve,
    KnownPassage,
    interleave,
    rate_along,
)
from varkit.breaks.text import LongText
from varkit.corpus.stream import count_matrix
from varkit.corpus.tokens import is_word
from varkit.learn.matrices import document_frequency, one_hot
from varkit.progress import notes, tracked

BLOCK = 50
FOLDS = 5
ROUNDS = 3
PRIOR_COUNT = 3.0
TEMPERING = 0.5
MAX_BLOCK_MARGIN = 4.0  # in log-likelihood: a quotation or a list of names is no other writer
PARTS, MIN_PARTS = 20, 3  # an n-gram must occur in so many of the text's parts
MAX_NGRAMS = 1000


def supervised_report(text: LongText, passages: list[KnownPassage]) -> BreakReport:
    writers = list(dict.fromkeys(passage.writer for passage in passages))
    given = np.full(len(text), -1)
    for writer, first, last in passages:
        given[first - 1 : last] = writers.index(writer)
    found = _ngram_layers(text)
    kinds = [layer.kind for layer in found for _ in layer.names]
    names = [name for layer in found for name in layer.names]
    ngrams = sparse.hstack([one_hot(layer.ids, len(layer.names)) for layer in found], format="csr")
    starts = np.arange(0, len(text), BLOCK)
    labels = given
    for number in tracked(range(ROUNDS), "Comparing the writers"):
        scores = _linear_discriminant(_naive_bayes(ngrams, labels, len(writers)), labels)
        by_block = np.add.reduceat(scores, starts)
        if not number:
            accuracy = _balanced_accuracy(scores, given)
            curves = _score_curves(writers, by_block, len(text))
        posteriors = _forward_backward(by_block, given[np.minimum(starts + BLOCK // 2, len(text) - 1)])
        labels = np.where(given >= 0, given, posteriors.argmax(axis=1).repeat(BLOCK)[: len(text)])

    edges = [0, *(np.flatnonzero(np.diff(labels)) + 1).tolist(), len(text)]
    peaks = [posteriors[a // BLOCK : (b - 1) // BLOCK + 1, labels[a]].max() for a, b in pairwise(edges)]
    breaks, top_features = [], []
    for number, (start, edge, end) in enumerate(zip(edges, edges[1:], edges[2:], strict=False)):
        old, new = labels[edge - 1], labels[edge]
        # A break leaves its neighbours their halves of the stretches between.
        room = (start + edge) // 2 + 1 if number else 1, (edge + end) // 2 if end < len(text) else end - 1
        log_likelihood = TEMPERING * np.append([0], np.cumsum(scores[:, old] - scores[:, new]))
        location = locate(log_likelihood.__getitem__, *_unlabelled_range(passages, edge, *room))
        before, after = (ngrams[a:b].sum(axis=0) for a, b in ((start, location.median), (location.median, end)))
        sizes = location.median - start, end - location.median
        ranked = np.argsort(-deviance(before, np.array(sizes[0]), after, np.array(sizes[1])), kind="stable")
        top_features.append(ranked[:SHOWN_FEATURES].tolist())
        shown = [
            ChangedFeature(kinds[n], names[n], (int(before[n]), sizes[0]), (int(after[n]), sizes[1]))
            for n in top_features[-1]
        ]
        # Passages that cannot be told apart still force a break, which then deserves no more trust than they do.
        probability = min(*peaks[number : number + 2], 1 if accuracy >= MIN_ACCURACY else accuracy)
        breaks.append(
            replace(Break.at(text, location, float(probability), shown), writers=(writers[old], writers[new]))
        )
    rates = [rate_along(names[n], ngrams[:, [n]].toarray()[:, 0], np.ones(len(text))) for n in interleave(top_features)]
    report = BreakReport(text.document.id, len(text), breaks, rates, scores=curves, known=passages, apart=accuracy)
    (notes.info if accuracy >= MIN_ACCURACY else notes.warning)(report.apart_text())
    return report


def _unlabelled_range(passages: list[KnownPassage], position: int, first: int, last: int) -> tuple[int, int]:
    """The part of the range around `position` that is in no known passage."""
    first = max([first, *(passage.last for passage in passages if passage.last <= position)])
    last = min([last, *(passage.first - 1 for passage in passages if passage.first > position)])
    return min(first, last), last


def _naive_bayes(ngrams: sparse.csr_array, labels: Indices, writers: int) -> Floats:
    """(words, writers - 1): held-out scores, over the first writer's. A bursty n-gram counts for less."""
    fold = np.full(len(labels), -1)
    for writer in range(writers):
        own = np.flatnonzero(labels == writer)
        fold[own] = np.arange(len(own)) * FOLDS // len(own)
    known = np.flatnonzero(labels >= 0)
    runs = count_matrix(known // RUN, known, (len(labels) // RUN + 1, len(labels))) @ ngrams
    totals = runs.sum(axis=0)
    dispersion = np.maximum(1, (runs**2).sum(axis=0) / np.maximum(totals, 1) - totals * RUN / len(known))
    rates = (ngrams.sum(axis=0) + 1) / len(labels)
    scores = np.zeros((len(labels), writers))
    for held_out in range(FOLDS):
        by_writer = one_hot(np.where(fold == held_out, -1, labels), writers).T
        observed, expected = (by_writer @ ngrams).toarray(), by_writer.sum(axis=1)[:, None] * rates
        weights = np.log((observed + PRIOR_COUNT) / (expected + PRIOR_COUNT)) / np.sqrt(dispersion)
        # The other words get the mean of all the folds, to be on the scale of the held-out ones.
        scores += ((fold == held_out) + (fold < 0) / FOLDS)[:, None] * (ngrams @ weights.T)
    return scores[:, 1:] - scores[:, :1]


def _linear_discriminant(scores: Floats, labels: Indices) -> Floats:
    """(words, writers): log-likelihoods from the held-out scores, which are then as confident as those deserve."""
    means = np.array([scores[labels == writer].mean(axis=0) for writer in range(labels.max() + 1)])
    residuals = (scores - means[labels])[labels >= 0]
    runs = np.add.reduceat(residuals, np.arange(0, len(residuals), RUN))
    covariance = (runs.T @ runs + residuals.T @ residuals / len(runs)) / len(residuals)
    slopes = means @ np.linalg.inv(covariance + 1e-9 * np.eye(len(means) - 1))
    return scores @ slopes.T - (slopes * means).sum(axis=1) / 2


def _forward_backward(log_likelihoods: Floats, given: Indices) -> Floats:
    """(blocks, writers): posterior probabilities. A change is expected about once in the text."""
    count, writers = log_likelihoods.shape
    margins = log_likelihoods - log_likelihoods.max(axis=1, keepdims=True)
    emissions = np.exp(TEMPERING * np.maximum(margins, -MAX_BLOCK_MARGIN))
    emissions[given >= 0] = np.eye(writers)[given[given >= 0]]
    transitions = np.eye(writers) * (1 - 1 / count) + 1 / count / writers
    forward, backward = emissions.copy(), np.ones_like(emissions)
    for block in range(1, count):
        forward[block] *= forward[block - 1] @ transitions / forward[block - 1].sum()
        later = transitions @ (backward[-block] * emissions[-block])
        backward[-block - 1] = later / later.sum()
    return forward * backward / (forward * backward).sum(axis=1, keepdims=True)


def _score_curves(writers: list[str], by_block: Floats, length: int) -> list[Curve]:
    """For each writer, each block's log-likelihood over that of the best other writer."""
    middles = np.minimum(np.arange(len(by_block)) * BLOCK + BLOCK // 2, length).tolist()
    leads = (by_block[:, n] - np.delete(by_block, n, axis=1).max(axis=1) for n in range(len(writers)))
    return [Curve(writer, middles, lead.tolist()) for writer, lead in zip(writers, leads, strict=True)]


def _balanced_accuracy(scores: Floats, given: Indices) -> float:
    right = []
    for writer in range(scores.shape[1]):
        own = scores[given == writer]
        right.append(np.mean(np.add.reduceat(own, np.arange(0, len(own), RUN)).argmax(axis=1) == writer))
    return float(np.mean(right))


class _NgramLayer(NamedTuple):
    """Word `n` begins the n-gram `names[ids[n]]`, or none if that is -1."""

    kind: str
    names: list[str]
    ids: Indices


def _ngram_layers(text: LongText) -> list[_NgramLayer]:
    """What writers are compared on: lemmas and tags, since the spelling may be a copyist's, or else written words."""
    if not text.document.has_lemmas:
        return [_ngrams(_NgramLayer("word", text.forms, text.ids), size) for size in (1, 2)]
    lemmas, tags = _annotation(text, "lemma"), _annotation(text, "tag")
    return [*(_ngrams(lemmas, size) for size in (1, 2)), *(_ngrams(tags, size) for size in (1, 2, 3))]


def _ngrams(layer: _NgramLayer, size: int) -> _NgramLayer:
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
    return _NgramLayer(layer.kind + "s" * (size > 1), names, np.append(numbers[ngram], np.full(size - 1, -1)))


def _annotation(text: LongText, field: str) -> _NgramLayer:
    """Where the annotation has several words for one that is written, they are joined by +."""
    document = text.document
    words = [(word, span[0]) for word, span in zip(document.words, document.word_spans(), strict=True) if span]
    positions = np.searchsorted(text.offsets, [start for _, start in words], side="right") - 1
    values = defaultdict(list)
    for (word, _), position in zip(words, positions.tolist(), strict=True):
        if getattr(word, field) and is_word(word.form):
            values[position].append(getattr(word, field))
    return _NgramLayer(field, *numbered(["+".join(values.get(position, ())) for position in range(len(text))]))
