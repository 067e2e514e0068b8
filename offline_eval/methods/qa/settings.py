"""The settings of `qa` and `grade`."""

from dataclasses import dataclass

from offline_eval.results.privacy import Public
from offline_eval.results.result import ModelFacts, Settings, setting


@dataclass(frozen=True, kw_only=True)
class QaSettings(Settings):
    """`grade` has no models that answer, and none of the settings from `prompt` on."""

    models: list[ModelFacts] = setting("model", [])
    # None where people gave every grade.
    judge: ModelFacts | None = setting("judge", condition=True)
    use_human: bool = setting("human", False, spell=lambda on: "used" if on else "")
    grader: Public = setting("grader", "corrected", condition=True)
    grader_hash: Public = setting("grader", "", condition=True)
    questions: int = setting("data", 0)
    data_hash: Public = setting("data", "", condition=True)
    prompt: Public | None = setting("prompt", None, condition=True)
    system: Public | None = setting("system", None)
    template: Public | None = setting("template", None)
    passages: Public | None = setting("passages", None)
    max_tokens: int | None = setting("max_tokens", None, condition=True)
    calibration: Public | None = setting("calibration", None, condition=True)
    n: int | None = setting("n", None, condition=True)
    seed: int | None = setting("seed", None)

    def heading(self) -> str:
        return "SimpleQA" if self.models else "SimpleQA-grade"

    def models_run(self) -> list[ModelFacts]:
        return [self.judge, *self.models] if self.judge else self.models

    @property
    def graded_by(self) -> str:
        graders = ["people"] if self.use_human else []
        if self.judge:
            graders.append(self.judge["name"])
        return " and ".join(graders)
