import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from offline_eval import InputError, parse_gemba_answer
from offline_eval.judge.prompt import SCALES
from tests.conftest import ROOT

LABELLED = (ROOT / "tests" / "data" / "gemba-answers.jsonl").read_text("utf-8")


@pytest.mark.parametrize("case", list(map(json.loads, LABELLED.splitlines())), ids=str)
def test_labelled_answers(case):
    for prompt in ["da", "sqm"] if case["prompt"] == "da" else [case["prompt"]]:
        assert parse_gemba_answer(prompt, case["answer"]) == case["score"]


@pytest.mark.parametrize(
    ("prompt", "answer", "score"),
    [
        *(
            ("da", text, None)
            for text in ("80-90", "80 to 90", "80 or 90", "0.85", "8.5 out of 10")
        ),
        *(("da", text, None) for text in ("1,000", "4 stars", "About 95% of it is right.", "1e2")),
        ("da", "1. The meaning is kept.\n2. The grammar is fine.\nScore: 90", 90),
        ("da", "Score (0-100): 70", 70),
        ("da", "**Score:**\n\n**72**", 72),
        ("da", "I would rate it a 90 because it is fluent.", 90),
        ("da", "It has 2 errors, so I give it 60.", 60),
        ("da", "The score is 85,5", 85.5),
        ("da", "0", 0),
        ("da", "得分：85分", 85),
        *(("stars", text, None) for text in ("3-4 stars", "three or four stars", "6", "0", "8/10")),
        *(("stars", text, 2) for text in ("2", "two", "**", "★★", "2 stars", "两颗星", "2 ★")),
        ("stars", "五", 5),
        ("stars", "Three and a half stars", 3.5),
        ("stars", "It is a four-star translation.", 4),
        ("stars", "One of the words is wrong.", None),
        ("classes", "Perfect translation or Most meaning preserved, minor issues", None),
        ("classes", 'Class: "No meaning preserved".', 0),
        ("classes", "Some meaning preserved and understandable", 2),
        ("classes", "It isn't a perfect translation", None),
        ("classes", "An almost perfect translation", None),
        ("mqm", "Minor:\nnon-translation", -25),
        ("mqm", '"a - b" - accuracy/omission - major\n"c" - fluency/grammar - minor', -6),
        ("mqm", '"a" - non-translation - minor', -25),
        ("mqm", '"a" - fluency/grammar - minor\n"b" - fluency/gram', None),
        ("mqm", 'Critical:\nother - "a"\nMajor:\nstyle/awkward - "b"', -25),
        (
            "mqm",
            "Major:\n" + 'accuracy/omission - "a"\n' * 2 + "Minor:\n" + 'fluency - "b"\n' * 4,
            -13,
        ),
        ("mqm", 'Major:\n1. **Accuracy/Mistranslation**: "bank"\nMinor:\n- None', -5),
        ("mqm", "Major:\nThe word bank is wrong.", None),
        ("mqm", "Critical:\nno-error\nMajor:", None),
        ("mqm", 'accuracy/omission - "a"', None),
        *(("mqm", text, None) for text in ("Critical:", "I cannot help.", "{}", '{"errors": 3}')),
    ],
)
def test_more_answers(prompt, answer, score):
    assert parse_gemba_answer(prompt, answer) == score


pieces = st.sampled_from([*'0159 .,/-*★\n:"{}', "stars", "Major:", "five", "score", "out of", "٣"])


@given(st.sampled_from(list(SCALES)), st.text() | st.lists(pieces).map("".join))
def test_any_text_gives_none_or_a_score_on_the_scale(prompt, text):
    score = parse_gemba_answer(prompt, text)
    assert score is None or SCALES[prompt].lowest <= score <= SCALES[prompt].highest


def test_every_valid_answer_parses_to_its_value():
    for prompt, scale in SCALES.items():
        if prompt != "mqm":
            assert [parse_gemba_answer(prompt, text) for text in scale.answers] == list(
                scale.values
            )


def test_an_unknown_prompt_is_an_error():
    with pytest.raises(InputError, match="stars"):
        parse_gemba_answer("star", "4")
