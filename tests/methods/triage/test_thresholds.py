import numpy as np
import pytest

from offline_eval.errors import InputError
from offline_eval.methods.triage.options import TriageOptions
from offline_eval.methods.triage.thresholds import conformal_threshold, fewest_wrong, rating_scale
from offline_eval.values.ratings import Rated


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


def scale_of(ratings, is_ours=False, **options):
    rows = [Rated(None, rating) for rating in ratings]
    return rating_scale(rows, TriageOptions("app", **options), is_ours)


def test_a_scale_that_is_certain_has_its_major_error_at_its_low_end():
    assert scale_of([0, -1, -6]) == (-5, False)
    assert scale_of([35, 90]) == (40, False)
    assert scale_of([3, 4], is_ours=True) == (2, False)
    assert scale_of([1, 5], lower_is_better=True) == (4, True)
    assert scale_of([0, 7], major_at=5, lower_is_better=True) == (5, True)


@pytest.mark.parametrize("ratings", [[1, 5], [0, 1], [1, 10], [0, 25], [-1, 0], [-2, 2]])
def test_any_other_scale_is_asked_for(ratings):
    with pytest.raises(InputError, match="`major_at`, and `lower_is_better`"):
        scale_of(ratings)
