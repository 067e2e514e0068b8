"""A test of the judge that needs no human ratings: does damage lower its score?"""

import dataclasses
import random
from collections import defaultdict
from collections.abc import Iterator, Sequence

from offline_eval.dataset import Hypothesis
from offline_eval.errors import InputError
from offline_eval.methods.gemba.damage import DAMAGES
from offline_eval.methods.gemba.evaluate import judge_settings, judge_signature
from offline_eval.methods.gemba.judging import Judge, judging_warnings
from offline_eval.request import stable_seed
from offline_eval.result import Result, Row, counted
from offline_eval.stats.intervals import clustered_share_interval

FIT_ABOVE = 0.7
POOLED = "all"


def check_judge(judge: Judge, good: Sequence[Hypothesis], pool: Sequence[str]) -> Result:
    """`good` holds the references as translations. `pool` lends text to swap in or to add."""
    damaged = [each for one in good for each in _damaged_versions(one, pool, judge.seed)]
    if not damaged:
        raise InputError("These references cannot be damaged. Give at least 10 whole sentences.")
    judgements = judge.score([*good, *damaged])
    intact = {one.segment: (one, score) for one, score in zip(good, judgements, strict=False)}
    items = []
    for spoiled, judgement in zip(damaged, judgements[len(good) :], strict=True):
        original, before = intact[spoiled.segment]
        scores = before.score, judgement.score
        items.append(
            {
                "segment": spoiled.segment,
                "damage": spoiled.system,
                # Neither a tie nor a failure is a detection.
                "detected": None not in scores and scores[1] < scores[0],  # type: ignore[operator]
                "good_score": before.score,
                "damaged_score": judgement.score,
                "source": spoiled.source,
                "reference": original.translation,
                "damaged": spoiled.translation,
            }
        )
    summary = [_row(POOLED, items)]
    summary += [_row(name, [item for item in items if item["damage"] == name]) for name in DAMAGES]
    as_given = [dataclasses.replace(one, reference=one.translation) for one in good]
    settings = judge_settings(judge, as_given)
    line = judge_signature(f"check-judge {judge.prompt.title}", judge, settings)
    warnings = judging_warnings(judgements)
    # The pooled share can hide a kind of damage that the judge never sees.
    if blind := [row["damage"] for row in summary[1:] if row["ci"] and row["ci"][1] < 0.5]:
        warnings.append(f"The judge does worse than a coin toss on: {', '.join(blind)}.")
    return Result("check-judge", line, settings, summary, items, warnings)


def verdict(model: str, pair: str, pooled: Row) -> str:
    lower = pooled["ci"][0]
    if pooled["fit"]:
        finding, bound = "fit", f"at least {lower:.0%}"
    else:
        finding, bound = (
            "not fit",
            f"perhaps only {lower:.0%}, where over {FIT_ABOVE:.0%} is needed",
        )
        if pooled["detected"] > FIT_ABOVE:
            finding, bound = "not shown to be fit", f"{bound}, so try more segments"
    return (
        f"{model} is {finding} to judge {pair}: it scored {pooled['detected']:.0%} of "
        f"{counted(pooled['n'], 'damaged translation')} lower ({bound}); passing this test is "
        "necessary, not sufficient."
    )


def _damaged_versions(good: Hypothesis, pool: Sequence[str], seed: int) -> Iterator[Hypothesis]:
    for name, damage in DAMAGES.items():
        text = damage(good, pool, random.Random(stable_seed(seed, good.segment, name)))
        if text and text != good.translation:
            yield dataclasses.replace(good, system=name, translation=text)


def _row(damage: str, items: Sequence[Row]) -> Row:
    # The versions of one segment are all held against one score, so they are not independent.
    by_segment = defaultdict(list)
    for item in items:
        by_segment[item["segment"]].append(item["detected"])
    interval = clustered_share_interval(list(by_segment.values()))
    return {
        "damage": damage,
        "detected": sum(item["detected"] for item in items) / len(items) if items else None,
        "ci": interval,
        "n": len(items),
        "fit": interval is not None and interval[0] > FIT_ABOVE,
    }
