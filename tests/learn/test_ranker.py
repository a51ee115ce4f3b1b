import numpy as np
import pytest

from varkit.learn.exact_sums import quantise
from varkit.learn.ranker import Ranker


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_quantising_rounds_to_the_nearest_step_and_ties_to_the_even_one(dtype):
    values = np.array([0.3, -0.3, 0.125, 0.375, 200.9], dtype)
    rounded = quantise(values, 2)
    assert (rounded.tolist(), rounded.dtype) == ([0.25, -0.25, 0, 0.5, 201], values.dtype)
    assert values[0] == pytest.approx(0.3)


def batch(seed):
    """Three candidates for each form, of which that with the greatest first feature is right."""
    features = np.random.default_rng(seed).normal(size=(600, 4)).astype("f4")
    first = features[:, 0].reshape(-1, 3)
    return features, np.arange(600) // 3, (first == first.max(axis=1, keepdims=True)).ravel() * 1.0, np.ones(200)


def test_it_learns_from_batches_and_scores_a_row_the_same_in_any_company():
    ranker = Ranker.starting_from(np.zeros(4), units=8).fitted_to_batches([batch(0), batch(1)], 200)
    features, rows, right, _ = batch(2)
    chosen = ranker.probabilities(features, rows).reshape(-1, 3).argmax(axis=1)
    assert np.mean(chosen == right.reshape(-1, 3).argmax(axis=1)) > 0.9
    assert ranker.exact_scores(features)[100:107].tolist() == ranker.exact_scores(features[100:107]).tolist()


def test_without_examples_it_stays_as_it_is():
    start = Ranker.starting_from([1, 2, 3, 4])
    assert start.fitted_to_batches([tuple(part[:0] for part in batch(0))], 10) is start
