"""The settings and rows of `choice`."""

from dataclasses import dataclass
from typing import Literal, NotRequired, TypedDict

from offline_eval.methods.asking import Declining
from offline_eval.results.privacy import ModelName, Public, TaskName, Text
from offline_eval.results.record import ModelFacts
from offline_eval.results.result import Result
from offline_eval.results.settings import Settings, setting
from offline_eval.stats.intervals import Interval

Level = Literal["total", "category", "task"]


class AudioRoute(TypedDict):
    route: Public
    # It can name the folder of the user's own transcriber.
    through: NotRequired[Text]
    clips_hash: NotRequired[Public]


@dataclass(frozen=True, kw_only=True)
class ChoiceSettings(Settings):
    title = "choice"

    models: list[ModelFacts] = setting("model", [])
    scoring: Public = setting("scoring", "letter", condition=True)
    prompt: Public | None = setting("prompt", None, condition=True)
    system: Public | None = setting("system", None)
    template: Public | None = setting("template", None)
    passages: Public | None = setting("passages", None)
    rotate: bool = setting("rotate", False, condition=True, spell=lambda on: "yes" if on else "")
    # Each question was asked in every rotation, and has one pick, by the mean.
    averaged: bool = setting("orders", False, condition=True, spell=lambda on: "mean" if on else "")
    seed: int = setting("seed", 0)
    questions: int = setting("data", 0)
    data_hash: Public = setting("data", "", condition=True)
    audio: AudioRoute | None = setting("audio", None, condition=True)

    def models_run(self) -> list[ModelFacts]:
        return self.models


class Reply(TypedDict, total=False):
    probabilities: list[float]
    response: Text
    cut_off: bool


class ChoiceItem(Reply):
    model: ModelName
    task: TaskName
    category: Public | None
    question_number: int
    row: int
    id: Text
    question: Text
    options: list[Text]
    answer: Text
    answer_letter: Public
    picked: Text
    picked_letter: Public | None
    correct: bool
    context: NotRequired[Text]
    unanswerable: NotRequired[bool]
    clip: NotRequired[Text]
    transcript: NotRequired[Text]


class PairedTest(TypedDict):
    difference: float
    ci: Interval | None
    p: float
    n: int


class Position(TypedDict):
    accuracy: float
    n: int


class AccuracyRow(Declining):
    model: ModelName
    task: TaskName
    level: Level
    accuracy: float
    ci: Interval | None
    chance: float
    n: int
    unreadable: int
    consistency: NotRequired[float]
    consistency_ci: NotRequired[Interval | None]
    by_position: NotRequired[dict[Public, Position]]
    against: NotRequired[dict[ModelName, PairedTest]]


Choice = Result[ChoiceSettings, AccuracyRow, ChoiceItem]
