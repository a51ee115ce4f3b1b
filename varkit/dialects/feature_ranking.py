"""Each place's distinctive features, ranked by RELIEF (Kononenko 1994) and by their part in a ridge regression."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import sparse

from varkit.arrays import Floats, Indices
from varkit.corpus.stream import WordStream
from varkit.engine.choices import Variables
from varkit.learn.matrices import (
    document_frequency,
    inverse_document_frequency,
    one_hot,
    products,
    scale_columns,
    scale_rows,
    tf_idf,
)
from varkit.learn.ridge import RelevanceRidge
from varkit.learn.training_set import TrainingSet

NEIGHBOURS = 10
SAMPLED_TEXTS = 40  # of a place's own texts, and as many of the others
EXAMPLES = 4


class DistinctiveFeature(NamedTuple):
    """`here` and `elsewhere` are the shares of the place's texts, and of the others, that have the feature.

    `examples` are the place's commonest words with it, or for a variant the word's other spellings.
    """

    place: str
    kind: str
    method: str
    rank: int
    feature: str
    score: float
    here: float
    elsewhere: float
    examples: list[str]


def relief(X: sparse.csr_array, similarity: Floats, own: Indices, others: Indices) -> Floats:
    """How much more each feature differs from a text's nearest misses than from its nearest hits.

    `X` (texts, features) lies between 0 and 1, and `similarity` is (texts, texts). Both classes count alike.
    """
    random, scores = np.random.default_rng(0), np.zeros(X.shape[1])
    for same, different in ((own, others), (others, own)):
        sample = random.permutation(same)[:SAMPLED_TEXTS]
        nearness = similarity[sample]
        nearness[np.arange(len(sample)), sample] = -1
        for sign, among, count in ((-1, same, len(same) - 1), (1, different, len(different))):
            if count := min(count, NEIGHBOURS):
                nearest = among[np.argpartition(-nearness[:, among], count - 1, axis=1)[:, :count]]
                scores += sign * abs(X[np.repeat(sample, count)] - X[nearest.ravel()]).sum(axis=0) / nearest.size / 2
    return scores


def rank_features(
    stream: WordStream, groups: Indices, places: list[str], kind: str, variables: Variables, top: int
) -> Iterator[DistinctiveFeature]:
    """Only features that a place has more than the others, and in two texts if it has so many."""
    features = variables.only_marked()
    features = features.select(np.flatnonzero(document_frequency(stream.counts @ features.written) > 1))
    if not features.names:
        return
    counts, members, sizes = stream.counts @ features.written, one_hot(groups, len(places)).T, np.bincount(groups)
    weighted = tf_idf(counts, inverse_document_frequency(counts))
    identity = np.eye(len(places))
    credit = RelevanceRidge().fit(TrainingSet(weighted), groups, identity).credit(weighted, identity, groups)
    by_model = (members @ credit).toarray() / sizes[:, None]

    rates = scale_rows(counts, 1 / np.maximum(stream.lengths, 1))
    # A common trigram or rule is present nearly everywhere, so its frequency counts.
    X = scale_columns(rates, 1 / rates.max(axis=0).toarray().ravel()) if kind != "variant" else counts.minimum(1)
    amounts, holders = (members @ X).toarray(), (members @ counts.minimum(1)).toarray()
    tokens, by_feature = (members @ stream.counts).tocsr(), features.written.tocsc()
    similarity = products(weighted.tocsc(), weighted.tocsc())
    for group, place in enumerate(places):
        size, rest = sizes[group], len(groups) - sizes[group]
        more = amounts[group] / size > (amounts.sum(axis=0) - amounts[group]) / rest
        eligible = more & (holders[group] >= min(2, size))
        here, elsewhere = holders[group] / size, (holders.sum(axis=0) - holders[group]) / rest
        written = tokens[[group]].toarray()[0]
        by_relief = relief(X, similarity, np.flatnonzero(groups == group), np.flatnonzero(groups != group))
        for method, scores in (("relief", by_relief), ("model", by_model[group])):
            best = np.flatnonzero(eligible & (scores > 0))
            for rank, n in enumerate(best[np.argsort(-scores[best], kind="stable")][:top], 1):
                name = features.names[n]
                score, ours, theirs = (round(float(values[n]), 4) for values in (scores, here, elsewhere))
                examples = (
                    _alternatives(variables, name) if kind == "variant" else _examples(stream, by_feature, n, written)
                )
                yield DistinctiveFeature(place, kind, method, rank, name, score, ours, theirs, examples)


def _examples(stream: WordStream, by_feature: sparse.csc_array, feature: int, written: Floats) -> list[str]:
    cells = slice(*by_feature.indptr[feature : feature + 2])
    types = by_feature.indices[cells]
    commonest = types[np.argsort(-written[types] * by_feature.data[cells], kind="stable")][:EXAMPLES]
    return [stream.types[number] for number in commonest if written[number]]


def _alternatives(variables: Variables, form: str) -> list[str]:
    variants = np.flatnonzero(variables.variable == variables.variable[variables.names.index(form)])
    return [variables.names[n] for n in variants if variables.names[n] != form][:EXAMPLES]
