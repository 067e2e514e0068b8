"""The grades that need no judge."""

import re
from typing import NamedTuple

from offline_eval.methods.passages import is_unanswerable
from offline_eval.methods.qa.matching import picks_from_question, restates_question
from offline_eval.methods.qa.schema import BY_PEOPLE
from offline_eval.values.dataset import CORRECT, INCORRECT, NOT_ATTEMPTED, Prediction

_DECLINES = re.compile(
    r"(?:\bnot|n['’]t|\bcannot|\bunable to)(?: (?:be|explicitly|directly|clearly))? "
    r"(?:know|sa[iy]|stat|mention|specif|provid|giv|contain|includ|hold|cover|answer|determin"
    r"|f[io]u?nd|list|tell|available|have (?:that|this|enough|any|the) )"
    r"|\bno (?:information|mention|answer)\b|^unknown\W*$",
    re.IGNORECASE,
)
_GUESSES = re.compile(r"\b(?:but|however|probably|likely|usually|typically|guess)\b", re.IGNORECASE)


class Grade(NamedTuple):
    grade: str
    decided_by: str
    judge_probabilities: dict[str, float] | None = None
    certainty: float | None = None


def by_people(prediction: Prediction) -> Grade | None:
    if prediction.human is None:
        return None
    not_correct = INCORRECT if prediction.text else NOT_ATTEMPTED
    return Grade(prediction.human or not_correct, BY_PEOPLE)


def by_wording(prediction: Prediction) -> Grade | None:
    if restates_question(prediction):
        return Grade(NOT_ATTEMPTED, "restates the question")
    if is_unanswerable(prediction.question.answers):
        return _by_declining(prediction)
    if picks_from_question(prediction):
        return Grade(INCORRECT, "echoes the question")
    return None


def _by_declining(prediction: Prediction) -> Grade | None:
    """In doubt, the judge decides."""
    numbers = set(re.findall(r"\d+", prediction.text))
    gives_number = bool(numbers - set(re.findall(r"\d+", prediction.question.text)))
    guesses = _GUESSES.search(prediction.text)
    if not _DECLINES.search(prediction.text):
        return Grade(INCORRECT, "answers anyway") if gives_number else None
    if not guesses:
        return Grade(CORRECT, "declines")
    return Grade(INCORRECT, "answers anyway") if gives_number else None
