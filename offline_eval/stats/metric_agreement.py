"""How well a metric agrees with people, by the conventions of mt-metrics-eval.

Matrices are systems by segments, with NaN for a missing score. Each measure comes with its
values on resampled segments: `weights` has a row for each resample, holding segment counts.
"""

import math
from typing import NamedTuple

import numpy as np

RESAMPLES = 1000
# Each one needs a sort of all cells, and only their spread is used.
_TAU_RESAMPLES = 150
_SPA_PERMUTATIONS = 2000


class Estimate(NamedTuple):
    value: float
    resampled: np.ndarray


class TieCalibrated(NamedTuple):
    accuracy: Estimate
    epsilon: float
    all_ties: float
    by_segment: np.ndarray


def resampling_weights(segments: int, seed: int) -> np.ndarray:
    generator = np.random.default_rng(seed)
    draws = (generator.integers(segments, size=segments) for _ in range(RESAMPLES))
    return np.array([np.bincount(draw, minlength=segments) for draw in draws], float)


def system_means(scores: np.ndarray, weights: np.ndarray) -> np.ndarray:
    with np.errstate(invalid="ignore"):
        return np.asarray((weights @ np.nan_to_num(scores).T) / (weights @ ~np.isnan(scores).T))


def pairs_agreeing(human: np.ndarray, metric: np.ndarray) -> np.ndarray:
    """How many pairs of systems both put in the same order. Systems lie on the last axis."""
    first, second = np.triu_indices(human.shape[-1], 1)
    signs = [np.sign((side[..., first] - side[..., second]).round(12)) for side in (human, metric)]
    return np.asarray((signs[0] == signs[1]).sum(axis=-1))


def pearson(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Along the last axis. NaN where one side is constant."""
    x, y = ((side - side.mean(axis=-1, keepdims=True)).round(12) for side in (first, second))
    with np.errstate(invalid="ignore", divide="ignore"):
        return np.asarray((x * y).sum(-1) / np.sqrt((x * x).sum(-1) * (y * y).sum(-1)))


def kendall_tau_b(human: np.ndarray, metric: np.ndarray, weights: np.ndarray) -> Estimate:
    both = ~np.isnan(human + metric)
    segment = np.nonzero(both)[1]
    x = human[both]
    y = metric[both]
    if len(x) < 2 or np.ptp(x) == 0 or np.ptp(y) == 0:
        return Estimate(math.nan, np.full(_TAU_RESAMPLES, math.nan))
    order = np.argsort(y, kind="stable")  # sorted once here, so that each resample sorts fast
    x = x[order]
    y = y[order]
    segment = segment[order]
    resampled = [
        _tau(x.repeat(counts[segment]), y.repeat(counts[segment]))
        for counts in weights[:_TAU_RESAMPLES].astype(int)
    ]
    return Estimate(_tau(x, y), np.array(resampled))


def _tau(x: np.ndarray, y: np.ndarray) -> float:
    from scipy.stats import kendalltau  # slow to import, and few commands need it

    return float(kendalltau(x, y).statistic) if len(x) > 1 else math.nan


def tie_calibrated_accuracy(
    human: np.ndarray, metric: np.ndarray, weights: np.ndarray
) -> TieCalibrated:
    """acc_eq* (Deutsch, Foster and Freitag 2023), by item. Resamples keep the fitted epsilon."""
    first, second = np.triu_indices(len(human), 1)
    human_gap = human[first] - human[second]
    metric_gap = metric[first] - metric[second]
    valid = ~np.isnan(human_gap + metric_gap)
    pairs = valid.sum(axis=0)
    items = pairs > 0
    if not items.any():
        unknown = Estimate(math.nan, np.full(len(weights), math.nan))
        return TieCalibrated(unknown, math.nan, math.nan, np.full(len(items), math.nan))
    share = valid / np.maximum(pairs, 1)
    right_as_tie = share * (human_gap == 0)
    right_in_order = share * (np.sign(human_gap) * np.sign(metric_gap) > 0)
    distance = np.abs(metric_gap)
    thresholds, which = np.unique(np.append(distance[valid], 0), return_inverse=True)
    gains = np.bincount(which, np.append((right_as_tie - right_in_order)[valid], 0))
    epsilon = float(thresholds[np.cumsum(gains).round(9).argmax()])
    by_item = np.where(distance <= epsilon, right_as_tie, right_in_order).sum(axis=0)
    with np.errstate(invalid="ignore"):
        accuracy = Estimate(float(by_item[items].mean()), weights @ by_item / (weights @ items))
    all_ties = float(right_as_tie.sum() / items.sum())
    return TieCalibrated(accuracy, epsilon, all_ties, np.where(items, by_item, math.nan))


def soft_pairwise_accuracy(
    human: np.ndarray, metric: np.ndarray, weights: np.ndarray, seed: int
) -> tuple[Estimate, int]:
    """SPA (Thompson et al. 2024), and the number of segments with no missing score."""
    complete = ~np.isnan(human + metric).any(axis=0)
    if not complete.any():
        return Estimate(math.nan, np.full(len(weights), math.nan)), 0
    sides = human[:, complete], metric[:, complete]
    human_p, metric_p = (_mid_p(side, seed) for side in sides)
    human_rough, metric_rough = (_normal_p(side, weights[:, complete]) for side in sides)
    resampled = 1 - np.abs(human_rough - metric_rough).mean(axis=1)
    return Estimate(1 - float(np.abs(human_p - metric_p).mean()), resampled), int(complete.sum())


def _mid_p(scores: np.ndarray, seed: int) -> np.ndarray:
    """p for "the first beats the second". A tie counts half, so their order cannot matter."""
    first, second = np.triu_indices(len(scores), 1)
    size = scores.shape[1]
    if 2**size <= _SPA_PERMUTATIONS:
        flips = (np.arange(2**size)[:, None] >> np.arange(size)) & 1
    else:
        flips = np.random.default_rng(seed).integers(0, 2, (_SPA_PERMUTATIONS, size), np.int8)
    # A permutation lies above what was observed where the flipped differences sum to below 0.
    flipped = np.array([scores @ row for row in flips]).round(9)
    return np.asarray((1 - np.sign(flipped[:, first] - flipped[:, second])).mean(axis=0) / 2)


def _normal_p(scores: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The permutation test's normal limit, which is cheap enough for every resample."""
    from scipy.special import ndtr  # slow to import, and few commands need it

    first, second = np.triu_indices(len(scores), 1)
    gaps = (scores[first] - scores[second]).T
    return np.asarray(ndtr(-(weights @ gaps) / np.sqrt(weights @ gaps**2).clip(min=1e-300)))
