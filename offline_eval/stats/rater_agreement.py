"""Agreement between two raters who put the same items into classes."""

from collections import Counter
from collections.abc import Hashable, Sequence


def cohens_kappa(first: Sequence[Hashable], second: Sequence[Hashable]) -> float | None:
    """None where both use one and the same class throughout, since chance then explains all."""
    observed = sum(a == b for a, b in zip(first, second, strict=True)) / len(first)
    counts = Counter(second)
    chance = sum(counts[label] for label in first) / len(first) ** 2
    return (observed - chance) / (1 - chance) if chance < 1 else None
