"""Fits the WEIGHTS of varkit/verify/breaks/habits.py on the development splices: python -m benchmarks.fit_breaks

The examples are the proposals, kept or dropped, of a search with the present weights, so each run moves them. The
present ones lie midway between two such fits, with the prior on rivals at 0 and at -1. A run takes some minutes.
"""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

import varkit
from benchmarks import splices
from varkit.verify.breaks.habits import WEIGHTS, Habits
from varkit.verify.breaks.search import find_changes
from varkit.verify.breaks.text import LongText

RIVALS = -2  # this weight is a prior and is not fitted: the splices would only teach it their own lengths


def examples():
    for case in [*splices.spliced("development", 12), *splices.unspliced("development", 12)]:
        habits = Habits.of(LongText.of(varkit.Document("text", " ".join(case.words))))
        kept, dropped = find_changes(habits)
        for change in kept + dropped:
            yield habits.signs(change.cut[None])[0], case.has_change_near(change.place.best + 1)


if __name__ == "__main__":
    signs, right = map(np.array, zip(*examples(), strict=True))
    bounds = [(None, None)] * len(WEIGHTS)
    bounds[RIVALS] = WEIGHTS[RIVALS], WEIGHTS[RIVALS]

    def loss(weights):
        odds = signs @ weights
        return (np.logaddexp(0, odds) - right * odds).sum(), signs.T @ (expit(odds) - right)

    print(minimize(loss, WEIGHTS, jac=True, bounds=bounds).x.round(2).tolist())
