import numpy as np
import pytest
from scipy import special

from varkit.cache import BatchCache
from varkit.learn.folds import blocked_folds, contiguous_folds, interleaved_folds, stratified_group_folds
from varkit.learn.optimisers import AdaGrad, Adam
from varkit.learn.softmax import NO_NULL, grouped_softmax, logistic, softmax

SCORES = np.random.default_rng(0).normal(0, 5, (4, 3))


def test_the_softmaxes_agree_with_scipy():
    expected, groups = special.softmax(SCORES, axis=1), np.repeat(np.arange(4), 3)
    assert softmax(SCORES + 1000) == pytest.approx(expected)
    assert grouped_softmax(SCORES.ravel(), groups, NO_NULL) == pytest.approx(expected.ravel())
    assert grouped_softmax(SCORES[0], np.arange(3)) == pytest.approx(logistic(SCORES[0]))
    assert logistic(SCORES) == pytest.approx(special.expit(SCORES))


def test_the_first_step_of_adam_is_the_rate():
    Adam(weights := np.zeros(2), epsilon=1e-12).step(np.array([100.0, -0.01]), 0.5)
    assert weights == pytest.approx([-0.5, 0.5])


def test_adagrad_divides_by_the_root_of_the_squares_so_far():
    AdaGrad(weights := np.zeros(2), 0).step(np.array([1, 1]), np.array([3.0, 4.0]), 1)
    assert weights == pytest.approx([0, -7 / 5])
    AdaGrad(vectors := np.zeros((2, 2)), 0).step_vectors(np.array([0]), np.array([[1.0, 7.0]]), 1)
    assert vectors == pytest.approx(np.array([[-1 / 5, -7 / 5], [0, 0]]))


def test_folds():
    assert ["abcdefg"[part] for part in contiguous_folds(7, 3)] == ["ab", "cd", "efg"]
    assert interleaved_folds("abcdefgh", 2, 2) == [["ab", "ef"], ["cd", "gh"]]
    assert blocked_folds(np.array([1, 1, 0, 1, 1, 1], bool), 2, 2).tolist() == [0, 0, 0, 1, 1, 0]
    first, second, *others = stratified_group_folds("aabc", 2).tolist()
    assert first == second and others == [1 - first] * 2


def test_the_cache_computes_each_key_once_and_is_bounded(monkeypatch):
    monkeypatch.setattr("varkit.cache.CAPACITY", 4)
    cache, asked = BatchCache(batch_size=2), []

    def compute(keys):
        asked.append(keys)
        return map(len, keys)

    assert cache.get(["a", "bb", "a", "ccc"], compute) + cache.get(["bb"], compute) == [1, 2, 1, 3, 2]
    assert (asked, len(cache)) == ([["a", "bb"], ["ccc"]], 3)
    assert (cache.get(["a", "x" * 200], compute), len(cache)) == ([1, 200], 0)
