"""How far one side of a paired test could be behind, and what it would take to know."""

import math
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from offline_eval.stats.intervals import ALPHA, Z, t_quantile

_Z_OF_POWER = NormalDist().inv_cdf(0.8)
# Fewer say too little of their own spread to rule anything out.
_FEWEST_GAPS = 20
_MOST_WORTH_ASKING = 1_000_000

# A loss of more than this share of the scale matters: 5 points of 100.
MARGIN = 0.05


class Loss(NamedTuple):
    # The upper end of its 95% interval, where there is one.
    most: float | None
    # With so many more items, four tests in five would show it, or rule out the margin.
    to_settle: int


def possible_loss(gaps: np.ndarray, margin: float, largest_gap: float) -> Loss:
    """`gaps` are the rival's scores less one's own.

    Two sides that agree on a few items may still differ. So one gap of the largest size is added
    each way, which for shares is the interval of Bonett and Price (2012).
    """
    padded = np.append(gaps, [largest_gap, -largest_gap])
    spread = float(padded.std())
    most = float(padded.mean()) + Z * spread / math.sqrt(len(padded))
    if len(gaps) < _FEWEST_GAPS and most <= margin:
        return Loss(None, _FEWEST_GAPS)
    seen = float(gaps.mean())
    needed = ((Z + _Z_OF_POWER) * spread / max(seen, margin - seen)) ** 2
    more = max(10, math.ceil(needed) - len(gaps))
    return Loss(most, _rounded_up(more))


def rules_out_loss(gaps: np.ndarray, margin: float, span: float) -> bool:
    """Whether one's own scores, less the rival's, show that the mean loss is within `margin`."""
    return _most_lost(len(gaps), float(gaps.mean()), float(gaps.var()), span) <= margin


def more_to_settle(gaps: np.ndarray, margin: float, span: float) -> int | None:
    """About how many more such gaps would rule that loss out, or else show a loss."""
    mean = float(gaps.mean())
    variance = float(gaps.var())
    count = len(gaps) + 10
    while count < _MOST_WORTH_ASKING:
        shows_loss = mean + (Z + _Z_OF_POWER) * math.sqrt(variance / count) < 0
        if shows_loss or _most_lost(count, mean, variance, span) <= margin:
            return _rounded_up(count - len(gaps))
        count = math.ceil(1.05 * count)
    return None


def _most_lost(count: int, mean: float, variance: float, span: float) -> float:
    """Student's one-sided 95% bound.

    Large falls can hide among the items that were not seen, so one over the whole scale is added.
    """
    padded_mean = (count * mean - span) / (count + 1)
    squares = count * (variance + (mean - padded_mean) ** 2) + (span + padded_mean) ** 2
    error = math.sqrt(squares / count / (count + 1))
    return t_quantile(count, 2 * ALPHA) * error - padded_mean


def _rounded_up(more: int) -> int:
    step: int = 10 ** max(1, len(str(more)) - 2)
    return step * math.ceil(more / step)
