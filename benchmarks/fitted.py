"""Time and peak memory of judging, whole process, against an earlier release.

python -m benchmarks.fitted DATA [RELEASE'S CHECKOUT, ITS MODEL FILE]
"""

import json
import statistics
import sys
import tempfile
import time
from pathlib import Path

import offline_eval
from benchmarks import workloads
from benchmarks.memory import watched

MODEL = "smollm3-3b"
SEGMENTS = 12
RUNS = 3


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
