import json
from collections import Counter

import pytest

import offline_eval
from offline_eval import InputError
from offline_eval.methods.make_choices.building import SetBuilder
from offline_eval.methods.make_choices.result import SetSettings
from offline_eval.methods.make_choices.writing import write_phrasings
from offline_eval.readers.choices import read_choices
from offline_eval.readers.text import ReadContext
from offline_eval.values.questions import Labelled
from tests.scripted import ScriptedModel, said


def options(row):
    return [text for name, text in row.items() if name.startswith("choice_")]


@pytest.mark.parametrize(
    ("name", "size", "label"), [("esc10", 20, "baby cry"), ("spoken-digits", 60, "0")]
)
def test_sets_from_folders_are_read_back_with_their_clips(shared_data, tmp_path, name, size, label):
    offline_eval.make_choices(shared_data / name, tmp_path / "set.json")
    context = ReadContext()
    questions = read_choices([tmp_path / "set.json"], None, context)
    assert (len(questions), questions[0].answer, said(context)) == (size, label, [])
    assert all(each.clip.is_file() and len(each.options) == 4 for each in questions)
    places = Counter(each.options.index(each.answer) for each in questions)
    assert set(places.values()) == {size // 4}


def test_own_questions_and_options_are_kept_and_tasks_balanced(write, tmp_path):
    rows = [{"task": "mood", "text": f"t{n}", "label": "glad" if n else "sad"} for n in range(9)]
    rows += [
        {
            "task": "quiz",
            "question": q,
            "label": "Rome",
            "options": ["rome", "Oslo", "oslo", "Bern"],
        }
        for q in ("Capital?", "Largest?")
    ]
    result = offline_eval.make_choices(write("t.json", json.dumps(rows)), tmp_path / "set.json")
    mood, quiz = result.items[:2], result.items[2:]
    assert result.items == json.loads((tmp_path / "set.json").read_bytes())
    assert {row["answer_gt"] for row in mood} == {"glad", "sad"}
    assert mood[0]["question"].startswith("t0\n\n")
    assert [(row["question"], row["question_by"], row["options_by"]) for row in quiz] == [
        ("Capital?", "data", "data"),
        ("Largest?", "data", "data"),
    ]
    assert sorted(map(str.lower, options(quiz[0]))) == ["bern", "oslo", "rome"]
    assert "left out 7 rows" in result.warnings[0]


def test_the_phrasings_can_be_edited_before_they_are_used(write, tmp_path):
    table, target = write("t.csv", "text,label\nyay,glad\nboo,sad\n"), tmp_path / "set.json"
    offline_eval.make_choices(table, target, examples=["Mood?"], review=True)
    file = tmp_path / "set.questions.txt"
    assert not target.exists()
    file.write_text(file.read_text().replace("Mood?", "How does it feel?"))
    first, _ = offline_eval.make_choices(table, target).items
    assert (first["question"], first["question_by"]) == ("yay\n\nHow does it feel?", "user")


def test_phrasings_that_repeat_ramble_or_name_a_label_are_dropped():
    replies = ['1. "Who calls?"', "who calls?", "Is it a dog?", "Sure! Why?", "What is it?", "Eh?"]
    replies = iter(replies)
    model = ScriptedModel(lambda _: next(replies, ""))
    assert write_phrasings(model, ["What is it?"], ["dog"], 4, 0) == ["Who calls?", "Eh?"]


def test_a_model_writes_distinct_wrong_options_and_gets_the_credit():
    replies = iter([" Oslo.", "oslo", "It is Rome", "Bern\nIt is Swiss", "Graz"])
    model = ScriptedModel(lambda _: next(replies))
    row = Labelled("t", "Rome", question="Capital?")
    (built,), warnings = SetBuilder(SetSettings(wrong="model")).build(
        [row], {("t", ""): ["Rome"]}, [], model
    )
    assert sorted(built.options) == ["Bern", "Graz", "Oslo", "Rome"]
    assert built.options_by == "model scripted"
    assert "some may be right too" in warnings[0]["text"]


def test_one_label_alone_is_refused(write, tmp_path):
    with pytest.raises(InputError, match="no wrong option"):
        offline_eval.make_choices(write("t.csv", "text,label\na,x\nb,X\n"), tmp_path / "s.json")
