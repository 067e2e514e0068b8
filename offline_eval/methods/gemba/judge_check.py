"""A test of the judge that needs no human ratings: does damage lower its score?"""

import dataclasses
import random
from collections import defaultdict
from collections.abc import Iterator, Sequence

from offline_eval.dataset import Hypothesis
from offline_eval.errors import InputError
from offline_eval.methods.gemba.damage import DAMAGES
from offline_eval.methods.gemba.judging import Judge, judging_notices
from offline_eval.methods.gemba.schema import DamageItem
from offline_eval.methods.gemba.settings import JudgeSettings
from offline_eval.notice import Notice, caveat, sentence
from offline_eval.request import stable_seed
from offline_eval.result import Detection, Evaluation
from offline_eval.stats.intervals import clustered_share_interval
from offline_eval.words import counted

JudgeCheck = Evaluation[JudgeSettings, Detection, DamageItem]
FIT_ABOVE = 0.7
POOLED = "all"


def check_judge(judge: Judge, good: Sequence[Hypothesis], pool: Sequence[str]) -> JudgeCheck:
    """`good` holds the references as translations. `pool` lends text to swap in or to add."""
    damaged = [each for one in good for each in _damaged_versions(one, pool, judge.seed)]
    if not damaged:
        raise InputError("These references cannot be damaged. Give at least 10 whole sentences.")
    judgements = judge.score([*good, *damaged])
    intact = {one.segment: (one, score) for one, score in zip(good, judgements, strict=False)}
    items: list[DamageItem] = []
    for spoiled, judgement in zip(damaged, judgements[len(good) :], strict=True):
        original, before = intact[spoiled.segment]
        scores = before.score, judgement.score
        items.append(
            {
                "segment": spoiled.segment,
                "id": spoiled.identifier,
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
    notices = judging_notices(judgements)
    # The pooled share can hide a kind of damage that the judge never sees.
    if blind := [row["damage"] for row in summary[1:] if row["ci"] and row["ci"][1] < 0.5]:
        notices.append(caveat(f"The judge does worse than a coin toss on: {', '.join(blind)}."))
    settings = JudgeSettings.of(judge, as_given)
    summary[0]["verdict"] = sentence(fitness(judge.model.info.name, settings.pair, summary[0]))
    return Evaluation("check-judge", settings, summary, items, notices)


def fitness(model: str, pair: str, pooled: Detection) -> Notice:
    share = pooled["detected"] or 0
    caught = f"{share:.0%} of {counted(pooled['n'], 'deliberate error')}"
    if pooled["fit"]:
        text = (
            f"$model is fit to judge {pair}: it caught {caught}. That is necessary, not sufficient."
        )
        return caveat(text, model=model)
    if share > FIT_ABOVE:
        text = (
            f"$model is not shown to be fit to judge {pair}: it caught {caught}, which is too few "
            f"trials to be sure of over {FIT_ABOVE:.0%}."
        )
        return caveat(text, "Check it on more segments.", model=model)
    text = f"Do not trust its scores: $model is not fit to judge {pair}. It caught only {caught}."
    return caveat(text, "Try a larger judge.", model=model)


def _damaged_versions(good: Hypothesis, pool: Sequence[str], seed: int) -> Iterator[Hypothesis]:
    for name, damage in DAMAGES.items():
        text = damage(good, pool, random.Random(stable_seed(seed, good.segment, name)))
        if text and text != good.translation:
            yield dataclasses.replace(good, system=name, translation=text)


def _row(damage: str, items: Sequence[DamageItem]) -> Detection:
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
