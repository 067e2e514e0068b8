import random

import pytest

import offline_eval
from offline_eval import InputError
from offline_eval.api.run import Run
from offline_eval.engine.model import Usage
from tests.scripted import ScriptedModel

SIZE = 400


@pytest.fixture
def clock(monkeypatch):
    """A judge that gives the number in a translation, and takes a second for each."""
    now = [0.0]

    def open_scripted(run, info):
        def script(request):
            run.progress("", 0, 1)
            now[0] += 1
            text = request.messages[0].content.split('"')[-2].split()[0]
            return {text: 1} if hasattr(request, "candidates") else text

        model = ScriptedModel(script)
        model.usage = Usage()
        return model

    monkeypatch.setattr("offline_eval.api.run.chat_model", lambda *_: ScriptedModel(None).info)
    monkeypatch.setattr(Run, "open", open_scripted)
    monkeypatch.setattr("offline_eval.values.deadline.time.monotonic", lambda: now[0])
    return now


def systems(**levels):
    chance = random.Random(0)
    return {
        name: [f"{level + chance.randint(-5, 5)} {name}" for _ in range(SIZE)]
        for name, level in levels.items()
    }


def run(translations, **options):
    return offline_eval.gemba(
        "m", [f"Satz {n}" for n in range(SIZE)], translations, languages="de-en", **options
    )


@pytest.mark.parametrize("scoring", ["expected", "paper"])
def test_the_best_is_found_from_a_part(clock, scoring):
    result = run(systems(poor=40, good=90, fair=82), until="best", scoring=scoring)
    good, fair, poor = result.summary
    assert result.verdict[0].startswith("good leads, by about")
    assert f"{len(result.items)} of 1,200 judgements" in result.verdict[1]
    assert len(result.items) == clock[0] < 200
    assert poor["n"] < fair["n"] == good["n"]
    assert [row["score"] for row in result.summary] == pytest.approx([90, 82, 40], abs=2)
    assert not any("p" in row or row["ci"] for row in result.summary)
    assert "until:best,1|" in result.signature


def test_equal_translations_need_no_judgement(clock):
    old = systems(old=80)["old"]
    new = [text if n % 10 else "20 broken" for n, text in enumerate(old)]
    result = run({"old": old, "new": new}, until="baseline", baseline="old")
    assert result.verdict[0].startswith("new is behind old")
    assert result.summary[1]["difference"] == pytest.approx(-6, abs=0.5)
    assert len(result.items) < 2 * (20 + 10)


def test_a_lead_within_the_tolerance_is_no_win_and_order_plays_no_part(clock):
    given = systems(a=80, b=80, c=50)
    result, other = (
        run(each, until="best", tolerance=5) for each in (given, dict(reversed(given.items())))
    )
    assert "lie within 5 points" in result.verdict[0]
    assert (result.verdict, result.summary) == (other.verdict, other.summary)


def test_time_ends_a_run_with_its_finished_rounds(clock):
    given = systems(a=80, b=70)
    result = run(given, max_time="1m")
    assert 40 <= len(result.items) <= 62 >= clock[0]
    assert result.summary[0]["n"] == result.summary[1]["n"] == result.settings["segments"]
    assert result.verdict[0].startswith("a is best")
    assert "of 400 segments" in " ".join(result.verdict)
    assert run(given, max_time="1h").summary == run(given).summary
    raced = run(systems(a=80, b=80, c=10), until="ranking", max_time=100)
    assert raced.verdict[0].startswith("Not settled: time ran out")
    assert sorted(*raced.settings["stop"]["open"]) == ["a", "b"]
    assert raced.verdict[1].endswith("the place of c.")


def test_other_commands_give_a_stopped_run_no_fixed_sample_test(clock, tmp_path, write):
    result = run(systems(poor=40, good=90, fair=82), until="ranking")
    assert result.verdict[0].startswith("The ranking is good > fair > poor.")
    for name in ("r.json", "r.html", "r.xlsx"):
        offline_eval.export(result, tmp_path / name)
    compared = offline_eval.compare(tmp_path / "r.json")
    assert {cell["p"] for row in compared.summary for cell in row["figures"].values()} == {None}
    assert "early stop" in " ".join(compared.verdict)
    with pytest.raises(InputError, match="stopped early"):
        offline_eval.show(result, baseline="good")
    lines = (
        f"{name}\t{-n}\n" for n, name in enumerate(["good", "fair", "poor"]) for _ in range(SIZE)
    )
    row = offline_eval.meta(write("h.seg.score", "".join(lines)), tmp_path / "r.json").summary[0]
    assert (row["pairs_agree"], row["n"]) == (3, 3 * result.summary[-1]["n"])
    offline_eval.export(result, tmp_path / "r.json", text=False)
    assert "poor" not in (tmp_path / "r.json").read_text()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"until": "baseline"}, "go together"),
        ({"until": "done"}, "best, baseline, ranking"),
        ({"tolerance": 1}, "is for `until`"),
        ({"until": "best", "tolerance": float("nan")}, "at least 0"),
        ({"max_time": "20"}, "with its unit"),
    ],
)
def test_bad_options(clock, options, message):
    with pytest.raises(InputError, match=message):
        run(systems(a=1, b=2), **options)
