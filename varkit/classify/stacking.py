"""Stacking: auxiliary ridge regressions, each on another view (feature set) of the texts.

The main regression's choice of features is partly luck. Regressions on other views err in other ways, and the
conditional logit learns from their held-out scores how far to trust each.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from typing_extensions import Self

from varkit.arrays import Floats, Indices, Mask
from varkit.learn.estimator import Estimator
from varkit.learn.matrices import laplacian_kernel, one_hot, row_norms
from varkit.learn.ridge import kernel_ridge
from varkit.learn.softmax import softmax
from varkit.learn.training_set import TrainingSet, established
from varkit.storage.records import stored_as

BANDWIDTH_YEARS = 15
STEP_YEARS = 10  # the regressions are for every tenth year, and the years between are interpolated
PLACE_BANDWIDTH_YEARS = 1.5
PLACE_SHARPNESS = 16
MOST_PLACES = 20  # the largest; a smaller place's years say little


@stored_as("Opinions", scales_="units_")
@dataclass(eq=False, repr=False)
class AuxiliaryRidge(Estimator):
    """A ridge regression on each view, kept as primal weights that are quantised to a byte."""

    weights_: list[NDArray[np.int8]] = field(init=False)  # (features, targets) for each view
    scales_: Floats = field(init=False)  # (views, targets)
    offsets_: Floats = field(init=False)  # (views, targets)

    def fit(self, views: Sequence[TrainingSet], used: Mask, targets: Floats) -> Self:
        """`targets` is (texts, targets). Of a corpus in several blocks, one is enough for a second opinion."""
        exact, offsets = [], []
        for view in views:
            block = int(np.argmax([used[rows].sum() for rows in view.blocks]))
            rows = view.blocks[block][used[view.blocks[block]]]
            fit = kernel_ridge(view.cosines(block, used), targets[rows] - targets[rows].mean(axis=0))
            exact.append(view.normalised(rows).T @ fit.duals)
            offsets.append(fit.offsets)
        self.scales_ = np.array([np.abs(weights).max(axis=0) / 127 + 1e-12 for weights in exact])
        self.weights_ = [np.round(w / scales).astype(np.int8) for w, scales in zip(exact, self.scales_, strict=True)]
        self.offsets_ = np.array(offsets)
        return self

    def scores(self, views: Sequence[sparse.csr_array]) -> Floats:
        """(views, texts, targets): how far each text lies above the training texts' mean."""
        scores = [X @ weights / row_norms(X)[:, None] for X, weights in zip(views, self.weights_, strict=True)]
        return np.array(scores) * self.scales_[:, None] + self.offsets_[:, None]


@stored_as("DateOpinions", ridge_="opinions_", centred_years_="from_usual_")
@dataclass(eq=False, repr=False)
class AuxiliaryDateRidge(Estimator):
    """Scores a text's year directly, and through the attested years of the place that it seems to be from."""

    ridge_: AuxiliaryRidge = field(init=False)  # its targets: the year, each step's period, and each place
    centred_years_: Floats = field(init=False)  # (years,)
    by_step_: Floats = field(init=False)  # (steps, years)
    by_place_: Floats = field(init=False)  # (places, years)

    def fit(self, views: Sequence[TrainingSet], used: Mask, years: Indices, places: Indices, grid: Indices) -> Self:
        """A text without a place has -1."""
        steps, places = np.arange(grid[0], grid[-1] + STEP_YEARS, STEP_YEARS), np.where(used, places, -1)
        sizes = np.bincount(places[places >= 0])
        members = one_hot(places, len(sizes))[:, established(sizes)[:MOST_PLACES]].toarray()
        targets = [(years - years[used].mean()) / len(grid), laplacian_kernel(years, steps, BANDWIDTH_YEARS), members]
        self.ridge_ = AuxiliaryRidge().fit(views, used, np.column_stack(targets))
        years, members = years[used], members[used]
        self.centred_years_ = (grid - years.mean()).astype(np.float32)
        between = np.maximum(1 - np.abs(steps[:, None] - grid) / STEP_YEARS, 0).astype(np.float32)
        self.by_step_ = between / np.sqrt(laplacian_kernel(years, grid, BANDWIDTH_YEARS).mean(axis=0) + 0.01)
        attested = members.T @ laplacian_kernel(years, grid, PLACE_BANDWIDTH_YEARS)
        self.by_place_ = attested / (members.sum(axis=0)[:, None] + 1)
        return self

    def choice_features(self, views: Sequence[sparse.csr_array]) -> tuple[list[Floats], list[Floats]]:
        """Each is (texts, years). The second list has those that follow the corpus's sampling."""
        year, periods, places = np.split(self.ridge_.scores(views), [1, 1 + len(self.by_step_)], axis=2)
        direct = [*(year * self.centred_years_), *(periods @ self.by_step_)]
        if len(self.by_place_) < 2:
            return direct, []
        return direct, [np.log(softmax(PLACE_SHARPNESS * places.mean(axis=0)) @ self.by_place_ + 3e-3)]
