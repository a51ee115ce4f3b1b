"""Writes varkit/breaks/weights.json: python -m tools.fit_breaks [spelling] [wording]

The development splices are searched with starting weights. Each proposal, kept or dropped, is an example for a logistic
regression, whose weights make the next search. The examples of all rounds are pooled: a fit on the last round's alone
forgets what it had learned to reject. Each table takes a few minutes.
"""

import json
import sys

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

import varkit
from benchmarks import splices
from varkit.breaks.change_model import WEIGHTS_FILE, ChangeModel
from varkit.breaks.segmentation import find_changes
from varkit.breaks.text import LongText

# By the end of a feature's name. Contrast within the two segments may only count against a change. The weight of
# "log segments" is a prior and is not fitted: the splices would only teach it their own lengths.
START = {"across": 0.5, "within": -0.5, "log length": -1.0, "inverse length": 0.0, "log segments": -0.5, "bias": -3.0}
BOUNDS = {"within": (None, 0), "log segments": (-0.5, -0.5)}
ROUNDS = 3
REPEATS = 12


def examples(texts, weights):
    for case, model in texts:
        model.weights = weights
        kept, dropped = find_changes(model, allowance=0)  # so that the weights do not depend on that setting
        for location, split, _ in kept + dropped:
            yield np.concatenate(list(model.features(split[None]).values())), case.has_change_near(location.median + 1)


def logistic_regression(pooled, start, bounds):
    features, right = map(np.array, zip(*pooled, strict=True))

    def loss(weights):
        odds = features @ weights
        return (np.logaddexp(0, odds) - right * odds).sum(), features.T @ (expit(odds) - right)

    return minimize(loss, start, jac=True, bounds=bounds, tol=1e-12).x.round(2).tolist()


def fit(wording):
    cases = [*splices.spliced("development", REPEATS), *splices.unspliced("development", REPEATS)]
    cases = splices.levelled("development", 4 * REPEATS) if wording else cases
    models = [ChangeModel.of(LongText.of(varkit.Document("text", " ".join(c.words))), wording=wording) for c in cases]
    names = list(models[0].features(np.array([[0, 100, 200]])))
    kinds = [next(filter(name.endswith, START)) for name in names]
    start, bounds = [START[kind] for kind in kinds], [BOUNDS.get(kind, (None, None)) for kind in kinds]
    weights, pooled = start, []
    for _ in range(ROUNDS):
        pooled += examples(zip(cases, models, strict=True), dict(zip(names, weights, strict=True)))
        weights = logistic_regression(pooled, start, bounds)
    return dict(zip(names, weights, strict=True))


if __name__ == "__main__":
    tables = json.loads(WEIGHTS_FILE.read_bytes())
    for name in sys.argv[1:] or ("spelling", "wording"):
        tables[name] = fit({"spelling": False, "wording": True}[name])
    WEIGHTS_FILE.write_text(json.dumps(tables, indent=2) + "\n", "utf-8")
