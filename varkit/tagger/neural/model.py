"""The neural lemmatiser of Kestemont, De Pauw, Van Nie and Daelemans (2016), with a second softmax for tags.

A character CNN reads a word, its neighbours enter as skip-gram vectors, and each lemma is a class.
So it copes with a new spelling of a known lemma, but never gives a lemma that the corpus lacks.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from varkit.arrays import Array, code_points, distinct, lengths, numbered, picked
from varkit.corpus.document import Word
from varkit.corpus.tokens import fold
from varkit.errors import InputError, require_choice
from varkit.learn.softmax import exponentiate
from varkit.tagger.analyses import MAX_READINGS, Analyses

if TYPE_CHECKING:
    from varkit.tagger.neural.layers import Minibatch, ThincLayer


class NeuralSize(NamedTuple):
    filters: int
    spelling_units: int
    context_units: int  # on each side
    word_width: int
    joint_units: int  # what both softmaxes read
    dropout: float
    epochs: int
    batch: int
    rate: float  # wide layers need small steps
    subsamples: bool


SIZES = {
    "laptop": NeuralSize(256, 384, 64, 64, 160, 0.25, 20, 512, 1.0, subsamples=True),
    "paper": NeuralSize(5000, 1024, 1024, 150, 1024, 0.5, 100, 50, 0.1, subsamples=False),
}
MAX_LETTERS, ENDING = 15, 5
REACH = 2  # neighbours on each side
EDGE, RARE = 0, 1  # the numbers before those of the known letters, or the known words
LEAST_BATCH, LEAST_BATCHES = 64, 64
LEAST_UNITS, FORMS_PER_UNIT = 48, 4
PREDICTION_BATCH = 512
TOP_K = 4  # tags, and lemmas, that are paired for each word
UNSEEN_PAIR_WEIGHT = 0.15
TEMPERATURE = 1.25  # at 1, the network is surer of held-out words than it should be
MIN_PROBABILITY = 1e-3


@dataclass(frozen=True)
class NeuralWeights:
    """`letters` and `words` are embeddings. The others are dense layers (units, inputs + 1), with the bias last."""

    letters: Array
    words: Array
    convolution: Array
    spelling: Array
    left: Array
    right: Array
    joint: Array
    tags: Array
    lemmas: Array


@dataclass(frozen=True)
class NeuralTagger:
    """`alphabet` is sorted code points, and `pairs` the sorted keys of the tags and lemmas seen together."""

    alphabet: Array
    vocabulary: list[str]
    tag_names: list[str]
    lemma_names: list[str]
    pairs: Array
    weights: NeuralWeights

    @classmethod
    def fit(cls, texts: Sequence[Sequence[Word]], size: str = "laptop") -> "NeuralTagger":
        from varkit.tagger.neural.layers import Minibatch

        require_choice("size", size, SIZES)
        words = [word for text in texts for word in text]
        if not any(word.tag or word.lemma for word in words):
            raise InputError("No word has a tag or a lemma. Train on an annotated corpus.")
        tags, lemmas = _LabelEncoding.of(word.tag for word in words), _LabelEncoding.of(word.lemma for word in words)
        names, forms = _numbered_forms([word.form for word in words])
        alphabet = np.unique(code_points([_truncate(name) for name in names]))[1:]
        repeated = np.bincount(forms) > 1
        numbers = np.where(repeated, RARE + np.cumsum(repeated), RARE)[forms]
        examples = Minibatch(_letter_numbers(names, alphabet), forms, _neighbours(numbers, texts))
        weights = _train_weights(examples, numbers, tags, lemmas, SIZES[size])
        complete = np.minimum(tags.numbers, lemmas.numbers) >= 0
        pairs = np.unique(np.where(complete, lemmas.numbers * len(tags.names) + tags.numbers, -1))
        return cls(alphabet, picked(names, np.flatnonzero(repeated)), tags.names, lemmas.names, pairs, weights)

    @cached_property
    def _encoder(self) -> "ThincLayer":
        from varkit.tagger.neural.layers import encoder

        weights = self.weights
        dense = [weights.convolution, weights.spelling, weights.left, weights.right, weights.joint]
        return encoder(weights.letters, weights.words, dense)

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {name: number for number, name in enumerate(self.vocabulary, RARE + 1)}

    def analyse(self, texts: Sequence[Sequence[str]]) -> Analyses:
        from varkit.tagger.neural.layers import Minibatch

        names, forms = _numbered_forms([token for text in texts for token in text])
        if not names:
            return Analyses.of([])
        numbers = np.array([self._numbers.get(name, RARE) for name in names])[forms]
        words = Minibatch(_letter_numbers(names, self.alphabet), forms, _neighbours(numbers, texts))
        found = []
        for start in range(0, len(forms), PREDICTION_BATCH):
            vectors = self._encoder.predict(words.part(slice(start, start + PREDICTION_BATCH)))
            rows, *readings = self._readings(vectors / TEMPERATURE)
            found.append((rows + start, *readings))
        return Analyses(self.tag_names, self.lemma_names, *map(np.concatenate, zip(*found, strict=True)))

    def _readings(self, vectors: Array) -> tuple[Array, Array, Array, Array]:
        """The two softmaxes are independent, so pairs that the corpus lacks yield to those that it has."""
        tags, tag_probabilities = _top_k_softmax(vectors @ self.weights.tags.T)
        lemmas, lemma_probabilities = _top_k_softmax(vectors @ self.weights.lemmas.T)
        keys = (lemmas[:, :, None] * len(self.tag_names) + tags[:, None]).reshape(len(vectors), -1)
        independent = (lemma_probabilities[:, :, None] * tag_probabilities[:, None]).reshape(keys.shape)
        seen = self.pairs.take(np.searchsorted(self.pairs, keys), mode="clip") == keys
        probabilities = np.where(seen, independent, UNSEEN_PAIR_WEIGHT * independent)
        probabilities *= (independent.sum(axis=1) / probabilities.sum(axis=1))[:, None]
        order = np.argsort(-probabilities, axis=1, kind="stable")[:, :MAX_READINGS]
        keys, probabilities = np.take_along_axis(keys, order, 1), np.take_along_axis(probabilities, order, 1)
        kept = probabilities >= np.minimum(probabilities[:, :1], MIN_PROBABILITY)
        lemmas, tags = np.divmod(keys[kept], len(self.tag_names))
        return np.nonzero(kept)[0], tags, lemmas, probabilities[kept].clip(max=1)


class _LabelEncoding(NamedTuple):
    """An empty label has the number -1. Where all are empty, so is the only name."""

    names: list[str]
    numbers: Array

    @classmethod
    def of(cls, labels: Iterable[str]) -> "_LabelEncoding":
        names, numbers = numbered(["", *labels])
        return cls(names[1:] or [""], numbers[1:] - 1)


def _train_weights(
    examples: "Minibatch", numbers: Array, tags: _LabelEncoding, lemmas: _LabelEncoding, size: NeuralSize
) -> NeuralWeights:
    from varkit.tagger.neural.layers import LETTER_WIDTH, TrainingState, encoder, initial_layers, learnt_layers, train
    from varkit.tagger.neural.skip_gram import SampledSoftmax, skip_gram

    rng = np.random.default_rng(0)
    shares = (np.maximum(tags.numbers, lemmas.numbers) >= 0).astype(float)
    if size.subsamples:
        shares *= _sampling_rates(examples.forms, lemmas.numbers)
    # A small corpus cannot fill wide layers, and needs small batches to get enough updates.
    widest = max(LEAST_UNITS, len(examples.letters) // FORMS_PER_UNIT)
    filters, spelling, context, width, joint = (min(wanted, widest) for wanted in size[:5])
    batch = int(np.clip(shares.sum() / LEAST_BATCHES, LEAST_BATCH, size.batch))
    words = skip_gram(numbers, examples.neighbours, numbers.max() + 1, width, rng) * np.float32(width**0.5 / 2)
    letters = rng.standard_normal((examples.letters.max(initial=RARE) + 1, LETTER_WIDTH), np.float32)
    training = TrainingState(rng, size.dropout, size.epochs, batch, size.rate)
    model = encoder(letters, words, initial_layers(filters, spelling, context, REACH * width, joint, rng), training)
    softmaxes = [SampledSoftmax(*labels, shares, joint + 1, batch) for labels in (tags, lemmas)]
    train(model, softmaxes, examples, shares, training)
    learnt = [letters, words, *learnt_layers(model), *(softmax.weights for softmax in softmaxes)]
    return NeuralWeights(*(array.astype(np.float16).astype(np.float32) for array in learnt))


def _sampling_rates(forms: Array, lemmas: Array) -> Array:
    """Subsampling of frequent words: each word's probability of being shown, which stays high if its lemma varies."""
    counts = np.bincount(forms)
    _, readings = distinct(forms * (lemmas.max() + 2) + lemmas + 1)
    commonest = np.zeros_like(counts)
    np.maximum.at(commonest, forms, np.bincount(readings)[readings])
    return np.minimum(1, (np.sqrt(2 * counts) + counts - commonest) / counts)[forms]


def _numbered_forms(tokens: Sequence[str]) -> tuple[list[str], Array]:
    written, places = numbered(tokens)
    names, forms = numbered([fold(token) for token in written])
    return names, forms[places]


def _truncate(name: str) -> str:
    """A long word loses its middle, because its ending says most about its tag."""
    return name if len(name) <= MAX_LETTERS else name[: MAX_LETTERS - ENDING] + name[-ENDING:]


def _letter_numbers(names: Sequence[str], alphabet: Array) -> Array:
    points = code_points([_truncate(name) for name in names])
    known = np.where(np.isin(points, alphabet), np.searchsorted(alphabet, points) + RARE + 1, RARE)
    return np.where(points > 0, known, EDGE)


def _neighbours(numbers: Array, texts: Sequence[Sequence[object]]) -> Array:
    """(words, 2 * REACH): those on a word's left and then those on its right, within its own text."""
    places = np.arange(len(numbers)) + REACH * np.repeat(np.arange(1, len(texts) + 1), lengths(texts))
    spaced = np.full(places[-1] + REACH + 1, EDGE)
    spaced[places] = numbers
    return np.column_stack([spaced[places + step] for step in range(-REACH, REACH + 1) if step])


def _top_k_softmax(scores: Array) -> tuple[Array, Array]:
    """The best few classes in each row of scores, which is overwritten, and their probabilities."""
    exponentiate(scores, floor=-60)
    totals, rows = scores.sum(axis=1), np.arange(len(scores))
    classes, probabilities = [], []
    for _ in range(min(TOP_K, scores.shape[1])):  # a few passes are faster than a partial sort
        classes.append(scores.argmax(axis=1))
        probabilities.append(scores[rows, classes[-1]] / totals)
        scores[rows, classes[-1]] = -1
    return np.column_stack(classes), np.column_stack(probabilities)
