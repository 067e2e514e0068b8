"""Fields, plain checks, the user's own prompt, and the columns that other tools write."""

import json

import openpyxl
import pytest

import offline_eval
from offline_eval import InputError
from offline_eval.methods.qa import evaluate
from offline_eval.methods.qa.result import QaSettings
from offline_eval.readers.questions import read_predictions, read_questions
from offline_eval.readers.text import ReadContext
from offline_eval.render.views.table import tables
from offline_eval.values.deployment import Deployment
from offline_eval.values.questions import Checks, Question
from offline_eval.values.request import Generation
from tests.scripted import ScriptedModel

GOLD = '{"name": "Anna Roth", "age": 54}'


def case(prediction, **row):
    return offline_eval.grade([{"question": "?", "prediction": prediction, **row}]).items[0]


@pytest.mark.parametrize(
    ("reply", "parsed", "name", "age"),
    [
        (GOLD, True, True, True),
        ('Here:\n```json\n{"Age": "54", "name": "anna roth", "x": 1}\n```\nOK?', True, True, True),
        ('[{"name": "Anna Roth", "age": 54.0}]', True, True, True),
        ('{"name": "Anna Roth", "age": 45}', True, True, False),
        ('{"name": "Anna"}', True, False, False),
        ('{"name": "Anna Roth", "age": true}', True, True, False),
        ('{"name": "Anna Roth", "age": 54', False, False, False),
        (f'{{"wrapped": {GOLD}, }}', False, False, False),
        ("Anna Roth, 54", False, False, False),
        (f'{GOLD} or {{"name": "Anna Roth", "age": 45}}', True, True, None),
    ],
)
def test_an_object_is_compared_field_by_field(reply, parsed, name, age):
    item = case(reply, answer=GOLD)
    assert (item["parsed"], item["fields"]) == (parsed, {"name": name, "age": age})
    assert item["passed"] == (name and age)


def test_nested_fields_lists_and_values():
    gold = {"who": {"tags": ["a", "b"], "fee": 1500}, "note": None, "dose": "1 g"}
    said = {"who": {"tags": ["b", "a"], "fee": "1.500"}, "dose": "1000 mg"}
    fields = {"who.tags": True, "who.fee": None, "note": True, "dose": True}
    assert case(json.dumps(said), answer=gold)["fields"] == fields
    assert case(json.dumps(said), answer=gold, language="de")["passed"] is True
    assert case(json.dumps(said), answer=gold, language="en")["passed"] is False


def test_only_the_keys_of_trivia_qa_and_squad_keep_their_meaning():
    assert case("Paris", answer={"text": ["Paris"], "answer_start": [3]})["grade"] == "correct"
    assert case('{"value": 3, "unit": "kg"}', answer={"value": 3, "unit": "g"})["passed"] is False


@pytest.mark.parametrize(
    ("reply", "checks", "failed"),
    [
        ("Ask MS  Keller.", {"must_contain": "Ms Keller"}, []),
        ("It is 250.", {"must_contain": "25"}, ["must_contain"]),
        ("A note.", {"must_not_contain": '["no", "never"]', "max_words": 2}, []),
        ("No, no.", {"must_not_contain": "no", "max_words": 1}, ["must_not_contain", "max_words"]),
        ("首都是北京", {"must_contain": "北京", "max_words": 4}, ["max_words"]),
        ("- one\n- two", {"must_not_contain": "[REDACTED]", "max_words": "2"}, []),
    ],
)
def test_plain_checks_need_no_gold_and_no_judge(reply, checks, failed):
    item = case(reply, **checks)
    assert (item["failed_checks"], item["passed"]) == (failed, not failed)


def test_what_needs_a_judge_is_ungraded_and_the_verdict_says_how_to_grade_it():
    rows = [{"question": "?", "answer": "Paris", "prediction": p} for p in ("Paris", "Lutetia")]
    result = offline_eval.grade(rows)
    assert [item["passed"] for item in result.items] == [True, None]
    assert result.verdict[-1].endswith("(1 with no certain match). That takes a judge.")


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ({"answer": '{"name": "Anna", "age": }'}, "the answer is not valid JSON"),
        ({"answer": '{"a": 1, "a": 2}'}, "comes twice"),
        ({"answer": "{“name”: “Anna”}"}, "not valid JSON"),
        ({"must_contain": '["a", "b'}, "must_contain cannot be read"),
        ({"must_not_contain": '["a", ""]'}, "must_not_contain cannot be read"),
        ({"max_words": "1.000"}, "max_words is"),
        ({"max_words": "ten"}, "max_words is"),
        ({"language": "Klingonese"}, "is not known"),
        ({"__expected": "javascript: true"}, "__expected cannot be used"),
        ({"context": "a", "retrieval_context": "b"}, "Which should the model read"),
    ],
)
def test_one_bad_cell_among_good_rows_is_refused_before_a_model_is_looked_for(cells, message):
    good = {"question": "?", "answer": "a"}
    with pytest.raises(InputError, match=f"row 3.*{message}"):
        offline_eval.qa([good, good, good | cells], "no-such-model")


@pytest.mark.parametrize(
    "text",
    [
        "Prompt,Expected answer,Output,Document\nq,gold,said,p\n",
        "input,actual_output,expected_output,context,retrieval_context\nq,said,gold,,p\n",
        "user_input,retrieved_contexts,response,reference\nq,['p'],said,gold\n",
        "question,answer,contexts,ground_truth\nq,said,['p'],gold\n",
        "query,context,__expected,output\nq,p,gold,said\n",
    ],
)
def test_columns_as_other_tools_name_them(write, text):
    path = write("cases.csv", text)
    (read,) = read_predictions(path, ReadContext())
    assert (read.text, read.question) == ("said", Question(1, "q", ("gold",), context="p"))
    assert read_questions(path, ReadContext()) == [read.question]


def test_where_two_columns_could_be_meant_both_are_named(write):
    with pytest.raises(InputError, match=r"answer and reference.*Which is meant"):
        read_questions(write("two.csv", "question,answer,reference\nq,a,b\n"), ReadContext())


def asked(question, deployment, script=lambda _: "x"):
    model = ScriptedModel(script)
    result = evaluate.qa([model], [question], None, QaSettings(judge=None), deployment)
    return result, [request for requests in model.rounds for request in requests]


def test_we_add_no_word_to_a_users_prompt_nor_to_a_task_that_is_no_question():
    question = Question(1, "Who?", ("x",), context="A note.")
    _, (request,) = asked(question, Deployment("Be kind."))
    assert request.messages == (("system", "Be kind."), ("user", "A note.\n\nWho?"))
    _, (request,) = asked(Question(1, "Greet.", (), checks=Checks(max_words=5)), Deployment())
    assert request.messages == (("user", "Greet."),)
    assert "few words" in asked(question, Deployment())[1][0].messages[0].content


def test_a_long_reply_runs_to_its_end_and_a_loop_is_not_asked_again():
    def long(request):
        return Generation("It is", True) if request.max_tokens < 1500 else "x"

    question = Question(1, "Who?", ("x",))
    assert asked(question, Deployment("Be kind."), long)[0].items[0]["grade"] == "correct"
    result, requests = asked(question, Deployment(), lambda _: Generation("on and " * 20, True))
    assert (len(requests), result.items[0]["grade"]) == (1, None)


ROWS = [
    {"question": "zq1", "answer": '{"zqfield": "zqa"}', "prediction": '{"zqfield": "zqb"}'},
    {"question": "zq2", "must_contain": '["zqword"]', "max_words": 9, "prediction": "zqother"},
    {"question": "zq3", "answer": "1.000", "language": "de", "prediction": "1000"},
    {"question": "zq4", "answer": "zqgold", "prediction": "zqguess"},
]


def test_the_worst_cases_come_with_their_reasons():
    (table,) = (t for t in tables(offline_eval.grade(ROWS, worst=3)) if "not pass" in t.title)
    assert [row[3].partition(";")[0] for row in table.rows] == [
        "wrong in zqfield",
        'lacks "zqword"',
        "not graded: no judge",
    ]


@pytest.mark.parametrize("ending", ["json", "html", "csv", "md"])
def test_no_text_leaks_no_name_or_value_of_a_field_or_check(tmp_path, ending):
    path = tmp_path / f"private.{ending}"
    offline_eval.export(offline_eval.grade(ROWS, worst=5), path, text=False)
    text = path.read_text()
    assert "field 1" in text
    assert not any(word in text for word in ("zqfield", "zqa", "zqword", "zqother", "zqgold"))


def test_the_workbook_has_the_ungraded_first_and_grades_the_same_again(tmp_path):
    first = offline_eval.grade(ROWS, review=tmp_path / "review.xlsx")
    header, top, *_ = openpyxl.load_workbook(tmp_path / "review.xlsx").active.values
    assert top[header.index("Question")] == "zq4"
    again = offline_eval.grade(tmp_path / "review.xlsx")
    passed = [{item["question"]: item["passed"] for item in each.items} for each in (first, again)]
    assert passed[0] == passed[1] == {"zq1": False, "zq2": False, "zq3": True, "zq4": None}
