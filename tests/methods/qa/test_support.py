import dataclasses
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import offline_eval
from offline_eval.methods.qa import evaluate
from offline_eval.methods.qa.result import QaSettings
from offline_eval.results.record import model_facts
from offline_eval.text.sentences import sentence_spans
from offline_eval.values.questions import Prediction, Question
from tests.methods.qa.judges import scripted_judge
from tests.scripted import ScriptedModel, concluded

KEPT = "Client files are kept for 7 years."
PASSAGE = f"{KEPT} Ms Keller approves leave for all staff."
INVENTED = "After that the Bar Association takes them over."
ASKED = Question(1, "How long are client files kept?", ("7 years",), context=PASSAGE)
SUMMARY = Question(1, "Summarise this.", (), context=PASSAGE)


def literal(sentence, prompt):
    return 0.42 if "perhaps" in sentence else sentence in prompt


def graded(question, *replies, judge=None, model="m"):
    judge = judge or scripted_judge({}, usual="correct", supports=literal)
    predictions = [Prediction(question, model, each) for each in replies]
    return concluded(evaluate.grade(predictions, judge, QaSettings(judge=model_facts(judge.info))))


def outcomes(result):
    return [(item["grade"], item["supported"], item["passed"]) for item in result.items]


def test_a_right_answer_with_an_invented_sentence_fails_and_the_page_marks_it(tmp_path):
    reply = f"{KEPT} {INVENTED}"
    result = graded(ASKED, reply)
    assert outcomes(result) == [("incorrect", False, False)]
    (span,) = result.items[0]["unsupported_spans"]
    assert reply[span["start"] : span["end"]] == INVENTED
    offline_eval.report(result, tmp_path / "page.html")
    assert f'["{INVENTED}", "unsupported"]' in Path(tmp_path / "page.html").read_text()


def test_no_verdict_is_counted_and_fails_no_case_that_its_grade_passes():
    unsure = f"{KEPT} They are perhaps locked in the damp cellar."
    result = graded(ASKED, unsure)
    assert outcomes(result) == [("correct", None, True)]
    assert "cannot tell whether the passage supports 1 answer" in " ".join(result.verdict)
    assert outcomes(graded(SUMMARY, unsure)) == [(None, None, None)]


def test_many_new_phrases_count_against_a_sentence_and_less_in_a_translation():
    lukewarm = scripted_judge({}, supports=lambda *_: 0.52)
    padded = "Regional supervisors shred expired client files every spring, says Keller."
    german = "Mandantenakten werden sieben Jahre lang sicher aufbewahrt, sagt unsere Kanzlei dazu."
    result = graded(SUMMARY, KEPT, padded, german, judge=lukewarm)
    assert [item["supported"] for item in result.items] == [True, None, True]


def test_new_phrases_alone_do_not_condemn_a_summary_that_the_judge_upholds():
    upholding = scripted_judge({}, supports=lambda *_: 0.6)
    reworded = (
        "Records about every client remain stored during 7 whole years, while holiday requests "
        "from staff members need approval through Keller, whose files show each leave."
    )
    assert graded(SUMMARY, reworded, judge=upholding).items[0]["supported"] is not False


def test_copied_phrases_do_not_save_a_sentence_that_the_judge_denies():
    denying = scripted_judge({}, supports=lambda *_: 0.4)
    result = graded(SUMMARY, "Client files are not kept for 7 years.", judge=denying)
    assert result.items[0]["supported"] is False


def test_where_no_sentence_alone_is_unsupported_the_weakest_is_marked():
    doubting = scripted_judge({}, supports=lambda text, _: 0.52 if "cellar" in text else 0.53)
    usual = "Keller sorts client folders neatly, inside three dusty files cabinets."
    weakest = usual.replace("dusty", "cellar")
    reply = " ".join([*[usual] * 4, weakest, *[usual] * 4])
    alone, together = graded(SUMMARY, weakest, reply, judge=doubting).items
    assert (alone["supported"], together["supported"]) == (None, False)
    assert [reply[span["start"] : span["end"]] for span in together["unsupported_spans"]] == [
        weakest
    ]


def test_a_summary_needs_no_gold_answer():
    result = graded(SUMMARY, PASSAGE, INVENTED, "")
    assert [each[1:] for each in outcomes(result)] == [(True, True), (False, False), (None, False)]
    row = result.summary[0]
    assert (row["ungraded"], row["correct"], row["passed"]) == (0, None, pytest.approx(1 / 3))
    assert row["unsupported"] == pytest.approx(0.5, abs=0.05)


def test_the_verdict_says_where_a_pass_rests_on_support_alone():
    assert "no proof" in " ".join(graded(SUMMARY, KEPT).verdict)
    assert "no proof" not in " ".join(graded(SUMMARY, INVENTED).verdict)
    assert "no proof" not in " ".join(graded(ASKED, KEPT).verdict)


def test_a_reply_that_only_gives_the_gold_asks_the_judge_nothing():
    judge = scripted_judge({})
    result = graded(ASKED, "7 years", "Seven years.", judge=judge)
    assert outcomes(result) == [("correct", True, True)] * 2
    assert judge.rounds == []


def test_neither_a_refusal_with_a_guess_nor_talk_of_something_else_passes():
    question = dataclasses.replace(ASKED, answers=("not stated",))
    replies = "I don't know for sure, Ms Keller I think.", "Staff get leave.", "It is not said."
    result = graded(question, *replies, judge=scripted_judge({}))
    assert [item["grade"] for item in result.items] == ["incorrect", None, "correct"]


def test_a_remark_needs_no_support_and_is_no_summary():
    remark = "Let me know if there is anything else."
    judge = scripted_judge({}, supports=literal, remarks=[remark])
    result = graded(SUMMARY, f"{KEPT} {remark}", remark, judge=judge)
    assert [item["passed"] for item in result.items] == [True, None]


def test_a_long_passage_is_read_in_parts_and_never_cut():
    sentences = [f"Shelf number {n} holds the files of year {n + 1000}." for n in range(600)]
    question = dataclasses.replace(SUMMARY, context=" ".join(sentences))
    judge = scripted_judge({}, supports=literal)
    result = graded(question, sentences[0], sentences[-1], INVENTED, judge=judge)
    assert [item["supported"] for item in result.items] == [True, True, False]
    parts = {request.messages[0].content.partition("Statement")[0] for request in judge.rounds[0]}
    assert len(parts) > 3
    assert all(any(each in part for part in parts) for each in sentences)


def test_a_judge_that_fails_the_examples_gives_no_verdict_and_says_so():
    guessing = ScriptedModel(lambda _: {"Yes": 0.7, "No": 0.3})
    result = graded(SUMMARY, INVENTED, judge=guessing)
    assert outcomes(result) == [(None, None, None)]
    assert result.summary[0]["unsupported"] is None
    assert "too weak to tell what a passage supports" in " ".join(result.verdict)


@pytest.mark.parametrize(
    ("language", "gold", "said", "grade"),
    [
        ("German", "1.000 mg", "1 mg", "incorrect"),
        ("German", "1.000 mg", "1 g", "correct"),
        # Only thousands are read on the judge's word.
        ("English", "1.000 mg", "1 mg", None),
        ("German", "1,250 g", "1250 g", None),
        ("Welsh", "1.000 mg", "1 mg", None),
    ],
)
def test_a_number_with_two_readings_never_passes_on_the_judges_grade(language, gold, said, grade):
    judge = scripted_judge({}, usual="correct", language=language)
    assert graded(Question(1, "?", (gold,)), said, judge=judge).items[0]["grade"] == grade


def test_sentences_keep_titles_dates_and_lead_ins_together():
    first = "Sure! Here is the list:\n1. Dr. Imre saw her on 3. Mai in the clinic."
    text = f"{first} It was a long visit, she said.\n他昨天去了北京开会。她今天在上海休息了。"
    assert [text[start:end] for start, end in sentence_spans(text, 600)] == [
        first,
        "It was a long visit, she said.",
        "他昨天去了北京开会。",
        "她今天在上海休息了。",
    ]


@given(st.text("aB1 .!?:\n。", max_size=200), st.integers(3, 50))
def test_sentences_lose_nothing_and_keep_to_their_limit(text, most):
    pieces = [text[start:end] for start, end in sentence_spans(text, most)]
    assert "".join("".join(pieces).split()) == "".join(text.split())
    assert all(0 < len(piece) <= most for piece in pieces)
