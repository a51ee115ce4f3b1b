"""The neural method's network in Thinc, and its training. Thinc is slow to import, so this is imported late."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from thinc.api import Adam, Linear, Model, NumpyOps, chain, concatenate

from varkit.arrays import Array, distinct, spans
from varkit.learn.matrices import row_sums
from varkit.progress import tracked
from varkit.tagger.neural.skip_gram import Embedding, SampledSoftmax

ThincLayer = Model[Any, Any]
Forward = tuple[Any, Callable[[Any], Any]]

FILTER_WIDTH = 3
LETTER_WIDTH = 32
POOLS = 3  # the first trigram, the last, and the maximum over all
DENSE_RATE = 0.002
EMBEDDING_RATE = 0.05
CLASS_RATE = 0.015
INPUT_DROPOUT = 0.1
CHARACTER_DROPOUT = 0.03
UNKNOWN_LETTER = 1


@dataclass(frozen=True)
class Minibatch:
    """`letters` is (forms, letters), `forms` (words,) gives each word's row, and `neighbours` is (words, 4)."""

    letters: Array
    forms: Array
    neighbours: Array

    def part(self, words: Array | slice) -> "Minibatch":
        used, places = distinct(self.forms[words])
        return Minibatch(self.letters[used], places, self.neighbours[words])


@dataclass
class TrainingState:
    """What the layers share while they learn. Thinc's own dropout would draw on NumPy's global generator.

    `rate` scales the learning rates, and `decay` is the decayed share of the embeddings' rates.
    """

    rng: np.random.Generator
    dropout: float
    epochs: int
    batch: int
    rate: float
    decay: float = 1.0


def initial_layers(
    filters: int, spelling: int, context: int, neighbours: int, joint: int, rng: np.random.Generator
) -> list[Array]:
    """Random weights for `encoder`, from each layer's width. `neighbours` is that of one side's word vectors."""
    sides = [(context, neighbours)] * 2
    shapes = [(filters, FILTER_WIDTH * LETTER_WIDTH), (spelling, POOLS * filters), *sides]
    shapes.append((joint, spelling + 2 * context))
    return [np.pad(rng.normal(0, ins**-0.5, (outs, ins)), ((0, 0), (0, 1))).astype("f") for outs, ins in shapes]


def encoder(letters: Array, words: Array, layers: Sequence[Array], training: TrainingState | None = None) -> ThincLayer:
    """From a `Minibatch` to a vector for each word, whose last number is 1. Training changes both tables in place."""
    convolution, spelling, left, right, joint = map(_dense, layers)
    word_table = Embedding(words)
    trigrams: ThincLayer = chain(_character_dropout(training), _embedding(Embedding(letters), training), convolution)
    after_pooling: ThincLayer = chain(Model("layer_norm", _layer_norm), _dropout(training, INPUT_DROPOUT), spelling)
    sides: list[ThincLayer] = [
        chain(_side(side), _embedding(word_table, training), _dropout(training, INPUT_DROPOUT), dense)
        for side, dense in enumerate([left, right])
    ]
    model: ThincLayer = chain(
        concatenate(Model("character_cnn", _character_cnn, layers=[trigrams, after_pooling]), *sides),
        Model("relu", _relu),
        _dropout(training, training.dropout if training else 0),
        joint,
        Model("append_one", _append_one),
    )
    for node in model.walk():
        node.ops = NumpyOps(use_blis=False)  # NumPy's own matrix product is faster
    return model


def learnt_layers(model: ThincLayer) -> list[Array]:
    dense: list[Any] = [node for node in model.walk(order="dfs_pre") if node.has_param("W")]
    return [np.column_stack([node.get_param("W"), node.get_param("b")]) for node in dense]


def _dense(weights: Any) -> ThincLayer:
    layer = Linear(len(weights), weights.shape[1] - 1)
    layer.set_param("W", weights[:, :-1].copy())
    layer.set_param("b", weights[:, -1].copy())
    return layer


def _relu(_: ThincLayer, values: Array, is_train: bool) -> Forward:
    """Several times as fast as Thinc's `Relu`."""
    active = values > 0
    return values * active, lambda gradient: gradient * active


def _layer_norm(_: ThincLayer, values: Array, is_train: bool) -> Forward:
    """Layer normalisation without parameters. Maxima are all large, and the next layer would learn slowly."""
    scaled = values - values.mean(axis=1, keepdims=True)
    scale = (np.einsum("ij,ij->i", scaled, scaled)[:, None] / values.shape[1] + 1e-6) ** -0.5
    scaled *= scale

    def backprop(gradient: Array) -> Array:
        along = np.einsum("ij,ij->i", gradient, scaled)[:, None] / values.shape[1]
        return (gradient - gradient.mean(axis=1, keepdims=True) - scaled * along) * scale

    return scaled, backprop


def _append_one(_: ThincLayer, values: Array, is_train: bool) -> Forward:
    """So that a softmax's last column serves as its biases."""
    return np.column_stack([values, np.ones(len(values), np.float32)]), lambda gradient: gradient[:, :-1]


def _side(side: int) -> ThincLayer:
    return Model("side", lambda _, batch, is_train: (np.hsplit(batch.neighbours, 2)[side], lambda _: None))


def _character_dropout(training: TrainingState | None) -> ThincLayer:
    """Character dropout, so that the network learns to read past one that it has never seen."""

    def forward(_: ThincLayer, letters: Array, is_train: bool) -> Forward:
        if training:
            letters = np.where(training.rng.random(letters.shape) < CHARACTER_DROPOUT, UNKNOWN_LETTER, letters)
        return letters, lambda _: None

    return Model("character_dropout", forward)


def _embedding(table: Embedding, training: TrainingState | None) -> ThincLayer:
    """The vectors for a row of numbers, side by side. Thinc's `Embed` would update its whole table at each step."""

    def forward(_: ThincLayer, numbers: Array, is_train: bool) -> Forward:
        def backprop(gradient: Array) -> None:
            if training:
                table.descend(numbers.ravel(), gradient.reshape(numbers.size, -1), EMBEDDING_RATE * training.decay)

        return table.weights.take(numbers, axis=0).reshape(len(numbers), -1), backprop

    return Model("embedding", forward)


def _dropout(training: TrainingState | None, rate: float) -> ThincLayer:
    def forward(_: ThincLayer, values: Array, is_train: bool) -> Forward:
        if not training:
            return values, lambda gradient: gradient
        draws = np.frombuffer(training.rng.bytes(values.size), np.uint8).reshape(values.shape)
        mask = (draws >= round(256 * rate)) * np.float32(1 / (1 - rate))
        return values * mask, lambda gradient: gradient * mask

    return Model("seeded_dropout", forward)


def _character_cnn(model: ThincLayer, batch: Minibatch, is_train: bool) -> Forward:
    """A character CNN with pooling. Each distinct form is convolved once, and its padding not at all."""
    convolve, combine = model.layers
    ops: Any = model.ops  # Thinc's array types and NumPy's do not match
    sizes = np.count_nonzero(batch.letters, axis=1).clip(min=1)
    lasts = np.cumsum(sizes) - 1
    firsts = lasts - sizes + 1
    owners, places = spans(np.zeros_like(sizes), sizes)
    windows = np.pad(batch.letters, ((0, 0), (1, 1)))[owners[:, None], places[:, None] + np.arange(FILTER_WIDTH)]
    found, backprop_found = convolve(windows, is_train)
    maxima, where = ops.reduce_max(found, sizes.astype("i"))
    vectors, backprop_vectors = combine(np.hstack([found[firsts], found[lasts], maxima]), is_train)

    def backprop(gradient: Array) -> None:
        pooled = backprop_vectors(row_sums(batch.forms, gradient, len(sizes)))
        of_first, of_last, of_maxima = np.hsplit(pooled, POOLS)
        of_found = ops.backprop_reduce_max(of_maxima.copy(), where, sizes.astype("i"))
        of_found[firsts] += of_first
        of_found[lasts] += of_last
        backprop_found(of_found)

    return vectors[batch.forms], backprop


def train(
    model: ThincLayer, softmaxes: Sequence[SampledSoftmax], examples: Minibatch, shares: Array, training: TrainingState
) -> None:
    """`shares` is the probability that each word is used in an epoch. The rates decay linearly to 0."""
    # Thinc's layers take only Thinc's optimiser.
    optimiser = Adam(DENSE_RATE, L2=0.0, grad_clip=0.0, use_averages=False)
    rng = training.rng
    for epoch in tracked(range(training.epochs), "Training the network"):
        order = rng.permutation(np.flatnonzero(rng.random(len(shares)) < shares))
        for start in range(0, len(order), training.batch):
            remaining = 1 - (epoch + start / len(order)) / training.epochs
            optimiser.learn_rate = DENSE_RATE * training.rate * remaining
            training.decay = training.rate**0.5 * min(1, 2 * remaining)
            words = order[start : start + training.batch]
            vectors, backprop = model.begin_update(examples.part(words))
            backprop(sum(softmax.learn(words, vectors, CLASS_RATE * training.decay, rng) for softmax in softmaxes))
            model.finish_update(optimiser)
