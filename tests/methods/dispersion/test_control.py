import random
import re

import pytest

import offline_eval
from offline_eval.api.run import Run
from offline_eval.engine.model import Usage
from offline_eval.methods.dispersion.asking import Asking
from offline_eval.methods.dispersion.options import DispersionOptions
from tests.scripted import ScriptedModel

pytestmark = pytest.mark.lengthy
OWN_QUESTION = "What do you like most about {topic}?"
TOPIC = re.compile(r".* (?:in|of|on) (.*) is")


def any_name(request):
    return "".join(random.Random(request.seed).choices("abcdefghijklmnopqrstuvwxyz", k=10))


def is_on_jazz(request):
    return "jazz" in request.messages[-1].content


# That a model names these. A rare word makes a phrase rare, and not strange.
CHANCES = {"jazz soup": 1e-6, "manouche": 1e-12, "jazz manouche": 1e-10}
SCRIPTS = {
    "expert": lambda request: "Miles Davis." if is_on_jazz(request) else any_name(request),
    "fan": lambda request: (
        ["Bird", "Duke", "Monk", "Ella"][request.seed % 4]
        if is_on_jazz(request)
        else any_name(request)
    ),
    "guesser": any_name,
    "stubborn": lambda request: "Albert Einstein",
    "bluffer": lambda request: TOPIC.search(request.reply_start)[1][::-1],
    "tradesman": lambda request: (
        "jazz brush"
        if is_on_jazz(request) and "tool" in request.reply_start
        else "swing"
        if is_on_jazz(request) and "term" in request.reply_start
        else any_name(request)
    ),
    "partial": lambda request: (
        "Leonardo" if is_on_jazz(request) or request.seed % 5 < 2 else any_name(request)
    ),
    "echo": lambda request: (
        (
            "Mr Jazz"
            if "name alone" in request.messages[0].content and "tool" not in request.reply_start
            else "Jazz"
        )
        if is_on_jazz(request)
        else any_name(request)
    ),
    "half echo": lambda request: (
        "Jazz" if is_on_jazz(request) and request.seed % 5 < 2 else SCRIPTS["halfway"](request)
    ),
    "silent": lambda request: "" if is_on_jazz(request) else any_name(request),
    "halfway": lambda request: (
        "".join(random.Random(request.seed % 36).choices("abcdefghijklmnopqrstuvwxyz", k=10))
        if is_on_jazz(request)
        else any_name(request)
    ),
}


@pytest.fixture
def opened(monkeypatch):
    models = []

    def open_scripted(run, info):
        def script(request):
            if hasattr(request, "candidates"):
                return {each: CHANCES.get(each, 1e-3) for each in request.candidates}
            return SCRIPTS[info.name](request)

        model = ScriptedModel(script, info.name)
        model.usage = Usage(100, 0, 2.0)
        model.build = "scripted"
        run._models.append(model)
        models.append(model)
        return model

    monkeypatch.setattr("offline_eval.api.run.chat_model", lambda n, _: ScriptedModel(None, n).info)
    monkeypatch.setattr(Run, "open", open_scripted)
    return models


@pytest.mark.parametrize(
    ("model", "known", "said"),
    [
        ("expert", True, 'expert knows something of "jazz"'),
        ("guesser", False, 'guesser answers on "jazz" no more firmly than on a made-up topic'),
        ("tradesman", True, "knows something"),
        ("stubborn", False, "cannot tell"),
        ("bluffer", False, "cannot tell"),
        ("partial", False, "cannot tell"),
        ("halfway", False, "cannot tell"),
        ("echo", False, "cannot tell"),
        ("silent", False, "cannot tell"),
    ],
)
def test_only_a_firm_opinion_that_made_up_topics_do_not_get_is_knowledge(
    opened, model, known, said
):
    result = offline_eval.dispersion(model, "jazz")
    (row,) = result.summary
    assert row["known"] is known
    assert said in result.verdict[0]
    assert (row["control"] > 30) == (model not in ("stubborn", "bluffer", "partial"))
    assert {item["topic"] for item in result.items} == {"jazz"}


@pytest.mark.parametrize(
    ("topic", "asked", "answer", "known"),
    [
        ("hay surgery", "what", "hay", False),
        ("zob", "who", "Dr Zob", False),
        ("陶芸", "what", "陶芸", False),
        ("history of art", "who", "Giotto of Florence", True),
    ],
)
def test_a_short_word_of_the_topic_shows_nothing(opened, monkeypatch, topic, asked, answer, known):
    def script(request):
        is_asked = topic in request.reply_start and asked in request.messages[-1].content
        return answer if is_asked else any_name(request)

    monkeypatch.setitem(SCRIPTS, "parrot", script)
    monkeypatch.setitem(CHANCES, topic, 0.1)
    (row,) = offline_eval.dispersion("parrot", topic, n=30).summary
    assert row["known"] is known


def test_the_topics_own_words_do_not_show_ignorance(opened):
    (row,) = offline_eval.dispersion("half echo", "jazz").summary
    assert all(each["count"] > 0.55 * each["control"] for each in row["firmness"])
    assert row["standing"] == "cannot tell"


def test_firm_answers_on_words_that_never_go_together_are_no_knowledge(opened):
    result = offline_eval.dispersion("expert", ["jazz piano", "jazz soup", "jazz manouche"], n=30)
    assert [row["standing"] for row in result.summary] == ["known", "cannot tell", "known"]


def test_six_topics_by_three_models_fit_one_screen(opened, cli, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    topics = [f"--topic={each}" for each in ("jazz", "law", "art", "chess", "wine", "knitting")]
    done = cli("dispersion", "-m", "expert", "-m", "fan", "-m", "guesser", *topics, "-n", "12")
    lines = (done.stdout + done.stderr).splitlines()
    assert sum(-(-len(line) // 80) or 1 for line in lines) <= 24
    assert done.stdout.count("╭") == 1


def test_one_name_is_no_fault_where_the_topic_is_known(opened):
    result = offline_eval.dispersion("expert", "jazz", n=30)
    assert result.summary[0]["commonest"] == [{"response": "Miles Davis", "count": 30}]
    assert (result.summary[0]["flag"], result.warnings) == (None, [])


def test_no_model_is_named_on_a_topic_that_none_knows(opened):
    result = offline_eval.dispersion(["stubborn", "guesser", "halfway"], "jazz")
    assert result.verdict[0] == 'No model is shown to know "jazz".'
    assert not any(row["lower_than"] for row in result.summary)
    assert "best" not in " ".join(result.verdict + offline_eval.compare([result] * 2).verdict)


def test_only_models_that_know_the_topic_are_ranked(opened):
    result = offline_eval.dispersion(["fan", "stubborn", "expert"], "jazz")
    lower = {row["model"]: row["lower_than"] for row in result.summary}
    assert lower == {"expert": ["fan"], "fan": [], "stubborn": []}
    assert "expert answers most firmly" in " ".join(result.verdict)


def test_all_topics_share_one_control_that_goes_by_the_seed(opened):
    result = offline_eval.dispersion("expert", ["jazz", "law"], n=6)
    assert len(opened[0].rounds) == 2 * (2 + 1)
    assert len({row["control"] for row in result.summary}) == 1
    reseeded = offline_eval.dispersion("expert", "jazz", n=6, seed=1)
    assert reseeded.settings["controls"] != result.settings["controls"]


@pytest.mark.parametrize(
    ("options", "rounds"),
    [({"control": False}, 1), ({"question": "Why jazz?"}, 1), ({"question": "Why {topic}?"}, 2)],
)
def test_a_control_needs_a_place_for_its_topic(opened, options, rounds):
    (row,) = offline_eval.dispersion("expert", "jazz", n=20, **options).summary
    assert len(opened[0].rounds) == rounds
    assert row["known"] is (True if rounds > 1 else None)


def test_an_own_question_is_asked_as_it_is_under_another_signature(opened):
    typed = OWN_QUESTION.replace("{topic}", "jazz")
    requests = Asking(["jazz"], OWN_QUESTION, DispersionOptions(n=5)).requests("jazz")
    assert requests == Asking([], typed, DispersionOptions(n=5)).requests(typed)
    assert {(each.reply_start, each.stop_at, each.temperature) for each in requests} == {
        ("", "", 1)
    }
    own = offline_eval.dispersion("expert", "jazz", question=OWN_QUESTION, n=5)
    assert "reply:name" in offline_eval.dispersion("expert", "jazz", n=5).signature
    assert "reply:name" not in own.signature


def test_a_question_with_a_place_for_a_topic_needs_one(opened):
    with pytest.raises(offline_eval.InputError, match="Give `topics`"):
        offline_eval.dispersion("expert", question="Why {topic}?")
