"""With no option given, a result is right, and no work is lost."""

import shutil
import time

import numpy as np
import openpyxl
import pytest
from rich.console import Console

import offline_eval
from offline_eval import InputError
from offline_eval.api.run import Run
from offline_eval.cli import progress
from offline_eval.library.heads import read_head
from offline_eval.methods.choice.answers import parse_choice
from offline_eval.network import check_private
from offline_eval.stats.margins import more_to_settle, rules_out_loss
from tests.conftest import ROOT
from tests.results import use_scripted_models
from tests.scripted import gemba, hypotheses, judge, kinds, translation_in

EXAMPLES = ROOT / "offline_eval" / "examples"
PO = EXAMPLES / "recipes.de.po"


@pytest.fixture
def scripted(monkeypatch):
    use_scripted_models(monkeypatch)


def gated(old, new, prompt="da", **options):
    scoring = judge(lambda request: {translation_in(request).split()[0]: 1.0}, prompt)
    return gemba(
        scoring, hypotheses(old=old, new=new), baseline="old", fail_if_worse=True, **options
    )


def test_a_gate_does_not_pass_for_want_of_proof():
    (reason,) = gated([90] * 10, [5] * 4 + [92] * 6).gate["reasons"]
    assert reason == (
        "new may be worse than old by more than 5: 10 segments cannot tell, "
        "and about 10 more segments would settle it."
    )


def test_as_much_data_as_the_gate_asks_for_settles_it():
    gaps = np.array([-20.0, 20, 0, 5, -5] * 4)
    assert not rules_out_loss(gaps, 5, 100)
    assert rules_out_loss(np.resize(gaps, len(gaps) + more_to_settle(gaps, 5, 100)), 5, 100)


def test_reworded_output_needs_enough_segments_and_unchanged_output_none():
    assert gated([90] * 3, [90] * 3).gate["passes"]
    assert not gated([90] * 30, ["90 too"] * 30).gate["passes"]
    assert gated([90] * 60, ["90 too"] * 60).gate["passes"]


def test_the_tolerance_is_a_percentage_of_any_scale():
    assert gated([5] * 9, [4] * 9, "stars", tolerance=10).settings["tolerance"] == 0.4
    assert gated([50] * 9, [40] * 9, tolerance=10).settings["tolerance"] == 10


def test_a_gate_with_until_must_show_that_a_level_system_is_not_behind():
    result = gated([50] * 40, [20, 79] * 20, until="baseline")
    assert (result.gate["passes"], result.settings["tolerance"], len(result.items)) == (True, 1, 80)


def test_a_shipped_head_is_the_default_judge(scripted, monkeypatch, tmp_path):
    rows = [
        {"source": f"Satz {n}", "translation": "x" * n + "y", "human": n % 3} for n in range(12)
    ]
    offline_eval.fit(rows, "judge", tmp_path / "a.head", languages="de-en", prompted=False)
    head = read_head(tmp_path / "a.head")
    monkeypatch.setattr("offline_eval.api.judges.shipped_head", lambda *_, **__: head)
    texts = {"source": ["Ja, das ist ein Satz."], "languages": "de-en"}

    def metric(**options):
        return offline_eval.gemba("judge", translations=["Yes"], **texts, **options).settings[
            "metric"
        ]

    assert metric() == metric(scoring="fitted") == "Fitted-rating[noref]"
    assert metric(scoring="expected") == metric(raw=True) == "GEMBA-meaning[noref]"
    assert metric(prompt="da") == "GEMBA-DA[noref]"
    checked = offline_eval.check_judge("judge", reference=["Yes, this is a sentence."], **texts)
    translated = offline_eval.translate("small", judge="judge", **texts)
    assert checked.settings["metric"] == translated.settings["metric"] == metric()


@pytest.mark.parametrize("command", ["gemba", "translate"])
def test_shifted_lines_are_refused_unless_the_user_insists(command, scripted, cli, write, tmp_path):
    lines = [f"{'word ' * (n * n % 17)}{n}" for n in range(1, 41)]
    source, shifted = (
        write("s.de", "\n".join(lines)),
        write("b.en", "\n".join([*lines[:9], *lines[10:], "End."])),
    )
    words = {
        "gemba": ["-t", source, shifted],
        "translate": ["-r", shifted, "--out-dir", tmp_path / "out"],
    }
    asked = [command, "-m", "judge", "-l", "de-en", "-s", source, *words[command]]
    assert "near line 10, or pass --aligned" in cli(*asked, code=2).stderr
    assert "|aligned:yes|" in cli.json(*asked, "--aligned")["signature"]


@pytest.mark.parametrize("cell", ["#N/A", "=A2"])
def test_a_cell_with_an_error_or_no_value_is_refused(cell, tmp_path):
    book = openpyxl.Workbook()
    for row in (["source", "translation"], ["Ja", "Yes"], ["Nein", cell]):
        book.active.append(row)
    book.save(tmp_path / "t.xlsx")
    with pytest.raises(InputError, match=r"these cells .*: B3"):
        offline_eval.lint(data=tmp_path / "t.xlsx")


def test_an_error_that_was_saved_as_csv_is_refused(write):
    with pytest.raises(InputError, match="line 3: the translation is #REF!"):
        offline_eval.lint(data=write("t.csv", "source,translation\nJa,Yes\nNein,#REF!\n"))


def test_questions_that_cannot_be_read_are_in_the_verdict(scripted, write):
    quiz = write(
        "q.csv", "question,a,b,answer\nSky?,blue,red,blue\nSea?,blue,red,blue\nSun?,a,b,c\n"
    )
    result = offline_eval.choice(quiz, "small")
    assert kinds(result)[0] == ("unread", 1)
    assert any("left out 1 malformed question" in text for text in result.verdict)


@pytest.mark.parametrize(
    "words", [["lint", "--data"], ["gemba", "-m", "judge", "--data"], ["triage"]]
)
def test_languages_that_disagree_with_the_file_are_refused(words, scripted, cli):
    assert "is en-de, and --languages says en-fr" in cli(*words, PO, "-l", "en-fr", code=2).stderr
    cli(*words, PO, "-l", "en:de-AT")


def test_the_source_language_of_a_po_file_is_only_a_custom():
    assert offline_eval.triage(PO).summary[0]["languages"] == "en-de"
    assert offline_eval.triage(PO, languages="fr-de").summary[0]["languages"] == "fr-de"


@pytest.mark.parametrize("pair", ["pt-br", "fr-ca", "es-ar", "en-mt"])
def test_a_pair_that_may_be_one_language_is_refused(pair):
    with pytest.raises(InputError, match="could be one language with its region"):
        offline_eval.lint(["a"], ["b"], languages=pair)
    assert (
        offline_eval.lint(["a"], ["b"], languages=pair.replace("-", ":")).settings["pair"] == pair
    )


def test_a_taste_for_one_letter_does_not_hide_what_a_model_knows(monkeypatch):
    def reply(request):
        shown = dict(
            line.split(". ")[::-1]
            for line in request.messages[-1].content.splitlines()
            if line[1:3] == ". "
        )
        weights = {"A": 0.6, "B": 0.05, "C": 0.05, "D": 0.05}
        weights[shown["right"]] += 0.2
        return weights

    monkeypatch.setattr("tests.results.script", lambda _: reply)
    use_scripted_models(monkeypatch)
    rows = [
        {"question": f"Q{n}", "options": ["x", "right", "y", "z"], "answer": "right"}
        for n in range(20)
    ]
    result = offline_eval.choice(rows, "small")
    assert (result.summary[0]["accuracy"], len(result.items), result.notices) == (1, 20, [])
    assert offline_eval.choice(rows, "small", rotate=True).summary[0]["accuracy"] == 0.25


@pytest.mark.parametrize(
    ("reply", "allowed"),
    [
        ("Option B can be ruled out. D is the one.", (3, None)),
        ("Option B looks tempting. D is the one.", (3, None)),
        ("B is unlikely.", (None,)),
        ("Silver can be eliminated.", (None,)),
        ("The final answer is $\\boxed{\\text{C}}$.", (2,)),
        ("答案：B", (1,)),
        ("Antwort: D", (3,)),
        ("Option B is correct. D is too heavy.", (1,)),
    ],
)
def test_a_written_reply_never_picks_what_it_rejects(reply, allowed):
    assert parse_choice(reply, ["copper", "silver", "nickel", "cobalt"]) in allowed


def test_an_error_whose_quote_is_in_neither_text_costs_nothing():
    reply = '"unicorn" - accuracy/addition - critical\n"The Cat" - fluency/spelling - minor'
    result = gemba(judge(lambda _: reply, "mqm"), hypotheses(a=["the cat"]))
    assert result.items[0]["score"] == -1
    assert list(result.summary[0]["errors"]) == ["fluency/spelling"]


@pytest.fixture
def app(write):
    write("app/en/app.json", '{"a": "Open 3 doors"}')
    return write("app/fr/app.json", '{"a": "Ouvrir 4 portes"}').parents[1]


@pytest.mark.parametrize("name", ["en/app.json", "fr/app.json"])
def test_an_input_in_a_folder_is_never_replaced(name, app, cli):
    before = (app / name).read_bytes()
    for words in (["triage", app], ["lint", "--data", app]):
        cli(*words, "-o", app / name, code=2)
    with pytest.raises(InputError):
        offline_eval.triage(app).save(app / name)
    assert (app / name).read_bytes() == before


@pytest.mark.parametrize("name", ["q.csv", "q.md", "q.json", "q.html", "q.jsonl"])
def test_an_output_is_replaced_until_a_person_changes_it(name, app, cli):
    asked = ["triage", app, "-o", app / name]
    cli(*asked)
    cli(*asked)
    changed = (app / name).read_bytes() + b" "
    (app / name).write_bytes(changed)
    cli(*asked, code=2)
    assert (app / name).read_bytes() == changed


def test_with_no_record_only_what_shows_that_it_is_ours_is_replaced(app, cli, home, tmp_path):
    codes = {"r.json": 0, "r.html": 0, "r.xlsx": 0, "r.csv": 2}
    for name in codes:
        cli("lint", "--data", app, "-o", tmp_path / name)
    shutil.rmtree(home / "written")
    for name, code in codes.items():
        cli("lint", "--data", app, "-o", tmp_path / name, code=code)


def test_translations_stay_once_their_record_is_gone(scripted, cli, home, write, tmp_path):
    asked = [
        "translate",
        "-m",
        "a",
        "-l",
        "de-en",
        "-s",
        write("s", "Ja"),
        "--out-dir",
        tmp_path / "o",
    ]
    cli(*asked)
    assert str(home / "written") in [row["path"] for row in cli.json("cache", "info")]
    cli("cache", "clear")
    cli(*asked)
    shutil.rmtree(home / "written")
    (tmp_path / "o/a.txt").write_text("Mended by a person")
    cli(*asked, code=2)


@pytest.mark.parametrize(
    "address",
    [
        "tcp://cluster.invalid:8786",
        "cluster.invalid:8786",
        "tcp://localhost.invalid:1",
        "ws://[2001:db8::1]:80",
    ],
)
def test_text_does_not_leave_loopback_in_the_clear(address):
    with pytest.raises(InputError, match="trusted_network"):
        check_private(address, is_trusted=False)
    check_private(address, is_trusted=True)
    for private in (
        "tls://cluster.invalid:8786",
        "tcp://127.0.0.1:1",
        "localhost:1",
        "tcp://[::1]:1",
    ):
        check_private(private, is_trusted=False)


def test_a_scheduler_is_checked_before_anything_is_opened(monkeypatch):
    monkeypatch.setattr(Run, "_executor", lambda _: pytest.fail("it would have connected"))
    with pytest.raises(InputError, match="trusted_network"):
        offline_eval.dispersion("any", "art", scheduler="tcp://cluster.invalid:8786")


def test_a_log_gets_lines_while_a_long_step_reports_nothing(monkeypatch, tmp_path):
    monkeypatch.setattr(progress, "_SECONDS_BETWEEN_LINES", 0.01)
    with (
        (tmp_path / "log").open("w") as log,
        progress.progress_display(Console(file=log), False) as report,
    ):
        report("scoring", 1, 4)
        for _ in range(1000):
            if "scoring 25%" in (tmp_path / "log").read_text():
                break
            time.sleep(0.01)
    assert "scoring 25%" in (tmp_path / "log").read_text()
