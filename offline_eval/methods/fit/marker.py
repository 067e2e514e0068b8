"""Fit the weights that mark errors, where the ratings say which words are wrong.

Ridge regression finds directions in a token's states that tell of errors in and around it. A
second, small fit mixes those of neighbouring tokens. It and the threshold are chosen on measures
by directions that had not seen the text: the texts are dealt into two halves for that.
"""

import statistics
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from offline_eval.judge.spans import character_ends, mixing_inputs, spans_above
from offline_eval.stats.span_agreement import MAJOR, agreement, character_counts, severities
from offline_eval.values.head import Marker
from offline_eval.values.ratings import Rated
from offline_eval.values.request import States

FEWEST_ERRORS = 50
# Of each feature's own sum of squares.
_STRENGTH = 0.3
_THRESHOLDS = np.arange(0.14, 0.7, 0.03)
# What marks must reach on the texts that they were not fitted on. Other text will do less well.
_LEAST_PRECISION = 0.4
_LEAST_GAIN_OVER_CHANCE = 1.5
_MOST_FALSE_ALARMS = 0.07
_FEWEST_CHARACTERS = 200
_TEXTS_A_BLOCK = 200


class MarkedText(NamedTuple):
    pair: str
    row: Rated
    states: States
    # The head's estimate from weights that had not seen it.
    root: float
    half: int


def can_fit_marker(rows: Sequence[Rated]) -> bool:
    return sum(bool(row.spans) for row in rows) >= FEWEST_ERRORS


def fit_marker(texts: Sequence[MarkedText]) -> Marker | None:
    """None where no threshold makes its marks precise."""
    halves = [[text for text in texts if text.half == half] for half in (0, 1)]
    if not all(halves):
        return None
    centre = sum(text.states.token_rows.mean(axis=0, dtype=float) for text in texts) / len(texts)
    sums = [_normal_equations(half, np.asarray(centre, np.float32)) for half in halves]
    by_half = [_directions(*each) for each in sums]
    directions = _directions(*(first + second for first, second in zip(*sums, strict=True)))
    inputs = []
    for text in texts:
        unseen = by_half[1 - text.half]
        # Shifted to the level of the final directions, which measure states that are not centred.
        measures = text.states.token_rows @ unseen.T + centre @ (directions - unseen).T
        inputs.append(mixing_inputs(measures, text.root))
    labels = np.concatenate([_token_labels(text) for text in texts])
    mixing = np.linalg.lstsq(np.concatenate(inputs), labels, rcond=None)[0]
    chances = [each @ mixing for each in inputs]
    doubt = float(np.median([text.root for text in texts]))
    pairs = np.array([text.pair for text in texts])
    counts = {each: _counts(texts, chances, each, doubt) for each in _THRESHOLDS.round(2).tolist()}
    precise = [threshold for threshold in counts if _is_precise(counts[threshold])]
    if not precise:
        return None
    threshold = max(precise, key=lambda each: _f1(counts[each]))
    named = dict.fromkeys(text.pair for text in texts)
    shown = tuple(pair for pair in named if _is_precise(counts[threshold][pairs == pair]))
    return Marker(_packed(directions), _packed(mixing.T), threshold, shown, doubt)


def _token_labels(text: MarkedText) -> np.ndarray:
    """For each token: whether it lies in an error, and in a major one."""
    translation = text.row.hypothesis.translation
    levels = severities(len(translation), text.row.spans or ())
    last_characters = np.maximum(character_ends(translation, text.states.token_ends) - 1, 0)
    of_tokens = levels[last_characters]
    return np.column_stack([of_tokens > 0, of_tokens == MAJOR]).astype(np.float32)


def _targets(text: MarkedText) -> np.ndarray:
    """A token's labels, and whether the two tokens before it and the one after it are wrong."""
    labels = _token_labels(text)
    places = np.arange(len(labels))
    around = [labels[np.clip(places + step, 0, places[-1]), 0] for step in (-2, -1, 1)]
    return np.column_stack([labels, *around])


def _normal_equations(
    texts: Sequence[MarkedText], centre: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    targets = [_targets(text) for text in texts]
    mean = np.concatenate(targets).mean(axis=0)
    squares = np.zeros((len(centre), len(centre)), np.float32)
    products = np.zeros((len(centre), len(mean)), np.float32)
    for start in range(0, len(texts), _TEXTS_A_BLOCK):
        block = slice(start, start + _TEXTS_A_BLOCK)
        rows = np.concatenate([text.states.token_rows for text in texts[block]]) - centre
        squares += rows.T @ rows
        products += rows.T @ (np.concatenate(targets[block]) - mean)
    return squares, products


def _directions(squares: np.ndarray, products: np.ndarray) -> np.ndarray:
    held_back = squares + np.diag(_STRENGTH * squares.diagonal() + 1e-6)
    return np.asarray(np.linalg.solve(held_back, products).T)


def _counts(
    texts: Sequence[MarkedText], chances: Sequence[np.ndarray], threshold: float, doubt: float
) -> np.ndarray:
    counts = []
    for text, of_text in zip(texts, chances, strict=True):
        translation = text.row.hypothesis.translation
        marked = []
        if text.root > doubt:
            marked = spans_above(threshold, translation, text.states.token_ends, of_text)
        counts.append(character_counts(len(translation), text.row.spans or (), marked))
    return np.array(counts)


def _is_precise(counts: np.ndarray) -> bool:
    found = agreement(counts)
    least = max(_LEAST_PRECISION, _LEAST_GAIN_OVER_CHANCE * found.chance)
    is_enough = found.marked >= _FEWEST_CHARACTERS
    return is_enough and found.precision >= least and found.false_alarms <= _MOST_FALSE_ALARMS


def _f1(counts: np.ndarray) -> float:
    found = agreement(counts)
    return statistics.harmonic_mean([found.precision, found.recall])


def _packed(matrix: np.ndarray) -> bytes:
    return matrix.astype("<f4").tobytes()
