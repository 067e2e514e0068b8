"""The rows of `choice` and `make-choices`."""

from typing import Annotated, Literal, NotRequired, TypedDict

from offline_eval.methods.passages import Declining
from offline_eval.results.privacy import Label, ModelName, Public, TaskName, Text
from offline_eval.results.result import Interval

Level = Literal["total", "category", "task"]
Author = Annotated[str, Label("author", ("user", "offline-eval", "data", "labels"))]
# AIR-Bench's own layout, with a field for each option.
SetItem = dict[Public, Text | int]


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


class SetRow(TypedDict):
    task: TaskName
    n: int
    labels: int
    question_by: dict[Author, int]
    options_by: dict[Author, int]
