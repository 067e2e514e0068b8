"""Rows by a key, and scores by their item."""

import math
import statistics
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import Any, TypeVar

Row = TypeVar("Row")

Key = TypeVar("Key")


def grouped(rows: Iterable[Row], key: Callable[[Row], Key]) -> dict[Key, list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[key(row)].append(row)
    return dict(groups)


def means(scores: Iterable[tuple[Hashable, float | None]]) -> dict[Hashable, float]:
    """An item counts once, however often it was scored."""
    groups = defaultdict(list)
    for key, score in scores:
        if score is not None:
            groups[key].append(score)
    return {key: statistics.fmean(values) for key, values in groups.items()}


def same_figures(
    stated: Mapping[Any, Sequence[float | None]], counted: Mapping[Any, Sequence[float | None]]
) -> bool:
    """Whether a summary's rows are what its items give. Sums can differ in their last bits."""
    return stated.keys() == counted.keys() and all(
        a == b or (a is not None and b is not None and math.isclose(a, b, abs_tol=1e-9))
        for key in stated
        for a, b in zip(stated[key], counted[key], strict=True)
    )
