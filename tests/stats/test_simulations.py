"""Seeded simulations: intervals cover, and equal systems differ, as often as they claim."""

import numpy as np
import pytest
from scipy import stats

from offline_eval.agreement import figures as meta
from offline_eval.agreement.alignment import from_matrix
from offline_eval.methods.dispersion.embedding import embed
from offline_eval.stats import metric_agreement
from offline_eval.stats.intervals import clustered_share_interval, mean_interval, share_interval
from offline_eval.stats.paired import clusters, holm, sign_flip_p
from offline_eval.stats.spectrum import jackknife_interval, singular_value_count


def coverage(intervals, truth):
    return np.mean([low <= truth <= high for low, high in intervals])


def test_intervals_equal_scipys():
    values = np.array([3.0, 9, 4, 7, 1])
    assert mean_interval(values) == pytest.approx(
        stats.ttest_1samp(values, 0).confidence_interval()
    )
    assert share_interval(7, 20) == pytest.approx(
        stats.binomtest(7, 20).proportion_ci(method="wilson")
    )
    assert mean_interval(values[:1]) is None


@pytest.mark.parametrize("segments", [50, 200])
def test_a_systems_interval_covers_its_mean_though_scores_are_skewed(segments):
    draws = 100 * np.random.default_rng(0).beta(5, 1, (2000, segments))
    assert 0.93 <= coverage((mean_interval(row, (0, 100)) for row in draws), 100 * 5 / 6) <= 0.97


def test_the_pooled_share_covers_though_a_segments_trials_go_together():
    generator = np.random.default_rng(0)
    runs = generator.random((1500, 40, 6)) < generator.beta(3, 1, (1500, 40, 1))
    assert 0.93 <= coverage((clustered_share_interval(run.tolist()) for run in runs), 0.75) <= 0.975


def test_p_values_equal_scipys_exact_test():
    scores = np.array([[80.0, 70, 95, 60, 88, 75, 91, 66], [78, 71, 90, 52, 80, 75, 85, 60]])
    exact = stats.permutation_test(
        scores, lambda a, b: (a - b).mean(), permutation_type="samples", n_resamples=np.inf
    )
    assert sign_flip_p(scores[0] - scores[1]) == pytest.approx(exact.pvalue)


def test_identical_systems_give_p_of_one():
    scores = np.tile(np.random.default_rng(0).random(300) * 100, (2, 1))
    assert sign_flip_p(scores[0] - scores[1]) == 1


def test_equal_systems_are_called_different_one_time_in_twenty():
    generator = np.random.default_rng(0)
    splits, corrected = [], []
    for _ in range(600):
        scores = 30 * generator.random(30) - generator.exponential(8, (5, 30)).round()
        p = [sign_flip_p(scores[0] - other) for other in scores[1:]]
        splits.append(clusters(scores[:2])[-1] > 1)
        corrected.append(min(holm(p)) < 0.05)
    assert 0.03 <= np.mean(splits) <= 0.07
    assert 0.02 <= np.mean(corrected) <= 0.07


def test_holm_on_a_worked_example():
    assert holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])


def test_a_cluster_ends_only_where_all_above_beat_all_below():
    level = np.tile([0.5, -0.4], 10)
    assert clusters(np.array([0 * level + 9, 5 + level, 0 * level + 5, 0 * level])) == [1, 2, 2, 3]


@pytest.mark.lengthy
def test_the_intervals_of_meta_cover(monkeypatch):
    monkeypatch.setattr(metric_agreement, "RESAMPLES", 200)
    monkeypatch.setattr(metric_agreement, "_TAU_RESAMPLES", 30)
    monkeypatch.setattr(metric_agreement, "_SPA_PERMUTATIONS", 200)
    generator = np.random.default_rng(0)
    skill = np.linspace(0, 1, 6)[:, None]
    taste = np.array([0.1, -0.3, 0.2, 0, 0.3, -0.2])[:, None]

    def measured(segments):
        quality = skill + generator.normal(size=segments) + generator.normal(size=(6, segments))
        metric = quality + taste + generator.normal(size=quality.shape)
        weights = metric_agreement.resampling_weights(segments, 0)
        return meta.measure(from_matrix(quality.round()), from_matrix(metric), weights, 0).estimates

    truth, runs = measured(20_000), [measured(150) for _ in range(200)]
    covered = {
        # SPA is about the confidence that a test set of this size gives, so it has no limit.
        name: coverage(
            (meta.interval(name, run[name]) for run in runs),
            np.mean([run[name].value for run in runs]) if name == "spa" else truth[name].value,
        )
        for name in truth
    }
    assert all(0.91 <= covered[name] <= 0.985 for name in ("tau_b", "acc_eq")), covered
    assert min(covered.values()) >= 0.91, covered


@pytest.mark.parametrize(("titles", "frame"), [(8, "{}"), (300, "My favourite is {}.")])
@pytest.mark.parametrize("size", [50, 200])
@pytest.mark.lengthy
def test_the_dispersion_interval_covers_the_mean_count(titles, frame, size, monkeypatch):
    # At the larger size it works on a fifth of the rows, as it does for 5,000 responses.
    monkeypatch.setattr("offline_eval.stats.spectrum._MOST_ROWS", 50 if size == 50 else 40)
    generator = np.random.default_rng(0)
    letters = list("abcdefghijklmnoprstu ")
    pool = [frame.format("".join(generator.choice(letters, 12))) for _ in range(titles)]
    popularity = 1 / np.arange(1, titles + 1)
    estimates, intervals = [], []
    for _ in range(200):
        texts = list(generator.choice(pool, size, p=popularity / popularity.sum()))
        matrix = embed("rss", texts, texts, {})

        def count(kept, matrix=matrix):
            return singular_value_count(matrix[np.ix_(kept, kept)], True).interpolated

        estimates.append(count(np.arange(size)))
        intervals.append(jackknife_interval(count, estimates[-1], size))
    # On a sample of the rows it errs on the wide side.
    assert 0.91 <= coverage(intervals, np.mean(estimates)) <= (0.99 if size == 50 else 1)
    assert np.mean(np.diff(intervals)) < 16 * np.std(estimates)
