"""Prints the WEIGHTS of varkit/verify/breaks/habits.py: python -m benchmarks.fit_breaks [--wording]

The development splices are searched with rough weights. Each proposal, kept or dropped, is an example for a logistic
regression, whose weights make the next search. The examples of all rounds are pooled: a fit on the last round's alone
forgets what it had learned to reject. A run takes about three minutes.
"""

import sys

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

import varkit
from benchmarks import splices
from varkit.breaks.habits import Habits
from varkit.breaks.search import find_changes
from varkit.breaks.text import LongText

WORDING = "--wording" in sys.argv  # for WORDING_WEIGHTS
MEASURES = 1 if WORDING else 3
START = (*[0.5] * MEASURES, *[-0.5] * MEASURES, -1.0, 0.0, -0.5, -3.0)
WITHIN = slice(MEASURES, 2 * MEASURES)  # contrast within the two sides may only count against a change
RIVALS = -2  # this weight is a prior and is not fitted: the splices would only teach it their own lengths
ROUNDS = 3
REPEATS = 12


def prepared():
    cases = [*splices.spliced("development", REPEATS), *splices.unspliced("development", REPEATS)]
    cases = splices.levelled("development", 4 * REPEATS) if WORDING else cases
    return [(c, Habits.of(LongText.of(varkit.Document("text", " ".join(c.words))), wording=WORDING)) for c in cases]


def examples(texts, weights):
    for case, habits in texts:
        habits.weights = weights
        kept, dropped = find_changes(habits, allowance=0)  # so that the weights do not depend on that setting
        for change in kept + dropped:
            yield habits.signs(change.cut[None])[0], case.has_change_near(change.place.best + 1)


def fitted(pooled):
    signs, right = map(np.array, zip(*pooled, strict=True))
    bounds = [(None, None)] * len(START)
    bounds[WITHIN] = [(None, 0)] * len(START[WITHIN])
    bounds[RIVALS] = START[RIVALS], START[RIVALS]

    def loss(weights):
        odds = signs @ weights
        return (np.logaddexp(0, odds) - right * odds).sum(), signs.T @ (expit(odds) - right)

    return tuple(minimize(loss, START, jac=True, bounds=bounds, tol=1e-12).x.round(2).tolist())


if __name__ == "__main__":
    texts, weights, pooled = prepared(), START, []
    for _ in range(ROUNDS):
        pooled += examples(texts, weights)
        weights = fitted(pooled)
    print(f"WEIGHTS = {weights}")
