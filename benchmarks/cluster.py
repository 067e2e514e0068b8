"""Two one-thread Dask workers on loopback, against one thread and what the machine allows."""

import statistics
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks import workloads
from benchmarks.speed import run_ours
from tests.dask_cluster import Cluster

MODEL, SEGMENTS, WORKERS = "smollm2-135m", 60, 2


def main() -> None:
    work = workloads.gemba(Path(sys.argv[1]), segments=SEGMENTS)

    def on_one_thread(*options: str) -> tuple[float, dict]:
        return run_ours(MODEL, work, "--threads", 1, *options)

    alone, local = on_one_thread()
    with ThreadPoolExecutor(WORKERS) as pool:
        runs = [pool.submit(on_one_thread) for _ in range(WORKERS)]
    together = statistics.fmean(run.result()[0] for run in runs)
    with tempfile.TemporaryDirectory() as folder, Cluster(Path(folder), WORKERS) as cluster:
        spread, remote = on_one_thread("--scheduler", cluster.address)
    allowed, reached = WORKERS * alone / together, alone / spread
    same = "the same" if local["items"] == remote["items"] else "DIFFERENT"
    print(f"{work.name}: one thread takes {alone:.1f} s")
    print(f"{WORKERS} whole runs side by side take {together:.1f} s: {allowed:.2f} times the pace")
    print(f"{WORKERS} workers take {spread:.1f} s: {reached:.2f} times, with {same} scores")
    print(f"That is {reached / allowed:.0%} of what the machine allows.")


if __name__ == "__main__":
    main()
