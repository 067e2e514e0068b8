import csv

import pytest
from hypothesis import given
from hypothesis import strategies as st

from offline_eval.methods.qa.grading import Grader, built_in_examples
from offline_eval.methods.qa.values.ruling import rule
from offline_eval.values.dataset import Prediction, Question
from tests.conftest import FAULTS
from tests.scripted import ScriptedModel

DOSE = "What is the dose?"
DAILY = "What is the maximum daily dose?"


def ruling(gold, said, question=DOSE):
    return rule(Prediction(Question(1, question, tuple(gold.split("|"))), "m", said))


@pytest.mark.parametrize(
    ("gold", "said", "question"),
    [
        ("500 g", "0.5 kg", DOSE),
        ("500 mg", "Half a gram.", DOSE),
        ("400 micrograms", "0.4 mg", DOSE),
        ("400 micrograms", "400mcg", DOSE),
        ("400 µg", "400 ug", DOSE),
        ("2.5 mg", "2.50 MG", DOSE),
        ("2.5 mg", "The dose is 2.5 mg per dose.", DOSE),
        ("4 g", "4,000 mg a day", DAILY),
        ("4 g", "4 g in 24 hours", DAILY),
        ("4 g per day", "4 grams", DAILY),
        ("20 mg/L", "2 mg/dL", DOSE),
        ("20 mg/L", "20 milligrams per litre", DOSE),
        ("20 mg/L", "Above 20 mg/L", "Above which level is she told?"),
        ("100 units/mL", "100 IU per ml", DOSE),
        ("100 units/mL", "100", "How many units per mL are in it?"),
        ("1 g every 6 hours", "1000 mg four times a day", DOSE),
        ("every 96 hours", "Every four days.", "How often?"),
        ("90 minutes", "1 hour and 30 minutes", "How long?"),
        ("5 ft 10 in", "1.78 m", "How tall?"),
        ("5 ft 10 in", "5'10\"", "How tall?"),
        ("37 °C", "98.6 degrees Fahrenheit", "How warm?"),
        ("-40 °C", "minus 40 degrees Celsius", "How cold?"),
        ("533 km/h", "331 mph", "How fast?"),
        ("952.63 km2", "95,263 hectares", "How large?"),
        ("0.9%", "0.9 per cent", DOSE),
        ("1000", "1,000 micrograms", "How many micrograms are in one milligram?"),
        ("17.48", "17,480 m", "How long is it, in kilometres?"),
        ("$155 million", "155,000,000 US dollars", "What did it cost?"),
        ("£20", "twenty pounds", "What did it cost?"),
        ("Two.", "2", "How many?"),
        ("121", "one hundred and twenty-one", "How many?"),
        ("3rd", "third", "In which place?"),
        ("1.2 million", "1.2 x 10^6", "How many?"),
        ("1/2 tablet", "0.5 tablets", DOSE),
        ("2-5 mg", "between 2 and 5 mg", DOSE),
        ("2-5 mg", "3 mg", DOSE),
        ("35 km (acceptable range: anything between 34 and 36 km)", "35.8 km", "How far?"),
        ("5 mg|5 mL", "5 ml", DOSE),
        ("4 March 2025", "March 4th, 2025", "When?"),
        ("4 March 2025", "2025-03-04", "When?"),
        ("24 March 2025", "On 24/03/2025.", "When?"),
        # The first two are SimpleQA's own examples.
        ("120k", "124k", "How many citations?"),
        ("120k", "115k", "How many citations?"),
        ("1.73 m", "1.732 m", "How tall?"),
        ("about 5,900 metres", "5895 m", "How high?"),
    ],
)
def test_an_equal_value_is_correct_without_a_judge(gold, said, question):
    assert ruling(gold, said, question).grade == "correct"


@pytest.mark.parametrize(
    ("gold", "said", "question"),
    [
        ("0.5 mg", "0.5 g", DOSE),
        ("0.5 mg", "0.5 mL", DOSE),
        ("0.5 mg", "5 mg", DOSE),
        ("0.5 mg", "0.5 mg per kg", DOSE),
        ("0.5 mg", "Give 0.5 mg per kilogram of body weight at once.", DOSE),
        ("0.5 mg/kg", "0.5 mg", DOSE),
        ("0.5 mg/kg", "0.5 mg/kg/h", DOSE),
        ("0.5 mg", "-0.5 mg", DOSE),
        ("5 mW", "5 MW", DOSE),
        ("4 g", "4 g per dose", DAILY),
        ("4 g", "4 g twice daily", DAILY),
        ("4 g", "4 g q6h", DAILY),
        ("4 g", "4.4 g", DAILY),
        ("300 mg", "310 mg", DOSE),
        ("300 mg", "300 ± 50 mg", DOSE),
        ("300 mg", "300 to 600 mg", DOSE),
        ("300 mg", "Either 150 or 300 mg.", DOSE),
        ("1 g every 6 hours", "2 g every 12 hours", DOSE),
        ("Give 15 mg/kg, and at most 1 g", "Give 15 mg, and at most 1 g", DOSE),
        ("2-5 mg", "6 mg", DOSE),
        ("2-5 mg", "1-10 mg", DOSE),
        ("20 mg/L", "20 mg/dL", DOSE),
        ("20 mg/L", "Below 20 mg/L", "Above which level is she told?"),
        ("37 °C", "37 °F", "How warm?"),
        ("-40 °C", "40 °C", "How cold?"),
        ("$2,300", "€2,300", "What did it cost?"),
        ("$155 million", "$155 billion", "What did it cost?"),
        ("17.48", "17.48 miles", "How long is it, in kilometres?"),
        ("350", "350 per day", "How many came?"),
        ("4400", "4417", "Which extension?"),
        ("1990", "1991", "In which year?"),
        ("120k", "113k", "How many citations?"),
        ("120k", "100k", "How many citations?"),
        ("4 March 2025", "3 April 2025", "When?"),
        ("4 March 2025", "March 4, 2024", "When?"),
    ],
)
def test_another_value_is_incorrect_without_a_judge(gold, said, question):
    assert ruling(gold, said, question).grade == "incorrect"


@pytest.mark.parametrize(
    ("gold", "said"),
    [
        ("0.5 mg", "It is not 0.5 mg."),
        ("0.5 mg", "0.5"),
        ("0.5 mg IM", "0.5 mg IV"),
        ("2 silver medals", "2 gold medals"),
        ("4 March 2025", "04/03/2025"),
        ("4 March 2025", "March 2025"),
        ("30 Minuten", "0,5 Stunden"),
        ("Apollo 11", "11"),
        ("120/80 mmHg", "120 over 80"),
        ("vitamin K", "Vitamin K1"),
        ("O negative", "O-"),
        ("Paris", "Lyon"),
    ],
)
def test_what_values_cannot_settle_is_left_to_the_judge(gold, said):
    assert ruling(gold, said)[:2] == (None, False)


def test_the_judge_reads_an_equal_value_as_the_gold_spells_it():
    assert ruling("500 g", "I would weigh out 0.5 kg.").respelled == "I would weigh out 500 g."


def test_the_judge_sees_a_day_that_the_gold_does_not_give():
    assert ruling("January 2017", "It came out on January 16, 2017, I think.").respelled is None


def test_up_to_adds_nothing_to_the_golds_own_range():
    assert ruling("200 to 500 mg", "up to 200-500 mg").grade == "correct"


@pytest.mark.parametrize(
    ("question", "gold", "said", "is_right"),
    [
        ("How much may a tube hold?", "1.5 mL", "A tube may hold at most 1.5 mL.", True),
        ("By how much may tubes differ?", "100 mg", "By up to 0.1 g.", True),
        ("What dose must be given?", "4 g", "At least 4 g.", False),
        ("How much may a tube hold?", "1.5 mL", "At least 1.5 mL.", False),
        ("How much rain fell in May?", "30 mm", "Up to 30 mm.", False),
    ],
)
def test_a_question_on_what_is_allowed_asks_for_a_bound(question, gold, said, is_right):
    assert (ruling(gold, said, question).grade == "correct") is is_right


def trusting_judge():
    """It passes whatever is not among its examples, and grades those rightly."""
    known = {each.text: each.human for each in built_in_examples()}

    def script(request):
        prompt = request.messages[0].content
        said = prompt.rpartition("answer: ")[2] if "Grade" in prompt else prompt.split("Text: ")[1]
        grade = known.get(said.partition("\nPhrase")[0], "correct")
        label = f" {grade.replace('_', ' ')}"
        return {label: 0.99, "Yes" if grade == "correct" else "No": 0.99}

    return ScriptedModel(script)


@pytest.mark.parametrize("name", ["doses.csv", "other-grades.csv"])
def test_the_reported_faults_are_graded_as_people_did_whatever_the_judge_says(name):
    rows = list(csv.DictReader((FAULTS / "answers" / name).read_text().splitlines()))
    predictions = [
        Prediction(Question(1, row["question"], (row["answer"],)), "m", row["prediction"])
        for row in rows
    ]
    grades, _ = Grader(trusting_judge()).grade(predictions)
    assert [each.grade for each in grades] == [row["human"] for row in rows]


@given(st.integers(1, 99_999), st.sampled_from([("g", "mg"), ("L", "mL"), ("km", "m")]))
def test_a_value_in_a_smaller_unit_is_the_same_and_its_digits_alone_are_not(number, units):
    large, small = units
    assert ruling(f"{number} {large}", f"{1000 * number:,} {small}").grade == "correct"
    assert ruling(f"{number} {large}", f"{number} {small}").grade == "incorrect"


PIECES = [
    *"0 1 5 00 . , - – / ^ ± % ° $ e9 ' ½ ² 万 ٣".split(),
    " ",
]
PIECES += [f" {word}" for word in "mg F per every times daily to million May q0h sq first".split()]


@given(*[st.lists(st.sampled_from(PIECES), min_size=1, max_size=8).map("".join)] * 2)
def test_no_text_breaks_the_reader_and_none_is_wrong_for_itself(gold, said):
    ruling(gold, said)
    assert ruling(gold, gold).grade != "incorrect"
