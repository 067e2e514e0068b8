"""How well a stated or counted confidence matches how often a model is right."""

from collections.abc import Sequence
from typing import TypedDict

import numpy as np

from offline_eval.stats.intervals import Interval, mean_interval, share_interval

BINS = 10


class Bin(TypedDict):
    range: Interval
    n: int
    confidence: float
    accuracy: float
    ci: Interval | None


class Reliability(TypedDict):
    n: int
    ece: float | None
    brier: float | None
    brier_ci: Interval | None
    bins: list[Bin]


def calibration(confidences: Sequence[float], right: Sequence[bool]) -> Reliability:
    """The reliability table in bins of equal width, the ECE over those bins, and Brier's score."""
    stated = np.array(confidences, float)
    outcomes = np.array(right, float)
    # Rounded first, or 0.3 * 10 could fall into the bin below.
    places = np.minimum((stated * BINS).round(9).astype(int), BINS - 1)
    bins: list[Bin] = [
        {
            "range": [place / BINS, (place + 1) / BINS],
            "n": int(inside.sum()),
            "confidence": float(stated[inside].mean()),
            "accuracy": float(outcomes[inside].mean()),
            "ci": share_interval(int(outcomes[inside].sum()), int(inside.sum())),
        }
        for place in range(BINS)
        if (inside := places == place).any()
    ]
    gaps = [abs((stated - outcomes)[places == place].sum()) for place in range(BINS)]
    errors = (stated - outcomes) ** 2
    return {
        "n": len(stated),
        "ece": float(sum(gaps) / len(stated)) if bins else None,
        "brier": float(errors.mean()) if bins else None,
        "brier_ci": mean_interval(errors, (0, 1)),
        "bins": bins,
    }
