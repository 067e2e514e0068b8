"""Leaving the text out, saving and loading change no figure, decision or exit code."""

import json
import tempfile
from pathlib import Path

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import offline_eval
from offline_eval import Result
from offline_eval.methods.pick.plan import ChatCost
from offline_eval.render.views.table import VIEWS
from tests.conftest import CommandLine
from tests.results import use_scripted_models
from tests.scripted import gemba, hypotheses, judge, translation_in

SIZE = 12
# None is an empty text. The names sort against the order in which they get their labels.
LEVELS = st.lists(st.sampled_from([None, 0, 1, 2]), min_size=SIZE, max_size=SIZE)
DRAWN = st.fixed_dictionaries({"old": LEVELS, "new": LEVELS})


def commands(drawn, folder):
    """Each command's words, on input that follows from the drawn levels."""

    def table(name, rows):
        (folder / name).write_text("\n".join(map(json.dumps, rows)))
        return folder / name

    def lines(name, texts):
        (folder / name).write_text("".join(f"{text}\n" for text in texts))
        return folder / name

    cells = [(name, n, level) for name in drawn for n, level in enumerate([1, *drawn[name][1:]])]
    words = ["Nothing here", "It has 3 red doors", "There are 4 doors, all red"]
    texts = [
        {"system": name, "segment": n + 1, "source": f"Haus {n} hat 3 rote Türen"}
        | {"translation": "" if level is None else f"{words[level]} in house {n}"}
        for name, n, level in cells
    ]
    rated = [row | {"human": level or 0} for row, (*_, level) in zip(texts, cells, strict=True)]
    asked = [
        {"question": f"Door {n}?", "answer": "red", "options": ["red", "blue"], "topic": "doors"}
        for n in range(SIZE)
    ]
    answered = [
        {"model": name, "question": f"Door {n}?", "answer": "red"}
        | {"prediction": "" if level is None else ["blue", "red", "It is red."][level]}
        for name, n, level in cells
    ]
    data = ["--data", table("texts.jsonl", texts), "-l", "de-en"]
    quiz = table("doors.jsonl", asked)
    source = lines("source", [row["source"] for row in texts[:SIZE]])
    reference = lines("reference", [f"The house {n} has 3 red doors" for n in range(SIZE)])
    human = lines("de-en.seg.score", [f"{name}\t{level or 0}" for name, _, level in cells])
    models = ["-m", "zebu", "-m", "ant"]
    saved = {name: folder / f"{name}.json" for name in ("gemba", "choice", "dispersion")}
    translating = ["-l", "de-en", "-s", source, "-r", reference]
    return {
        "gemba": ["-m", "zebu", *data, "--baseline", "old", "--fail-if-worse"],
        "check-judge": ["-m", "zebu", *translating, "--limit", 3],
        "lint": [*data, "--fail-on-findings"],
        "triage": [table("app.jsonl", texts[:SIZE]), "--fail-on-review"],
        "meta": ["--human", human, "--metric", saved["gemba"]],
        "fit": [table("rated.jsonl", rated), "-m", "zebu", "-l", "de-en", "-o", folder / "a.head"],
        "dispersion": [*models, "--topic", "doors", "-n", 5, "--no-control"],
        "translate": [*models, *translating, "--out-dir", folder / "out"],
        "qa": [quiz, *models, "--judge", "zebu", "--grader", "plain"],
        "grade": [table("answers.jsonl", answered), "--judge", "zebu", "--grader", "plain"],
        "choice": [quiz, *models],
        "pick": ["zebu", "ant", "--questions", quiz, "-q"],
        "show": [saved["gemba"], "--baseline", "new"],
        "compare": [saved["choice"], saved["dispersion"]],
        "validate": [saved["choice"], saved["dispersion"]],
    }


def figures(value):
    """Every number and truth value, with the words that decide."""
    if isinstance(value, dict):
        decisive = [value[key] for key in ("mark", "finding", "kind", "decision") if key in value]
        return [each for each in decisive if isinstance(each, str)] + figures(list(value.values()))
    if isinstance(value, list):
        return [figure for each in value for figure in figures(each)]
    return [value] if isinstance(value, int | float) else []


def decided(content):
    parts = [content[name] for name in ("summary", "items", "rankings", "decision", "gate")]
    return figures(parts), figures(content["notices"]), len(content["verdict"]) > 0


@settings(max_examples=4, phases=[Phase.generate])  # shrinking would take minutes
@given(DRAWN)
@pytest.mark.lengthy
def test_no_text_saving_and_loading_change_nothing(drawn):
    cli = CommandLine()
    with tempfile.TemporaryDirectory() as name, pytest.MonkeyPatch.context() as patch:
        use_scripted_models(patch)
        patch.setattr("offline_eval.api.pick._cost", lambda *_: ChatCost(10, 1))
        folder = Path(name)
        every = commands(drawn, folder)
        for command, words in every.items():
            saved = folder / f"{command}.json"
            whole = cli(command, *words, "--json", "-o", saved, code=None)
            assert whole.returncode in (0, 3), whole.stderr
            bare = cli(command, *words, "--json", "--no-text", code=whole.returncode)
            assert Result.load(saved).to_json() == whole.stdout.strip()
            (folder / "bare.json").write_text(bare.stdout)
            shown = [offline_eval.show(path).content() for path in (saved, folder / "bare.json")]
            expected = decided(json.loads(whole.stdout))
            assert list(map(decided, [json.loads(bare.stdout), *shown])) == [expected] * 3, command
            assert shown[0]["verdict"] == json.loads(whole.stdout)["verdict"]
            assert shown[1]["verdict"] == json.loads(bare.stdout)["verdict"]
    # `make-choices` writes text, and `divergence` needs real models: see its own test.
    assert VIEWS.keys() - every.keys() == {"make-choices", "divergence", "report", "dry-run"}


def test_a_gate_over_units_that_the_baseline_leaves_empty_fails_without_its_text_too(tmp_path):
    systems = hypotheses(old=[90] * 20 + [""] * 4, new=[80] * 20 + [90] * 4)
    scripted = judge(lambda request: {translation_in(request): 1.0})
    whole = gemba(scripted, systems, baseline="old", fail_if_worse=True)
    offline_eval.export(whole, tmp_path / "bare.json", text=False)
    bare = Result.load(tmp_path / "bare.json")
    assert whole.gate == {"passes": False, "reasons": ["new is worse than old, by 10.00."]}
    assert bare.gate == {"passes": False, "reasons": ["system 1 is worse than system 2, by 10.00."]}
    again = offline_eval.show(bare, baseline="system 2")
    for result in (whole, bare, again):
        assert [row["difference"] for row in result.summary if "difference" in row] == [-10]


@pytest.mark.parametrize("command", ["lint", "triage"])
def test_what_was_not_read_reaches_the_verdict_and_fails_any_gate(command, cli, write):
    table = write("app.csv", "Exported,today\nsource,translation\nOpen,Öffnen\n")
    words = {"lint": ["--data", table, "--fail-on-findings"], "triage": [table, "--fail-on-review"]}
    for more in ([], ["--no-text"]):
        result = json.loads(cli(command, *words[command], *more, "--json", code=3).stdout)
        (unread,) = result["notices"]
        assert (unread["kind"], unread["count"]) == ("unread", 1)
        assert unread["about"] == ("input 1" if more else str(table))
        assert result["gate"]["reasons"] == result["verdict"][-1:]


def test_a_function_has_a_gate_only_where_it_is_asked_for():
    texts = ["3 Türen"], ["4 doors"]
    assert offline_eval.lint(*texts).gate is None
    assert offline_eval.lint(*texts, fail_on_findings=True).gate["passes"] is False
    clean = offline_eval.lint(["3 Türen"], ["3 doors"], fail_on_findings=True)
    assert clean.gate == {"passes": True, "reasons": []}
