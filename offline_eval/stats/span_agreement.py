"""How well marked errors agree with people's, by characters."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from offline_eval.values.ratings import Span

MINOR = 1
MAJOR = 2


class Agreement(NamedTuple):
    marked: int
    # Of the marked characters, the share that people marked too.
    precision: float
    # Of people's, the share that is marked.
    recall: float
    # Of all characters, the share that people marked. Marking at random has this precision.
    chance: float
    # Of the texts in which people marked nothing, the share with a mark.
    false_alarms: float


def severities(length: int, spans: Sequence[Span]) -> np.ndarray:
    """For each character, the worst that it lies in, or 0."""
    levels = np.zeros(length, int)
    for start, end, severity in spans:
        levels[start:end] = np.maximum(levels[start:end], MINOR if severity == "minor" else MAJOR)
    return levels


def character_counts(length: int, wanted: Sequence[Span], marked: Sequence[Span]) -> list[int]:
    """A text's characters: all, those that people marked, those marked here, and those of both."""
    theirs = severities(length, wanted) > 0
    ours = severities(length, marked) > 0
    return [length, int(theirs.sum()), int(ours.sum()), int((theirs & ours).sum())]


def agreement(counts: np.ndarray) -> Agreement:
    """`counts` has a row of `character_counts` for each text."""
    length, theirs, ours, both = counts.sum(axis=0).tolist()
    flawless = counts[counts[:, 1] == 0]
    false_alarms = np.count_nonzero(flawless[:, 2]) / max(1, len(flawless))
    shares = both / max(1, ours), both / max(1, theirs), theirs / max(1, length)
    return Agreement(ours, *shares, false_alarms)
