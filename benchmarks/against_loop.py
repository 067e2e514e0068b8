"""Time whole processes of offline-eval against a plain loop: same model, prompts and threads."""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

from offline_eval.dataset import Hypothesis
from offline_eval.engine.settings import default_threads
from offline_eval.library.find import chat_model
from offline_eval.methods.dispersion.asking import topic_question
from offline_eval.methods.gemba.prompt import build_prompt
from offline_eval.readers.languages import parse_pair
from offline_eval.readers.text import Reading
from offline_eval.readers.translations import read_parallel

SEGMENTS, SAMPLES, SAMPLE_TOKENS, SCORE_TOKENS = 25, 300, 24, 4
OURS = [sys.executable, "-m", "offline_eval"]
# Not narrowed by top-k, top-p or min-p: the distribution that dispersion samples.
WHOLE_DISTRIBUTION = {"temperature": 1.0, "top_k": 0, "top_p": 1.0, "min_p": 0.0}


def seconds(command: Sequence[object]) -> float:
    started = time.perf_counter()
    subprocess.run(list(map(str, command)), check=True, capture_output=True)
    return time.perf_counter() - started


def loop_seconds(model: str, prompts: list[str], sampling: dict[str, float]) -> float:
    job = {"model": str(chat_model(model).path), "threads": default_threads()}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "job.json"
        path.write_text(json.dumps(job | {"prompts": prompts, "sampling": sampling}))
        return seconds([sys.executable, Path(__file__).with_name("plain_loop.py"), path])


def da_prompt(hypothesis: Hypothesis) -> str:
    messages, cue = build_prompt("da", None, None, True).render(hypothesis, parse_pair("zh-en"))
    return f"{messages[0].content}\n{cue}"


def report(work: str, loop: float, ours: float, wanted: float) -> None:
    print(f"{work:<44}{loop:7.1f} s{ours:7.1f} s{loop / ours:8.2f}x{wanted:8.1f}x", flush=True)


def bench_gemba(model: str, data: Path) -> None:
    source, reference = data / "sources/zh-en.txt", data / "references/zh-en.refA.txt"
    systems = sorted((data / "system-outputs/zh-en").glob("*.txt"))
    hypotheses = read_parallel(source, systems, reference, None, Reading())
    by_system = [each for each in hypotheses if each.segment <= SEGMENTS]
    by_segment = sorted(by_system, key=lambda each: each.segment)
    files = ["-s", source, "-r", reference, "-t", *systems, "--segments", f"1-{SEGMENTS}"]
    settings = ["-l", "zh-en", "--prompt", "da", "--scoring", "expected", "--no-cache"]
    ours = seconds([*OURS, "gemba", "-m", model, *files, *settings])
    sampling = {"temperature": 0.0, "max_tokens": SCORE_TOKENS}
    for order, ordered, wanted in (("system", by_system, 2), ("segment", by_segment, 1)):
        loop = loop_seconds(model, list(map(da_prompt, ordered)), sampling)
        report(f"GEMBA-DA, {SEGMENTS} x {len(systems)}, loop by {order}", loop, ours, wanted)


def bench_sampling(model: str) -> None:
    size = ["-n", SAMPLES, "--max-tokens", SAMPLE_TOKENS]
    ours = seconds([*OURS, "dispersion", "-m", model, "--topic", "music", *size, "--no-cache"])
    sampling = WHOLE_DISTRIBUTION | {"max_tokens": SAMPLE_TOKENS}
    loop = loop_seconds(model, [topic_question("music")] * SAMPLES, sampling)
    report(f"{SAMPLES} samples of at most {SAMPLE_TOKENS} tokens", loop, ours, 3)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="WMT22 zh-en text, laid out as in mt-metrics-eval")
    parser.add_argument("--model", default="smollm2-135m")
    arguments = parser.parse_args()
    if not (arguments.data / "sources/zh-en.txt").is_file():
        parser.error(f"{arguments.data} has no sources/zh-en.txt. Try: make bench WMT=FOLDER")
    print(f"{arguments.model}, {default_threads()} threads")
    print(f"{'Work':<44}{'Loop':>9}{'Ours':>9}{'Ratio':>9}{'Wanted':>9}")
    bench_gemba(arguments.model, arguments.data)
    bench_sampling(arguments.model)
    print(f"--help: {statistics.median(seconds([*OURS, '--help']) for _ in range(5)):.2f} s")


if __name__ == "__main__":
    main()
