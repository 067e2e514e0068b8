"""Seeded samples."""

import random
from collections.abc import Sequence
from typing import TypeVar

from offline_eval.values.request import stable_seed

Item = TypeVar("Item")


def sample(items: Sequence[Item], limit: int | None, seed: int) -> list[Item]:
    """In the original order. A larger limit keeps the smaller one's items."""
    if limit is None:
        return list(items)
    order = list(range(len(items)))
    random.Random(stable_seed(seed, "limit")).shuffle(order)
    return [items[index] for index in sorted(order[:limit])]
