"""Time and peak memory of `triage` on 200 short strings, as whole processes.

python -m benchmarks.fitted DATA [CHECKOUT]

With an earlier release's checkout, the two run in turn. Link its `prompts` and `models` into its
`offline_eval`.
"""

import csv
import json
import random
import statistics
import sys
import tempfile
import time
import timeit
from pathlib import Path

import torch

import offline_eval
from benchmarks.heads.fitted_on import MODEL
from benchmarks.heads.ratings import read_rows
from benchmarks.memory import watched
from offline_eval.engine.cores import cpu_flags

STRINGS = 200
RUNS = 3
# SmolLM3-3B: the widths of its state, its keys and its feed-forward part, and the layers decoded.
WIDTH = 2048
KEY_WIDTH = 512
INNER_WIDTH = 11008
LAYERS = 18


def write_strings(data: Path, path: Path) -> None:
    """Mozilla's interface strings, each with its own source."""
    rows = read_rows(data / "short-errors/test/mozilla.en-de.jsonl")
    short = {row["source"]: row["translation"] for row in rows if len(row["source"].encode()) <= 80}
    with path.open("w", encoding="utf-8", newline="") as file:
        chosen = random.Random(0).sample(sorted(short.items()), STRINGS)
        csv.writer(file).writerows([("source", "translation"), *chosen])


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
            offline_eval.gemba(model, [source], [translation], languages="de-en", cache=False)
            print(f"A call on a loaded model: {time.perf_counter() - started:.2f} s", flush=True)


def main() -> None:
    data, *earlier = map(Path, sys.argv[1:])
    second_call()
    runs = {checkout: [] for checkout in [*earlier, None]}
    with tempfile.TemporaryDirectory() as folder:
        strings = Path(folder, "strings.csv")
        write_strings(data, strings)
        for number in range(RUNS):
            for checkout, of_checkout in runs.items():
                saved = Path(folder, f"{number}-{bool(checkout)}.json")
                arguments = ["triage", strings, "-l", "en-de", "-m", MODEL, "--no-cache"]
                of_checkout.append(watched([*arguments, "-o", saved], checkout))
        facts = json.loads(saved.read_bytes())["run"]
    for checkout, of_checkout in runs.items():
        seconds, peaks = zip(*of_checkout, strict=True)
        listed = ", ".join(f"{each:.1f}" for each in seconds)
        median = statistics.median(seconds)
        print(f"{checkout or 'This'}: {median:.1f} s ({listed}), {max(peaks) / 1e6:.0f} MB")
    (rate,) = facts["tokens_per_second"].values()
    print(f"{facts['tokens_decoded']} tokens, {rate:.0f} a second")
    # Without VNNI, torch multiplies int8 in a plain loop, which says nothing of the CPU.
    if "avx512_vnni" in (cpu_flags() or []):
        print(f"That is {rate / int8_limit():.0%} of the CPU's int8 rate")


if __name__ == "__main__":
    main()
