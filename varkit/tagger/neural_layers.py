"""The network of `neural.py` in Thinc, and its training. Thinc is slow to import, so this is imported late."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from thinc.api import Adam, Linear, Model, NumpyOps, chain, concatenate

from varkit.engine.arrays import Array, distinct, lengths, numbered, spans
from varkit.progress import tracked
from varkit.tagger.skip_gram import Table, summed

Layer = Model[Any, Any]
Forward = tuple[Any, Callable[[Any], Any]]

FILTER_WIDTH = 3
LETTER_WIDTH = 32
POOLS = 3  # the first trigram, the last, and the strongest anywhere
DENSE_RATE = 0.002
TABLE_RATE = 0.1
CLASS_RATE = 0.02
PIECE_WEIGHT = 0.5
FILTER_DROPOUT = 0.1
SAMPLED_CLASSES = 400


@dataclass(frozen=True)
class Batch:
    """`letters` has a row for each distinct form, and `forms` gives each word's row."""

    letters: Array
    forms: Array
    left: Array
    right: Array

    @classmethod
    def of(cls, spellings: Array, forms: Array, neighbours: Array) -> "Batch":
        used, places = distinct(forms)
        return cls(spellings[used], places, *np.hsplit(neighbours, 2))


@dataclass
class Training:
    """What the layers share while they learn. Thinc's own dropout would draw on NumPy's global generator."""

    chance: np.random.Generator
    dropout: float
    pace: float = 1.0


def initial_layers(
    filters: int, dense: int, context_in: int, context: int, joint: int, chance: np.random.Generator
) -> list[Array]:
    """The weights of the convolution, the spelling layer and the two context layers, each with its biases last."""
    shapes = [
        (filters, FILTER_WIDTH * LETTER_WIDTH),
        (dense, POOLS * filters),
        *[(context, context_in)] * 2,
        (joint, dense + 2 * context),
    ]
    return [np.pad(chance.normal(0, ins**-0.5, (outs, ins)), ((0, 0), (0, 1))).astype("f") for outs, ins in shapes]


def encoder(letters: Array, words: Array, layers: Sequence[Array], training: Training | None = None) -> Layer:
    """From a `Batch` to a vector for each word: its spelling, its left context and its right context."""
    convolution, spelling, left, right, joint = map(_dense, layers)
    word_table = Table(words)
    trigrams = chain(_embedding(Table(letters), training), convolution)
    after_pooling = chain(Model("standardise", _standardise), _dropout(training, FILTER_DROPOUT), spelling)
    subnets = concatenate(
        Model("spelling", _spelling, layers=[trigrams, after_pooling]),
        chain(_part("left"), _embedding(word_table, training), _dropout(training, FILTER_DROPOUT), left),
        chain(_part("right"), _embedding(word_table, training), _dropout(training, FILTER_DROPOUT), right),
    )
    model: Layer = chain(
        subnets, Model("rectify", _rectify), _dropout(training, training.dropout if training else 0), joint
    )
    for node in model.walk():
        node.ops = NumpyOps(use_blis=False)  # NumPy's own matrix product is faster
    return model


def learnt_layers(model: Layer) -> list[Array]:
    dense = (node for node in model.walk(order="dfs_pre") if node.has_param("W"))
    return [np.column_stack([node.get_param("W"), node.get_param("b")]) for node in dense]


def _dense(weights: Array) -> Layer:
    layer = Linear(len(weights), weights.shape[1] - 1)
    layer.set_param("W", weights[:, :-1].copy())
    layer.set_param("b", weights[:, -1].copy())
    return layer


def _rectify(_: Layer, values: Array, is_train: bool) -> Forward:
    """Several times as fast as Thinc's `Relu`."""
    active = values > 0
    return values * active, lambda gradient: gradient * active


def _standardise(_: Layer, values: Array, is_train: bool) -> Forward:
    """Each row, to mean 0 and variance 1. Maxima are all large, and the next layer would learn slowly from them."""
    scaled = values - values.mean(axis=1, keepdims=True)
    scale = (np.einsum("ij,ij->i", scaled, scaled)[:, None] / values.shape[1] + 1e-6) ** -0.5
    scaled *= scale

    def backprop(gradient: Array) -> Array:
        along = np.einsum("ij,ij->i", gradient, scaled)[:, None] / values.shape[1]
        return (gradient - gradient.mean(axis=1, keepdims=True) - scaled * along) * scale

    return scaled, backprop


def _part(name: str) -> Layer:
    return Model(name, lambda _, batch, is_train: (getattr(batch, name), lambda _: None))


def _embedding(table: Table, training: Training | None) -> Layer:
    """The vectors for a row of numbers, side by side. Thinc's `Embed` would update its whole table at each step."""

    def forward(_: Layer, numbers: Array, is_train: bool) -> Forward:
        def backprop(gradient: Array) -> None:
            if training:
                table.descend(numbers.ravel(), gradient.reshape(numbers.size, -1), TABLE_RATE * training.pace)

        return table.vectors.take(numbers, axis=0).reshape(len(numbers), -1), backprop

    return Model("embedding", forward)


def _dropout(training: Training | None, rate: float) -> Layer:
    def forward(_: Layer, values: Array, is_train: bool) -> Forward:
        if not training:
            return values, lambda gradient: gradient
        draws = np.frombuffer(training.chance.bytes(values.size), np.uint8).reshape(values.shape)
        mask = (draws >= round(256 * rate)) * np.float32(1 / (1 - rate))
        return values * mask, lambda gradient: gradient * mask

    return Model("seeded_dropout", forward)


def _spelling(model: Layer, batch: Batch, is_train: bool) -> Forward:
    """Each distinct form is convolved once, and its padding not at all."""
    convolve, combine = model.layers
    sizes = np.count_nonzero(batch.letters, axis=1).clip(min=1)
    lasts = np.cumsum(sizes) - 1
    firsts = lasts - sizes + 1
    owners, places = spans(np.zeros_like(sizes), sizes)
    windows = np.pad(batch.letters, ((0, 0), (1, 1)))[owners[:, None], places[:, None] + np.arange(FILTER_WIDTH)]
    found, backprop_found = convolve(windows, is_train)
    strongest, where = model.ops.reduce_max(found, sizes.astype("i"))
    vectors, backprop_vectors = combine(np.hstack([found[firsts], found[lasts], strongest]), is_train)

    def backprop(gradient: Array) -> None:
        pooled = backprop_vectors(summed(batch.forms, gradient, len(sizes)))
        of_first, of_last, of_strongest = np.hsplit(pooled, POOLS)
        of_found: Array = model.ops.backprop_reduce_max(of_strongest.copy(), where, sizes.astype("i"))
        of_found[firsts] += of_first
        of_found[lasts] += of_last
        backprop_found(of_found)

    return vectors[batch.forms], backprop


class SampledSoftmax:
    """Learns a softmax, with its biases last, from each batch's own classes and a sample of the rest."""

    def __init__(self, answers: Array, shares: Array, names: Sequence[str], width: int, batch: int) -> None:
        self.answers = answers
        pieces = [
            [f"={name}", *(f"<{name}>"[at : at + size] for size in (2, 3) for at in range(len(name) + 3 - size))]
            for name in names
        ]
        piece_names, columns = numbered([piece for row in pieces for piece in row])
        bounds = np.append(0, np.cumsum(lengths(pieces)))
        parts = np.full(len(columns), PIECE_WEIGHT, np.float32)
        parts[bounds[:-1]] = 1
        self.pieces = sparse.csr_array((parts, columns, bounds))
        self.table = Table(np.zeros((len(piece_names), width + 1), np.float32))
        expected = np.bincount(answers[answers >= 0], shares[answers >= 0], len(names))
        self.drawn = (SAMPLED_CLASSES * np.sqrt(expected) / max(np.sqrt(expected).sum(), 1)).clip(1e-3, 1)
        in_batch = 1 - np.exp(-batch * expected / shares.sum())
        # A rival that is seldom in the sample stands for the times that it is not.
        self.correction = -np.log(1 - (1 - self.drawn) * (1 - in_batch)).astype("f")

    def learn(self, words: Array, vectors: Array, training: Training) -> Array:
        """The gradient for the vectors, whose last column is 1."""
        answers = self.answers[words]
        known = np.flatnonzero(answers >= 0)
        sampled = training.chance.random(len(self.drawn)) < self.drawn
        sampled[answers[known]] = True
        classes = np.flatnonzero(sampled)
        if not len(known):
            return np.zeros_like(vectors)
        right = known, np.searchsorted(classes, answers[known])
        pieces = self.pieces[classes]
        weights = pieces @ self.table.vectors
        errors = vectors @ weights.T
        errors += self.correction[classes]
        errors[right] -= self.correction[answers[known]]
        errors -= errors.max(axis=1, keepdims=True)
        np.exp(errors.clip(min=-30, out=errors), out=errors)  # tinier numbers slow the processor down
        errors *= (answers >= 0)[:, None] / errors.sum(axis=1, keepdims=True)
        errors[right] -= 1
        used, places = distinct(pieces.indices.astype(np.int64))
        totals = sparse.csc_array((pieces.data, places, pieces.indptr)) @ (errors.T @ vectors)
        self.table.descend_distinct(used, totals, CLASS_RATE * training.pace)
        return errors @ weights


def train(
    model: Layer,
    softmaxes: Sequence[SampledSoftmax],
    batch_of: Callable[[Array], Batch],
    shares: Array,
    epochs: int,
    batch_size: int,
    training: Training,
) -> None:
    """`shares` is the chance that each word is used in an epoch. The rates fall in a straight line to nothing."""
    optimiser = Adam(DENSE_RATE, L2=0.0, grad_clip=0.0, use_averages=False)
    for epoch in tracked(range(epochs), "Training the network"):
        order = training.chance.permutation(np.flatnonzero(training.chance.random(len(shares)) < shares))
        for start in range(0, len(order), batch_size):
            remaining = 1 - (epoch + start / len(order)) / epochs
            optimiser.learn_rate, training.pace = DENSE_RATE * remaining, min(1, 2 * remaining)
            words = order[start : start + batch_size]
            vectors, backprop = model.begin_update(batch_of(words))
            vectors = np.column_stack([vectors, np.ones(len(words), np.float32)])
            backprop(np.add.reduce([softmax.learn(words, vectors, training) for softmax in softmaxes])[:, :-1])
            model.finish_update(optimiser)
