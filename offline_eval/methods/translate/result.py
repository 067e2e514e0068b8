"""The settings and rows of `translate`."""

from dataclasses import dataclass
from typing import NotRequired, TypedDict

from offline_eval.results.privacy import ModelName, Public, Text
from offline_eval.results.record import ModelFacts
from offline_eval.results.result import Result
from offline_eval.results.settings import Settings, setting
from offline_eval.stats.intervals import Interval


@dataclass(frozen=True, kw_only=True)
class TranslateSettings(Settings):
    title = "translate"

    models: list[ModelFacts] = setting("model")
    pair: Public = setting("lang", condition=True)
    languages: Text = None
    prompt_hash: Public = setting("prompt", condition=True)
    segments: int = setting("data")
    data_hash: Public = setting("data", condition=True)
    judge: ModelFacts | None = setting("judge", None, condition=True)
    # What ranks the models, if anything does: a judge's metric, or chrF.
    metric: Public | None = setting("metric", None, condition=True)
    # From its lowest score to its highest.
    span: int = 100
    # What a translation gets that has nothing to do with its source.
    chance: float | None = None
    judge_prompt: Public | None = setting("metric", None, condition=True)

    def models_run(self) -> list[ModelFacts]:
        return self.models


class TranslatorRow(TypedDict):
    model: ModelName
    segments: int
    cut_off: int
    empty: int
    looping: int
    line_breaks: int
    file: Text
    chrf: NotRequired[float]
    system: NotRequired[ModelName]
    score: NotRequired[float | None]
    ci: NotRequired[Interval | None]
    n: NotRequired[int]
    cluster: NotRequired[int | None]
    failed: NotRequired[int]


class TranslationItem(TypedDict):
    model: ModelName
    segment: int
    source: Text
    translation: Text
    reference: Text
    cut_off: bool
    flags: list[Public]
    score: NotRequired[float | None]


Translation = Result[TranslateSettings, TranslatorRow, TranslationItem]
