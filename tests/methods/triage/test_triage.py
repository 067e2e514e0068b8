import dataclasses
import json
import shutil

import numpy as np
import openpyxl
import pytest

import offline_eval
from offline_eval import InputError
from offline_eval.api.run import Run
from offline_eval.engine.model import Usage
from offline_eval.judge.features import built_in_prompt
from offline_eval.library.heads import read_head, write_head
from offline_eval.values.head import FORMAT, Head, WrongScores
from tests.conftest import ROOT
from tests.scripted import ScriptedModel

PROJECT = ROOT / "tests/data/faults/project/A"


@pytest.fixture
def judge(monkeypatch):
    """With `head`, it scores -9 where a translation has "falsch", and else -1."""
    model = ScriptedModel(lambda request: [3.0 if "falsch" in request.text else 1.0], "m")
    model.usage = Usage()
    monkeypatch.setattr("offline_eval.api.run.chat_model", lambda *_: model.info)
    monkeypatch.setattr(Run, "open", lambda *_: model)
    return model


@pytest.fixture
def head(judge, tmp_path):
    weights = np.zeros(3 * 8 + 3, "<f4")
    weights[0] = 1
    percentiles = tuple(np.linspace(-20, -2, 99).tolist())
    model = ("m", judge.info.sha256, "", "F16", built_in_prompt(), "hash", False, (1,))
    fitted = Head(FORMAT, *model, "MQM", -25, 0, 1, (), (), True, 1, 0, weights.tobytes())
    wrong_scores = WrongScores(percentiles, percentiles)
    write_head(dataclasses.replace(fitted, wrong_scores=wrong_scores), tmp_path / "h.head")
    return tmp_path / "h.head"


@pytest.fixture
def app(tmp_path):
    folder = tmp_path / "app"
    folder.mkdir()
    texts = {
        "en": {"open": "Open the door", "size": "Up to 5 files", "bye": "See you soon"},
        "de": {"open": "Tür falsch öffnen", "size": "Bis zu 6 Dateien", "bye": "Bis bald"},
        "fr": {"open": "Ouvrir la porte", "size": "Jusqu'à 5 fichiers"},
    }
    for language, messages in texts.items():
        (folder / f"{language}.json").write_text(json.dumps(messages))
    return folder


def doubted(result):
    return {(item["file"], item["id"]) for item in result.items if item["decision"] == "review"}


def test_the_checks_and_the_judge_each_send_a_string_to_review(app, head):
    result = offline_eval.triage(app, "m", head=head)
    assert doubted(result) == {("de.json", "open"), ("de.json", "size"), ("fr.json", "bye")}
    assert [(r["languages"], r["n"], r["ship"]) for r in result.summary] == [
        ("en-de", 3, 1),
        ("en-fr", 3, 2),
    ]
    assert result.verdict[0] == (
        "A person should read 3 of 6 strings (10 words): "
        "2 in en-de (7 words) and 1 in en-fr (3 words)."
    )
    assert "about 10% of major errors ship" in result.verdict[1]


def test_with_no_model_it_says_that_meaning_was_not_looked_at(app):
    result = offline_eval.triage(app)
    assert doubted(result) == {("de.json", "size"), ("fr.json", "bye")}
    assert "meaning was not looked at" in result.verdict[1]


def test_a_signed_off_unit_is_checked_and_not_judged(write, judge, head):
    unit = '<trans-unit id="{}" approved="yes"><source>{}</source><target>{}</target></trans-unit>'
    units = unit.format("a", "Wrong", "falsch") + unit.format("b", "5 files", "6 Dateien")
    file = f'<file source-language="en" target-language="de"><body>{units}</body></file>'
    path = write("a.xlf", f'<xliff version="1.2">{file}</xliff>')
    assert doubted(offline_eval.triage(path, "m", head=head)) == {("a.xlf", "b")}
    assert judge.rounds == []


@pytest.mark.parametrize(
    ("language", "text", "is_judged"),
    [
        ("de", "{hours} {minutes}", False),
        ("de", "%1$d:%2$d", False),
        ("de", "@:general.save", False),
        ("en", "This value should be blank.", False),
        ("de", "Settings", True),
        ("de", "{count} files", True),
        ("de", "@:general.save now", True),
        ("de", "{n, plural, one {file} other {files}}", True),
        ("en-GB", "Pick a color", True),
    ],
)
def test_a_copy_is_judged_only_where_there_was_something_to_translate(
    language, text, is_judged, write, judge, head
):
    unit = '<trans-unit id="{}"><source>{}</source><target>{}</target></trans-unit>'
    units = unit.format("a", text, text) + unit.format("b", "Okay", "OK")
    file = f'<file source-language="en" target-language="{language}"><body>{units}</body></file>'
    path = write("a.xlf", f'<xliff version="1.2">{file}</xliff>')
    item = offline_eval.triage(path, "m", head=head).items[0]
    assert (item["score"] is not None) is is_judged
    assert is_judged or item["decision"] == "ship"


@pytest.mark.slow
def test_the_shipped_judge_finds_a_lost_not_and_a_wrong_sense(pulled):
    result = offline_eval.triage(PROJECT, pulled("smollm3-3b"), skip="unfinished")
    decisions = {(item["file"][-6:-4], item["id"]): item["decision"] for item in result.items}
    wrong = [("de", "dlg.undo"), ("pl", "dlg.undo"), ("pl", "btn.signout"), ("de", "btn.save")]
    right = [("pl", "btn.save"), ("de", "share.msg"), ("pl", "help.3")]
    assert [decisions[each] for each in wrong + right] == ["review"] * 4 + ["ship"] * 3


def test_a_model_with_no_head_is_refused_before_it_runs(app, judge):
    with pytest.raises(InputError, match=r"No head is shipped for m.*offline-eval fit"):
        offline_eval.triage(app, "m")
    assert judge.events == []


@pytest.mark.parametrize(
    ("content", "cause"),
    [("", "is empty"), ('<?xml version="1.0"?>\n', "not well-formed"), ("404", "not well-formed")],
)
def test_a_failed_export_passes_no_gate(content, cause, cli, write):
    resources = '<resources><string name="a">{}</string></resources>'
    source = write("res/values/strings.xml", resources.format("Open"))
    write("res/values-fr/strings.xml", resources.format("Ouvrir"))
    failed = write("res/values-de/strings.xml", content)
    folder = source.parent.parent
    assert cause in cli("triage", folder, "--fail-on-review", code=3).stderr
    assert cause in cli("lint", "--data", folder, "--fail-on-findings", code=3).stderr
    assert cause in cli("lint", "--data", failed, "-s", source, code=2).stderr


def test_lints_gate_fails_over_a_folder_with_translations_that_it_cannot_read(cli, write):
    folder = write("app/en.json", '{"a": "Open"}').parent
    write("app/de.json", '{"a": "Öffnen"}')
    cli("lint", "--data", folder, "--fail-on-findings")
    write("app/strings.fr.resx", "<root></root>")
    for option in ("--data", "-t"):
        failed = cli("lint", option, folder, "--fail-on-findings", code=3)
        assert "strings.fr.resx" in failed.stdout
    assert "strings.fr.resx" in cli("lint", "--data", folder).stderr


def test_the_gate_passes_only_where_every_file_was_read(cli, app):
    assert "must read 2 of 6" in cli("triage", app, "--fail-on-review", code=3).stderr
    (app / "de.json").unlink()
    gate = ["triage", app, "--fail-on-review", "--skip", "missing"]
    assert "The gate passes" in cli(*gate).stderr
    (app / "it.yml").write_text("open: Apri")
    assert "it.yml" in cli(*gate, code=3).stdout


def test_a_person_overrules_the_judge_until_the_text_changes(app, head, tmp_path):
    known = tmp_path / "known.accept"
    offline_eval.export(offline_eval.triage(app, "m", head=head), known)
    assert doubted(offline_eval.triage(app, "m", head=head, accept=known)) == set()
    german = (app / "de.json").read_text()
    (app / "it.json").write_text(german.replace("6", "5"))
    (app / "de.json").write_text(german.replace("Bis bald", "falsch"))
    result = offline_eval.triage(app, "m", head=head, accept=known)
    assert doubted(result) == {("de.json", "bye"), ("it.json", "open")}


def test_the_trade_is_what_each_miss_rate_would_ship(app, head):
    wrong = WrongScores(*[tuple(np.linspace(-20, 2, 99).tolist())] * 2)
    write_head(dataclasses.replace(read_head(head), wrong_scores=wrong), head)
    trade = offline_eval.triage(app, "m", head=head).run["trade"]
    assert [each["miss_rate"] for each in trade] == [0.05, 0.1, 0.2, 0.3]
    assert trade[0]["shipped"] < trade[-1]["shipped"]
    for each in trade:
        result = offline_eval.triage(app, "m", head=head, miss_rate=each["miss_rate"])
        assert each["shipped"] == pytest.approx(1 - len(doubted(result)) / 6)


def test_nothing_ships_on_the_judges_word_where_it_does_not_work(app, head, write):
    write_head(dataclasses.replace(read_head(head), fails_in=("fr",)), head)
    result = offline_eval.triage(app, "m", head=head)
    assert [row["ship"] for row in result.summary] == [1, 0]
    assert "In French the judge cannot tell" in result.verdict[2]
    assert "not tested on German" in result.verdict[3]
    rows = "".join(f"Door {n},falsch {n},-10\n" for n in range(10))
    rated = write("rated.csv", f"source,translation,rating\n{rows}")
    french = offline_eval.triage(app / "fr.json", "m", head=head, calibrate=rated)
    assert french.summary[0]["ship"] == 2


def rate(path, wrong, rows=None):
    book = openpyxl.load_workbook(path)
    headings = [cell.value for cell in book.active[1]]
    for number, row in enumerate(book.active.iter_rows(min_row=2, max_row=rows and rows + 1)):
        row[headings.index("Rating")].value = 1 if number < wrong else 5
    book.save(path)


@pytest.fixture
def two_languages(tmp_path):
    folder = tmp_path / "many"
    folder.mkdir()
    for language in ("en", "de", "fr"):
        kinds = ["falsch" if n < 6 and language != "en" else language for n in range(20)]
        messages = {f"k{n}": f"{kind} {language} {n}" for n, kind in enumerate(kinds)}
        (folder / f"{language}.json").write_text(json.dumps(messages))
    return folder


def test_the_rated_workbook_sets_the_threshold_and_fits_a_head(two_languages, head, tmp_path):
    book = tmp_path / "queue.xlsx"
    offline_eval.export(offline_eval.triage(two_languages, "m", head=head), book)
    rate(book, wrong=12)
    result = offline_eval.triage(two_languages, "m", head=head, calibrate=book)
    assert result.settings["thresholds"] == pytest.approx([-9, -9])
    assert len(doubted(result)) == 12
    assert "at most 10%" in result.verdict[1]
    fitted = offline_eval.fit(book, "m", tmp_path / "ours.head", prompted=False)
    assert set(fitted.summary[0]["by_pair"]) == {"en-de", "en-fr"}
    with pytest.raises(InputError, match="fitted on these ratings"):
        offline_eval.triage(two_languages, "m", head=tmp_path / "ours.head", calibrate=book)
    with pytest.raises(InputError, match="also an input"):
        offline_eval.export(result, book)


def test_with_too_few_errors_nothing_ships_and_it_says_how_many_to_rate(
    two_languages, head, tmp_path
):
    book = tmp_path / "queue.xlsx"
    offline_eval.export(offline_eval.triage(two_languages, "m", head=head), book)
    rate(book, wrong=4)
    result = offline_eval.triage(two_languages, "m", head=head, calibrate=book)
    assert len(doubted(result)) == 40
    # One in ten was wrong, and five more are needed.
    assert "Rate about 50 more strings." in result.verdict[1]


def test_ratings_of_the_queue_alone_set_no_threshold(two_languages, head, tmp_path):
    book = tmp_path / "queue.xlsx"
    offline_eval.export(offline_eval.triage(two_languages, "m", head=head), book)
    rate(book, wrong=10, rows=14)
    with pytest.raises(InputError, match="Rate a random sample"):
        offline_eval.triage(two_languages, "m", head=head, calibrate=book)


def test_no_text_leaves_no_word_of_the_project(cli, tmp_path):
    outputs = [tmp_path / "r.html", tmp_path / "r.json"]
    options = ["--no-text", "--skip", "unfinished", "-o", outputs[0], "-o", outputs[1]]
    printed = cli("triage", PROJECT, *options).stdout
    for text in (printed, *(path.read_text("utf-8") for path in outputs)):
        assert not any(word in text for word in ("nimbus", "quota", "Dateien", "250 GB"))
    assert offline_eval.show(outputs[1]).summary[0]["review"] == 3


def test_inputs_and_changed_outputs_are_never_replaced(tmp_path):
    project = shutil.copytree(PROJECT, tmp_path / "project")
    with pytest.raises(InputError, match="is an input"):
        offline_eval.triage(project, out_dir=project)
    out = project / "checked"
    first = offline_eval.triage(project, out_dir=out)
    assert offline_eval.triage(project, out_dir=out).items == first.items
    written = out / "nimbus.de.xlf"
    written.write_bytes(written.read_bytes().replace(b"250 GB gro", b"250 MB gro"))
    with pytest.raises(InputError, match="somebody's work"):
        offline_eval.triage(project, out_dir=out)
    assert b"250 MB gro" in written.read_bytes()
