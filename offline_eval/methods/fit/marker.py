"""Fit the weights that mark errors, where the ratings say which words are wrong.

Ridge regression finds directions in a token's states that tell of errors in and around it. A
second, small fit mixes those of neighbouring tokens. It and the threshold are chosen on measures
by directions that had not seen the text: the texts are dealt into two halves for that.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from offline_eval.judge.spans import character_ends, mixing_inputs, spans_above
from offline_eval.stats.metric_agreement import resampling_weights
from offline_eval.stats.span_agreement import (
    MAJOR,
    character_counts,
    character_f1,
    marking_everything,
    severities,
)
from offline_eval.values.dataset import Rated
from offline_eval.values.head import Marker
from offline_eval.values.request import States

FEWEST_ERRORS = 50
# Of each feature's own sum of squares.
_STRENGTH = 0.3
_THRESHOLDS = np.arange(0.1, 0.52, 0.03)
# In F1. Leaving out the spaces between words already gains a little.
_CLEAR_GAIN = 0.02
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
    rated = [(t, each @ mixing) for t, each in zip(texts, inputs, strict=True) if t.row.by_people]
    counts = {float(threshold): _counts(rated, threshold) for threshold in _THRESHOLDS}
    pairs = np.array([text.pair for text, _ in rated])
    threshold = max(counts, key=lambda each: float(character_f1(counts[each].sum(axis=0))))
    shown = [
        pair
        for pair in dict.fromkeys(text.pair for text, _ in rated)
        if _beats_marking_everything(
            [text.row for text, _ in rated if text.pair == pair], counts[threshold][pairs == pair]
        )
    ]
    return Marker(_packed(directions), _packed(mixing.T), round(threshold, 2), tuple(shown))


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


def _counts(rated: Sequence[tuple[MarkedText, np.ndarray]], threshold: float) -> np.ndarray:
    counts = []
    for text, chances in rated:
        translation = text.row.hypothesis.translation
        marked = spans_above(threshold, translation, text.states.token_ends, chances)
        counts.append(character_counts(len(translation), text.row.spans or (), marked))
    return np.array(counts)


def _beats_marking_everything(rows: Sequence[Rated], counts: np.ndarray) -> bool:
    """In 95% of resamples of the sources."""
    lengths = [len(row.hypothesis.translation) for row in rows]
    everything = marking_everything(lengths, [row.spans or () for row in rows])
    sources, places = np.unique([row.hypothesis.source for row in rows], return_inverse=True)
    weights = resampling_weights(len(sources), 0)[:, places]
    gains = character_f1(weights @ counts) - character_f1(weights @ everything)
    return bool(np.quantile(gains, 0.05) > _CLEAR_GAIN)


def _packed(matrix: np.ndarray) -> bytes:
    return matrix.astype("<f4").tobytes()
