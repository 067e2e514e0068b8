"""Kills, full disks, closed pipes and private text, with a real model."""

import json
import os
import resource
import signal
import stat
import subprocess
import time

import psutil
import pytest

import offline_eval
from offline_eval import RunError
from offline_eval.engine.memory import MemoryWarning, memory_available
from offline_eval.worker import Worker

SEGMENTS = 6


@pytest.fixture
def job(small, write):
    """So small a context that each segment is a batch of its own."""
    source = write("s.txt", "".join(f"{n} secret words stand here\n" for n in range(SEGMENTS)))
    template = write("t.txt", "Rate it from 1 to 5: {target_seg}\nStars:")
    files = ["-s", source, "-t", source, "--template", template]
    return ["gemba", "-m", small, "-l", "de-en", *files, "--prompt", "stars", "-c", "56", "-q"]


def test_a_run_killed_at_ten_points_resumes_each_time_to_the_same_scores(cli, job, home):
    unbroken = cli.json(*job, "--no-cache")["items"]
    journal = home / "journal.sqlite"

    def commits():
        """SQLite counts them in its header, which can be read without taking a lock."""
        before_any_reply = 1  # the tables
        counted = int.from_bytes(journal.read_bytes()[24:28]) if journal.exists() else 0
        return counted - before_any_reply

    points = [
        lambda _: True,
        lambda _: journal.exists(),
        lambda process: process.children(),
        # Once the weights are in memory, and before the first batch is done.
        lambda process: any(child.memory_info().rss > 130e6 for child in process.children()),
        *(lambda _, batches=batches: commits() >= batches for batches in range(1, SEGMENTS + 1)),
    ]
    reused = []
    for index, reached in enumerate(points):
        journal.unlink(missing_ok=True)
        process = psutil.Popen(
            cli.command(*job), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        while not reached(process):
            assert process.poll() is None, f"the run ended before point {index}"
            time.sleep(0.001)
        workers = process.children()
        process.kill()
        assert process.wait() == -signal.SIGKILL
        resumed = cli.json(*job)
        assert resumed["items"] == unbroken
        assert not any(each.is_running() and each.status() != "zombie" for each in workers)
        reused.append(resumed["run"]["reused"])
    assert len(points) == 10
    assert all(kept >= seen - 1 for seen, kept in enumerate(reused[4:], 1))
    assert len(set(reused)) > 3


def test_two_runs_at_once_share_the_journal(cli, job):
    command = cli.command(*job, "--json", "--threads", "1")
    runs = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(2)]
    first, second = (json.loads(run.communicate()[0])["items"] for run in runs)
    third = cli.json(*job)
    assert first == second == third["items"]
    assert third["run"]["reused"] == SEGMENTS


def test_a_full_disk_and_a_closed_pipe_lose_no_finished_work(cli, job, tmp_path):
    def run(*more, room=resource.RLIM_INFINITY, stdout=subprocess.PIPE):
        def limit():
            resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

        options = {"stdout": stdout, "stderr": subprocess.PIPE, "text": True, "preexec_fn": limit}
        done = subprocess.run(cli.command(*job, *more), **options)
        assert (done.returncode, 'File "' in done.stderr) == (1, False), done.stderr
        return done

    assert "Free some space" in run(room=4096).stderr
    reader, writer = os.pipe()
    os.close(reader)
    run("-o", tmp_path / "kept.json", stdout=writer)
    os.close(writer)
    kept = (tmp_path / "kept.json").read_bytes()
    done = run("-o", tmp_path / "kept.json", room=500)
    assert "Cannot write" in done.stderr
    assert "95% interval" in done.stdout
    assert (tmp_path / "kept.json").read_bytes() == kept


def test_no_cache_writes_no_text_and_all_else_is_for_its_owner(cli, small, home, tmp_path):
    command = [
        "dispersion",
        "-m",
        small,
        "--question",
        "Say: secret",
        "-n",
        "3",
        "--max-tokens",
        "8",
    ]
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    cli(*command, "--no-cache", env={"TMPDIR": str(scratch)})
    written = {path.name for path in [*home.iterdir(), *scratch.iterdir()]}
    assert written == {"models", "hashes", "builds"}
    assert not any("secret" in path.read_text() for path in home.glob("builds/*"))
    outputs = [scratch / name for name in ("r.xlsx", "r.html", "r.csv")]
    cli(*command, *(part for path in outputs for part in ("-o", path)))
    assert {stat.S_IMODE(p.stat().st_mode) for p in [home / "journal.sqlite", *outputs]} == {0o600}


def test_a_fault_in_a_worker_quotes_no_text():
    with pytest.raises(RunError, match="ValueError") as error:
        Worker("builtins:int", "secret")
    assert "secret" not in str(error.value)


def test_a_model_too_large_for_memory_gets_a_warning_before_it_loads(small, monkeypatch, write):
    assert memory_available(write("sys/fs/cgroup/memory.max", "5000\n").parents[3]) == 5000
    monkeypatch.setattr("offline_eval.engine.process.memory_available", lambda: 10**8)
    steps = []
    with pytest.warns(MemoryWarning, match="0.1 GB is free") as caught:
        offline_eval.dispersion(
            small, "art", n=3, max_tokens=1, progress=lambda *_: steps.append(len(caught))
        )
    assert steps[0] == 1


def test_odd_names_and_the_c_locale_change_nothing(cli, write):
    path = write(os.fsdecode(b"-r\xe9ponses [1] \xe9\x9b\xaa.txt"), "雪\nb\nçà\n")
    plain = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    for name in ("r.json", "r.html", "r.xlsx", "r.md"):
        cli("dispersion", "--responses", path, "-o", path.with_name(name), env=plain)
    items = offline_eval.Result.load(path.with_name("r.json")).items
    assert [item["response"] for item in items] == ["雪", "b", "çà"]


def test_a_run_in_rounds_resumes_to_the_same_result_and_serves_a_full_run(cli, small, write):
    files = {name: write(name, "".join(f"{name} {n}\n" for n in range(60))) for name in "sab"}
    template = write("t.txt", "Rate it from 1 to 5: {target_seg}\nStars:")
    full = ["gemba", "-m", small, "-l", "de-en", "-s", files["s"], "-t", files["a"], files["b"]]
    full += ["--template", template, "--prompt", "stars"]
    command = [*full, "--until", "best", "--tolerance", "0.1"]
    unbroken = cli.json(*command, "--no-cache")
    cut_short = cli.json(*command, "--max-time", "0.001s")
    assert len(cut_short["items"]) == 40 < len(unbroken["items"]) < 120
    resumed = cli.json(*command)
    # One more reply is the look for thinking, since this judge's answers are seldom valid.
    assert (resumed["run"]["reused"], resumed | {"run": None}) == (41, unbroken | {"run": None})
    assert cli.json(*full)["run"]["reused"] == len(unbroken["items"]) + 1
