"""Check a "correct" that no word of the answer supports.

A small judge that has read the question and the gold answer often credits the gold to the student.
Asked without the question whether the answer mentions the gold, it does not.
"""

from collections.abc import Sequence

import numpy as np

from offline_eval.methods.qa.matching import is_unsupported
from offline_eval.text.templates import built_in, fill
from offline_eval.values.dataset import CORRECT, INCORRECT, Prediction
from offline_eval.values.request import Model, Weigh, ask

PROMPT = "qa-second-look.txt"
_CANDIDATES = ("Yes", "yes", "No", "no")
_FLOOR = 1e-9


def mentions_gold(
    judge: Model, predictions: Sequence[Prediction], examples: Sequence[Prediction]
) -> list[bool]:
    """The line lies midway between this judge's mean odds on right and on wrong `examples`."""
    examples = [each for each in examples if is_unsupported(each)]
    known = [each for each in examples if each.human in (CORRECT, INCORRECT)]
    odds = _log_odds(judge, known)
    right = np.array([each.human == CORRECT for each in known])
    high = odds[right].mean()
    low = odds[~right].mean()
    return [bool(high > low and each > (high + low) / 2) for each in _log_odds(judge, predictions)]


def _log_odds(judge: Model, predictions: Sequence[Prediction]) -> np.ndarray:
    replies = np.array(judge.weigh(list(map(_request, predictions)), "taking a second look"))
    yes, no = replies.reshape(-1, 2, 2).sum(axis=2).clip(min=_FLOOR).T
    return np.asarray(np.log(yes / no))


def _request(prediction: Prediction) -> Weigh:
    question = prediction.question
    text = fill(built_in(PROMPT), prediction=prediction.text, gold=" | ".join(question.answers))
    return Weigh(ask(text), _CANDIDATES, name=f"grading question {question.number}")
