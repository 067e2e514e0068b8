"""From the states of a translation's tokens to the words in which a head sees an error."""

import itertools
import unicodedata
from collections.abc import Sequence

import numpy as np

from offline_eval.values.head import Marker
from offline_eval.values.ratings import Span

# A token's states know only what came before it, so those of the next tokens are read too.
_WINDOW = range(-2, 3)
_SCRIPTS_WITHOUT_SPACES = ("CJK", "HIRAGANA", "KATAKANA", "THAI", "LAO", "KHMER", "MYANMAR")


def mixing_inputs(measures: np.ndarray, root: float) -> np.ndarray:
    """For each token: its neighbours' measures, their mean over the text, and the text's score."""
    count = len(measures)
    measures = measures.astype(np.float32)
    around = [measures[np.clip(np.arange(count) + step, 0, count - 1)] for step in _WINDOW]
    of_text = np.tile([*measures.mean(axis=0), root, 1], (count, 1))
    return np.hstack([*around, of_text])


def character_ends(text: str, token_ends: Sequence[int]) -> np.ndarray:
    """A character that is split among tokens belongs to the last of them."""
    byte_ends = np.cumsum([len(character.encode()) for character in text])
    return np.searchsorted(byte_ends, token_ends, side="right")


def marked_spans(
    marker: Marker, text: str, token_ends: Sequence[int], measures: np.ndarray, root: float
) -> list[Span]:
    if marker.doubt is not None and root <= marker.doubt:
        return []
    mixing = np.frombuffer(marker.mixing, "<f4").reshape(2, -1)
    chances = np.einsum("ti,ki->tk", mixing_inputs(measures, root), mixing)
    return spans_above(marker.threshold, text, token_ends, chances)


def spans_above(
    threshold: float, text: str, token_ends: Sequence[int], chances: np.ndarray
) -> list[Span]:
    """`chances` has a row for each token: of an error, and of a major one."""
    lengths = np.diff(character_ends(text, token_ends), prepend=0)
    error, major = np.repeat(chances, lengths, axis=0).T
    is_marked = np.zeros(len(text), bool)
    for start, end in _runs(error > threshold):
        start, end = _whole_words(text, start, end)
        is_marked[start:end] = True
    spans = []
    for start, end in _runs(is_marked):
        is_major = 2 * major[start:end].sum() > error[start:end].sum()
        spans.append(Span(start, end, "major" if is_major else "minor"))
    return spans


def _runs(flags: np.ndarray) -> list[tuple[int, int]]:
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False)).tolist()
    return list(itertools.islice(itertools.pairwise(edges), 0, None, 2))


def _whole_words(text: str, start: int, end: int) -> tuple[int, int]:
    while start < end and text[start].isspace():
        start += 1
    while start < end and text[end - 1].isspace():
        end -= 1
    if start == end:
        return start, end
    while start > 0 and _is_in_word(text[start]) and _is_in_word(text[start - 1]):
        start -= 1
    while end < len(text) and _is_in_word(text[end - 1]) and _is_in_word(text[end]):
        end += 1
    return start, end


def _is_in_word(character: str) -> bool:
    has_spaces = not unicodedata.name(character, "").startswith(_SCRIPTS_WITHOUT_SPACES)
    return unicodedata.category(character)[0] in "LMN" and has_spaces
