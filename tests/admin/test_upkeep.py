"""`doctor`, `cache` and `models verify`."""

import json
import subprocess
import sys

from offline_eval.admin.doctor import gpu_check
from offline_eval.engine.journal import Journal, journal_path
from offline_eval.library.records import Record, install, staging
from tests.gguf_files import CHAT, write_gguf


def test_doctor_names_the_fix_for_each_problem(cli, home, write, tmp_path):
    (home / "models").mkdir()
    (home / "models/cut.gguf").write_bytes(write_gguf(tmp_path / "m", CHAT).read_bytes()[:-9])
    Journal(journal_path()).close()
    journal_path().chmod(0o644)
    done = cli("doctor", "--json", code=1, env={"HOME": str(tmp_path)})
    fixes = {row["check"]: row["fix"] for row in json.loads(done.stdout) if row["problem"]}
    assert fixes.keys() == {"Cache", "cut", "Self-test"}
    assert "chmod 600" in fixes["Cache"]
    assert "truncated" in fixes["cut"]
    assert "models pull" in fixes["Self-test"]


def test_doctor_says_when_the_build_cannot_use_the_gpu():
    assert "-DGGML_CUDA=ON" in gpu_check({"gpus": []}, "CUDA", "pip").fix
    assert gpu_check({"gpus": ["CUDA0"]}, "CUDA", "pip").fix is None


def test_verify_finds_one_changed_byte(cli):
    with staging() as staged:
        write_gguf(staged / "m.gguf", CHAT)
        path = install(staged, Record("m", "gguf", None, None, None)).path
    cli("models", "verify", "m")
    path.write_bytes(path.read_bytes()[:-1] + b"\1")
    assert (
        "has changed"
        in json.loads(cli("models", "verify", "m", "--json", code=1).stdout)[0]["fault"]
    )


def test_a_killed_pull_leaves_no_half_model_and_the_next_one_frees_its_room(cli, home):
    script = (
        "import os\nfrom offline_eval.library.records import staging\n"
        "with staging() as folder: (folder / 'half.gguf').touch(); os.kill(os.getpid(), 9)"
    )
    subprocess.run([sys.executable, "-c", script])
    assert list(home.rglob("half.gguf"))
    assert not [row for row in cli.json("models", "list") if str(home) in row["path"]]
    with staging():
        assert not list(home.rglob("half.gguf"))


def test_clear_leaves_no_text_in_the_journal_or_beside_it(cli, home):
    def holding_text():
        return [
            path for path in home.rglob("*") if path.is_file() and b"secret" in path.read_bytes()
        ]

    journal_path().write_bytes(b"a damaged secret" * 100)
    journal = Journal(journal_path())
    journal.commit({bytes([n]): ["secret " * 50 * n, False] for n in range(50)})
    listed = cli.json("cache", "info")
    assert {row["path"] for row in listed if row["can_hold_text"]} == set(map(str, holding_text()))
    assert len(holding_text()) == 2
    assert "50 rows" in cli("cache", "info").stdout
    cli("cache", "clear")
    assert holding_text() == []
    journal.commit({b"a run that is still going": [1.0]})
    assert Journal(journal_path()).size() == 1
