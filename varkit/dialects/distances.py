"""Distances in spelling between places, their clusters, and how they follow distances on the ground."""

from itertools import permutations
from math import factorial
from typing import NamedTuple

import numpy as np

from varkit.arrays import Floats, Indices
from varkit.learn.matrices import one_hot

HALF_WEIGHT_COUNT = 5  # a variable with this many occasions in a place has half its full weight
MAX_CLUSTERS = 7
PERMUTATIONS = 1000
MIN_PLACES = 4


class Correlation(NamedTuple):
    """Over all pairs of places. `p` is that of Mantel's permutation test.

    `without_remotest` is Pearson's without the place that lies farthest from the others, which can hide the rest.
    """

    pearson: float
    spearman: float
    p: float
    places: int
    remotest: str
    without_remotest: float

    def __str__(self) -> str:
        differs = abs(self.without_remotest - self.pearson) > 0.1 and self.places >= 2 * MIN_PLACES
        return (
            f"Distance in spelling and distance on the ground correlate at r = {self.pearson:.2f} "
            f"(Spearman {self.spearman:.2f}; Mantel's p = {self.p:.3f}; {self.places} places)."
        ) + f" Without {self.remotest}, the remotest, r = {self.without_remotest:.2f}." * differs


def spelling_distances(counts: Floats, variables: Indices) -> Floats:
    """(places, places) from (places, variants): 0 for the same proportions of variants, and 1 if they never agree.

    Only variables that both have are compared, so subject matter plays no part. The squared difference is
    estimated without bias, or a place with little text would seem far from all others.
    """
    membership = one_hot(variables, variables.max(initial=-1) + 1)
    totals = counts @ membership
    weights = np.where(totals >= 2, totals / (totals + HALF_WEIGHT_COUNT), 0)
    shares = counts / np.maximum(totals, 1e-9)[:, variables]
    with_itself = (counts * (counts - 1)) @ membership / np.maximum(totals * (totals - 1), 1)
    own, weighted = (weights * with_itself) @ weights.T, shares * weights[:, variables]
    compared = weights @ weights.T
    squares = (own + own.T - 2 * weighted @ weighted.T) / 2 / np.maximum(compared, 1e-9)
    distances = np.sqrt(np.clip(np.where(compared > 0, squares, squares.max()), 0, 1))
    np.fill_diagonal(distances, 0)
    return (distances + distances.T) / 2


def complete_linkage(distances: Floats, count: int | None) -> tuple[Floats, Indices]:
    """SciPy's tree, and each place's cluster, from 1. Without a `count`, the one with the best silhouette."""
    from scipy.cluster.hierarchy import cut_tree, leaves_list, linkage

    tree = linkage(distances[np.triu_indices(len(distances), 1)], "complete", optimal_ordering=True)
    counts = [count] if count else range(2, max(min(MAX_CLUSTERS, len(distances) - 1), 2) + 1)
    cuts = [cut_tree(tree, n).ravel() if n < len(distances) else np.arange(len(distances)) for n in counts]
    best = max(cuts, key=lambda clusters: _silhouette(distances, clusters))
    from_the_top = list(dict.fromkeys(best[leaves_list(tree)]))
    return tree, np.array([from_the_top.index(cluster) + 1 for cluster in best])


def _silhouette(distances: Floats, clusters: Indices) -> float:
    """The mean silhouette. scikit-learn has it too, but takes longer to import than a survey does to run."""
    own = clusters[:, None] == np.unique(clusters)
    means = distances @ own / np.maximum(own.sum(axis=0) - own, 1)
    within, between = means[own], np.where(own, 1, means).min(axis=1)
    alone = own @ own.sum(axis=0) == 1
    return float(np.where(alone, 0, (between - within) / np.maximum(np.maximum(within, between), 1e-9)).mean())


def classical_mds(distances: Floats) -> Floats:
    """Classical multidimensional scaling, to (places, 2)."""
    squares = distances**2
    values, vectors = np.linalg.eigh((squares.mean(0) + squares.mean(1)[:, None] - squares.mean() - squares) / 2)
    points = vectors[:, :-3:-1] * np.sqrt(np.maximum(values[:-3:-1], 0))
    return points * np.where(points[0] > 0, -1, 1)  # an eigenvector's sign is arbitrary


def mantel(spelling: Floats, geographic: Floats, names: list[str]) -> Correlation | None:
    pairs = np.triu_indices(len(spelling), 1)
    if len(spelling) < MIN_PLACES or not (np.ptp(spelling[pairs]) and np.ptp(geographic[pairs])):
        return None

    def pearson(first: Floats, second: Floats) -> float:
        return float(np.corrcoef(first, second)[0, 1]) if np.ptp(first) and np.ptp(second) else 0

    def ranks(values: Floats) -> Floats:
        ordered = np.sort(values)
        return (np.searchsorted(ordered, values) + np.searchsorted(ordered, values, "right")) / 2

    random, kilometres = np.random.default_rng(0), geographic[pairs]
    found = pearson(spelling[pairs], kilometres)
    count = len(spelling)
    shuffled = [np.arange(count), *(random.permutation(count) for _ in range(PERMUTATIONS - 1))]
    orders = np.array(list(permutations(range(count))) if factorial(count) <= PERMUTATIONS else shuffled)
    as_good = sum(pearson(spelling[order[pairs[0]], order[pairs[1]]], kilometres) >= found - 1e-12 for order in orders)
    p = round(as_good / len(orders), 4)
    remotest, spearman = int(geographic.sum(axis=1).argmax()), pearson(ranks(spelling[pairs]), ranks(kilometres))
    rest = (pairs[0] != remotest) & (pairs[1] != remotest)
    without = pearson(spelling[pairs][rest], kilometres[rest])
    return Correlation(round(found, 4), round(spearman, 4), p, len(spelling), names[remotest], round(without, 4))
