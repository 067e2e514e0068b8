"""From features and ratings to weights, and each row's estimate by weights that never saw it."""

import random
from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np

from offline_eval.methods.gemba.features import SURFACE_FEATURES
from offline_eval.stats.ridge import Ridge
from offline_eval.values.head import Head, penalty, root_penalty

FOLDS = 5
# These were chosen on the first 100 zh-en segments of the WMT22 sample, and are not tuned again,
# so that cross-validation stays honest.
_STRENGTH = 3.0
_BETWEEN_SEGMENTS = 0.3
_SURFACE_WEIGHT = 0.1
_DAMAGE_WEIGHT = 0.1
# So large that the shipped head's estimate is hardly held back.
_START_WEIGHT = 1.0


class Rows(NamedTuple):
    features: np.ndarray
    ratings: np.ndarray
    segments: np.ndarray
    folds: np.ndarray
    damaged: np.ndarray


class Trained(NamedTuple):
    weights: np.ndarray
    bias: float
    gain: float
    held_out: np.ndarray


def numbered(keys: Sequence[Hashable]) -> np.ndarray:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys])


def deal_folds(documents: np.ndarray, seed: int) -> np.ndarray:
    order = list(range(documents.max() + 1))
    random.Random(seed).shuffle(order)
    return np.asarray(np.array(order)[documents] % FOLDS)


def train(rows: Rows, start: Head | None) -> Trained:
    """With `start`, that head's output is one more feature, so that few ratings only adjust it."""
    features = rows.features
    best = float(rows.ratings.max())
    emphasis = np.full(features.shape[1], features.shape[1] ** -0.5)
    emphasis[-SURFACE_FEATURES:] = _SURFACE_WEIGHT
    if start:
        features = np.column_stack([features, features @ start.vector.astype(features.dtype)])
        emphasis = np.append(emphasis, _START_WEIGHT)
    spread = features.std(axis=0)
    # A feature that does not vary gets no weight.
    scales = np.where(spread > 1e-6, spread, np.inf) / emphasis
    alone = np.bincount(rows.segments).max() == 1
    ridge = Ridge(features, rows.segments, scales, 1 if alone else _BETWEEN_SEGMENTS, _STRENGTH)
    targets = root_penalty(rows.ratings, best)
    weights = np.where(rows.damaged, _DAMAGE_WEIGHT, 1.0)
    # So that the scale of the ratings plays no part.
    targets /= targets.std()
    roots = np.zeros(len(targets))
    for fold in range(FOLDS):
        coefficients, bias = ridge.fit(targets, weights * (rows.folds != fold))
        roots[rows.folds == fold] = features[rows.folds == fold] @ coefficients + bias
    coefficients, bias = ridge.fit(targets, weights)
    if start:
        coefficients = coefficients[:-1] + coefficients[-1] * start.vector
    real = ~rows.damaged
    gain = float((best - rows.ratings[real]).mean() / penalty(roots[real]).mean())
    held_out = np.maximum(rows.ratings.min(), best - gain * penalty(roots))
    return Trained(coefficients, bias, gain, held_out)
