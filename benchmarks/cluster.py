"""Two one-thread Dask workers on loopback against one local thread."""

import sys
import tempfile
from pathlib import Path

from benchmarks import workloads
from benchmarks.speed import run_ours
from tests.dask_cluster import Cluster

MODEL = "smollm2-135m"


# Starting weighs on the short job, and hardly on the long one.
SEGMENTS = (25, 100)


def main() -> None:
    for segments in SEGMENTS:
        compare(workloads.gemba(Path(sys.argv[1]), segments=segments))


def compare(work: workloads.Workload) -> None:
    alone, local = run_ours(MODEL, work, "--threads", 1)
    with tempfile.TemporaryDirectory() as folder, Cluster(Path(folder), workers=2) as cluster:
        spread, remote = run_ours(MODEL, work, "--threads", 1, "--scheduler", cluster.address)
    same = "the same" if local["items"] == remote["items"] else "DIFFERENT"
    print(f"{work.name}: one thread {alone:.1f} s, two workers {spread:.1f} s")
    print(f"{alone / spread:.2f} times as fast, with {same} scores")


if __name__ == "__main__":
    main()
