"""How far two rankings, or two raters, agree."""

import itertools
import math
from collections import Counter
from collections.abc import Hashable, Sequence

import numpy as np

from offline_eval.stats.intervals import Interval, Z


def spearman(first: Sequence[float], second: Sequence[float]) -> float | None:
    """None where one side is constant."""
    from scipy.stats import spearmanr  # slow to import, and few commands need it

    if len(set(first)) < 2 or len(set(second)) < 2:
        return None
    return round(float(spearmanr(first, second).statistic), 12)


def spearman_interval(rho: float, size: int) -> Interval:
    """Fisher's z with the error of Bonett and Wright (2000)."""
    if size <= 3:
        return [-1.0, 1.0]
    # A perfect order has an infinite z, so it stands half a swap of neighbours from perfect.
    most = 1 - 6 / (size**3 - size)
    margin = Z * math.sqrt((1 + rho**2 / 2) / (size - 3))
    low, high = np.tanh(math.atanh(max(-most, min(most, rho))) + np.array([-margin, margin]))
    return [float(min(low, rho)), float(max(high, rho))]


def right_picks(
    counts: Sequence[float], accuracies: Sequence[float], tolerance: float
) -> list[float]:
    """For each pair, whether the lower count's accuracy is within `tolerance` of the better one.

    A tie is a coin toss, so equal counts throughout give what a coin gets.
    """
    picks = []
    for pair in itertools.combinations(zip(counts, accuracies, strict=True), 2):
        lowest = min(count for count, _ in pair)
        best = max(accuracy for _, accuracy in pair)
        good = [best - accuracy <= tolerance + 1e-9 for count, accuracy in pair if count == lowest]
        picks.append(sum(good) / len(good))
    return picks


def cohens_kappa(first: Sequence[Hashable], second: Sequence[Hashable]) -> float | None:
    """None where both use one and the same class throughout, since chance then explains all."""
    observed = sum(a == b for a, b in zip(first, second, strict=True)) / len(first)
    counts = Counter(second)
    chance = sum(counts[label] for label in first) / len(first) ** 2
    return (observed - chance) / (1 - chance) if chance < 1 else None
