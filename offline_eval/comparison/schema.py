"""The settings and rows of `compare`, `validate` and `report`."""

import json
from dataclasses import dataclass
from typing import NotRequired, TypedDict

from offline_eval.methods.verdict import Cell, Direction
from offline_eval.results.privacy import ModelName, Public, ResultName, Text, TopicName
from offline_eval.results.result import (
    AnyEvaluation,
    Interval,
    ModelFacts,
    Settings,
    setting,
    short_hash,
)


def sources(results: list[AnyEvaluation]) -> str:
    """A signature says how a result was made, and not of which systems or answers."""
    parts = (result.signature + json.dumps(result.summary, sort_keys=True) for result in results)
    return f"{len(results)},{short_hash(*parts)}"


class Column(TypedDict):
    measure: Public
    better: Direction
    form: Public
    paired: bool
    unit: NotRequired[Public]
    span: NotRequired[float]


class Rerun(TypedDict):
    items: int
    # In a reply or a score, and in anything at all.
    changed: int
    unequal: int


class Changes(TypedDict):
    method: Public
    compared: int


@dataclass(frozen=True, kw_only=True)
class CompareSettings(Settings):
    title = "compare"

    sources: Public = setting("results", "")
    files: list[ResultName]
    measures: list[Column]
    changes: Changes | None
    rerun: Rerun | None = None
    seed: int = setting("seed")


@dataclass(frozen=True, kw_only=True)
class PickSettings(CompareSettings):
    title = "pick"

    judge: ModelFacts | None = setting("judge", None)
    # The signatures of the evaluations that it ran.
    parts: list[Text] = setting("", [])


class ModelRow(TypedDict):
    model: ModelName
    sha256: Public | None
    size: int | None
    quantization: Public | None
    tokens_per_second: float | None
    figures: dict[Public, Cell]
    # Measured by `pick`.
    memory: NotRequired[int]


class ChangedItem(TypedDict):
    model: ModelName | None
    number: int
    id: NotRequired[Text]
    change: float
    before: float
    after: float
    question: Text
    before_text: Text
    after_text: Text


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


@dataclass(frozen=True, kw_only=True)
class ReportSettings(Settings):
    title = "report"

    sources: Public = setting("results", "")
    output: Text
    labels: dict[Public, Text]


class Finding(TypedDict):
    finding: Text
