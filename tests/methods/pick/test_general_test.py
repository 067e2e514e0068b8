"""The built-in test: what it gives to models that know nothing, and when it stops."""

import dataclasses
import random
import re
import tomllib
from datetime import date

import pytest

from offline_eval.methods.pick.general_test import (
    ABSENT,
    FIND,
    FORMAT,
    GUESSING,
    LONG,
    SKILLS,
    SUMS,
    WORDING,
    rounds,
)
from offline_eval.methods.pick.racing import race
from offline_eval.methods.pick.scoring import scored
from offline_eval.text.templates import built_in
from offline_eval.values.deadline import Deadline
from offline_eval.values.request import Generation
from tests.scripted import ScriptedModel

pytestmark = pytest.mark.lengthy
TASKS = [task for tasks in rounds(0) for task in tasks]


def prompt(case):
    return f"{case.context}\n\n{case.text}".strip()


CASES = {prompt(each): each for task in TASKS for each in task}


def right(case):
    answer = case.answers[0] if case.has_fields else " ".join(case.checks.must_contain)
    if case.topic == FORMAT:
        return answer
    return f"Let me think about that, step by step. I believe that it is {answer}. Anything else?"


def share(reply):
    cases = list(CASES.values())
    items = scored("m", cases, [Generation(reply(each)) for each in cases])
    passed = {item["row"]: item["passed"] for item in items}
    return sum(all(passed[each.number] for each in task) for task in TASKS) / len(TASKS)


def test_it_has_about_300_cases_that_the_seed_alone_decides():
    assert len(CASES) == 308
    assert rounds(0) == rounds(0)
    others = {prompt(each) for tasks in rounds(1) for task in tasks for each in task}
    assert not others & set(CASES)


def test_a_right_answer_in_wordy_sentences_scores_in_full():
    assert share(right) == 1


def test_a_reply_may_go_through_the_decoys_before_it_concludes():
    assert share(lambda case: f"{'' if case.has_fields else case.context} {right(case)}") == 1


@pytest.mark.parametrize(
    "reply",
    [
        lambda _: "UNKNOWN",
        lambda _: "I do not know.",
        lambda _: "Yes",
        lambda case: case.context,
        lambda case: case.context.replace("The ", "\n- The "),
        lambda case: "One of " + ", ".join(re.findall(r"[A-Z]\d{2}", case.context)),
        lambda case: f"{case.context} {case.text}",
    ],
)
def test_declining_agreeing_and_copying_score_nothing(reply):
    assert share(reply) == 0


def test_any_code_of_the_passage_scores_what_is_taken_for_guessing():
    chance = random.Random(0)

    def guess(case):
        return chance.choice(re.findall(r"[A-Z]\d{2}", case.context) or [""])

    assert share(guess) == pytest.approx(GUESSING, abs=0.03)


def test_the_sums_are_right_when_worked_out_from_their_text():
    ways = {
        "shells": lambda a, b: a + b,
        "born": lambda year, age: year + age,
        "boxes": lambda boxes, each, given: boxes * each - given,
        "coins": lambda coins, times: coins * (times + 1),
        "lamps": lambda lamps, price, rug, paid: paid - lamps * price - rug,
        "March": lambda first, last: (date(2025, 5, last) - date(2025, 3, first)).days,
        "earns": lambda pay, usual, hours: sum(pay * (1 + (h >= usual)) for h in range(hours)),
        "train": lambda hour, minute, more: "{}:{:02}".format(
            *divmod(60 * hour + minute + more, 60)
        ),
    }
    for case in (each for each in CASES.values() if each.topic == SUMS):
        (way,) = (ways[word] for word in ways if word in case.text)
        assert case.checks.must_contain == (str(way(*map(int, re.findall(r"\d+", case.text)))),)


def test_each_code_is_right_when_looked_up_in_its_passage():
    uses = tomllib.loads(built_in(WORDING))["uses"]
    for case in (each for each in CASES.values() if each.topic in (FIND, ABSENT, LONG)):
        boxes = dict(re.findall(r"The (\w+) is in box (\w+)", case.context))
        assert len(set(boxes.values())) == case.context.count(" is in box ")
        meanings = {f"thing that {use}": thing for thing, use in uses.items()}
        owners = re.findall(r"(\w+) owns the (\w+)", case.context)
        meanings |= {f"thing that {name} owns": thing for name, thing in owners}
        asked = re.search(r".*(?:has|is|with) the (thing that .*|\w+)\?", case.text)[1]
        assert case.checks.must_contain == (boxes.get(meanings.get(asked, asked), "UNKNOWN"),)


def model(name, skill, size=1, seed=0):
    """It gets that share of the cases right."""

    def script(request):
        prompt = request.messages[0].content
        knows = random.Random(f"{name} {seed} {prompt}").random() < skill
        return right(CASES[prompt]) if knows else "No idea."

    scripted = ScriptedModel(script, name)
    scripted.info = dataclasses.replace(scripted.info, size=size)
    return scripted


def marks(outcome):
    return {name: (cell["mark"], cell["n"]) for name, cell in outcome.cells.items()}


def test_a_model_is_asked_no_further_once_it_is_shown_to_be_worse():
    skills = {"poor": 0.05, "fair": 0.65, "good": 0.9}
    models = [model(name, skill, seed=1) for name, skill in skills.items()]
    outcome = race(models, 0, Deadline(None, None))
    poor, fair, good = marks(outcome).values()
    assert (poor, fair[0], good) == (("worse", 24), "worse", ("best", fair[1]))
    assert 24 < good[1] < 200
    assert list(outcome.skills["good"]) == list(SKILLS)


def test_of_two_that_answer_alike_the_smaller_is_cleared():
    large, small = model("m", 0.7, size=2), model("m", 0.7)
    small.info = dataclasses.replace(small.info, name="small")
    cell = race([large, small], 0, Deadline(None, None)).cells["small"]
    assert (cell["mark"], cell["most_behind"]) == ("tied", 0.05)


def test_where_none_beats_guessing_it_stops_at_once():
    outcome = race([model("a", 0), model("b", 0)], 0, Deadline(None, None))
    assert [(c["beats_chance"], c["n"]) for c in outcome.cells.values()] == [(False, 48)] * 2


def test_of_two_equal_models_one_is_seldom_called_worse():
    def has_loser(seed):
        outcome = race([model(name, 0.5, seed=seed) for name in "ab"], 0, Deadline(None, None))
        return "worse" in (cell["mark"] for cell in outcome.cells.values())

    assert sum(map(has_loser, range(20))) <= 2
