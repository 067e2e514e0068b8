"""Correct a judge's bias. A small one ranks answers well, yet may call nearly all of them wrong."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from offline_eval.methods.qa.matching import is_unsupported
from offline_eval.text.templates import built_in, fill
from offline_eval.values.dataset import CORRECT, INCORRECT, Prediction
from offline_eval.values.request import Model, Weigh, ask

# The weights are those of the judge, of the three grades, and of the four kinds of match.
# Before any example is seen, the judge is taken at its word, and matching counts for a little.
_PRIOR = np.array([1.0, 0, 0, 0, 1, -1, 1, -1])
_PRIOR_SPREAD = np.array([1.0, 5, 5, 5, 1, 1, 1, 1])
# Matching is evidence, never proof: a judge that is sure can overrule it.
_BOUNDS = [(0, None), *[(None, None)] * 3, (0, 1.5), (None, 0), (0, 1.5), (None, 0)]
_FLOOR = 1e-9

SECOND_LOOK = "qa-second-look.txt"
_YES_OR_NO = ("Yes", "yes", "No", "no")


@dataclass(frozen=True)
class Correction:
    """A multinomial logistic model on the judge's log-probabilities and the strings' match."""

    weights: np.ndarray

    def grades(self, probabilities: np.ndarray, matches: np.ndarray) -> np.ndarray:
        """Corrected probabilities of correct, incorrect and not attempted, a row each."""
        return np.asarray(np.exp(_log_grades(self.weights, probabilities, matches)))


def fit_correction(probabilities: np.ndarray, matches: np.ndarray, truth: np.ndarray) -> Correction:
    from scipy.optimize import minimize  # slow to import, and few commands need it

    def loss(weights: np.ndarray) -> float:
        misfit = -_log_grades(weights, probabilities, matches)[np.arange(len(truth)), truth].sum()
        return float(misfit + (((weights - _PRIOR) / _PRIOR_SPREAD) ** 2).sum() / 2)

    return Correction(minimize(loss, _PRIOR, bounds=_BOUNDS).x)


def _log_grades(weights: np.ndarray, probabilities: np.ndarray, matches: np.ndarray) -> np.ndarray:
    scores = weights[0] * np.log(probabilities.clip(min=_FLOOR)) + weights[1:4]
    scores[:, 0] += matches @ weights[4:]
    return np.asarray(scores - np.logaddexp.reduce(scores, axis=1, keepdims=True))


def mentions_gold(
    judge: Model, predictions: Sequence[Prediction], examples: Sequence[Prediction]
) -> list[bool]:
    """Check a "correct" that no word of the answer supports.

    A small judge that has read the question and the gold answer often credits the gold to the
    student. Asked without the question whether the answer mentions the gold, it does not. The line
    lies midway between this judge's mean odds on right and on wrong `examples`.
    """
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
    text = fill(
        built_in(SECOND_LOOK), prediction=prediction.text, gold=" | ".join(question.answers)
    )
    return Weigh(ask(text), _YES_OR_NO, name=f"grading question {question.number}")
