from hypothesis import given
from hypothesis import strategies as st

from offline_eval.repetition import looping_part

LETTERS = "abcdefghijklmnopqrstuvwxyzäß雪"


@given(st.text(LETTERS, max_size=9), st.text(LETTERS, min_size=3, max_size=40))
def test_a_loop_is_found_wherever_it_starts(before, part):
    assert looping_part(before + part * (5 if len(part) < 12 else 3))


def test_a_phrase_said_twice_is_no_loop():
    assert looping_part("the cat sat down, the cat sat down, and the dog stood up") is None
