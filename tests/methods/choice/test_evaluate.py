import json
import re
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

import offline_eval
from offline_eval.methods.choice.answers import parse_choice
from offline_eval.methods.choice.asking import AudioInput
from offline_eval.methods.choice.evaluate import choice
from offline_eval.methods.choice.result import ChoiceSettings
from offline_eval.values.questions import ChoiceQuestion
from offline_eval.values.request import Generation
from tests.scripted import ScriptedModel

CITIES = ["Rome", "New York", "York", "Oslo"]


def questions(count, options=("right", "b", "c", "d"), **more):
    return [ChoiceQuestion("t", n, f"Q{n}?", options, "right", **more) for n in range(1, count + 1)]


def knows(request):
    return {re.search(r"(\w)\. right", request.messages[0].content)[1]: 0.9}


def run(scripts, asked, scoring="letter", rotate=False, seed=0):
    models = [ScriptedModel(script, f"m{index}") for index, script in enumerate(scripts)]
    return choice(
        models, asked, ChoiceSettings(scoring=scoring, rotate=rotate, seed=seed), AudioInput()
    )


def score(write, *responses, **fields):
    row = {"question": "Q?", "choice_a": "dog", "choice_b": "cat", "choice_c": "owl"}
    row |= {"answer_gt": "owl", "task_name": "Sound_AQA", "dataset_name": "avqa"} | fields
    lines = [json.dumps(row | {"response": text, "uniq_id": n}) for n, text in enumerate(responses)]
    return offline_eval.choice(responses=write("r.jsonl", "\n".join(lines)))


def test_unreadable_replies_stay_in_the_denominator(write):
    result = score(write, "C", *["Sorry, I cannot hear audio."] * 9)
    assert [
        (row["task"], row["accuracy"], row["n"], row["unreadable"]) for row in result.summary
    ] == [(task, 0.1, 10, 9) for task in ("all", "sound", "Sound_AQA")]
    assert "9 of 10 replies" in result.warnings[0]


def test_the_a_of_answer_is_no_pick(write):
    assert score(write, "Answer: C").items[0]["picked"] == "owl"


def test_two_options_show_no_third(write):
    model = ScriptedModel(lambda _: {"C": 0.9, "A": 0.1})
    result = choice([model], questions(1, ("right", "b")), ChoiceSettings(), AudioInput())
    asked = [request.messages[0].content for request in model.rounds[0]]
    assert len(asked) == 2
    assert not re.search(r"C\.|None", " ".join(asked))
    assert result.summary[0]["chance"] == 0.5
    padded = score(write, "C", choice_c="None", choice_d="None", answer_gt="dog")
    assert (padded.items[0]["picked"], padded.summary[0]["chance"]) == (None, 0.5)


@pytest.mark.parametrize(
    ("reply", "picked"),
    [
        *[(text, "B") for text in ("B", "b", "(B)", "**B.**", "B. New York", "B) new york")],
        *[(text, "B") for text in ("The answer is B.", "Option B", "It is in New York.")],
        *[(text, "B") for text in ("B, because Rome is not in America.", "B\nRome is wrong.")],
        *[(text, "A") for text in ("A", "Answer: A", "The answer is A because it fits.", "Rome")],
        ("<think>A</think>D", "D"),
        ("york", "C"),
        *[(text, "C") for text in ("the answer is c.", "c) york", "Answer: A. Final answer: C")],
        *[(text, None) for text in ("B. No wait, C", "Option C sounds good. But A is right.")],
        ("Rome. Actually, Oslo.", None),
        ("The answer is a city", None),
        ("The answer is B, because option A is not correct.", "B"),
        ("A city called Oslo", "D"),
        ("I think the correct answer is (D) Oslo.", "D"),
        *[(text, None) for text in ("", "E", "A or B", "Rome or Oslo", "Not Rome.", "B. Oslo")],
        *[(text, None) for text in ("A. Rome B. New York", "A large city", "As an AI, I can't.")],
        *[(text, None) for text in ("The answer is not B.", "Option B is wrong.", "Both A and B")],
    ],
)
def test_replies(reply, picked):
    assert parse_choice(reply, CITIES) == (picked and "ABCD".index(picked))


@given(st.text(), st.lists(st.text(min_size=1), min_size=2, max_size=5, unique=True))
def test_any_reply_picks_an_option_or_none(reply, options):
    assert parse_choice(reply, options) in (None, *range(len(options)))


def test_a_reply_that_is_cut_off_mid_word_is_unreadable():
    result = run([lambda _: Generation("The answer is B", True)], questions(1), "generate")
    assert result.items[0]["picked"] is None
    assert "1 of them were cut off" in result.warnings[0]


def test_options_are_shuffled_by_seed_and_alike_for_all_models():
    first, again, other = (run([knows, knows], questions(200), seed=seed) for seed in (1, 1, 2))
    places = [item["answer_letter"] for item in first.items]
    assert first == again
    assert places[:200] == places[200:] != [item["answer_letter"] for item in other.items[:200]]
    assert min(Counter(places[:200]).values()) > 30
    assert (first.summary[0]["accuracy"], first.warnings) == (1, [])


def test_rotation_shows_a_model_that_always_says_a():
    result = run([lambda _: {"A": 1}, knows], questions(12), rotate=True)
    stuck, able = result.summary[:2]
    assert [each["accuracy"] for each in stuck["by_position"].values()] == [1, 0, 0, 0]
    assert (stuck["accuracy"], stuck["consistency"], stuck["n"]) == (0.25, 0, 12)
    assert able["consistency"] == 1
    (warning,) = result.warnings
    assert "m0 picked A for 100%" in warning
    assert "`scoring='text'`" in warning


def test_the_paired_test_is_mcnemars_exact_test():
    def knows_three(request):
        return {"right" if request.messages[0].content < "Q4" else "b": 1}

    result = run([lambda _: {"right": 1}, knows_three], questions(9), "text")
    test = result.summary[0]["against"]["m1"]
    assert (test["difference"], test["p"]) == pytest.approx((6 / 9, binomtest(0, 6).pvalue))


def test_text_scoring_asks_the_bare_question_and_a_transcript_stays_text():
    model = ScriptedModel(lambda _: {"right": 1})
    hearing = AudioInput(transcripts={Path("a.wav"): "{question}"})
    asked = [*questions(1), *questions(1, clip=Path("a.wav"))]
    choice([model], asked, ChoiceSettings(scoring="text"), hearing)
    bare, heard = (request.messages[0].content for request in model.rounds[0])
    assert bare == "Q1?"
    assert '"{question}"\n\nQ1?' in heard


def test_an_option_that_ends_in_a_letter_stands_at_that_letter():
    options = ("iron", "vitamin D", "vitamin K", "vitamin A")
    asked = [ChoiceQuestion("t", n, f"Q{n}?", options, "vitamin D") for n in range(1, 9)]
    result = run([lambda request: {"D": 0.9}], asked)
    assert result.summary[0]["accuracy"] == 1
    assert {item["options"][0] for item in result.items} == {"vitamin A"}
    assert {item["options"][1] for item in result.items} == {"iron", "vitamin K"}
