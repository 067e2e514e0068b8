"""Correct a judge's bias. A small one ranks answers well, yet may call nearly all of them wrong."""

from dataclasses import dataclass

import numpy as np

# The weights are those of the judge, of the three grades, and of the four kinds of match.
# Before any example is seen, the judge is taken at its word, and matching counts for a little.
_PRIOR = np.array([1.0, 0, 0, 0, 1, -1, 1, -1])
_PRIOR_SPREAD = np.array([1.0, 5, 5, 5, 1, 1, 1, 1])
# Matching is evidence, never proof: a judge that is sure can overrule it.
_BOUNDS = [(0, None), *[(None, None)] * 3, (0, 1.5), (None, 0), (0, 1.5), (None, 0)]
_FLOOR = 1e-9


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
