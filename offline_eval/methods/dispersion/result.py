"""The settings and rows of `dispersion`. Those of sampling are None for given responses."""

from dataclasses import dataclass
from typing import NotRequired, TypedDict

from offline_eval.results.privacy import ModelName, Public, Text, TopicName
from offline_eval.results.record import ModelFacts
from offline_eval.results.result import Result
from offline_eval.results.settings import Settings, setting
from offline_eval.stats.intervals import Interval
from offline_eval.stats.spectrum import VARIANCE_SHARE
from offline_eval.text.names import short_hash

REPEATS_ITSELF = "repeats itself"
# What is asked for.
NAMES, THINGS, OWN_QUESTION = "names", "things", "opinions"
KNOWN, UNCLEAR, NOT_KNOWN, NO_OPINION = "known", "cannot tell", "not known", "no opinion"


class EncoderFacts(TypedDict):
    name: ModelName
    sha256: Public


@dataclass(frozen=True, kw_only=True)
class DispersionSettings(Settings):
    title = "dispersion"

    models: list[ModelFacts] = setting("model", [])
    questions: dict[TopicName, Text] | None = None
    prompt_hash: Public | None = setting("prompt", None)
    reply: Public | None = setting("reply", None)
    # The made-up topics.
    controls: list[Public] | None = setting("control", None, spell=lambda t: short_hash(*t))
    n: int | None = setting("n", None, condition=True)
    temperature: float | None = setting("sampling", None, spell="temp={:g},untruncated".format)
    max_tokens: int | None = setting("max-tokens", None, condition=True)
    embeddings: list[Public] = setting("embedding", ["rss"])
    encoder: EncoderFacts | None = setting("encoder", None, condition=True)
    references: Public = setting("refs", "responses", condition=True)
    center: bool = setting("center", True, condition=True)
    variance_share: float = setting("share", VARIANCE_SHARE, spell="{},squared".format)
    seed: int | None = setting("seed", None)

    def models_run(self) -> list[ModelFacts]:
        return self.models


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
    topic_hash: Public
    n: int
    distinct: int
    commonest: list[Tally]
    empty: int
    cut_off: int
    mean_length: float
    flag: Public | None


class Firmness(TypedDict):
    """The scatter of one kind of answer, counting only those that are the topic's own."""

    asked_for: Public
    count: float
    ci: Interval
    control: float
    control_ci: Interval
    # The share that is empty, or only the topic's words.
    void: float
    count_without_void: float
    control_without_void: float
    commonest: list[Tally]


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
    standing: NotRequired[Public | None]
    firmness: NotRequired[list[Firmness]]
    control_ci: NotRequired[Interval | None]
    control_commonest: NotRequired[list[Tally] | None]


Dispersion = Result[DispersionSettings, CountRow, ResponseItem]
