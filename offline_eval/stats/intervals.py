"""95% intervals for means and shares."""

import math
from collections.abc import Sequence
from statistics import NormalDist

import numpy as np

ALPHA = 0.05
Z = NormalDist().inv_cdf(1 - ALPHA / 2)

Interval = list[float]


def t_quantile(degrees: float, alpha: float = ALPHA) -> float:
    # Not scipy.stats, and not at the start: importing SciPy takes as long as a cached run.
    from scipy.special import stdtrit

    return float(stdtrit(degrees, 1 - alpha / 2))


def mean_interval(
    values: np.ndarray, bounds: tuple[float, float] = (-math.inf, math.inf), alpha: float = ALPHA
) -> Interval | None:
    """Student's t interval, kept within the scale. Values that do not vary give none."""
    if len(values) < 2 or np.ptp(values) < 1e-12:
        return None
    margin = t_quantile(len(values) - 1, alpha) * values.std(ddof=1) / math.sqrt(len(values))
    return clipped(float(values.mean()), float(margin), bounds)


def clipped(centre: float, margin: float, bounds: tuple[float, float]) -> Interval:
    return [float(max(bounds[0], centre - margin)), float(min(bounds[1], centre + margin))]


def share_interval(hits: float, trials: float) -> Interval | None:
    """Wilson's interval, which stays honest near 0 and 1. The counts may be fractional."""
    if trials == 0:
        return None
    centre = (hits + Z**2 / 2) / (trials + Z**2)
    margin = Z * math.sqrt(hits * (trials - hits) / trials + Z**2 / 4) / (trials + Z**2)
    return [0.0 if hits == 0 else centre - margin, 1.0 if hits == trials else centre + margin]


def clustered_share_interval(groups: Sequence[Sequence[float]]) -> Interval | None:
    """Wilson's interval on the effective sample size, for trials that go together in groups."""
    hits = np.array([sum(group) for group in groups], float)
    sizes = np.array([len(group) for group in groups], float)
    if not sizes.sum():
        return None
    share = float(hits.sum() / sizes.sum())
    if len(groups) < 2 or share in (0, 1):
        # Nothing shows how far a group's trials go together, so count each group once.
        return share_interval(share * len(groups), len(groups))
    variance = ((hits - share * sizes) ** 2).sum() / sizes.sum() ** 2
    variance *= len(groups) / (len(groups) - 1) * (t_quantile(len(groups) - 1) / Z) ** 2
    effective = float(min(sizes.sum(), share * (1 - share) / max(variance, 1e-12)))
    return share_interval(share * effective, effective)
