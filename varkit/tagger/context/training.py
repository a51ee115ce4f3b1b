"""Training the context network on windows of the corpus: Adam for the layers, and AdaGrad for the embeddings."""

from collections.abc import Sequence
from functools import cache, partial

import numpy as np
from scipy import sparse

from varkit.arrays import Array, distinct, numbered, picked, spans, starts_of
from varkit.learn.counts import HashIndex
from varkit.learn.matrices import row_sums
from varkit.learn.optimisers import AdaGrad, Adam
from varkit.learn.softmax import NO_NULL, exponentiate, grouped_softmax, logistic
from varkit.progress import tracked
from varkit.tagger.candidates.lexicon import Lexicon, folded_lemma
from varkit.tagger.candidates.proposer import Proposals
from varkit.tagger.context import gru
from varkit.tagger.context.features import CASES, LEMMA_WEIGHT, FeatureBags, cases, form_bags, lemma_keys, tag_bags
from varkit.tagger.context.network import ContextLayers, ContextNetwork, EmbeddingTable
from varkit.tagger.folds import TaggerFold
from varkit.tagger.linking import ROLES, roles_of

WIDTH, UNITS, STATE = 64, 64, 64
LENGTH, SEQUENCES = 24, 24
RATE, EMBEDDING_RATE = 0.005, 0.04
DROPOUT, STATE_DROPOUT, FEATURE_DROPOUT, WORD_DROPOUT = 0.15, 0.1, 0.2, 0.03
MIN_FORMS = 3  # that have a feature
# An auxiliary loss, for naming the tag without candidates, lets a word with a single reading teach something too.
AUXILIARY_TAGS, AUXILIARY_WEIGHT = 150, 0.5


class ContextExamples:
    """The folds in a row. `sizes` (forms,) counts each form's candidates, and `tags`, `lemmas` and `priors` are
    (candidates,). `forms`, `cases` and the gold arrays are (words,), and `roles` is (words, roles)."""

    def __init__(self, folds: Sequence[TaggerFold], proposals: Sequence[Proposals], lexicon: Lexicon) -> None:
        self.tag_bags, tag_numbers = tag_bags(lexicon.tags), {tag: n for n, tag in enumerate(lexicon.tags)}
        words = [word for fold in folds for word in fold.words]
        bags, forms, offset = [], [], 0
        for fold, own in zip(folds, proposals, strict=True):
            bag = form_bags(fold.forms[0], own, self.tag_bags, lexicon.key_rules)
            bags.append(bag._replace(rows=bag.rows + offset))
            forms.append(fold.forms[1] + offset)
            offset += len(fold.forms[0])
        self.bags, self.forms = FeatureBags(*map(np.concatenate, zip(*bags, strict=True))), np.concatenate(forms)
        gold, places = numbered([word.lemma for word in words])
        offered = [lemma for own in proposals for lemma in picked(own.words, own.lemmas)]
        names, lemmas = numbered([*map(folded_lemma, gold), *offered])
        self.sizes = np.concatenate([np.bincount(own.rows) for own in proposals])
        self.tags = np.concatenate([own.tags for own in proposals])
        self.lemmas, self.lemma_keys = lemmas[len(gold) :], lemma_keys(names)
        self.priors = np.concatenate([own.priors for own in proposals])
        self.cases = cases([word.form for word in words])
        self.gold_tags, self.gold_lemmas = np.array([tag_numbers[word.tag] for word in words]), lemmas[places]
        self.roles = np.concatenate([roles_of(fold.groups, len(fold.words)) for fold in folds])


class _EmbeddingBag:
    """Sums of feature embeddings, while they are learned. `learn` follows a call of `sums`."""

    def __init__(
        self, bags: FeatureBags, count: int, wanted: Array, start: EmbeddingTable | None, scale: float, width: int
    ) -> None:
        self.keys = np.union1d(wanted, start.keys.keys) if start else wanted
        random = np.random.default_rng(0)
        fresh = scale * random.standard_normal((len(self.keys), width), np.float32)
        self.vectors = start.vectors(self.keys) if start else fresh
        self.optimiser = AdaGrad(self.vectors, 1e-2 if start else 1e-3)
        places = HashIndex(self.keys).find(bags.keys)
        kept = places >= 0
        self.places, self.weights = places[kept], bags.weights[kept]
        self.sizes = np.bincount(bags.rows[kept], None, count)
        self.starts = np.cumsum(self.sizes) - self.sizes

    def sums(self, rows: Array, random: np.random.Generator | None = None) -> Array:
        """(rows, width), with feature dropout if `random` is given."""
        _, places = spans(self.starts[rows], self.sizes[rows])
        weights = self.weights.take(places)
        if random:
            weights *= _dropout_mask(random, weights.shape, FEATURE_DROPOUT)
        self.used, columns = distinct(self.places.take(places))
        bounds = np.append([0], np.cumsum(self.sizes[rows]))
        self.matrix = sparse.csr_array((weights, columns, bounds), shape=(len(rows), len(self.used)))
        return self.matrix @ self.vectors.take(self.used, axis=0)

    def learn(self, gradient: Array, rate: float) -> None:
        self.optimiser.step_vectors(self.used, self.matrix.T @ gradient, rate)


def _dropout_mask(random: np.random.Generator, shape: tuple[int, ...], dropout: float) -> Array:
    """A slice of one long dropout mask, which is far cheaper than drawing a new one."""
    size = int(np.prod(shape))
    masks = _masks(dropout, size.bit_length())
    start = random.integers(len(masks) - size)
    return masks[start : start + size].reshape(shape)


@cache
def _masks(dropout: float, bits: int) -> Array:
    return (np.random.default_rng(bits).random(4 << bits, np.float32) >= dropout) * np.float32(1 / (1 - dropout))


def _frequent(keys: Array, least: int) -> Array:
    found, places = distinct(keys)
    return found[np.bincount(places) >= least]


class ContextTrainer:
    def __init__(self, examples: ContextExamples, start: ContextNetwork | None = None) -> None:
        self.examples, self.random = examples, np.random.default_rng(0)
        bags, tags, lemmas = examples.bags, examples.tag_bags, examples.lemma_keys
        self.tag_count, wanted = int(tags.rows[-1]) + 1, _frequent(bags.keys, MIN_FORMS)
        self.inputs = _EmbeddingBag(bags, len(examples.sizes), wanted, start.inputs if start else None, 0.1, WIDTH)
        readings = FeatureBags.of([tags, (np.arange(len(lemmas)) + self.tag_count, lemmas, LEMMA_WEIGHT)])
        wanted = np.union1d(tags.keys, _frequent(lemmas[examples.gold_lemmas], 3))
        self.outputs = _EmbeddingBag(
            readings, self.tag_count + len(lemmas), wanted, start.outputs if start else None, 0.02, STATE
        )
        ranks = np.argsort(np.argsort(-np.bincount(examples.gold_tags), kind="stable"))
        self.classes = ranks.clip(max=AUXILIARY_TAGS)[examples.gold_tags]
        classes = int(self.classes.max()) + 1
        auxiliary = self._random_weights(STATE, classes), np.zeros(classes, np.float32)
        parts = [*(start.layers if start else self._initial_layers()), *auxiliary]
        # One flat array, so that Adam's step is a few operations.
        flat = np.concatenate([part.ravel() for part in parts])
        cut = np.split(flat, np.cumsum([part.size for part in parts])[:-1])
        views = [piece.reshape(part.shape) for piece, part in zip(cut, parts, strict=True)]
        self.layers, (self.auxiliary_weights, self.auxiliary_biases) = ContextLayers(*views[:-2]), views[-2:]
        self.optimiser = Adam(flat, epsilon=1e-4)
        self.auxiliary_share = 0.0 if start else AUXILIARY_WEIGHT
        self.reading_starts = np.cumsum(examples.sizes) - examples.sizes

    def _random_weights(self, *shape: int) -> Array:
        return self.random.standard_normal(shape, np.float32) * np.float32(0.7 / shape[-2] ** 0.5)

    def _initial_layers(self) -> ContextLayers:
        gates, zeros = len(gru.GATES), partial(np.zeros, dtype=np.float32)
        return ContextLayers(
            zeros((CASES, WIDTH)),
            self._random_weights(gates, 2, WIDTH, UNITS),
            zeros((gates, 2, 1, UNITS)),
            self._random_weights(gates, 2, UNITS, UNITS),
            self._random_weights(2, UNITS, STATE),
            self._random_weights(WIDTH, STATE),
            zeros(STATE),
            zeros((STATE, len(ROLES))),
            zeros(len(ROLES)) - 4,
        )

    def network(self) -> ContextNetwork:
        layers = ContextLayers(*(part.astype(np.float16).astype(np.float32) for part in self.layers))
        inputs, outputs = (EmbeddingTable.of(own.keys, own.vectors) for own in (self.inputs, self.outputs))
        return ContextNetwork(inputs, outputs, layers)

    def run(self, words: int, rates: Array, task: str) -> None:
        """On the first so many words, with a step at each of these shares of the full rate."""
        length, starts = min(LENGTH, words), np.zeros(0, np.int64)
        for rate in tracked(rates.tolist(), task):
            while len(starts) < SEQUENCES:
                every = np.arange(-self.random.integers(length), words, length).clip(0, words - length)
                starts = np.append(starts, self.random.permutation(every))
            self._step(starts[:SEQUENCES] + np.arange(length)[:, None], rate)
            starts = starts[SEQUENCES:]

    def _step(self, places: Array, rate: float) -> None:
        examples, layers, random = self.examples, self.layers, self.random
        words, shape = places.ravel(), places.shape
        forms, own_forms = distinct(examples.forms[words])
        own_cases = examples.cases[words]
        unit_mask = _dropout_mask(random, (len(words), WIDTH), DROPOUT)
        mask = unit_mask * _dropout_mask(random, (len(words), 1), WORD_DROPOUT)
        vectors = (self.inputs.sums(forms, random)[own_forms] + layers.cases[own_cases]) * mask
        both = np.stack([vectors, _reversed(vectors, shape)])
        input_gates = (np.matmul(both, layers.input_gates) + layers.gate_biases).reshape(-1, 2, *shape, UNITS)
        trace = gru.forward(np.ascontiguousarray(input_gates.transpose(2, 0, 1, 3, 4)), layers.recurrent)
        hidden_mask = _dropout_mask(random, (2, len(words), UNITS), STATE_DROPOUT)
        hidden = np.stack([trace.states[1:, 0], trace.states[:0:-1, 1]]).reshape(2, -1, UNITS) * hidden_mask
        states = np.maximum(np.matmul(hidden, layers.projection).sum(axis=0) + vectors @ layers.skip + layers.biases, 0)

        of_roles = logistic(states @ layers.roles + layers.role_biases) - examples.roles[words]
        of_auxiliary = self._auxiliary_gradient(states, words)
        gradient = self._ranking_gradient(states, words, rate)
        gradient += of_roles @ layers.roles.T + of_auxiliary @ self.auxiliary_weights.T
        gradient *= states > 0

        of_hidden = (np.matmul(gradient, layers.projection.swapaxes(1, 2)) * hidden_mask).reshape(2, *shape, UNITS)
        of_gates, of_recurrent = gru.backward(trace, layers.recurrent, np.stack([of_hidden[0], of_hidden[1, ::-1]], 1))
        of_gates = of_gates.transpose(1, 2, 0, 3, 4).reshape(-1, 2, len(words), UNITS)
        of_both = np.matmul(of_gates, layers.input_gates.swapaxes(2, 3)).sum(axis=0)
        of_vectors = (gradient @ layers.skip.T + of_both[0] + _reversed(of_both[1], shape)) * mask
        self.inputs.learn(row_sums(own_forms, of_vectors, len(forms)), rate * EMBEDDING_RATE)
        gradients = [
            np.eye(CASES, dtype=np.float32)[:, own_cases] @ of_vectors,
            np.matmul(both.swapaxes(1, 2), of_gates),
            np.ones(len(words), np.float32) @ of_gates,
            of_recurrent,
            np.matmul(hidden.swapaxes(1, 2), gradient),
            vectors.T @ gradient,
            gradient.sum(axis=0),
            states.T @ of_roles,
            of_roles.sum(axis=0),
            states.T @ of_auxiliary,
            of_auxiliary.sum(axis=0),
        ]
        # Without the small term, the averages of an idle unit decay into denormal numbers.
        self.optimiser.step(np.concatenate([part.ravel() for part in gradients]) + 1e-10, rate * RATE)

    def _auxiliary_gradient(self, states: Array, words: Array) -> Array:
        """(words, classes): that of the softmax cross-entropy, for its logits."""
        probabilities = exponentiate(states @ self.auxiliary_weights + self.auxiliary_biases, floor=-30)
        probabilities *= self.auxiliary_share / probabilities.sum(axis=1, keepdims=True)
        probabilities[np.arange(len(words)), self.classes[words]] -= self.auxiliary_share
        return probabilities

    def _ranking_gradient(self, states: Array, words: Array, rate: float) -> Array:
        """Of the marginal likelihood of the gold tag and of the gold lemma, each where it is among the candidates.
        The output embeddings take their step here."""
        examples, forms = self.examples, self.examples.forms[words]
        rows, readings = spans(self.reading_starts[forms], examples.sizes[forms])
        tags, lemmas, starts = examples.tags[readings], examples.lemmas[readings], starts_of(rows)
        used, columns = distinct(np.append(tags, lemmas + self.tag_count))
        vectors, columns = self.outputs.sums(used), columns.reshape(2, -1)
        summed = vectors.take(columns[0], axis=0) + vectors.take(columns[1], axis=0)
        scores = examples.priors[readings] + np.einsum("ij,ij->i", states.take(rows, axis=0), summed)
        probabilities = grouped_softmax(scores.astype(np.float64), rows, NO_NULL) + 1e-12
        gradient = np.zeros(len(rows), np.float32)
        for right in (tags == examples.gold_tags[words][rows], lemmas == examples.gold_lemmas[words][rows]):
            total = np.add.reduceat(probabilities * right, starts)[rows]
            gradient += probabilities * ((total > 0) - right / np.maximum(total, 1e-12))
        bounds = 2 * np.append(starts, [len(rows)])
        matrix = sparse.csr_array((np.repeat(gradient, 2), columns.T.ravel(), bounds), shape=(len(words), len(used)))
        self.outputs.learn(matrix.T @ states, rate * EMBEDDING_RATE)
        return matrix @ vectors


def _reversed(rows: Array, shape: tuple[int, ...]) -> Array:
    return rows.reshape(*shape, -1)[::-1].reshape(rows.shape)
