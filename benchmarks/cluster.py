"""Two one-thread Dask workers on loopback, against two independent runs side by side."""

import os
import statistics
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks import workloads
from benchmarks.speed import run_ours
from tests.dask_cluster import Cluster

MODEL = "smollm2-135m"
SEGMENTS = 60
WORKERS = 2
# As docs/cluster.md advises.
LESS_MONITORING = {
    "DASK_DISTRIBUTED__WORKER__PROFILE__ENABLED": "False",
    "DASK_DISTRIBUTED__ADMIN__TICK__INTERVAL": "1s",
}


def main() -> None:
    work = workloads.gemba(Path(sys.argv[1]), segments=SEGMENTS)
    os.environ.update(LESS_MONITORING)

    def on_one_thread(*options: str) -> tuple[float, dict]:
        return run_ours(MODEL, work, "--threads", 1, *options)

    with tempfile.TemporaryDirectory() as folder, Cluster(Path(folder), WORKERS) as cluster:
        spread, remote = on_one_thread("--scheduler", cluster.address)
    with ThreadPoolExecutor(WORKERS) as pool:
        runs = [pool.submit(on_one_thread) for _ in range(WORKERS)]
    together = statistics.fmean(run.result()[0] for run in runs)
    same = "the same" if runs[0].result()[1]["items"] == remote["items"] else "DIFFERENT"
    print(f"{work.name}: {WORKERS} whole runs side by side take {together:.1f} s")
    print(f"{WORKERS} workers share one run in {spread:.1f} s, with {same} scores")
    print(f"That is {together / WORKERS / spread:.0%} of the pace that the machine allows.")


if __name__ == "__main__":
    main()
