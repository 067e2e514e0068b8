"""One file's prompted judging and sampling, against an earlier release and llama-server.

python -m benchmarks.prompted DATA FILE RELEASE'S-CHECKOUT [LLAMA-SERVER]
"""

import sys
from pathlib import Path

from benchmarks import workloads
from benchmarks.memory import watched
from benchmarks.server import built_server, server_seconds
from offline_eval.engine.cores import default_threads

SEGMENTS = 6
SAMPLING = ["dispersion", "--question", workloads.SAMPLED, "-n", 16, "--max-tokens", 12]


def main() -> None:
    data, file, checkout, *server = map(Path, sys.argv[1:])
    work = workloads.gemba(data, "meaning", SEGMENTS)
    for title, arguments in {"Judging": work.arguments, "Sampling": SAMPLING}.items():
        for who, code in {"ours": None, "the earlier release": checkout}.items():
            seconds, _ = watched([*arguments, "-m", file, "--no-cache"], code)
            print(f"{title}, {who}: {seconds:.1f} s", flush=True)
    program = server[0] if server else built_server()
    print(f"Judging, llama-server: {server_seconds(program, file, default_threads(), work):.1f} s")


if __name__ == "__main__":
    main()
