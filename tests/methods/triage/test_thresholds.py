import numpy as np
import pytest

from offline_eval.methods.triage.thresholds import conformal_threshold, fewest_wrong


@pytest.mark.parametrize(("miss_rate", "rated"), [(0.1, 12), (0.1, 45), (0.05, 70), (0.3, 20)])
@pytest.mark.parametrize("decimals", [0, 6])
def test_over_1000_splits_no_more_errors_ship_than_were_allowed(miss_rate, rated, decimals):
    generator = np.random.default_rng(0)
    scores = -generator.gamma(2, 2, 400).round(decimals)
    missed = []
    for _ in range(1000):
        shuffled = generator.permutation(scores)
        threshold = conformal_threshold(shuffled[:rated].tolist(), miss_rate)
        missed.append(np.mean(shuffled[rated:] > threshold))
    assert np.mean(missed) <= miss_rate
    if decimals:
        # The paper's lower bound: it is not safe merely by shipping nothing.
        assert np.mean(missed) >= miss_rate - 2 / (rated + 1)


@pytest.mark.parametrize(("miss_rate", "needed"), [(0.1, 9), (0.05, 19), (0.3, 3), (0.01, 99)])
def test_with_one_error_too_few_there_is_no_threshold(miss_rate, needed):
    assert fewest_wrong(miss_rate) == needed
    assert conformal_threshold(range(needed), miss_rate) == needed - 1
    assert conformal_threshold(range(needed - 1), miss_rate) is None


@pytest.mark.parametrize(
    ("ratings", "major"), [([0, -1], -5), ([0, 1], 0.4), ([3, 4], 2), ([1, 5], 2), ([35, 90], 40)]
)
def test_a_major_error_is_the_low_end_of_the_scale_and_not_of_the_sample(ratings, major):
    assert major_error_rating(ratings) == major
