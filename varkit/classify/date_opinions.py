"""What the second opinions say of a text's year: directly, and through the years of the place that it seems from."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy import sparse
from typing_extensions import Self

from varkit.arrays import Floats, Indices, Mask
from varkit.classify.opinions import Opinions
from varkit.learn.estimator import Estimator
from varkit.learn.matrices import nearness, one_hot
from varkit.learn.softmax import softmax
from varkit.learn.training_set import TrainingSet, established

REACH_YEARS = 15
STEP_YEARS = 10  # the regressions are for every tenth year, and the years between are interpolated
PLACE_REACH_YEARS = 1.5
PLACE_SHARPNESS = 16


@dataclass(eq=False, repr=False)
class DateOpinions(Estimator):
    opinions_: Opinions = field(init=False)  # on the year, each step's period, and each place
    from_usual_: Floats = field(init=False)  # of each year of the grid
    by_step_: Floats = field(init=False)  # steps by years
    by_place_: Floats = field(init=False)  # places by years

    def fit(self, views: Sequence[TrainingSet], used: Mask, years: Indices, places: Indices, grid: Indices) -> Self:
        """A text without a place has -1."""
        years, places = years[used], places[used]
        steps = np.arange(grid[0], grid[-1] + STEP_YEARS, STEP_YEARS)
        sizes = np.bincount(places[places >= 0])
        members = one_hot(places, len(sizes))[:, established(sizes)].toarray()
        targets = np.column_stack([(years - years.mean()) / len(grid), nearness(years, steps, REACH_YEARS), members])
        self.opinions_ = Opinions().fit(views, used, targets)
        self.from_usual_ = (grid - years.mean()).astype(np.float32)
        between = np.maximum(1 - np.abs(steps[:, None] - grid) / STEP_YEARS, 0).astype(np.float32)
        self.by_step_ = between / np.sqrt(nearness(years, grid, REACH_YEARS).mean(axis=0) + 0.01)
        self.by_place_ = members.T @ nearness(years, grid, PLACE_REACH_YEARS) / (members.sum(axis=0)[:, None] + 1)
        return self

    def signs(self, views: Sequence[sparse.csr_array]) -> list[Floats]:
        """Each is texts by years."""
        year, periods, places = np.split(self.opinions_.scores(views), [1, 1 + len(self.by_step_)], axis=2)
        signs = [*(year * self.from_usual_), *(periods @ self.by_step_)]
        if len(self.by_place_) > 1:
            signs.append(np.log(softmax(PLACE_SHARPNESS * places.mean(axis=0)) @ self.by_place_ + 3e-3))
        return signs
