"""Lay out scores of scattered translations as the tables that `meta` takes."""

import dataclasses
import random
from collections.abc import Mapping, Sequence

from offline_eval.values.dataset import Hypothesis, ScoreSet

# Where each segment has one translation, those of this many segments are compared with each other.
_GROUP = 4


def has_rivals(hypotheses: Sequence[Hypothesis]) -> bool:
    return len({each.segment for each in hypotheses}) < len(hypotheses)


def score_sets(
    hypotheses: Sequence[Hypothesis],
    scores: Mapping[str, Sequence[float | None]],
    pair: str,
    seed: int,
) -> list[ScoreSet]:
    """The segments are numbered anew, since a user's numbers can be far apart."""
    if has_rivals(hypotheses):
        numbers = {n: i for i, n in enumerate(sorted({each.segment for each in hypotheses}), 1)}
        places = [(each.system, numbers[each.segment]) for each in hypotheses]
    else:
        order = random.Random(seed).sample(range(len(hypotheses)), len(hypotheses))
        places = [(str(n % _GROUP), n // _GROUP + 1) for n in order]
    pairs = zip(hypotheses, places, strict=True)
    texts = tuple(dataclasses.replace(h, system=system, segment=n) for h, (system, n) in pairs)
    if not any(each.translation for each in texts):  # a result without its text has no baselines
        texts = ()
    size = max(n for _, n in places)
    found = []
    for name, values in scores.items():
        table: dict[str, list[float | None]] = {system: [None] * size for system, _ in places}
        for (system, number), score in zip(places, values, strict=True):
            table[system][number - 1] = score
        found.append(ScoreSet(name, name, pair, table, None, texts))
    return found
