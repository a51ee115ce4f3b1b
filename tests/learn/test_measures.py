import numpy as np
import pytest

from varkit.learn.calibration import calibration_error, smooth_probabilities, smoothing_rate
from varkit.learn.measures import equal_error_rate, error_rates


@pytest.mark.parametrize(("right", "confidence"), [(700, 0.7), (895, 0.9), (1000, 0.9)])
def test_confidence_is_tempered_only_where_it_is_clearly_too_high(right, confidence):
    probabilities, answers = np.tile([0.9, 0.04, 0.01], (1000, 1)), (np.arange(1000) >= right).astype(int)
    tempered = smooth_probabilities(probabilities, smoothing_rate(probabilities, answers, np.ones(1000)))[0]
    assert (tempered[0], tempered.sum()) == pytest.approx((confidence, 0.95))
    assert tempered[1] > tempered[2]


def test_frf_as_in_the_thesis():
    # Table 4.4, Brugge by Linguistic Profiling: FAR 0.2364 and FRR 0.0545 give 0.1551.
    belongs = np.arange(20_000)[:, None] < 10_000
    accepted = (np.arange(20_000)[:, None] >= 545) & (np.arange(20_000)[:, None] < 12_364)
    assert np.ravel(error_rates(accepted, belongs)) == pytest.approx([0.2364, 0.0545, 0.1551], abs=1e-4)


@pytest.mark.parametrize(
    ("scores", "rate"), [([4, 3, 2, 1], 0), ([1, 2, 3, 4], 1), ([4, 2, 3, 1], 0.5), ([1, 1, 1, 1], 0.5)]
)
def test_equal_error_rate(scores, rate):
    assert equal_error_rate(np.array(scores), np.array([True, True, False, False])) == rate


def test_calibration_error():
    assert calibration_error(np.array([0.75] * 4 + [1.0] * 4), np.array([1, 1, 1, 0, 1, 1, 0, 0])) == 0.25
