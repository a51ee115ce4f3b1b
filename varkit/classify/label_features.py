"""What the scorers say about every label, and about an unseen one: features for a conditional logit."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from varkit.arrays import Floats, Indices
from varkit.classify.sites import Sites
from varkit.classify.typicality import Novelty
from varkit.learn.conditional_logit import ChoiceFeatures, log_lengths
from varkit.learn.matrices import group_maxima
from varkit.learn.ridge import RelevanceRidge

# Features of each label, as (texts, labels), and of an unseen one, as (texts,). A model holds their weights in order.
Part = tuple[list[Floats], list[Floats]]


class Scored(NamedTuple):
    """The last answer of `features` is an unseen label, which `spelling_features` lack."""

    features: ChoiceFeatures
    spelling_features: ChoiceFeatures | None
    scores: Floats  # (texts, labels), by the main scorer
    novelty: Novelty | None

    @classmethod
    def concatenate(cls, parts: list["Scored"]) -> "Scored":
        features, spelling, scores, novelty = zip(*parts, strict=True)
        joined, every = ChoiceFeatures.concatenate, novelty[0] and Novelty(*np.hstack(novelty))
        return cls(joined(features), spelling[0] and joined(spelling), np.vstack(scores), every)


def open_set_features(parts: list[Part], X: sparse.csr_array, sizes: Indices) -> ChoiceFeatures:
    placed: list[tuple[Floats, slice | int]] = []
    for for_labels, for_unseen in parts:
        placed += [(feature, slice(-1)) for feature in for_labels] + [(feature, -1) for feature in for_unseen]
    values = np.zeros((len(placed), X.shape[0], len(sizes) + 1), X.dtype)
    for number, (feature, answers) in enumerate(placed):
        values[number, :, answers] = feature
    return ChoiceFeatures(values, np.tile(np.append(sizes > 0, True), (X.shape[0], 1)), log_lengths(X))


def closed_set_features(scores: list[Floats], X: sparse.csr_array, sizes: Indices) -> ChoiceFeatures:
    values = np.array(np.broadcast_arrays(*scores, np.log(np.maximum(sizes, 1))), X.dtype)
    return ChoiceFeatures(values, np.tile(sizes > 0, (X.shape[0], 1)), log_lengths(X))


def ridge_parts(ridge: RelevanceRidge, X: sparse.csr_array, sizes: Indices, sites: Sites | None) -> list[Part]:
    similarities = ridge.similarities(X)
    scores = ridge.scores(similarities)
    nearest = group_maxima(similarities, ridge.groups_, len(sizes), 0)
    top = nearest.max(axis=1)
    for_labels = [
        scores,
        np.log(np.maximum(scores, 0) + 0.02),
        nearest / np.maximum(top, 1e-6)[:, None],
        np.log(np.maximum(sizes, 1)),
        *(sites.neighbour_features(scores, sizes) if sites else []),
    ]
    for_unseen = [np.ones(len(scores)), top, log_lengths(X) - np.log(X.shape[1]) / 2]
    # A uniform chancery gives its own texts a high score, so it should ask more of a text than a varied one.
    # An unseen place, which lies between the known ones, has a strong runner-up.
    relative = [scores / ridge.own_scores_, np.log(ridge.own_scores_)]
    return [(for_labels, for_unseen), (relative, [_runner_up(scores)])]


def forms_part(ratios: Floats, sizes: Indices) -> Part:
    return [ratios], [_runner_up(np.where(sizes > 0, ratios, ratios.min(axis=1, keepdims=True)))]


def signs_part(ratios: Floats) -> Part:
    """Signs say which label is nearest. Their absence must not speak for an unseen one."""
    return [ratios - ratios.max(axis=1, keepdims=True)], []


def _runner_up(scores: Floats) -> Floats:
    return np.partition(scores, -2, axis=1)[:, -2]
