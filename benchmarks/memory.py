"""The estimate of `--dry-run` against the measured peak of the command and its worker."""

import contextlib
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from unittest import mock

import psutil

from tests.tiny_models import write_model

COMMAND = [sys.executable, "-P", "-m", "offline_eval"]


def watched(arguments: Sequence[object], checkout: Path | None = None) -> tuple[float, int]:
    """Seconds, and the most memory that its processes held together. `checkout` is other code."""
    started = time.perf_counter()
    peak = 0
    process = psutil.Popen(
        [*COMMAND, *map(str, arguments)],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env=os.environ | ({"PYTHONPATH": str(checkout)} if checkout else {}),
    )
    while process.poll() is None:
        with contextlib.suppress(psutil.Error):
            peak = max(peak, sum(p.memory_info().rss for p in [process, *process.children()]))
        time.sleep(0.05)
    if process.returncode:
        raise RuntimeError(f"{arguments[0]} failed")
    return time.perf_counter() - started, peak


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        # Jamba's inner size must be twice its width.
        with mock.patch("tests.tiny_models.WIDTH", 2048):
            hybrid = write_model(folder / "h.gguf", "jamba", state=(4096, 3072))
        with mock.patch.multiple("tests.tiny_models", WIDTH=512, LAYERS=16):
            recurrent = write_model(folder / "r.gguf", "mamba", state=(1024, 768))
        models = {
            "hybrid, 50 MB of state": hybrid,
            "recurrent, 16 layers": recurrent,
            "262,000 tokens": write_model(folder / "v.gguf", "gemma3", words=262_000),
        } | {each: each for each in sys.argv[1:]}
        for title, model in models.items():
            arguments = ["dispersion", "-m", str(model), "--topic", "art", "--max-tokens", "4"]
            planned = subprocess.run(
                [*COMMAND, *arguments, "--no-cache", "--dry-run", "--json"],
                check=True,
                capture_output=True,
            )
            estimate = json.loads(planned.stdout)["summary"][0]["memory"]
            _, peak = watched([*arguments, "--no-cache"])
            print(
                f"{title:<24} estimate {estimate / 1e6:5.0f} MB, "
                f"peak {peak / 1e6:5.0f} MB: {estimate / peak - 1:+.0%}"
            )


if __name__ == "__main__":
    main()
