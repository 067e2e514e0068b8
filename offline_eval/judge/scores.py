"""A judge's scores as the items of a result, and what other methods read of them."""

import statistics
from collections.abc import Sequence
from typing import Annotated, Any, NotRequired, TypedDict

import numpy as np

from offline_eval.checks.linter import Fault
from offline_eval.errors import InputError
from offline_eval.judge.mqm import KNOWN_CATEGORIES
from offline_eval.results.privacy import ColumnName, DomainName, Label, Public, SystemName, Text
from offline_eval.results.result import Result
from offline_eval.stats.grouping import grouped
from offline_eval.stats.intervals import Interval, mean_interval
from offline_eval.stats.paired import clusters
from offline_eval.values.ratings import ScoreSet, score_file_name
from offline_eval.values.translations import Hypothesis

# A judge with a user's template can call an error anything.
Category = Annotated[str, Label("category", KNOWN_CATEGORIES)]

_MOST_SCORE_LINES = 5_000_000
_FEW_LINES = 10_000
_MOST_SPARSE = 100


class ErrorSpan(TypedDict):
    severity: Public
    category: Category
    span: Text
    in_translation: bool
    in_source: bool
    # Its words are in neither text, so it costs no points.
    invented: NotRequired[bool]


class MarkedSpan(TypedDict):
    """Where a head sees an error, in characters of the translation."""

    start: int
    end: int
    severity: Public


class Judgement(TypedDict, total=False):
    """What a way of scoring adds to the score."""

    valid_probability: float
    answer: Text
    retries: int
    cut_off: bool
    errors: list[ErrorSpan] | None
    repeats: int
    spans: list[MarkedSpan]
    # The head was fitted on a rating of this very translation.
    fitted_on: bool


class GembaItem(Judgement):
    system: SystemName
    segment: int
    id: NotRequired[Text]
    score: float | None
    source: Text
    translation: Text
    reference: Text
    # Tests need to know this, with or without the text.
    empty: NotRequired[bool]
    domain: NotRequired[DomainName]
    more_references: NotRequired[list[Text]]
    findings: NotRequired[list[Fault]]
    extra: NotRequired[dict[ColumnName, Text]]


class MeanScore(TypedDict):
    score: float | None
    ci: Interval | None
    n: int


# A result of `gemba`, for those who need only its items.
Judged = Result[Any, Any, GembaItem]


def hypotheses_of(result: Judged) -> list[Hypothesis]:
    return [
        Hypothesis(
            i["system"],
            i["segment"],
            i["source"] or "",
            i["translation"] or "",
            i["reference"],
            identifier=i.get("id"),
        )
        for i in result.items
    ]


def scores_by_text(result: Judged) -> dict[Hypothesis, float | None]:
    return dict(zip(hypotheses_of(result), (item["score"] for item in result.items), strict=True))


def compared_items(items: Sequence[GembaItem]) -> tuple[dict[str, list[GembaItem]], set[int]]:
    """Each system's items on the segments that all have scored, and those segments."""
    scored = {
        system: [item for item in of_system if item["score"] is not None]
        for system, of_system in grouped(items, lambda item: item["system"]).items()
    }
    # A system with no score at all must not take the others' segments with it.
    segments = [
        {item["segment"] for item in of_system} for of_system in scored.values() if of_system
    ]
    common = set.intersection(*segments) if segments else set()
    for system, of_system in scored.items():
        kept = (item for item in of_system if item["segment"] in common or not common)
        scored[system] = sorted(kept, key=lambda item: item["segment"])
    return scored, common


def mean_score(scores: Sequence[float], scale: Sequence[int]) -> MeanScore:
    lowest, highest = scale
    return {
        "score": statistics.fmean(scores) if scores else None,
        "ci": mean_interval(np.array(scores), (lowest, highest)),
        "n": len(scores),
    }


def clusters_of(in_rank_order: Sequence[Sequence[float]]) -> Sequence[int | None]:
    """From each system's scores on the same segments."""
    scores = np.array(in_rank_order, float)
    return clusters(scores) if scores.size else [None] * len(in_rank_order)


def check_score_lines(systems: int, last_segment: int, place: str, segments: int = 0) -> None:
    if segments and last_segment > max(_MOST_SPARSE * segments, _FEW_LINES):
        raise InputError(
            f"{place}: a score file knows a segment only by its line, and numbers up to "
            f"{last_segment:,} for {segments:,} segments look like IDs. Save another format."
        )
    if systems * last_segment > _MOST_SCORE_LINES:
        raise InputError(
            f"{place}: a score file has a line for each system and each number up to the last "
            f"segment, {last_segment:,}. That is over {_MOST_SCORE_LINES:,} lines. Number the "
            "segments from 1, without gaps."
        )


def score_set(result: Judged, origin: str) -> ScoreSet:
    """The result as a metric's scores, for `meta`."""
    settings = result.settings
    hypotheses = []
    scores = {(score_file_name(i["system"]), i["segment"]): i["score"] for i in result.items}
    numbers = range(1, settings.last_segment + 1)
    systems = dict.fromkeys(system for system, _ in scores)
    check_score_lines(len(systems), settings.last_segment, origin)
    segments = {name: [scores.get((name, number)) for number in numbers] for name in systems}
    for item in result.items:
        if item["translation"] is not None:
            texts = item["source"] or "", item["translation"], item["reference"]
            hypotheses.append(Hypothesis(score_file_name(item["system"]), item["segment"], *texts))
    name = f"{settings.metric} {settings.model['name']}"
    return ScoreSet(name, origin, settings.pair, segments, None, tuple(hypotheses))
