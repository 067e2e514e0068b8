"""A test of the judge that needs no human ratings: does damage lower its score?"""

import dataclasses
import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NotRequired, TypedDict

from offline_eval.errors import InputError
from offline_eval.judge.judging import Judge, judging_notices
from offline_eval.judge.settings import JudgeSettings
from offline_eval.judge.trust import FIT_ABOVE, fitness
from offline_eval.methods.check_judge.damage import DAMAGES
from offline_eval.results.figures import Figure, Measure, Outcome
from offline_eval.results.method import Method
from offline_eval.results.notice import Notice, caveat, sentence, warning
from offline_eval.results.privacy import Public, Text
from offline_eval.results.record import Detection
from offline_eval.results.result import Result
from offline_eval.stats.grouping import means
from offline_eval.stats.intervals import clustered_share_interval
from offline_eval.values.request import stable_seed
from offline_eval.values.translations import Hypothesis

POOLED = "all"
_REFERENCE = "The reference"


class DamageItem(TypedDict):
    segment: int
    id: NotRequired[Text]
    damage: Public
    detected: bool
    good_score: float | None
    damaged_score: float | None
    source: Text
    reference: Text
    damaged: Text


JudgeCheck = Result[JudgeSettings, Detection, DamageItem]


def good_translations(
    hypotheses: Sequence[Hypothesis], are_references: bool, notices: list[Notice]
) -> list[Hypothesis]:
    """What is to be damaged: the references or, where there are none, the first system's texts."""
    first = hypotheses[0]
    if first.reference is None:
        if not are_references:
            text = "There is no reference, so the translations of $system are damaged."
            notices.append(warning(text, system=first.system))
        return [each for each in hypotheses if each.system == first.system]
    by_segment = {each.segment: each for each in hypotheses}
    return [
        Hypothesis(
            _REFERENCE, number, each.source, each.reference or "", identifier=each.identifier
        )
        for number, each in by_segment.items()
    ]


def with_both_sides(good: Sequence[Hypothesis], notices: list[Notice]) -> list[Hypothesis]:
    usable = [each for each in good if each.source and each.translation]
    if len(usable) < len(good):
        notices.append(
            warning("Segments with an empty side are left out.", count=len(good) - len(usable))
        )
    return usable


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
        items.append(
            {
                "segment": spoiled.segment,
                "id": spoiled.identifier,
                "damage": spoiled.system,
                "detected": _is_lower(judgement.score, before.score),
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
    notices = judge.cause_of_failure(good[0], [each.as_item() for each in judgements])
    notices += judging_notices(judgements)
    # The pooled share can hide a kind of damage that the judge never sees.
    if blind := [row["damage"] for row in summary[1:] if row["ci"] and row["ci"][1] < 0.5]:
        notices.append(caveat(f"The judge does worse than a coin toss on: {', '.join(blind)}."))
    settings = JudgeSettings.of(judge, as_given)
    summary[0]["verdict"] = sentence(fitness(judge.model.info.name, settings.pair, summary[0]))
    return Result("check-judge", settings, summary, items, notices)


def _is_lower(damaged: float | None, good: float | None) -> bool:
    """Neither a tie nor a failure is a detection."""
    return damaged is not None and good is not None and damaged < good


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


def figures(result: JudgeCheck) -> list[Figure]:
    settings = result.settings
    pooled = result.summary[0]
    scores = means((item["segment"], item["detected"]) for item in result.items)
    measure = Measure(f"damage detected, {settings.pair}", "segment")
    terms = settings.conditions("model") | {"seed": settings.seed}
    share = pooled["detected"], pooled["ci"], settings.segments
    return [Figure(settings.model["name"], measure, *share, terms, scores)]


def outcomes(result: JudgeCheck) -> Iterator[Outcome]:
    for item in result.items:
        place = (item["segment"], item["damage"])
        texts = (item["reference"], item["damaged"])
        yield Outcome("", place, float(item["detected"]), *texts)


def conclusions(result: JudgeCheck) -> list[str]:
    settings = result.settings
    return [sentence(fitness(settings.model["name"], settings.pair, result.summary[0]))]


METHOD = Method(
    JudgeSettings, (Detection, DamageItem), conclusions, figures=figures, outcomes=outcomes
)
