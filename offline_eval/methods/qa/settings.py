"""The settings of `qa` and `grade`."""

from dataclasses import dataclass

from offline_eval.results.privacy import Public
from offline_eval.results.result import ModelFacts, Settings, setting


@dataclass(frozen=True, kw_only=True)
class QaSettings(Settings):
    """`grade` has no models that answer, and none of the settings from `prompt` on."""

    models: list[ModelFacts] = setting("model", [])
    judge: ModelFacts = setting("judge", condition=True)
    grader: Public = setting("grader", "corrected", condition=True)
    grader_hash: Public = setting("grader", "", condition=True)
    questions: int = setting("data", 0)
    data_hash: Public = setting("data", "", condition=True)
    prompt: Public | None = setting("prompt", None, condition=True)
    max_tokens: int | None = setting("max_tokens", None, condition=True)
    calibration: Public | None = setting("calibration", None, condition=True)
    n: int | None = setting("n", None, condition=True)
    seed: int | None = setting("seed", None)

    def heading(self) -> str:
        return "SimpleQA" if self.models else "SimpleQA-grade"

    def models_run(self) -> list[ModelFacts]:
        return [self.judge, *self.models]
