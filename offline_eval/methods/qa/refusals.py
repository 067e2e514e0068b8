"""Whether a reply declines, where its question has no answer. That is for the judge to say."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from offline_eval.methods.qa.inquiry import ADMITTING, DECLINING, Case, chance
from offline_eval.values.questions import Prediction
from offline_eval.values.request import Model

_SURE = 0.9
# Not after a short word, which may be "Sorry" or "Ms".
_CLAUSE_END = re.compile(r"(?<=[^,.;]{12})[,.;:!(]\s+(?=.{8})", re.DOTALL)


class Refusal(NamedTuple):
    # None where the judge cannot tell.
    declines: bool | None
    certainty: float


def refusals(judge: Model, predictions: Sequence[Prediction]) -> list[Refusal] | None:
    """A refusal says that the answer is not there, and none of its clauses gives one.

    None from a judge that is too weak for this.
    """
    cases = list(map(_cases, predictions))
    unanswered = DECLINING.evidence(judge, [case for of_reply in cases for case in of_reply])
    admitted = ADMITTING.evidence(judge, [of_reply[0] for of_reply in cases])
    if unanswered is None or admitted is None:
        return None
    in_turn = iter(unanswered.tolist())
    found = []
    for of_reply, admits in zip(cases, admitted > 0, strict=True):
        whole, *clauses = (chance(next(in_turn)) for _ in of_reply)
        is_refusal = whole > _SURE and admits and min(clauses) > 1 - _SURE
        declines = False if whole < 1 - _SURE else True if is_refusal else None
        found.append(Refusal(declines, round(max(whole, 1 - whole), 4)))
    return found


def _cases(prediction: Prediction) -> list[Case]:
    """The whole reply, and then each clause."""
    question = prediction.question
    texts = prediction.text, *filter(None, _CLAUSE_END.split(prediction.text))
    return [Case(text, question.text, f"grading question {question.number}") for text in texts]
