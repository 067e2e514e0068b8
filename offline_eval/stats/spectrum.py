"""How many singular values it takes to explain a matrix, and how sure that count is."""

import math
import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from offline_eval.stats.intervals import Interval, clipped, t_quantile

VARIANCE_SHARE = 0.95
# The jackknife repeats the count, so it works on a sample of at most this many rows.
_MOST_ROWS = 1000


class Count(NamedTuple):
    whole: int
    interpolated: float
    # The share of the variance that the first 1, 2, ... singular values explain.
    explained: list[float]


def singular_value_count(matrix: np.ndarray, center: bool) -> Count:
    scale = float(np.square(matrix).sum())
    if center:
        matrix = matrix - matrix.mean(axis=0)
    gram = matrix @ matrix.T if len(matrix) <= matrix.shape[1] else matrix.T @ matrix
    variances = np.linalg.eigvalsh(gram)[::-1].clip(min=0)
    if variances.sum() <= 1e-12 * scale:  # identical rows leave only rounding noise
        return Count(0, 0.0, [])
    explained = np.cumsum(variances) / variances.sum()
    whole = int(np.searchsorted(explained, VARIANCE_SHARE - 1e-12)) + 1
    before = explained[whole - 2] if whole > 1 else 0.0
    fraction = min(1.0, (VARIANCE_SHARE - before) / (explained[whole - 1] - before))
    return Count(whole, whole - 1 + float(fraction), explained.tolist())


def jackknife_interval(
    statistic: Callable[[np.ndarray], float], estimate: float, size: int
) -> Interval:
    """Where the statistic of `size` new rows would lie on average.

    A bootstrap repeats rows, which lowers the rank. Leaving rows out does not.
    """
    groups = _groups(size)
    # Shuffled, since a user's file may be sorted.
    order = np.random.default_rng(0).permutation(size)
    parts = (np.flatnonzero((order % groups != g) & (order < _MOST_ROWS)) for g in range(groups))
    values = list(map(statistic, parts))
    variance = (groups - 1) * float(np.var(values))
    if size > _MOST_ROWS:
        # As with a count of distinct values, the variance grows no faster than the count.
        variance *= max(1.0, estimate / max(1.0, float(np.mean(values))))
    # The count moves in steps that the jackknife cannot see. Without the variance of rounding
    # to a whole number, it covers 83% to 91% of the time where few answers are distinct.
    error = math.sqrt(variance + (1 / 12 if estimate else 0))
    return clipped(estimate, t_quantile(groups - 1) * error, (0.0, float(size)))


def seconds_to_count(sizes: Sequence[int]) -> float:
    """Times one count on this machine. The time grows with the cube of the size."""
    trial = min(max(sizes), _MOST_ROWS)
    matrix = np.random.default_rng(0).random((trial, trial))
    started = time.perf_counter()
    singular_value_count(matrix, center=True)
    cubes = sum(size**3 + _groups(size) * min(size, _MOST_ROWS) ** 3 for size in sizes)
    return (time.perf_counter() - started) * cubes / trial**3


def _groups(size: int) -> int:
    return size if size <= 100 else 30
