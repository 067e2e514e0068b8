"""The rows of `dispersion`."""

from typing import NotRequired, TypedDict

from offline_eval.results.privacy import ModelName, Public, Text, TopicName
from offline_eval.results.result import Interval

REPEATS_ITSELF = "repeats itself"


class ResponseItem(TypedDict):
    model: ModelName
    topic: TopicName
    response: Text
    cut_off: bool


class Tally(TypedDict):
    response: Text
    count: int


class Description(TypedDict):
    """What one model's responses on one topic are like, whatever the embedding."""

    model: ModelName
    topic: TopicName
    # Of the topic and its question, so that results without text are not taken for alike.
    topic_hash: NotRequired[Public]
    n: int
    distinct: int
    commonest: list[Tally]
    empty: int
    cut_off: int
    mean_length: float
    flag: Public | None


class CountRow(Description):
    embedding: Public
    dispersion: int
    ci: list[int]
    interpolated: float
    interpolated_ci: Interval
    explained: list[float]
    lower_than: list[ModelName]
    # The model's fine count on the made-up topics. These are None with no control.
    control: NotRequired[float | None]
    known: NotRequired[bool | None]
    control_ci: NotRequired[Interval | None]
    control_commonest: NotRequired[list[Tally] | None]
