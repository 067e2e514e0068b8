"""One file's judging, sampling and translating, against an earlier release and llama-server.

python -m benchmarks.prompted DATA FILE RELEASE'S-CHECKOUT [LLAMA-SERVER]
"""

import sys
import tempfile
from pathlib import Path

from benchmarks import workloads
from benchmarks.memory import watched
from benchmarks.server import built_server, server_seconds
from offline_eval.engine.cores import default_threads

SEGMENTS = 6
SAMPLING = ["dispersion", "--question", workloads.SAMPLED, "-n", 16, "--max-tokens", 12]
EXAMPLES = Path(__file__).absolute().parents[1] / "offline_eval/examples"
TRANSLATING = ["translate", "-s", EXAMPLES / "source.de", "-l", "de-en"]


def against_release(title: str, arguments: list[object], file: Path, checkout: Path) -> None:
    for who, code in {"ours": None, "the earlier release": checkout}.items():
        with tempfile.TemporaryDirectory() as folder:
            output = ["--out-dir", folder] if arguments[0] == "translate" else []
            seconds, _ = watched([*arguments, *output, "-m", file, "--no-cache"], code)
        print(f"{title}, {who}: {seconds:.1f} s", flush=True)


def main() -> None:
    data, file, checkout, *server = map(Path, sys.argv[1:])
    work = workloads.gemba(data, "meaning", SEGMENTS)
    against_release("Judging", work.arguments, file, checkout)
    against_release("Sampling", SAMPLING, file, checkout)
    against_release("Translating", TRANSLATING, file, checkout)
    program = server[0] if server else built_server()
    print(f"Judging, llama-server: {server_seconds(program, file, default_threads(), work):.1f} s")


if __name__ == "__main__":
    main()
