"""Time and memory of all that is ours, on large jobs: a scripted model stands in for llama.cpp.

Reading, prompts, the worker's pipe, the planner, the journal and the statistics are the real ones.
"""

import itertools
import json
import os
import random
import resource
import subprocess
import sys
import tempfile
import time
import zlib
from pathlib import Path

import offline_eval
from offline_eval.engine.job import Candidates, Job
from offline_eval.engine.process import ModelProcess
from tests.gguf_files import CHAT, write_gguf

SYSTEMS = 15
WORDS = 30


class ScriptedService:
    def __init__(self, *_):
        self._answers = Candidates(tuple((n,) for n in range(101)), (False,) * 101, 0.0)
        self._chance = random.Random(0)

    def tokenize(self, requests):
        """A token a word, which gives prompts as long as those of WMT."""
        words = (request.messages[0].content.encode().split() for request in requests)
        return [Job(tuple(zlib.crc32(w) % 49_152 for w in own), self._answers) for own in words]

    def may_think(self):
        return False

    def load(self, *_):
        pass

    def decode(self, batch, _):
        return [[self._chance.random() / 50 for _ in range(101)] for _ in batch.jobs]


def write_lines(path: Path, count: int) -> Path:
    chance = random.Random(path.name)
    words = ["".join(letters) for letters in itertools.product("aeiorstlm", repeat=4)]
    path.write_text("".join(" ".join(chance.choices(words, k=WORDS)) + "\n" for _ in range(count)))
    return path


def judge(folder: Path, judgements: int) -> None:
    ModelProcess.service = "benchmarks.scale:ScriptedService"
    names = ["source", "reference", *map(str, range(SYSTEMS))]
    source, reference, *systems = (write_lines(folder / n, judgements // SYSTEMS) for n in names)
    model = write_gguf(folder / "m.gguf", CHAT | {"llama.context_length": 8192})
    started = time.perf_counter()
    result = offline_eval.gemba(model, source, systems, reference, languages="de-en", prompt="da")
    result.save(folder / "result.json")
    report(f"{len(result.items):,} judgements", started)


def score_responses(folder: Path, rows: int) -> None:
    chance = random.Random(0)
    replies = ["A", "B. a cat", "Answer: C", "I think that it is a hen.", "Sorry, I cannot tell."]
    row = {"question": "What is it?", "answer_gt": "a cat", "dataset_name": "d", "path": "a.wav"}
    row |= {
        f"choice_{k}": f"a {v}" for k, v in zip("abcd", ["dog", "cat", "cow", "hen"], strict=True)
    }
    own = (
        {"task_name": f"t{n % 19}", "uniq_id": n, "response": chance.choice(replies)}
        for n in range(rows)
    )
    (folder / "r.jsonl").write_text("\n".join(json.dumps(row | each) for each in own))
    command(f"choice --responses, {rows:,} rows", "choice", "--responses", folder / "r.jsonl")


def count_responses(folder: Path, count: int) -> None:
    chance = random.Random(0)
    words = [f"w{n}" for n in range(5000)]
    lines = (" ".join(chance.choices(words, k=chance.randint(3, 24))) for _ in range(count))
    (folder / "responses.txt").write_text("\n".join(lines))
    command(
        f"dispersion, {count:,} responses", "dispersion", "--responses", folder / "responses.txt"
    )


def browse(page: Path) -> None:
    from tests.browser import chromium, open_page

    if not chromium():
        return
    with open_page(page) as (tab, faults):
        loaded = tab.evaluate("performance.getEntriesByType('navigation')[0].duration") / 1000
        print(
            f"{f'  opening its {page.stat().st_size / 1e6:.0f} MB in Chromium':<40}{loaded:7.1f} s"
        )
        for name, act in {
            "  searching": lambda: tab.get_by_role("searchbox").fill("most"),
            "  sorting by text": lambda: (
                tab.locator(".all").get_by_role("button", name="Translation").click()
            ),
        }.items():
            started = time.perf_counter()
            act()
            print(
                f"{name:<40}{time.perf_counter() - started:7.1f} s  {tab.inner_text('.all output')}"
            )
    assert not faults, faults


def command(name: str, *arguments: object) -> None:
    started = time.perf_counter()
    subprocess.run(
        [sys.executable, "-m", "offline_eval", *arguments], check=True, capture_output=True
    )
    print(f"{name:<40}{time.perf_counter() - started:7.1f} s", flush=True)


def report(name: str, started: float) -> None:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6  # Linux counts in KiB
    print(f"{name:<40}{time.perf_counter() - started:7.1f} s{peak:7.0f} MB", flush=True)


def main() -> None:
    if sys.argv[1:]:  # each size gets a process of its own, for its peak of memory
        judge(Path(sys.argv[1]), int(sys.argv[2]))
        return
    for judgements in (30_000, 300_000):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            own = os.environ | {"OFFLINE_EVAL_HOME": name}
            again = [sys.executable, "-m", "benchmarks.scale", name, str(judgements)]
            subprocess.run(again, check=True, env=own)
            if judgements == 30_000:
                command("report of them", "report", folder / "result.json", "-o", folder / "r.html")
                browse(folder / "r.html")
                score_responses(folder, 25_000)
                count_responses(folder, 5000)


if __name__ == "__main__":
    main()
