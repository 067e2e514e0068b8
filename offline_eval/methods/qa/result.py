"""The settings and rows of `qa` and `grade`."""

from dataclasses import dataclass
from typing import NotRequired, TypedDict

from offline_eval.methods.asking import Declining
from offline_eval.results.privacy import ModelName, Public, Text, TopicName
from offline_eval.results.record import ModelFacts
from offline_eval.results.result import Result
from offline_eval.results.settings import Settings, setting
from offline_eval.stats.calibration import Reliability
from offline_eval.stats.intervals import Interval

BY_PEOPLE = "people"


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


class QaItem(TypedDict):
    model: ModelName
    row: int
    # The first row that holds this question.
    question_number: int
    id: NotRequired[Text]
    topic: TopicName | None
    context: NotRequired[Text]
    unanswerable: NotRequired[bool]
    question: Text
    answer: list[Text]
    prediction: Text
    cut_off: bool
    grade: Public
    decided_by: Public
    judge_probabilities: dict[Public, float] | None
    # The probability that the corrected judge gave this grade.
    certainty: NotRequired[float | None]
    confidence: NotRequired[float | None]
    human: NotRequired[Public | bool | None]
    contains_gold: NotRequired[bool]


class Calibration(Reliability):
    unreadable: int


class Agreement(TypedDict, total=False):
    agreement: float
    agreement_ci: Interval | None
    kappa: float | None


class RatesRow(Agreement, Declining):
    model: ModelName
    topic: TopicName
    n: int
    cut_off: int
    correct: float | None
    correct_ci: Interval | None
    incorrect: float | None
    incorrect_ci: Interval | None
    not_attempted: float | None
    not_attempted_ci: Interval | None
    correct_given_attempted: float | None
    correct_given_attempted_ci: Interval | None
    f_score: float | None
    f_score_ci: Interval | None
    calibration: NotRequired[Calibration]
    by_people: NotRequired[int]
    rated: NotRequired[int]
    confusion: NotRequired[dict[Public, dict[Public, int]]]
    containment: NotRequired[Agreement]


Qa = Result[QaSettings, RatesRow, QaItem]
