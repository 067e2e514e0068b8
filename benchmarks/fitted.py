"""Time and peak memory of judging, whole process, against an earlier release.

python -m benchmarks.fitted DATA [RELEASE'S CHECKOUT, ITS MODEL FILE]
"""

import json
import statistics
import sys
import tempfile
import time
import timeit
from pathlib import Path

import torch

import offline_eval
from benchmarks import workloads
from benchmarks.memory import watched
from offline_eval.engine.cores import cpu_flags

MODEL = "smollm3-3b"
SEGMENTS = 12
RUNS = 3
# SmolLM3-3B: the widths of its state, its keys and its feed-forward part, and the layers loaded.
WIDTH = 2048
KEY_WIDTH = 512
INNER_WIDTH = 11008
LAYERS = 21


def timed(
    title: str, arguments: list[object], checkout: Path | None = None, count: int = RUNS
) -> list[float]:
    """Returns the scores."""
    with tempfile.TemporaryDirectory() as folder:
        saved = Path(folder) / "result.json"
        runs = [watched([*arguments, "--no-cache", "-o", saved], checkout) for _ in range(count)]
        result = json.loads(saved.read_bytes())
    tokens = result["run"]["tokens_decoded"]
    seconds = [each for each, _ in runs]
    listed = ", ".join(f"{each:.1f}" for each in seconds)
    peak = max(each for _, each in runs) / 1e6
    median = statistics.median(seconds)
    print(f"{title}: {median:.1f} s ({listed}), {peak:.0f} MB, {tokens} tokens", flush=True)
    return [item["score"] for item in result["items"]]


def int8_limit() -> float:
    """Tokens a second, if the layers did nothing but multiply, at torch's best int8 rate."""
    tokens = 256
    states = torch.ones(tokens, WIDTH, dtype=torch.int8)
    weights = torch.ones(WIDTH, INNER_WIDTH, dtype=torch.int8)
    seconds = min(timeit.repeat(lambda: torch._int_mm(states, weights), number=1, repeat=30))
    weights_a_layer = WIDTH * (2 * WIDTH + 2 * KEY_WIDTH + 3 * INNER_WIDTH)
    return tokens / seconds * weights.numel() / (LAYERS * weights_a_layer)


def second_call() -> None:
    with offline_eval.load(MODEL) as model:
        for source, translation in [
            ("Der Zug kommt heute später an.", "The train arrives later today."),
            ("Bitte schließen Sie das Fenster.", "Please close the window."),
        ]:
            started = time.perf_counter()
            offline_eval.gemba(
                model, [source], [translation], languages="de-en", scoring="fitted", cache=False
            )
            print(f"A call on a loaded model: {time.perf_counter() - started:.2f} s", flush=True)


def main() -> None:
    data, *earlier = map(Path, sys.argv[1:])
    arguments = [*workloads.gemba(data, "meaning", SEGMENTS).arguments[:-2], "--scoring", "fitted"]
    second_call()
    scores = timed("Fitted", [*arguments, "-m", MODEL])
    # Without VNNI, torch multiplies int8 in a plain loop, which says nothing of the CPU.
    if "avx512_vnni" in (cpu_flags() or []):
        print(f"The CPU's int8 rate would be {int8_limit():.0f} tokens a second", flush=True)
    if earlier:
        checkout, file = earlier
        timed("Fitted, by the earlier release", [*arguments, "-m", file], checkout)
        on_earlier_file = timed("Fitted, on the earlier file", [*arguments, "-m", file], count=1)
        print(f"Its scores correlate at {statistics.correlation(scores, on_earlier_file):.3f}")
    for title in ("A dry run", "A second one"):
        seconds, _ = watched([*arguments, "-m", MODEL, "--no-cache", "--dry-run"])
        print(f"{title}: {seconds:.1f} s")


if __name__ == "__main__":
    main()
