import pytest

from offline_eval import InputError
from offline_eval.readers.questions import read_predictions, read_questions
from offline_eval.readers.text import ReadContext
from tests.scripted import said


def test_simpleqa_as_published(shared_data):
    context = ReadContext()
    questions = read_questions(shared_data / "simpleqa" / "simple_qa_test_set.csv", context)
    assert len(questions) == 4326
    assert (questions[0].answers, questions[0].topic) == (
        ("Michio Sugeno",),
        "Science and technology",
    )
    assert len({each.topic for each in questions} - {None, "(none)"}) == 10
    assert all(len(each.answers) == 1 and each.topic != "(none)" for each in questions)
    assert all(each.answers[0] == each.answers[0].strip() for each in questions)
    assert said(context) == []


@pytest.mark.parametrize(
    ("name", "content", "answers"),
    [
        ("q.jsonl", '{"question": "?", "answer": ["a", 0]}', ("a", "0")),
        ("q.jsonl", '{"question": "?", "answer": 0}', ("0",)),
        ("q.csv", "question,answer\n?,\"['a', 'b']\"", ("a", "b")),
        ("q.tsv", 'Question\tAnswer\n?\t["a", "b"]', ("a", "b")),
        ("q.tsv", "question\tanswer\n?\t[0, 1]", ("[0, 1]",)),
        ("q.csv", "question,answer\n?,None", ("None",)),
    ],
)
def test_one_answer_or_a_list(write, name, content, answers):
    assert read_questions(write(name, content), ReadContext())[0].answers == answers


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("question,answer,prediction\n,b,c\n", "line 2: the question is empty"),
        ("question,answer,prediction\na,,c\n", "line 2: the answer is empty"),
        ("question,answer,prediction\na,[],c\n", "line 2: the answer is empty"),
        ("question,answer\na,b\n", "no prediction column"),
        ("question,answer,prediction,human\na,b,c,-1\n", "line 2: the human verdict"),
    ],
)
def test_a_faulty_row_is_named(write, content, message):
    with pytest.raises(InputError, match=rf"q\.csv.*{message}"):
        read_predictions(write("q.csv", content), ReadContext())


def test_human_verdicts_in_their_usual_spellings(write):
    spellings = ["TRUE", "false", "1", "0.0", "Not attempted", ""]
    path = write(
        "q.csv", "question,answer,prediction,human\n" + "\n".join(f"a,b,,{s}" for s in spellings)
    )
    assert [each.human for each in read_predictions(path, ReadContext())] == (
        ["correct", False, "correct", False, "not_attempted", None]
    )
