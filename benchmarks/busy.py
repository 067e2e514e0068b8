"""A run beside a busy program, against idle cores: python -m benchmarks.busy [EARLIER-PROGRAM]

With the `offline-eval` of an earlier release, it also gives what the cure costs on idle cores.
"""

import statistics
import subprocess
import sys
import time
from pathlib import Path

RUNS = 5
EXAMPLES = Path(__file__).parent.parent / "offline_eval" / "examples"
JOBS = {
    "sampling": ["dispersion", "-m", "smollm2-135m", "--question", "Why is music good?"],
    "scoring": [
        *("gemba", "-m", "smollm2-360m", "-l", "de-en", "-s", EXAMPLES / "source.de"),
        *("-t", EXAMPLES / "careful.en", EXAMPLES / "hasty.en"),
    ],
}


def seconds(program: list[str], job: list[object], is_busy: bool) -> float:
    rival = subprocess.Popen([sys.executable, "-c", "while True: pass"]) if is_busy else None
    try:
        started = time.perf_counter()
        command = [*program, *map(str, job), "--no-cache", "-q"]
        subprocess.run(command, check=True, capture_output=True)
        return time.perf_counter() - started
    finally:
        if rival:
            rival.kill()
            rival.wait()


def main() -> None:
    ours = [sys.executable, "-m", "offline_eval"]
    cases = {"idle": (ours, False), "busy": (ours, True)}
    if earlier := sys.argv[1:]:
        cases["earlier, idle"] = (earlier, False)
    for name, job in JOBS.items():
        times: dict[str, list[float]] = {case: [] for case in cases}
        for _ in range(RUNS):
            for case, (program, is_busy) in cases.items():
                times[case].append(seconds(program, job, is_busy))
        medians = {case: statistics.median(each) for case, each in times.items()}
        for case, median in medians.items():
            print(f"{name}, {case}: {median:.1f} s, {median / medians['idle']:.2f} times idle")


if __name__ == "__main__":
    main()
