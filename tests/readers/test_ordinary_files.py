"""Files as people have them, each with its right reading."""

import json
import resource
import subprocess

import numpy as np
import pandas
import pytest

import offline_eval
from offline_eval import InputError, RunError
from offline_eval.api.run import Run
from offline_eval.engine.journal import Journal, journal_path
from offline_eval.library.find import chat_model
from offline_eval.library.fingerprint import sha256
from offline_eval.methods.qa.matching import is_exact
from offline_eval.readers.choices import read_choices
from offline_eval.readers.languages import parse_pair
from offline_eval.readers.questions import read_predictions, read_questions
from offline_eval.readers.responses import read_responses
from offline_eval.readers.text import ReadContext
from offline_eval.readers.translations.tables import read_translation_table
from offline_eval.values.request import Weigh, ask
from offline_eval.values.shared_options import RunOptions
from tests.conftest import ROOT
from tests.results import use_scripted_models
from tests.scripted import said

FILES = ROOT / "tests" / "data" / "files"


def read(reader, name, **options):
    context = ReadContext(**options)
    return reader(FILES / name, context), " ".join(said(context))


def choices(path, context):
    return read_choices([path], None, context)


@pytest.fixture
def scripted(monkeypatch):
    use_scripted_models(monkeypatch)


def test_no_shortcut_passes_another_number_or_symbol():
    assert list(map(is_exact, read(read_predictions, "exact.csv")[0])) == [False] * 5


def test_a_revised_reply_counts_for_its_final_pick():
    result = offline_eval.choice(responses=FILES / "revised.jsonl")
    assert [item["picked_letter"] for item in result.items] == list("BACA")


@pytest.mark.parametrize(
    ("name", "golds"),
    [
        ("numpy-list.csv", "Mumbai|Bombay, tungsten|wolfram"),
        ("dict-cell.csv", "Mumbai|Bombay, tungsten|wolfram"),
        ("percent.xlsx", "71%"),
        ("numbers.jsonl", "1.50, 2.0, 3.10, 0.00001, 6.022e23, true"),
        ("hidden-sheet.xlsx", "y"),
        (
            "formats.xlsx",
            "71%, 1.50, 007, $5.00, 1/2, July 1969, 4-Jul, 3:59, 26:30, 0.00001, 6.022E+23, "
            "1969-07-20 20:17, TRUE, 0.3, ab",
        ),
    ],
)
def test_gold_answers(name, golds):
    assert ", ".join("|".join(each.answers) for each in read(read_questions, name)[0]) == golds


def test_answers_that_fit_two_readings_say_so(write):
    result = offline_eval.choice(responses=FILES / "index.jsonl")
    assert result.summary[0]["accuracy"] == 1
    assert "fit both" in result.warnings[0]
    found, warnings = read(choices, write("t.csv", "question,a,b,answer\nQ,B,A,A\n"))
    assert (found[0].answer, "fit both" in warnings) == ("A", True)


def test_options_keep_their_keys_and_their_first_column(write):
    assert [each.answer for each in read(choices, "keyed.jsonl")[0]] == ["pear", "tin"]
    found, _ = read(choices, "option0.csv")
    assert [(len(each.options), each.answer) for each in found] == [(4, "Rome"), (4, "Paris")]
    row = {"question": "Q", "choices": {"text": ["x", "y"], "label": ["2", "1"]}, "answerKey": "2"}
    (question,), _ = read(choices, write("arc.jsonl", json.dumps(row)))
    assert (question.options, question.answer) == (("y", "x"), "x")


def test_one_malformed_question_is_named_and_the_rest_run(write):
    found, warnings = read(choices, "repeated-option.csv")
    assert [(each.number, each.answer) for each in found] == [(2, "oak")]
    assert "1 malformed question: line 2: an option appears twice" in warnings
    found, warnings = read(read_questions, write("q.csv", "question,answer\na,\nb,c\nd,e,f\ng,h\n"))
    assert [each.number for each in found] == [2, 4]
    assert "2 malformed questions: line 2: the answer is empty; line 4 has 3 cells" in warnings


@pytest.mark.parametrize(
    ("name", "sources", "warning"),
    [
        ("two-sheets.xlsx", ["eins", "zwei", "drei"], "batch1 and batch2 are read as one table"),
        ("merged-source.xlsx", ["eins", "zwei", "eins", "zwei"], ""),
        ("joined.csv", ["eins", "zwei", "drei"], ""),
        ("table.md", ["Hallo"], ""),
    ],
)
def test_no_row_is_lost_or_made_up(name, sources, warning):
    found, warnings = read(read_translation_table, name)
    assert [each.source for each in found] == sources
    assert warning in warnings if warning else not warnings


def test_sheets_and_merged_cells():
    with pytest.raises(InputError, match="show an error: B2"):
        read(read_translation_table, "errors.xlsx")
    assert "old (hidden)" in read(read_questions, "hidden-sheet.xlsx")[1]
    assert [each.topic for each in read(read_questions, "merged-topic.xlsx")[0]] == ["art"] * 3
    (only,), warnings = read(read_translation_table, "two-sheets.xlsx", sheets=["batch2"])
    assert (only.source, warnings) == ("drei", "")
    with pytest.raises(InputError, match="Use batch1 and batch2"):
        read(read_translation_table, "two-sheets.xlsx", sheets=["batch3"])


def test_empty_responses_count_and_a_list_is_no_table():
    found, _ = read(read_responses, "empty-responses.csv")
    assert [each.text for each in found] == ["Bach", "", "", "response", "Ravel"]
    assert len(read(read_responses, "plain-list.txt")[0]) == 6


@pytest.mark.parametrize(
    ("reader", "name", "message"),
    [
        (read_predictions, "answer-and-gold.csv", "answer and gold"),
        (read_translation_table, "wrong-line.tsv", r"line 4: .*line 3\)"),
        (read_responses, "far.ods", "stray cells"),
    ],
)
def test_refusals(reader, name, message):
    with pytest.raises(InputError, match=message):
        read(reader, name)


def test_a_repeated_key_is_refused_and_rows_above_the_header_are_named(write):
    with pytest.raises(InputError, match='"answer" comes twice'):
        read(read_questions, write("q.jsonl", '{"question": "q", "answer": 1, "answer": 2}'))
    assert (
        "above the header" in read(read_questions, write("q.csv", "a,b\nquestion,answer\nc,d"))[1]
    )


@pytest.mark.parametrize("again", [["-s", FILES / "refs/refB.en"], ["--model=b"], ["-lde-fr"]])
def test_an_input_that_is_given_twice_is_refused(cli, again):
    files = ["-s", FILES / "refs/s.de", "-t", FILES / "refs/mt.en", "-r", FILES / "refs/refA.en"]
    assert (
        "takes one value" in cli("gemba", "-m", "a", "-l", "de-en", *files, *again, code=2).stderr
    )


def test_standard_input_and_a_setting_that_is_given_twice(cli):
    command = cli.command("dispersion", "--responses", "-", "--seed", "1", "--seed", "2", "--json")
    done = subprocess.run(command, input="a\nb\nc\n", capture_output=True, text=True, check=True)
    assert [item["response"] for item in json.loads(done.stdout)["items"]] == list("abc")
    assert "--seed takes one value, and got 1 and 2" in done.stderr


def test_a_huge_segment_number_is_refused_before_a_model_is_looked_for(cli, tmp_path):
    options = "--data", FILES / "seg-gap.csv", "-o", tmp_path / "x.seg.score"
    assert "900,000,000" in cli("gemba", "-m", "none", "-l", "de-en", *options, code=2).stderr


def test_meta_refuses_domain_scores_and_keeps_scripts_apart(write):
    with pytest.raises(InputError, match="holds domain scores"):
        offline_eval.meta(FILES / "domain/human.domain.score", FILES / "domain/m.domain.score")
    humans = sorted((FILES / "region").glob("*.score"))
    result = offline_eval.meta(humans, sorted((FILES / "region").glob("*/m.seg.score")))
    assert list(result.settings["pairs"]) == ["en:sr-Cyrl-RS", "en:sr-Latn-RS"]
    assert result.summary[0]["pairs"] == 6
    bare = write("en-sr.m.seg.score", humans[0].read_text())
    assert offline_eval.meta(humans[0], bare).summary[0]["pairs_agree"] == 3


def test_a_canary_is_named(scripted, tmp_path):
    files = (FILES / "canary" / name for name in ("s.de", "mt.en", "ref.en"))
    result = offline_eval.gemba("m", *files, languages="zh:tw")
    assert any("canary" in text and "segment 1" in text for text in result.warnings)
    assert "Chinese to Twi" in result._repr_html_()


def test_any_language_can_be_named_and_an_own_name_stays_private(scripted, tmp_path):
    assert parse_pair("eng_Latn-hne_Deva").tag == "en-Latn:hne-Deva"
    assert parse_pair("en:hne=Chhattisgarhi").target.name == "Chhattisgarhi"
    result = offline_eval.gemba("m", ["a"], ["b"], languages="English:Zorblish")
    assert result.settings["languages"] == "English to Zorblish"
    offline_eval.export(result, tmp_path / "r.json", text=False)
    assert "Zorblish" not in (tmp_path / "r.json").read_text()


def test_cache_clear_needs_no_room(cli, home):
    Journal(journal_path()).commit({bytes([n]): "secret " * 500 for n in range(20)})
    no_room = lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))  # noqa: E731
    subprocess.run(
        cli.command("cache", "clear"), preexec_fn=no_room, capture_output=True, check=True
    )
    assert not any(b"secret" in path.read_bytes() for path in home.iterdir())


def test_a_model_that_changes_after_hashing_leaves_no_reply(small, write):
    path = write("m.gguf", chat_model(small).path.read_bytes())
    with Run(RunOptions()) as run:
        model = run.model(path)
        with path.open("r+b") as file:
            file.seek(-4, 2)
            file.write(b"\1\2\3\4")
        with pytest.raises(RunError, match="changed during the run"):
            model.weigh([Weigh(ask("Hi"), ("a",))], "")
        assert run.journal.size() == 0
    assert sha256(path) != model.info.sha256


ROWS = [{"source": "eins", "translation": "one"}, {"source": "zwei", "translation": "two"}]
FRAME = pandas.DataFrame(ROWS, index=[7, 3])


@pytest.mark.parametrize(
    "given",
    [
        lambda: {"data": ROWS},
        lambda: {"data": FRAME.assign(domain=pandas.NA)},
        lambda: {"data": FRAME.to_dict("list")},
        lambda: {"source": FRAME["source"], "translations": FRAME["translation"]},
        lambda: {"source": iter(FRAME["source"]), "translations": FRAME[["translation"]]},
        lambda: {"source": ("eins", "zwei"), "translations": np.array(["one", "two"])},
    ],
)
def test_what_a_notebook_holds(scripted, given):
    result = offline_eval.gemba("m", languages="de-en", **given())
    assert [{key: item[key] for key in ROWS[0]} for item in result.items] == ROWS


def test_frames_for_the_other_methods(scripted):
    quiz = pandas.DataFrame({"question": ["Q"], "options": [np.array(["x", "y"])], "answer": ["y"]})
    assert offline_eval.choice(quiz, "m").items[0]["answer"] == "y"
    assert offline_eval.qa(quiz, pandas.Series(["m"]), judge="j").items[0]["answer"] == ["y"]
    result = offline_eval.dispersion(
        responses=pandas.DataFrame({"response": [*"abc"], "model": "z"})
    )
    assert (result.summary[0]["model"], result.summary[0]["n"]) == ("z", 3)
    assert "<table>" in result._repr_html_()


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"source": ["a"], "translations": [["b"]]}, "`translations`, row 1: .* not list"),
        ({"source": ["a", float("nan")], "translations": ["b", "c"]}, "`source`, row 2: .* NaN"),
        ({"source": 5, "translations": ["b"]}, "`source` cannot be of type int"),
        ({"data": [ROWS[0], "x"]}, "data, row 2"),
    ],
)
def test_anything_else_is_named(given, message):
    with pytest.raises(InputError, match=message):
        offline_eval.gemba("m", languages="de-en", **given)


def test_a_model_given_as_data_is_named(small):
    with pytest.raises(InputError, match="is a GGUF model"):
        offline_eval.grade(chat_model(small).path, judge=small)
