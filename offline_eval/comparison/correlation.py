"""The rows of `validate`, and what dispersion must beat to be worth running: a file's size."""

import itertools
import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NotRequired, TypedDict

from offline_eval.results.method import Method
from offline_eval.results.privacy import ModelName, Public, ResultName, TopicName
from offline_eval.results.result import Result
from offline_eval.results.settings import Settings, setting
from offline_eval.stats.grouping import grouped
from offline_eval.stats.intervals import Interval
from offline_eval.stats.rank_agreement import right_picks, spearman
from offline_eval.text.words import counted, number
from offline_eval.values.questions import TOTAL

LIKE_SIZE = 2
_FEWEST_TOPICS = 3


@dataclass(frozen=True, kw_only=True)
class ValidateSettings(Settings):
    title = "validate"

    sources: Public = setting("results", "")
    count: Public = setting("count", "whole")
    files: list[ResultName]
    hashed_models: list[ModelName]
    tolerances: list[int]


class Variant(TypedDict):
    embedding: Public
    center: bool
    topic: TopicName


class Point(Variant):
    model: ModelName
    dispersion: int
    accuracy: float
    flag: Public | None
    size: NotRequired[int | None]


class Picks(TypedDict):
    rate: float
    rate_ci: Interval | None
    coin: float
    coin_ci: Interval | None


class AgainstSize(TypedDict):
    """How often the lower count and the larger file pick the more accurate of two models."""

    pairs: int
    by_count: float
    by_size: float


class WithinModel(TypedDict):
    model: ModelName
    spearman: float | None


class CorrelationRow(Variant):
    spearman: float | None
    spearman_ci: Interval | None
    topics: int
    n_models: int
    picks: dict[Public, Picks]
    # Only over all topics. `like_size` is of files within a factor of two.
    any_size: NotRequired[AgainstSize | None]
    like_size: NotRequired[AgainstSize | None]
    within_models: NotRequired[list[WithinModel]]


Validation = Result[ValidateSettings, CorrelationRow, Point]


def against_size(topics: Sequence[Sequence[Point]], factor: float) -> AgainstSize | None:
    """Over the pairs of models on one topic whose files are within `factor` in size."""
    by_count = []
    by_size = []
    for points in topics:
        for pair in itertools.combinations(points, 2):
            sizes = [point.get("size") or 0 for point in pair]
            if min(sizes) and max(sizes) <= factor * min(sizes):
                accuracies = [point["accuracy"] for point in pair]
                by_count += right_picks([point["dispersion"] for point in pair], accuracies, 0)
                by_size += right_picks([-size for size in sizes], accuracies, 0)
    if not by_count:
        return None
    return AgainstSize(
        pairs=len(by_count), by_count=statistics.fmean(by_count), by_size=statistics.fmean(by_size)
    )


def within_models(topics: Sequence[Sequence[Point]]) -> list[WithinModel]:
    """How each model's count goes with its accuracy from topic to topic, where size is no help."""
    found = []
    for model, points in grouped(itertools.chain(*topics), lambda point: point["model"]).items():
        if len(points) >= _FEWEST_TOPICS:
            rho = spearman([p["dispersion"] for p in points], [p["accuracy"] for p in points])
            found.append(WithinModel(model=model, spearman=rho))
    return found


def variant_name(row: Variant) -> str:
    return row["embedding"] + ("" if row["center"] else ", not centred")


def conclusions(result: Validation) -> list[str]:
    sentences = []
    totals = [row for row in result.summary if row["topic"] == TOTAL]
    for row in totals:
        low, high = row["spearman_ci"] or (-1, 1)
        picks = row["picks"]["0"]
        if high < 0:
            goes = "goes with"
        elif low > 0:
            goes = "goes against"
        else:
            goes = "is not shown to go with"
        sentences.append(
            f"By {variant_name(row)}, lower dispersion {goes} higher accuracy among these "
            f"{row['n_models']} models, on {counted(row['topics'], 'topic')} (mean Spearman "
            f"{number(row['spearman'])}). It picks the better of two in {picks['rate']:.0%} of "
            f"cases, and a coin in {picks['coin']:.0%}."
        )
        if sized := row.get("any_size"):
            short = "" if sized["by_count"] > sized["by_size"] else ", so dispersion does no better"
            sentences[-1] += f" Taking the larger file is right in {sized['by_size']:.0%}{short}."
    return sentences


METHOD = Method(ValidateSettings, (CorrelationRow, Point), conclusions)
