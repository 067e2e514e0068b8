"""How far one side of a paired test could be behind, and what it would take to know."""

import math
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from offline_eval.stats.intervals import Z

_Z_OF_POWER = NormalDist().inv_cdf(0.8)
# Fewer say too little of their own spread to rule anything out.
_FEWEST_GAPS = 20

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
    step = 10 ** max(1, len(str(more)) - 2)
    return Loss(most, step * math.ceil(more / step))
