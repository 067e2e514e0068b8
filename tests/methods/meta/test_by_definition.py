"""`meta` on seeded scores, against SciPy and against each measure's definition written out."""

import itertools
import random

import numpy as np
import pytest
from scipy import stats

import offline_eval

SYSTEMS, SEGMENTS = 5, 12
PAIRS = list(itertools.combinations(range(SYSTEMS), 2))


def acc_eq(human, metric, epsilon):
    """Deutsch, Foster and Freitag (2023), grouped by segment."""
    shares = []
    for people, scores in zip(human.T, metric.T, strict=True):
        gaps = [(people[a] - people[b], scores[a] - scores[b]) for a, b in PAIRS]
        rated = [(h, 0 if abs(m) <= epsilon else m) for h, m in gaps if not np.isnan(h)]
        shares.append(np.mean([np.sign(h) == np.sign(m) for h, m in rated]))
    return np.mean(shares)


def soft_pairwise_accuracy(human, metric):
    """Thompson et al. (2024), over all sign patterns of the segments that are rated throughout."""
    whole = ~np.isnan(human).any(axis=0)
    signs = np.array(list(itertools.product((1, -1), repeat=whole.sum())))

    def p(gaps):
        return np.mean(signs @ gaps[whole] >= gaps[whole].sum() - 1e-9)

    return 1 - np.mean([abs(p(human[a] - human[b]) - p(metric[a] - metric[b])) for a, b in PAIRS])


@pytest.mark.parametrize("seed", [0, 1, 2])
def test_each_figure_equals_its_definition(write, seed):
    chance = random.Random(seed)
    penalties = [0, 0, 0.1, 1, 5]
    human = np.array(
        [
            [-chance.choice(penalties) * (1 + s % 3) for _ in range(SEGMENTS)]
            for s in range(SYSTEMS)
        ],
        float,
    )
    metric = np.array([[80 + 4 * x + chance.gauss(0, 9) for x in row] for row in human]).round()
    human[1, 3] = np.nan
    files = [
        write(
            f"{name}.seg.score",
            "".join(f"s{s}\t{x}\n" for s, row in enumerate(scores) for x in row),
        )
        for name, scores in (("human", human), ("metric", metric))
    ]
    row = offline_eval.meta(*files).summary[0]
    people, means, rated = np.nanmean(human, 1), metric.mean(1), ~np.isnan(human)
    agree = sum(np.sign(people[a] - people[b]) == np.sign(means[a] - means[b]) for a, b in PAIRS)
    assert (row["pairs_agree"], row["pairs"], row["n"]) == (agree, 10, 59)
    assert row["pearson"] == pytest.approx(stats.pearsonr(people, means).statistic)
    assert row["tau_b"] == pytest.approx(stats.kendalltau(human[rated], metric[rated]).statistic)
    assert row["acc_eq"] == pytest.approx(max(acc_eq(human, metric, e) for e in range(100)))
    assert row["spa"] == pytest.approx(soft_pairwise_accuracy(human, metric), abs=0.02)
