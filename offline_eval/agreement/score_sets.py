"""Scores that are made here: tables of scattered ratings, and the baselines to beat."""

import dataclasses
import random
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from offline_eval.agreement.alignment import Aligned, Scores, from_matrix
from offline_eval.checks.chrf import sentence_chrf
from offline_eval.values.ratings import ScoreSet
from offline_eval.values.translations import Hypothesis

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


def baselines(aligned: Aligned) -> dict[str, Scores]:
    found = {"constant": from_matrix(np.zeros_like(aligned.human.segments))}
    if aligned.hypotheses:
        if aligned.hypotheses[0].reference is not None:
            found["chrF"] = _from_texts(aligned, sentence_chrf)
        found["length"] = _from_texts(aligned, lambda each: len(each.translation))
        # Long segments collect more errors, so this has a good tau-b and knows nothing.
        found["shorter"] = _from_texts(aligned, lambda each: -len(each.translation))
    return found


def _from_texts(aligned: Aligned, measure: Callable[[Hypothesis], float]) -> Scores:
    texts = {(each.system, each.segment - 1): each for each in aligned.hypotheses}
    rows = [
        [measure(texts[system, i]) if (system, i) in texts else None for i in aligned.covered]
        for system in aligned.systems
    ]
    return from_matrix(np.array(rows, float))
