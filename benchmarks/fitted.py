"""Time and peak memory of `--scoring fitted` against the prompted score, with one model."""

import sys
from pathlib import Path

from benchmarks import workloads
from benchmarks.memory import watched

MODEL = "smollm3-3b"
SEGMENTS = 12


def main() -> None:
    work = workloads.gemba(Path(sys.argv[1]), "meaning", SEGMENTS)
    arguments = [*work.arguments[:-2], "-m", MODEL, "--no-cache"]
    times = []
    for scoring in ("expected", "fitted"):
        seconds, peak = watched([*arguments, "--scoring", scoring])
        times.append(seconds)
        print(f"{scoring:<10}{seconds:7.1f} s{peak / 1e6:7.0f} MB", flush=True)
    print(f"{times[0] / times[1]:.2f} times as fast")


if __name__ == "__main__":
    main()
