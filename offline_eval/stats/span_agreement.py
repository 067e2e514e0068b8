"""Character F1 of marked errors, with half a point for the wrong severity, as at WMT23."""

from collections.abc import Sequence

import numpy as np

from offline_eval.values.dataset import Span

MINOR = 1
MAJOR = 2


def severities(length: int, spans: Sequence[Span]) -> np.ndarray:
    """For each character, the worst that it lies in, or 0."""
    levels = np.zeros(length, int)
    for start, end, severity in spans:
        levels[start:end] = np.maximum(levels[start:end], MINOR if severity == "minor" else MAJOR)
    return levels


def character_counts(length: int, wanted: Sequence[Span], marked: Sequence[Span]) -> list[float]:
    """The points, and the characters that the two sides mark together. Texts' counts add up."""
    first = severities(length, wanted)
    second = severities(length, marked)
    points = np.where(first == second, 1, 0.5)[(first > 0) & (second > 0)].sum()
    return [float(points), float(np.count_nonzero(first) + np.count_nonzero(second))]


def character_f1(counts: np.ndarray) -> np.ndarray:
    """Of summed counts, which lie on the last axis."""
    return np.asarray(2 * counts[..., 0] / np.maximum(counts[..., 1], 1))


def marking_everything(lengths: Sequence[int], wanted: Sequence[Sequence[Span]]) -> np.ndarray:
    """Each text's counts, with the one severity that does better."""
    texts = list(zip(lengths, wanted, strict=True))
    ways = [
        np.array([character_counts(n, spans, [Span(0, n, severity)]) for n, spans in texts])
        for severity in ("minor", "major")
    ]
    return max(ways, key=lambda counts: float(character_f1(counts.sum(axis=0))))
