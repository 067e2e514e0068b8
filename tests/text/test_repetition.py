from hypothesis import given
from hypothesis import strategies as st

from offline_eval.text.repetition import ends_in_loop, looping_part

LETTERS = "abcdefghijklmnopqrstuvwxyzäß雪"


@given(st.text(LETTERS, max_size=9), st.text(LETTERS, min_size=3, max_size=40))
def test_a_loop_is_found_wherever_it_starts(before, part):
    assert looping_part(before + part * (5 if len(part) < 12 else 3))


def test_a_phrase_said_twice_is_no_loop():
    assert looping_part("the cat sat down, the cat sat down, and the dog stood up") is None


@given(st.text(LETTERS, max_size=9), st.text(LETTERS, min_size=3, max_size=40), st.integers(0, 40))
def test_a_text_ends_in_a_loop_wherever_the_loop_is_cut(before, part, cut):
    assert ends_in_loop(before + part * (5 if len(part) < 12 else 3) + part[:cut])


@given(st.lists(st.sampled_from(["so", "oh no", " ", "\n", ".", "it goes on and on"]), max_size=9))
def test_a_text_that_ends_in_a_loop_is_flagged(parts):
    text = "".join(parts) * 3
    assert not ends_in_loop(text) or looping_part(" ".join(text.split()))


def test_a_text_that_has_left_its_loop_does_not_end_in_it():
    text = "Do not do that, " * 3 + "she told him"
    assert looping_part(text) and not ends_in_loop(text)
