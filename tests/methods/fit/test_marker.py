import random
import re

import numpy as np
import pytest

from offline_eval.judge.spans import marked_spans, spans_above
from offline_eval.methods.fit.marker import MarkedText, fit_marker
from offline_eval.stats.span_agreement import agreement, character_counts
from offline_eval.values.ratings import Rated, Span
from offline_eval.values.request import States
from offline_eval.values.translations import Hypothesis

WIDTH = 16


def text_with_an_error(seed, signal):
    """Each word is a token, and the first state of the wrong one is higher by `signal`."""
    chance = random.Random(seed)
    text = " ".join(f"wört{n}" for n in range(10))
    words = list(re.finditer(r"\S+", text))
    wrong = chance.randrange(10)
    rows = np.random.default_rng(seed).normal(5, 1, (10, WIDTH))
    rows[wrong, 0] += signal
    ends = [len(text[: word.end()].encode()) for word in words]
    span = Span(*words[wrong].span(), "major")
    row = Rated(Hypothesis("a", seed, f"Satz {seed}", text), -5, spans=(span,))
    return MarkedText(
        "de-en", row, States(np.zeros(1), ends, rows.astype("f2")), seed / 200, seed % 2
    )


def test_it_marks_the_word_that_the_states_tell_of_in_a_text_that_it_has_not_seen():
    marker = fit_marker([text_with_an_error(seed, 10) for seed in range(200)])
    _, row, states, root, _ = text_with_an_error(999, 10)
    measures = states.token_rows @ np.frombuffer(marker.directions, "<f4").reshape(-1, WIDTH).T
    marked = marked_spans(marker, row.hypothesis.translation, states.token_ends, measures, root)
    assert (marked, marker.pairs) == (list(row.spans), ("de-en",))
    assert marked_spans(marker, row.hypothesis.translation, states.token_ends, measures, 0.1) == []


def test_states_that_tell_nothing_give_no_marks():
    assert fit_marker([text_with_an_error(seed, 0) for seed in range(200)]) is None


@pytest.mark.parametrize(
    ("text", "token_ends", "expected"),
    [
        ("ein Häuschen am", [3, 7, 13, 16], "Häuschen"),
        ("我们的房子", [6, 9, 15], "的"),
        # A token can end inside a character.
        ("我们的房子", [7, 9, 15], "的"),
    ],
)
def test_a_span_is_in_characters_and_whole_words(text, token_ends, expected):
    chances = np.zeros((len(token_ends), 2))
    chances[1] = 0.9, 0.1
    (span,) = spans_above(0.5, text, token_ends, chances)
    assert (text[span.start : span.end], span.severity) == (expected, "minor")


def test_agreement_counts_characters_and_flawless_texts():
    wrong = character_counts(10, [Span(0, 4, "major"), Span(6, 8, "minor")], [Span(2, 8, "major")])
    flawless = [character_counts(5, [], marked) for marked in ([], [Span(0, 2, "minor")])]
    assert agreement(np.array([wrong, *flawless])) == (8, 4 / 8, 4 / 6, 6 / 20, 1 / 2)
