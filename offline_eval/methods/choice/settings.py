"""The settings of `choice` and `make-choices`."""

from dataclasses import dataclass
from typing import NotRequired, TypedDict

from offline_eval.results.privacy import Public, Text
from offline_eval.results.result import ModelFacts, Settings, setting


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
    seed: int = setting("seed", 0)
    questions: int = setting("data", 0)
    data_hash: Public = setting("data", "", condition=True)
    audio: AudioRoute | None = setting("audio", None, condition=True)

    def models_run(self) -> list[ModelFacts]:
        return self.models


@dataclass(frozen=True, kw_only=True)
class SetSettings(Settings):
    title = "make-choices"

    model: ModelFacts | None = setting("model", None)
    # None takes a row's own options where it has some, and the task's other labels elsewhere.
    wrong: Public | None = setting("wrong", None)
    seed: int = setting("seed", 0)
    # Options a question.
    choices: int = 4
    output: Text = None
    questions: Text = None
