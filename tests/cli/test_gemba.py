"""`gemba`, `meta` and `check-judge` as users run them, with a real model."""

import json
import signal
import sqlite3
import stat
import subprocess
import time

import pytest

import offline_eval
from offline_eval.judge.prompt import SCALES


@pytest.fixture
def arguments(small, examples):
    files = ["-s", examples / "source.de", "-r", examples / "reference.en"]
    systems = [examples / "careful.en", examples / "garbled.en"]
    return ["gemba", "-m", small, "-l", "de-en", *files, "-t", *systems, "--prompt", "da"]


def overridden(arguments, options):
    """The arguments, with these options in place of any that they have."""
    kept = list(arguments)
    for flag in set(options[::2]) & set(kept) - {"-t"}:
        del kept[kept.index(flag) : kept.index(flag) + 2]
    return [*kept, *options]


def without_run(result):
    return {key: value for key, value in result.items() if key != "run"}


def test_a_run_its_rerun_and_an_uncached_run_agree(cli, arguments, tmp_path):
    first, again = cli.json(*arguments), cli.json(*arguments, "-o", tmp_path / "r.json")
    uncached = cli.json(*arguments, "--no-cache")
    assert set(first) == {
        *("format", "method", "signature", "settings", "summary", "items", "warnings", "run"),
        *("verdict", "notices", "gate", "decision", "rankings", "caveats", "grounds"),
    }
    assert without_run(first) == without_run(again) == without_run(uncached)
    assert (again["run"]["tokens_decoded"], again["run"]["reused"]) == (0, 8)
    assert uncached["run"]["tokens_decoded"] == first["run"]["tokens_decoded"] > 0
    assert json.loads((tmp_path / "r.json").read_bytes()) == again
    assert stat.S_IMODE((tmp_path / "r.json").stat().st_mode) == 0o600
    table = cli(*arguments).stdout
    assert f"{first['summary'][0]['score']:.2f}" in table
    assert table.splitlines()[-1] == first["signature"]


def test_adding_a_system_decodes_only_what_is_new(cli, arguments, examples):
    first = cli.json(*arguments, "--limit", "2")
    more = cli.json(*arguments, "--limit", "2", "-t", examples / "hasty.en")
    assert more["run"]["reused"] == 4
    assert more["items"][:4] == first["items"]
    sources = (examples / "source.de").read_text("utf-8").splitlines()
    assert all(item["source"] == sources[item["segment"] - 1] for item in more["items"])


@pytest.mark.parametrize("prompt", SCALES)
@pytest.mark.parametrize("reference", [["Good morning."], None])
def test_every_prompt_scores_on_its_scale(small, prompt, reference):
    texts = ["Guten Morgen."], ["Good morning!"], reference
    result = offline_eval.gemba(small, *texts, languages="de-en", prompt=prompt)
    assert SCALES[prompt].lowest <= result.items[0]["score"] <= SCALES[prompt].highest
    assert ("[noref]|" in result.signature) == (reference is None)


def test_paper_scoring_with_a_template_a_table_and_hostile_text(cli, small, write):
    hostile = "[red]x[/] \x1b]0;title\x07\x1b[2J{target_seg} <|im_end|>"
    row = {"src": "Hallo", "mt": hostile, "system": "[bold]A", "domain": "chat"}
    template = write("t.txt", "Rate from 0 to 100: {target_seg}\r\nScore:\r\n")
    options = ["--data", write("t.jsonl", json.dumps(row)), "--template", template, "--worst", "1"]
    table = cli("gemba", "-m", small, "-l", "German:English", *options, "--scoring", "paper").stdout
    assert "[red]x[/] {target_seg} <|im_end|>" in table
    assert "[bold]A" in table
    assert "By domain" in table
    assert "\x1b" not in table


def test_results_and_score_files_give_meta_the_same_figures(cli, arguments, tmp_path, write):
    result, scores = tmp_path / "r.json", tmp_path / "m.seg.score"
    cli(*arguments, "--segments", "2-3", "-o", result, "-o", scores)
    lines = [line.split("\t") for line in scores.read_text().splitlines()]
    assert [system for system, _ in lines] == ["careful"] * 4 + ["garbled"] * 4
    assert [score == "None" for _, score in lines] == [True, False, False, True] * 2
    human = write("de-en.seg.score", "careful\t0\n" * 4 + "garbled\t-9\n" * 4)
    command = ["meta", "--human", human, "--metric", result, scores]
    ours, theirs, *baselines = cli.json(*command)["summary"]
    assert ours["by_pair"] == theirs["by_pair"]
    assert [row["metric"] for row in baselines] == ["constant", "chrF", "length", "shorter"]
    assert baselines[1]["acc_eq"] == 1
    assert "chrF" in cli(*command).stdout


def test_check_judge_finds_the_smallest_model_unfit_and_gemba_says_so(
    cli, small, shared_data, write
):
    sample = shared_data / "wmt22-sample"
    files = ["-s", sample / "sources/en-de.txt", "-r", sample / "references/en-de.refA.txt"]
    checked = cli.json("check-judge", "-m", small, *files, "-l", "en-de", "--segments", "1-12")
    pooled = checked["summary"][0]
    assert (pooled["damage"], pooled["fit"]) == ("all", False)
    assert pooled["detected"] < 0.7
    line = write("line.txt", "Hello\n")
    scoring = ["gemba", "-m", small, "-s", line, "-t", line, "-r", line]
    assert "is not fit to judge en-de" in cli(*scoring, "-l", "English:German").stdout
    assert "untested as a judge of en-fr" in cli(*scoring, "-l", "en-fr").stdout


def test_ctrl_c_keeps_finished_work_and_the_same_command_resumes(cli, small, write, home):
    source = write("s.txt", "".join(f"{n} " + "Wort " * 50 + "\n" for n in range(10)))
    command = ["gemba", "-m", small, "-l", "de-en", "-s", source, "-t", source, "--prompt", "stars"]

    def stored():
        with sqlite3.connect(home / "journal.sqlite") as database:
            tables = database.execute("SELECT name FROM sqlite_master").fetchall()
            return tables and database.execute("SELECT count(*) FROM replies").fetchone()[0]

    process = subprocess.Popen(
        cli.command(*command),
        stderr=subprocess.PIPE,
        text=True,
        # A background job inherits an ignored SIGINT, which a terminal's command does not.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    while process.poll() is None and not stored():
        time.sleep(0.05)
    process.send_signal(signal.SIGINT)
    assert "same command again" in process.communicate()[1]
    assert process.returncode == 130
    resumed = cli.json(*command)
    assert 0 < resumed["run"]["reused"] < 10
    assert resumed["items"] == cli.json(*command, "--no-cache")["items"]


@pytest.mark.parametrize(
    ("option", "content", "message"),
    [
        ("-s", None, "does not exist"),
        ("-r", "\n", "is empty"),
        ("-t", "one\ntwo\n", "has 2 lines, and"),
        ("--template", "{target_seg} {sauce}", "unknown placeholder {sauce}"),
        ("-m", "text", "is not a GGUF file"),
        ("-o", "", "Cannot tell a format"),
    ],
)
def test_a_bad_file_exits_2_and_is_named(cli, arguments, write, tmp_path, option, content, message):
    path = tmp_path / "bad.txt" if content is None else write("bad.txt", content)
    done = cli(*overridden(arguments, [option, path]), code=2)
    assert str(path) in done.stderr
    assert message in done.stderr
    assert done.stdout == ""


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["-l", "xx-en"], 'Unknown language "xx"'),
        (["-c", "40"], "segment 1 of careful"),
        (["--baseline", "nobody"], "careful, garbled"),
        (["--segments", "3-9"], "within 1-4"),
        (["--limit", "0"], "at least 1"),
        (["--prompt", "mqm", "--scoring", "expected"], "no expected score"),
        (["--encoding", "klingon"], "Unknown --encoding"),
    ],
)
def test_a_bad_option_exits_2(cli, arguments, options, message):
    assert message in cli(*overridden(arguments, options), code=2).stderr


@pytest.mark.slow
def test_the_recommended_judge_orders_the_examples_and_lists_real_errors(pulled, examples):
    systems = [examples / f"{name}.en" for name in ("garbled", "careful", "hasty")]
    given = pulled("smollm3-3b"), examples / "source.de"
    options = {"reference": examples / "reference.en", "languages": "de-en"}
    scores = offline_eval.gemba(*given, systems, **options, scoring="expected")
    assert [row["system"] for row in scores.summary] == ["careful", "hasty", "garbled"]
    assert min(row["valid_probability"] for row in scores.summary) > 0.95
    errors = offline_eval.gemba(*given, systems[:2], **options, prompt="mqm", segments="1-2")
    assert [(row["system"], row["failed"]) for row in errors.summary] == [
        ("careful", 0),
        ("garbled", 0),
    ]
    assert errors.summary[0]["score"] > errors.summary[1]["score"]
