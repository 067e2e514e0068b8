"""Ollama and llama-server themselves, with the 360M."""

import re
import shutil
import subprocess
import threading

import pytest

import offline_eval
from offline_eval import RunError
from offline_eval.api.run import Run
from offline_eval.library.find import chat_model
from offline_eval.methods.pick.general_test import FIELDS, FIND, rounds
from offline_eval.values.request import Weigh, ask
from offline_eval.values.shared_options import RunOptions
from tests.servers import free_port, llama_server, ollama

pytestmark = pytest.mark.slow
MODEL = "smollm2-360m"


@pytest.fixture
def gguf(pulled):
    return chat_model(pulled(MODEL)).path


@pytest.fixture(params=["ollama", "llama-server"])
def address(request, gguf, tmp_path):
    is_ollama = request.param == "ollama"
    server = ollama(gguf, tmp_path) if is_ollama else llama_server(gguf)
    with server as (address, _):
        yield address


def cases(count):
    tasks = [task[0] for of_round in rounds(0) for task in of_round]
    return [
        {
            "question": each.text,
            "context": each.context,
            "answer": "".join(each.answers),
            "must_contain": list(each.checks.must_contain),
        }
        for each in tasks
        if each.topic in (FIND, FIELDS)
    ][:count]


def test_a_served_model_passes_what_its_file_does_and_a_long_prompt_is_never_graded(address):
    long = {"question": "Which word?", "context": "The word is cat. " * 2000, "answer": "cat"}
    (item,) = offline_eval.qa([long], address).items
    assert (item["grade"], item["decided_by"]) == (None, "prompt too long")
    served, own = offline_eval.qa(cases(24), [address, MODEL], max_tokens=96).summary
    assert own["passed_ci"][0] <= served["passed"] <= own["passed_ci"][1]
    assert served["passed_ci"][0] <= own["passed"] <= served["passed_ci"][1]


def test_dispersion_and_pick_run_beside_the_file(address):
    counts = offline_eval.dispersion([address, MODEL], "physics", n=12, control=False)
    assert all(row["empty"] < 6 for row in counts.summary)
    is_plain = "cannot continue a started reply" in " ".join(counts.verdict)
    assert is_plain == ("ollama" in counts.signature)
    picked = offline_eval.pick([address, MODEL], max_time="1s")
    assert [row["figures"]["general test"]["mark"] for row in picked.summary] == ["tied", "tied"]


def test_a_server_gives_a_judges_probabilities_and_translates(address):
    question = Weigh(ask("Is Paris in France? Answer Yes or No."), ("Yes", "No"))
    with Run(RunOptions()) as run:
        ((yes, no),) = run.model(address).weigh([question], "")
    assert 0 < no < yes < 1
    (item,) = offline_eval.translate(address, ["Guten Morgen."], languages="de-en").items
    assert "orning" in item["translation"]


def test_a_run_connects_to_the_one_address(address, cli, write, tmp_path):
    assert shutil.which("strace"), "Install strace."
    table = write("q.csv", "question,answer\nWhat is the capital of France?,Paris\n")
    trace = ["strace", "-f", "-e", "trace=connect,bind,sendto", "-o", tmp_path / "trace"]
    subprocess.run([*trace, *cli.command("qa", table, "-m", address)], check=True)
    calls = re.findall(r"sa_family=AF_INET.*", (tmp_path / "trace").read_text())
    assert calls
    assert all(f"htons({address.rpartition(':')[2]})" in c and "127.0.0.1" in c for c in calls)


def test_the_rerun_finishes_what_a_killed_server_left(gguf):
    port = free_port()
    with llama_server(gguf, port) as (address, process):

        def kill(_, done, __):
            if done == 5:
                threading.Thread(target=process.kill).start()

        with pytest.raises(RunError, match="has stopped"):
            offline_eval.qa(cases(16), address, max_tokens=96, progress=kill)
    with llama_server(gguf, port):
        result = offline_eval.qa(cases(16), address, max_tokens=96)
    assert (len(result.items), result.run["reused"] >= 5) == (16, True)
