"""From features and ratings to weights, and each row's estimate by weights that never saw it."""

import random
from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np

from offline_eval.judge.features import SURFACE_FEATURES
from offline_eval.stats.ridge import Ridge
from offline_eval.values.head import Head, penalty, root_penalty

FOLDS = 5
# These were chosen on the shipped heads' ratings. They are not tuned again on a user's, so that
# cross-validation stays honest.
STRENGTH = 1.5
# Small biases that every segment shares decide the order of systems.
_SYSTEM_WEIGHT = 5.0
# With fewer ratings, a system's mean is mostly noise.
_FEWEST_FOR_SYSTEMS = 1000
# A rater's offset is uncertain, so only this share of it is taken out.
_RATER_SHARE = 0.5
_RATER_STRENGTH = 5.0
_BETWEEN_SEGMENTS = 0.3
_SURFACE_WEIGHT = 0.1
# So large that the shipped head's estimate is hardly held back.
_START_WEIGHT = 1.0


class Rows(NamedTuple):
    features: np.ndarray
    ratings: np.ndarray
    segments: np.ndarray
    folds: np.ndarray
    by_people: np.ndarray
    derived: np.ndarray
    weights: np.ndarray
    systems: np.ndarray
    raters: np.ndarray


class Trained(NamedTuple):
    weights: np.ndarray
    bias: float
    gain: float
    held_out: np.ndarray
    held_out_roots: np.ndarray


def numbered(keys: Sequence[Hashable]) -> np.ndarray:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys])


def deal_folds(documents: np.ndarray, seed: int) -> np.ndarray:
    order = list(range(documents.max() + 1))
    random.Random(seed).shuffle(order)
    return np.asarray(np.array(order)[documents] % FOLDS)


class Problem:
    """With `start`, that head's output is one more feature, so that few ratings only adjust it."""

    def __init__(self, rows: Rows, start: Head | None = None) -> None:
        features = rows.features
        emphasis = np.full(features.shape[1], features.shape[1] ** -0.5)
        emphasis[-SURFACE_FEATURES:] = _SURFACE_WEIGHT
        if start:
            features = np.column_stack([features, features @ start.vector.astype(features.dtype)])
            emphasis = np.append(emphasis, _START_WEIGHT)
        spread = features.std(axis=0)
        # A feature that does not vary gets no weight.
        scales = np.where(spread > 1e-6, spread, np.inf) / emphasis
        alone = np.bincount(rows.segments).max() == 1
        between = np.where(rows.derived | alone, 1, _BETWEEN_SEGMENTS)
        self.features = features
        self._ridge = Ridge(features, rows.segments, scales, between)
        self._weights = rows.weights
        has_systems = rows.by_people.sum() >= _FEWEST_FOR_SYSTEMS
        self._systems = np.where(rows.by_people, rows.systems, -1) if has_systems else None
        targets = root_penalty(rows.ratings, float(rows.ratings.max()))
        targets -= _RATER_SHARE * _rater_offsets(targets, rows)
        # So that the scale of the ratings plays no part.
        self._targets = targets / targets.std()

    def solved(self, unseen: np.ndarray, strength: float) -> tuple[np.ndarray, float]:
        """The coefficients and the intercept, from all rows but the `unseen`."""
        weights = self._weights * ~unseen
        return self._ridge.fit(self._targets, weights, strength, self._systems, _SYSTEM_WEIGHT)


def train(rows: Rows, start: Head | None, strength: float) -> Trained:
    problem = Problem(rows, start)
    roots = np.zeros(len(rows.ratings))
    for fold in range(FOLDS):
        unseen = rows.folds == fold
        coefficients, bias = problem.solved(unseen, strength)
        roots[unseen] = problem.features[unseen] @ coefficients + bias
    coefficients, bias = problem.solved(np.zeros(len(roots), bool), strength)
    if start:
        coefficients = coefficients[:-1] + coefficients[-1] * start.vector
    best = float(rows.ratings.max())
    real = rows.by_people
    gain = float((best - rows.ratings[real]).mean() / penalty(roots[real]).mean())
    held_out = np.maximum(rows.ratings.min(), best - gain * penalty(roots))
    return Trained(coefficients, bias, gain, held_out, roots)


def _rater_offsets(targets: np.ndarray, rows: Rows) -> np.ndarray:
    """How much harsher each row's rater is than others who rated the same segments."""
    people = np.flatnonzero(rows.by_people)
    raters = np.eye(rows.raters.max() + 1)[rows.raters[people]]
    segments = numbered(rows.segments[people].tolist())
    sums = np.zeros((segments.max() + 1, raters.shape[1]))
    np.add.at(sums, segments, raters)
    raters -= (sums / np.bincount(segments)[:, None])[segments]
    held_back = raters.T @ raters + _RATER_STRENGTH * np.eye(raters.shape[1])
    return np.asarray(np.linalg.solve(held_back, raters.T @ targets[people])[rows.raters])
