"""All that users have stored with a release opens whole.

Add to tests/data/format-N, and never change or remove what is there.
"""

import contextlib
import hashlib
import json
import re
import shutil
import sqlite3
from pathlib import Path

import openpyxl
import pytest

import offline_eval
from offline_eval import InputError, Result
from offline_eval.bundle.installer import parse_manifest
from offline_eval.engine.build import build_name
from offline_eval.engine.journal import Journal
from offline_eval.judge.features import head_request
from offline_eval.library.heads import read_head
from offline_eval.library.records import read_record
from offline_eval.library.verdicts import stored_verdict
from offline_eval.outputs import is_somebodys_work
from offline_eval.readers.choices import read_choices
from offline_eval.readers.questions import read_predictions
from offline_eval.readers.text import ReadContext
from offline_eval.text.names import short_hash
from offline_eval.values.translations import Hypothesis
from tests.conftest import ROOT
from tests.scripted import GERMAN_ENGLISH, said
from tests.tiny_models import write_model

DATA = ROOT / "tests" / "data"
FORMAT_1 = DATA / "format-1"
ADDITIONS = DATA / "format-1-additions"
SECOND_RELEASE = DATA / "format-1-feadc84"
THIRD_RELEASE = DATA / "format-1-0637249"


def holds(whole, part):
    """Whether all of `part` is in `whole`, which may have more fields."""
    if isinstance(part, dict):
        return all(name in whole and holds(whole[name], value) for name, value in part.items())
    if isinstance(part, list):
        return len(whole) == len(part) and all(map(holds, whole, part))
    return whole == part


@pytest.mark.parametrize(
    "path",
    sorted(DATA.glob("format-1*/results/*.json")),
    ids=lambda path: f"{path.parts[-3]}/{path.stem}",
)
def test_a_stored_result_opens_whole_and_says_what_it_said(path, tmp_path):
    stored = json.loads(path.read_bytes())
    loaded = Result.load(path)
    assert holds(json.loads(loaded.to_json()), stored)
    loaded.save(tmp_path / "again.json")
    assert Result.load(tmp_path / "again.json") == loaded
    shown = offline_eval.show(path)
    assert (shown.summary, shown.signature) == (loaded.summary, stored["signature"])
    # The words may change, and the figures of its conclusion may not.
    assert set(figures_in(loaded.verdict[0])) <= set(figures_in(" ".join(shown.verdict)))
    offline_eval.export(shown, tmp_path / "r.md")
    assert shown.verdict[0].split()[-1].rstrip(".)") in (tmp_path / "r.md").read_text("utf-8")


def test_a_stored_pick_gains_its_decision():
    assert Result.load(THIRD_RELEASE / "results/pick.json").decision == {
        "kind": "none",
        "model": None,
    }


def test_a_stored_accept_file_still_accepts():
    strings = ROOT / "offline_eval/examples/recipes.de.po"
    assert offline_eval.lint(data=strings).items != []
    assert offline_eval.lint(data=strings, accept=THIRD_RELEASE / "known.accept").items == []


@pytest.mark.parametrize("name", ["review.xlsx", "queue.xlsx", "grades.xlsx"])
def test_a_stored_workbook_is_ours_until_a_person_saves_it(name, tmp_path):
    path = Path(shutil.copy(THIRD_RELEASE / name, tmp_path))
    assert not is_somebodys_work(path)
    openpyxl.load_workbook(path).save(path)
    assert is_somebodys_work(path)


def test_a_stored_record_still_tells_our_file_from_a_changed_one(home, tmp_path):
    path = Path(shutil.copy(THIRD_RELEASE / "translated.txt", tmp_path))
    name = hashlib.sha256(bytes(path.resolve())).hexdigest()[:32]
    (home / "written").mkdir()
    shutil.copy(THIRD_RELEASE / "written.json", home / "written" / f"{name}.json")
    assert not is_somebodys_work(path)
    path.write_text("mended")
    assert is_somebodys_work(path)


def test_a_stored_verdict_is_found_by_its_subject(home):
    stored = json.loads((THIRD_RELEASE / "verdict.json").read_bytes())
    name = short_hash(json.dumps(stored["subject"], sort_keys=True))
    (home / "verdicts").mkdir()
    shutil.copy(THIRD_RELEASE / "verdict.json", home / "verdicts" / f"{name}.json")
    assert stored_verdict(stored["subject"])["detected"] == 0.6


def test_a_stored_workbook_gives_its_rows_back():
    rows = read_predictions(THIRD_RELEASE / "grades.xlsx", ReadContext())
    items = Result.load(THIRD_RELEASE / "results/qa.json").items
    assert {row.text for row in rows} == {item["prediction"] for item in items}


def test_a_stored_bundle_installs_its_head(cli):
    cli("bundle", "install", THIRD_RELEASE / "head.bundle")
    assert read_head(Path("smollm2-135m.head")) == read_head(THIRD_RELEASE / "smollm2-135m.head")


def test_the_changelog_starts_with_this_version():
    headings = re.findall(r"(?m)^## (.*)", (ROOT / "CHANGELOG.md").read_text("utf-8"))
    assert headings[0] == offline_eval.__version__ != "0.1.0"


def figures_in(sentence):
    return re.findall(r"(?<![\w.-])\d+\.\d+", sentence)


@pytest.mark.parametrize(
    ("release", "head"),
    [
        (SECOND_RELEASE, None),
        (SECOND_RELEASE, SECOND_RELEASE / "smollm2-135m.head"),
        (THIRD_RELEASE, None),
    ],
)
def test_the_judgements_of_a_release_are_reused(release, head, small, home):
    shutil.copy(release / "journal.sqlite", home)
    stored = Result.load(release / ("journaled-fitted.json" if head else "journaled.json"))
    if release == THIRD_RELEASE:  # as if this machine's build had written it
        with contextlib.closing(sqlite3.connect(home / "journal.sqlite")) as database, database:
            database.execute("UPDATE first_build SET id = ?", (build_name().files,))
    texts = ([item[name] for item in stored.items] for name in ("source", "translation"))
    again = offline_eval.gemba(small, *texts, languages="de-en", head=head)
    if again.settings["model"] != stored.settings["model"]:
        pytest.skip("this machine quantized the model to another file")
    assert (again.run["reused"], again.run["tokens_decoded"]) == (2, 0)
    assert re.split(r"\|build:|\|version:", again.signature)[0] in stored.signature
    scores = [item["score"] for item in again.items]
    assert scores == pytest.approx([item["score"] for item in stored.items], abs=1e-9)


def test_a_judge_pulled_by_the_second_release_keeps_its_name_and_file(cli, home):
    folder = home / "models/smollm3-3b"
    folder.mkdir(parents=True)
    shutil.copy(SECOND_RELEASE / "record.json", folder)
    (folder / "README.md").touch()
    weights = write_model(folder / "smollm3-3b.gguf", "qwen3").read_bytes()
    cli("models", "pull", "smollm3-3b")
    assert read_record("smollm3-3b").quantization == "Q4_0"
    assert (folder / "smollm3-3b.gguf").read_bytes() == weights


@pytest.mark.parametrize("release", [ADDITIONS, THIRD_RELEASE])
def test_a_stored_head_still_scores_as_it_did(release, small):
    stored = Result.load(release / "results/gemba-fitted.json")
    rows = [
        {key: item[key] for key in ("system", "source", "translation")} for item in stored.items
    ]
    head = release / "smollm2-135m.head"
    again = offline_eval.gemba(small, data=rows, languages="de-en", head=head)
    # Another CPU's rounding moves a score a little.
    assert {row["system"]: row["score"] for row in again.summary} == pytest.approx(
        {row["system"]: row["score"] for row in stored.summary}, abs=1
    )


@pytest.mark.parametrize(("release", "reads_notes"), [(ADDITIONS, False), (THIRD_RELEASE, True)])
def test_a_stored_head_keeps_the_prompt_of_its_release(release, reads_notes):
    head = read_head(release / "smollm2-135m.head")
    hypothesis = Hypothesis("a", 1, "Ja", "Yes", "Aye", note="Short")
    request = head_request(head, hypothesis, GERMAN_ENGLISH)
    lines = [
        "Say whether a translation from German into English is accurate and fluent, or has errors.",
        "",
        'German source: "Ja"',
        'Human translation, for reference: "Aye"',
        'Note for the translator: "Short"',
    ]
    assert request.messages[0].content.split("\n") == (lines if reads_notes else lines[:-1])
    assert (request.reply_start, request.cue) == ('The translation "', '" is')


def test_results_of_format_1_still_give_their_comparisons():
    saved = [FORMAT_1 / "results" / f"{name}.json" for name in ("gemba", "dispersion", "choice")]
    validated, compared = (
        Result.load(FORMAT_1 / f"results/{n}.json") for n in ("validate", "compare")
    )
    for row, stored in zip(
        offline_eval.validate(saved[1:]).summary, validated.summary, strict=True
    ):
        assert {name: row[name] for name in stored} == stored
    for row, stored in zip(offline_eval.compare(saved).summary, compared.summary, strict=True):
        assert row | {"figures": None} == stored | {"figures": None}
        for measure, cell in stored["figures"].items():
            assert all(row["figures"][measure][key] == cell[key] for key in ("value", "flag"))
            # The stored file marks a best in three columns in which no test found one.
            assert row["figures"][measure]["mark"] == "tied"
    assert not any("is best" in sentence for sentence in compared.verdict)


def test_a_journal_of_format_1_opens_whole(tmp_path):
    path = Path(shutil.copy(FORMAT_1 / "journal.sqlite", tmp_path))
    with contextlib.closing(sqlite3.connect(path)) as database:
        stored = {
            key: json.loads(reply) for key, reply in database.execute("SELECT * FROM replies")
        }
    journal = Journal(path)
    assert (len(stored), journal.lookup(stored), said(journal)) == (27, stored, [])


def test_a_model_record_a_manifest_and_a_set_of_format_1_open(home):
    (home / "models/m").mkdir(parents=True)
    shutil.copy(FORMAT_1 / "record.json", home / "models/m")
    record = read_record("m")
    assert (record.path.name, record.licence) == ("smollm2-135m.gguf", "apache-2.0")
    manifest = parse_manifest((FORMAT_1 / "manifest.json").read_bytes())
    assert manifest["licences"]["smollm2-135m"] == "apache-2.0"
    assert (
        manifest["files"]["models/smollm2-135m/smollm2-135m.gguf"]["sha256"]
        in record.sha256.values()
    )
    questions = read_choices([FORMAT_1 / "choice-set.json"], None, ReadContext())
    assert [each.answer for each in questions] == ["glad", "sad"]


def test_a_later_format_is_named_whatever_else_has_changed(write):
    with pytest.raises(InputError, match="format 2, from a later offline-eval"):
        offline_eval.compare(write("r.json", '{"format": 2, "all": "new"}'))
