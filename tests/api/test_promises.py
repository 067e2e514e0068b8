"""What was released keeps working: the public surface, and all that users have stored.

Add to tests/data/surface.txt and tests/data/format-N, and never change or remove what is there.
"""

import contextlib
import dataclasses
import inspect
import json
import re
import shutil
import sqlite3
from pathlib import Path

import pytest
import typer

import offline_eval
from offline_eval import InputError, Result
from offline_eval.admin.doctor import _faster_judge
from offline_eval.api.run import RunOptions
from offline_eval.bundle.installer import parse_manifest
from offline_eval.cli.main import app
from offline_eval.engine.journal import Journal
from offline_eval.engine.loading import cpu_gains_from_tiles
from offline_eval.library.heads import read_head
from offline_eval.library.records import read_record
from offline_eval.readers.choices import read_choices
from offline_eval.readers.text import ReadContext
from tests.conftest import ROOT
from tests.tiny_models import write_model

DATA = ROOT / "tests" / "data"
FORMAT_1 = DATA / "format-1"
ADDITIONS = DATA / "format-1-additions"
SECOND_RELEASE = DATA / "format-1-feadc84"
METHODS = [
    "gemba",
    "check-judge",
    "meta",
    "dispersion",
    "qa",
    "grade",
    "choice",
    "compare",
    "validate",
]


def python_surface():
    yield from (f"option {name}" for name in RunOptions.__annotations__)
    for name in offline_eval.__all__:
        yield f"export {name}"
        if inspect.isfunction(member := getattr(offline_eval, name)):
            for place, each in enumerate(inspect.signature(member).parameters.values()):
                position = place if each.kind == each.POSITIONAL_OR_KEYWORD else "keyword"
                default = "" if each.default is each.empty else f"={each.default!r}"
                yield f"function {name} {position} {each.name}{default}"
    yield from (
        f"Result field {n} {each.name}" for n, each in enumerate(dataclasses.fields(Result))
    )
    yield from (
        f"Result method {name}" for name in vars(Result) if name in ("to_json", "save", "load")
    )


def command_surface(command, words):
    yield words
    for each in command.params:
        yield f"{words} {' '.join(each.opts)}" + f" ={each.default}" * (
            each.default not in (None, False)
        )
    for name, inner in getattr(command, "commands", {}).items():
        yield from command_surface(inner, f"{words} {name}")


def surface():
    return {*python_surface(), *command_surface(typer.main.get_command(app), "offline-eval")}


def test_the_public_api_and_the_flags_are_the_pinned_ones():
    pinned = set((DATA / "surface.txt").read_text("utf-8").splitlines())
    # An argument that was required may have gained a default.
    kept = surface() | {line.partition("=")[0] for line in surface() if line.startswith("function")}
    assert pinned - kept == set(), "these were released, and must keep working"
    assert surface() - pinned == set(), "pin these, if they are to be kept for good"


@pytest.mark.parametrize("method", METHODS)
def test_a_result_of_format_1_opens_whole_and_can_be_shown(method, tmp_path):
    path = FORMAT_1 / "results" / f"{method}.json"
    result = Result.load(path)
    stored, again = json.loads(path.read_bytes()), json.loads(result.to_json())
    assert {name: again[name] for name in stored} == stored
    assert result.verdict == offline_eval.show(path).verdict != []
    offline_eval.export(result, tmp_path / "r.html")
    assert result.signature in (tmp_path / "r.html").read_text("utf-8")


@pytest.mark.parametrize(
    "path",
    sorted([*ADDITIONS.glob("results/*.json"), *SECOND_RELEASE.glob("results/*.json")]),
    ids=lambda path: f"{path.parts[-3]}/{path.stem}",
)
def test_a_stored_result_opens_whole_and_says_what_it_said(path, tmp_path):
    stored = json.loads(path.read_bytes())
    result = offline_eval.show(path)
    again = json.loads(Result.load(path).to_json())
    assert {name: again[name] for name in stored} == stored
    assert (result.summary, result.items) == (stored["summary"], stored["items"])
    assert result.signature == stored["signature"]
    # The words may change, and the figures of its conclusion may not.
    kept = figures_in(stored["verdict"][0])
    assert set(kept) <= set(figures_in(" ".join(result.verdict)))
    offline_eval.export(result, tmp_path / "r.md")
    assert result.verdict[0].split()[-1].rstrip(".)") in (tmp_path / "r.md").read_text("utf-8")


def figures_in(sentence):
    return re.findall(r"(?<![\w.-])\d+\.\d+", sentence)


@pytest.mark.parametrize("head", [None, SECOND_RELEASE / "smollm2-135m.head"])
def test_the_judgements_of_the_second_release_are_reused(head, small, home):
    shutil.copy(SECOND_RELEASE / "journal.sqlite", home)
    stored = Result.load(SECOND_RELEASE / ("journaled-fitted.json" if head else "journaled.json"))
    texts = ([item[name] for item in stored.items] for name in ("source", "translation"))
    again = offline_eval.gemba(small, *texts, languages="de-en", head=head)
    if again.settings["model"] != stored.settings["model"]:
        pytest.skip("this machine quantized the model to another file")
    assert (again.run["reused"], again.run["tokens_decoded"]) == (2, 0)
    assert re.sub(r"\|build:\w+", "", again.signature) == stored.signature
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
    if cpu_gains_from_tiles():
        assert "smollm3-3b --quant Q4_K_S" in " ".join(each.fix for each in _faster_judge())


def test_the_released_heads_keep_their_hashes_under_their_names():
    assert [read_head(Path(f"smollm3-3b{kind}-v1")).hash for kind in ("", "-noref")] == [
        "006c3859",
        "99d59301",
    ]


def test_a_head_of_format_1_still_scores_as_it_did(small):
    stored = Result.load(ADDITIONS / "results/gemba-fitted.json")
    rows = [
        {key: item[key] for key in ("system", "source", "translation")} for item in stored.items
    ]
    head = ADDITIONS / "smollm2-135m.head"
    again = offline_eval.gemba(small, data=rows, languages="de-en", head=head)
    # Another CPU's rounding moves a score a little.
    assert {row["system"]: row["score"] for row in again.summary} == pytest.approx(
        {row["system"]: row["score"] for row in stored.summary}, abs=1
    )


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
    assert (len(stored), journal.lookup(stored), journal.warnings) == (27, stored, [])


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
