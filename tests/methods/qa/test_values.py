import csv
from decimal import Decimal

import pytest
from babel.numbers import format_decimal
from hypothesis import given, settings
from hypothesis import strategies as st

from offline_eval.methods.qa.grading import Grader
from offline_eval.methods.qa.values.ruling import rule
from offline_eval.values.questions import Prediction, Question
from tests.conftest import FAULTS
from tests.methods.qa.judges import scripted_judge

DOSE = "What is the dose?"
DAILY = "What is the maximum daily dose?"


def ruling(gold, said, question=DOSE, language="en", **more):
    asked = Question(1, question, tuple(gold.split("|")), language=language, **more)
    return rule(Prediction(asked, "m", said))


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
        ("5 ft 10 in", "5'10\"", "How tall?"),
        ("37 °C", "98.6 degrees Fahrenheit", "At what temperature?"),
        ("-40 °C", "minus 40 degrees Celsius", "How cold?"),
        ("5 kWh", "5 kilowatt hours", "How much?"),
        ("2 GB", "2000 MB", "How large?"),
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
        ("35 km (acceptable range: anything between 34 and 36 km)", "35.8 km", "How far?"),
        ("5 mg|5 mL", "5 ml", DOSE),
        ("4 March 2025", "March 4th, 2025", "When?"),
        ("4 March 2025", "2025-03-04", "When?"),
        ("24 March 2025", "On 24/03/2025.", "When?"),
        ("250", "254", "Roughly how many came?"),
        ("about 5,900 metres", "5895 m", "How high?"),
    ],
)
def test_an_equal_value_is_correct_without_a_judge(gold, said, question):
    assert ruling(gold, said, question).grade == "correct"


@pytest.mark.parametrize(
    ("gold", "said", "question"),
    [
        ("0.5 mg", "0.5 g", DOSE),
        ("0.5 mg", "5 mg", DOSE),
        ("0.5 mg", "-0.5 mg", DOSE),
        ("4 g", "4.4 g", DAILY),
        ("300 mg", "310 mg", DOSE),
        ("20 mg/L", "20 mg/dL", DOSE),
        ("100 °C", "96 °C", "How warm?"),
        ("-40 °C", "40 °C", "How cold?"),
        ("$155 million", "$155 billion", "What did it cost?"),
        ("$1,200,000", "The settlement was $1,240,000.", "What was the settlement?"),
        ("250 euros an hour", "The rate is 254 euros an hour.", "What is the rate?"),
        ("17.48", "17.48 miles", "How long is it, in kilometres?"),
        ("4400", "4417", "Which extension?"),
        ("1990", "1991", "In which year?"),
        ("120k", "124k", "How many citations?"),
        ("4 March 2025", "3 April 2025", "When?"),
        ("4 March 2025", "March 4, 2024", "When?"),
    ],
)
def test_another_value_is_incorrect_without_a_judge(gold, said, question):
    assert ruling(gold, said, question).grade == "incorrect"


@pytest.mark.parametrize(
    ("said", "grade"),
    [("124k", "correct"), ("115k", "correct"), ("113k", "incorrect"), ("100k", "incorrect")],
)
def test_simple_qas_own_file_keeps_its_rule_on_rounding(said, grade):
    """These are the examples of its grader's prompt."""
    assert ruling("120k", said, "How many citations?", rounds=True).grade == grade


@pytest.mark.parametrize(
    ("gold", "said", "question"),
    [
        ("0.5 mg", "0.5 mL", DOSE),
        ("0.5 mg", "Give 0.5 mg per kilogram of body weight at once.", DOSE),
        ("0.5 mg/kg", "0.5 mg", DOSE),
        ("0.5 mg/kg", "0.5 mg/kg/h", DOSE),
        ("5 mW", "5 MW", DOSE),
        ("40 Nm", "40 nm", "What is the torque?"),
        ("4 g", "4 g per dose", DAILY),
        ("4 g", "4 g q6h", DAILY),
        ("300 mg", "300 ± 50 mg", DOSE),
        ("300 mg", "Either 150 or 300 mg.", DOSE),
        ("1 g every 6 hours", "2 g every 12 hours", DOSE),
        ("Give 15 mg/kg, and at most 1 g", "Give 15 mg, and at most 1 g", DOSE),
        ("2-5 mg", "1-10 mg", DOSE),
        ("20 mg/L", "Below 20 mg/L", "Above which level is she told?"),
        ("2 °C", "35.6 °F", "By how much did it warm?"),
        ("$2,300", "€2,300", "What did it cost?"),
        ("4 weeks", "1 month", "How long?"),
        ("4.10", "4.1", "Which clause?"),
        ("533 km/h", "331 mph", "How fast?"),
        ("4 March 2025", "04/03/2025", "When?"),
        ("5", "11111111111111111111111111 1/2", "How many?"),
    ],
)
def test_what_some_reading_speaks_against_is_neither_settled_nor_passed(gold, said, question):
    found = ruling(gold, said, question)
    assert found.grade is None
    assert "correct" in found.doubted


@pytest.mark.parametrize(
    ("gold", "said"),
    [
        ("0.5 mg", "It is not 0.5 mg."),
        ("0.5 mg", "0.5"),
        ("0.5 mg IM", "0.5 mg IV"),
        ("2 silver medals", "2 gold medals"),
        ("2-5 mg", "3 mg"),
        ("4 March 2025", "March 2025"),
        ("Apollo 11", "11"),
        ("vitamin K", "Vitamin K1"),
        ("Vitamin C", "Ascorbic acid (E300)"),
        ("O negative", "O-"),
        ("the 1980s", "the 80s"),
        ("9500", r"\boxed{9{,}500}"),
        ("0.6", "60%"),
        ("Paris", "Lyon"),
    ],
)
def test_what_values_cannot_settle_is_left_to_the_judge(gold, said):
    assert ruling(gold, said)[:2] == (None, frozenset())


def test_units_and_scales_are_read_in_the_texts_language():
    assert ruling("30 Minuten", "0,5 Stunden", "Wie lange?", "de").grade == "correct"
    assert ruling("1,2 Millionen €", "1.200.000 Euro", "Wie viel?", "de").grade == "correct"
    assert ruling("2 lakh", "2,00,000", "How many?", "en-IN").grade == "correct"


STYLES = ["en", "de", "fr", "de-CH", "en-IN"]
# Three decimals, and whole thousands, are what one language reads as the other's.
AMOUNTS = st.builds(
    lambda digits, places: Decimal(digits).scaleb(places),
    st.integers(1, 999_999),
    st.sampled_from([-3, -3, -2, -1, 0, 0, 3]),
)
UNITS = st.sampled_from([("", "", 1), (" €", " Euro", 1), (" mg", " mg", 1), (" g", " mg", 1000)])


@st.composite
def written_values(draw):
    """By Babel's formatter, which shares no code with our reader."""
    language = draw(st.sampled_from(STYLES))
    value = draw(AMOUNTS)
    other = draw(st.sampled_from([value, value, value * 1000, value / 1000, value + 1]))
    unit, its_unit, factor = draw(UNITS)

    def spelled(number):
        locale = language.replace("-", "_")
        grouped = draw(st.booleans())
        return format_decimal(number, None, locale, False, grouped)

    grade = "correct" if other == value else "incorrect"
    return spelled(value) + unit, spelled(other * factor) + its_unit, language, grade


def test_no_rule_gives_a_wrong_grade_in_any_style_and_the_language_settles_most():
    settled = []

    @settings(max_examples=600)
    @given(written_values())
    def check(case):
        gold, said, language, grade = case
        assert ruling(gold, said, "?", None).grade in (grade, None)
        assert ruling(gold, said, "?", language).grade in (grade, None)
        settled.append(ruling(gold, said, "?", language).grade == grade)

    check()
    assert sum(settled) >= 0.9 * len(settled)


def test_the_judge_reads_an_equal_value_as_the_gold_spells_it():
    assert ruling("500 g", "I would weigh out 0.5 kg.").respelled == "I would weigh out 500 g."


def test_the_judge_sees_a_day_that_the_gold_does_not_give():
    assert ruling("January 2017", "It came out on January 16, 2017, I think.").respelled is None


@pytest.mark.parametrize(
    ("question", "gold", "said", "is_right"),
    [
        ("How much may a tube hold?", "1.5 mL", "A tube may hold at most 1.5 mL.", True),
        ("By how much may tubes differ?", "100 mg", "By up to 0.1 g.", True),
        ("What dose must be given?", "4 g", "At least 4 g.", False),
        ("How much rain fell in May?", "30 mm", "Up to 30 mm.", False),
    ],
)
def test_a_question_on_what_is_allowed_asks_for_a_bound(question, gold, said, is_right):
    assert ("correct" not in ruling(gold, said, question).doubted) is is_right


@pytest.mark.parametrize("name", ["doses.csv", "other-grades.csv"])
def test_the_reported_faults_never_pass_whatever_the_judge_says(name):
    rows = list(csv.DictReader((FAULTS / "answers" / name).read_text().splitlines()))
    predictions = [
        Prediction(Question(1, row["question"], (row["answer"],)), "m", row["prediction"])
        for row in rows
    ]
    grades = Grader(scripted_judge({}, usual="correct")).grade(predictions)
    assert [each.grade == "correct" for each in grades] == [r["human"] == "correct" for r in rows]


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
