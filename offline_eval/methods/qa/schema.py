"""The rows of `qa` and `grade`."""

from typing import NotRequired, TypedDict

from offline_eval.methods.passages import Declining
from offline_eval.results.privacy import ModelName, Public, Text, TopicName
from offline_eval.results.result import Interval
from offline_eval.stats.calibration import Reliability

BY_PEOPLE = "people"


class QaItem(TypedDict):
    model: ModelName
    row: int
    # The first row that holds this question.
    question_number: NotRequired[int]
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
