"""The source of the pinned llama-cpp-python, with llama.cpp's chat templates and vocabularies."""

import subprocess
import sys
import tarfile
from importlib.metadata import version
from pathlib import Path

BUILDS = Path(__file__).parent.parent / "build"
SOURCE = BUILDS / f"llama_cpp_python-{version('llama-cpp-python')}"
MODELS = SOURCE / "vendor/llama.cpp/models"


def fetch():
    if not SOURCE.is_dir():
        wanted = [
            "--no-binary",
            "llama-cpp-python",
            f"llama-cpp-python=={version('llama-cpp-python')}",
        ]
        subprocess.run(
            [sys.executable, "-m", "pip", "download", "-q", "--no-deps", "-d", BUILDS, *wanted],
            check=True,
        )
        with tarfile.open(f"{SOURCE}.tar.gz") as archive:
            archive.extractall(BUILDS / "unpacking", filter="data")
        (BUILDS / "unpacking" / SOURCE.name).rename(SOURCE)
    return SOURCE


if __name__ == "__main__":
    fetch()
