"""Seeded replays of the stopping rule, on scores made to fool it."""

import numpy as np
import pytest

from benchmarks.stopping import replay
from offline_eval.stats.race import Race

SIZE = 600


def equal_systems(generator):
    return 100 - generator.exponential(8, (4, SIZE)).round().clip(max=100)


def rare_large_errors(generator, systems=2):
    """The last looks 0.5 ahead nearly everywhere, and trails by just over the tolerance."""
    scores = np.full((systems, SIZE), 99.5)
    scores[-1] = 100
    scores[-1, generator.choice(SIZE, 10, replace=False)] = 0
    return scores


def just_over_the_tolerance(generator):
    noise = generator.normal(0, 12, (3, SIZE)).clip(-40, 40)
    return 50 + noise - noise.mean(axis=1, keepdims=True) + 1.05 * np.arange(3)[:, None]


@pytest.mark.parametrize("question", ["best", "baseline", "ranking"])
@pytest.mark.parametrize("case", [equal_systems, rare_large_errors, just_over_the_tolerance])
def test_it_is_wrong_at_most_one_time_in_twenty(case, question):
    scores = case(np.random.default_rng(0))
    assert np.mean([replay(scores, 100, 1, question, seed)[1] for seed in range(150)]) <= 0.05


def test_the_replay_notices_a_rule_that_underrates_the_worst_error():
    scores = rare_large_errors(np.random.default_rng(0))
    with np.errstate(invalid="ignore"):
        assert np.mean([replay(scores, 10, 1, "best", seed)[1] for seed in range(50)]) > 0.3


def test_a_clear_loser_is_dropped_early_and_close_rivals_go_on():
    scores = equal_systems(np.random.default_rng(0))[:3] * [[1], [1], [0.5]]
    race = Race(np.indices(scores.shape)[0], 100, 1, "best")
    while (cells := race.next_round()).any():
        race.record(cells, scores[cells])
    first, second, loser = race.judged.sum(axis=1)
    assert (race.order()[-1], loser) == (2, 20)
    assert 100 < first == second < SIZE


def test_with_no_tolerance_a_hair_takes_every_segment():
    scores = np.full((2, 50), 70.0)
    scores[1, 7] += 0.1
    assert replay(scores, 100, 0, "ranking", 0) == (1, False)
