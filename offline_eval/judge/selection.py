"""The segments that a run is to judge."""

import re
from collections.abc import Sequence

from offline_eval.errors import InputError
from offline_eval.stats.sampling import sample
from offline_eval.values.translations import Hypothesis


def within(hypotheses: Sequence[Hypothesis], span: str | None) -> list[Hypothesis]:
    if span is None:
        return list(hypotheses)
    first, last = _ends(span, max((each.segment for each in hypotheses), default=0))
    return [each for each in hypotheses if first <= each.segment <= last]


def select(hypotheses: Sequence[Hypothesis], limit: int | None, seed: int) -> list[Hypothesis]:
    chosen = set(sample(sorted({each.segment for each in hypotheses}), limit, seed))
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
