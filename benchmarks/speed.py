"""Time whole processes of ours against a plain loop, llama-server and the hardware's limit."""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks import workloads
from benchmarks.limit import best_rate, distinct_tokens
from benchmarks.server import built_server, server_seconds
from benchmarks.workloads import Workload, prompt_text
from offline_eval.engine.cores import default_threads
from offline_eval.library.find import chat_model
from offline_eval.values.request import ModelInfo, Request


def timed(command: Sequence[object]) -> tuple[float, bytes]:
    started = time.perf_counter()
    done = subprocess.run([sys.executable, *map(str, command)], check=True, capture_output=True)
    return time.perf_counter() - started, done.stdout


def run_ours(model: str, work: Workload, *options: object) -> tuple[float, dict]:
    command = ["-m", "offline_eval", *work.arguments, "-m", model, "--no-cache", "--json", *options]
    seconds, printed = timed(command)
    return seconds, json.loads(printed)


def loop_seconds(model: ModelInfo, requests: Sequence[Request], work: Workload) -> float:
    job = {"model": str(model.path), "threads": default_threads(), "sampling": work.sampling}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "job.json"
        path.write_text(json.dumps(job | {"prompts": list(map(prompt_text, requests))}))
        return timed([Path(__file__).with_name("plain_loop.py"), path])[0]


def peers(model: ModelInfo, work: Workload, server: Path) -> Iterator[tuple[str, float]]:
    if work.arguments[0] == "gemba":
        by_system = [request for system in zip(*work.groups, strict=True) for request in system]
        yield "loop, by system", loop_seconds(model, by_system, work)
    yield "loop, in order", loop_seconds(model, work.requests, work)
    yield "llama-server", server_seconds(server, model.path, default_threads(), work)


def compare(
    model: ModelInfo, work: Workload, server: Path | None
) -> Iterator[tuple[str, float, float]]:
    """Each rival's name, its seconds and ours."""
    # Before and after, since a shared machine's speed drifts.
    before = best_rate(model, default_threads())
    ours, result = run_ours(str(model.path), work)
    rate = statistics.fmean([before, best_rate(model, default_threads())])
    yield "the limit", distinct_tokens(model, work, result["run"]["tokens_decoded"]) / rate, ours
    for name, seconds in peers(model, work, server) if server else []:
        yield name, seconds, ours


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds wmt22-sample/ and opentriviaqa/")
    parser.add_argument("--model", default="smollm2-135m")
    parser.add_argument("--runs", type=int, default=1, help="also print the ratios' medians")
    parser.add_argument("--stars", action="store_true", help="only GEMBA stars against the limit")
    arguments = parser.parse_args()
    data = arguments.data
    model = chat_model(arguments.model)
    if not (data / "wmt22-sample").is_dir():
        parser.error(f"{data} has no wmt22-sample/. Try: make bench DATA=FOLDER")
    server = None if arguments.stars else built_server()
    print(f"{model.name}, {default_threads()} threads. A ratio above 1 means that we are faster.")
    print(f"{'Work':<24}{'Against':<18}{'Theirs':>9}{'Public':>9}{'Ratio':>7}")
    ratios = defaultdict(list)
    with tempfile.TemporaryDirectory() as scratch:
        works = [
            workloads.gemba(data),
            workloads.dispersion(),
            workloads.choice(data, Path(scratch)),
        ]
        for work in (
            [workloads.gemba(data, "stars")] if arguments.stars else works
        ) * arguments.runs:
            for rival, theirs, ours in compare(model, work, server):
                label = f"{work.name:<24}{rival:<18}"
                ratios[label].append(theirs / ours)
                print(f"{label}{theirs:7.1f} s{ours:7.1f} s{theirs / ours:7.2f}", flush=True)
    for label, own in ratios.items() if arguments.runs > 1 else []:
        print(f"{label}{'median':>18}{statistics.median(own):7.2f}")


if __name__ == "__main__":
    main()
