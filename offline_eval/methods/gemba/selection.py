"""The segments that a run is to judge."""

import re
from collections.abc import Sequence

from offline_eval.errors import InputError
from offline_eval.stats.sampling import sample
from offline_eval.values.dataset import Hypothesis


def select(
    hypotheses: Sequence[Hypothesis], span: str | None, limit: int | None, seed: int
) -> list[Hypothesis]:
    numbers = sorted({each.segment for each in hypotheses})
    if span is not None:
        first, last = _ends(span, max(numbers, default=0))
        numbers = [number for number in numbers if first <= number <= last]
    chosen = set(sample(numbers, limit, seed))
    if not chosen:
        raise InputError("No segment is left to score. Check the files, and `segments`.")
    return [each for each in hypotheses if each.segment in chosen]


def _ends(span: str, highest: int) -> tuple[int, int]:
    ends = re.fullmatch(r"(\d{1,9})-(\d{1,9})", span.strip())
    if not ends or not 1 <= int(ends[1]) <= int(ends[2]) <= highest:
        raise InputError(
            f"`segments` {span} is no range within 1-{highest}. "
            "Write the first and the last segment, as in 101-200."
        )
    return int(ends[1]), int(ends[2])
