"""Have pip compile llama-cpp-python, without the parts that we never load, and show how far it is.

Usage: python compile_llama.py PIP-ARGUMENTS. It needs only the standard library.
"""

import os
import re
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Sequence
from pathlib import Path

_STEP = re.compile(r"\s*\[(\d+)/(\d+)\] ")
_LINES_KEPT = 25
_STEPS_A_LINE = 5


def run_pip(
    arguments: Sequence[str], cmake_arguments: str, say: Callable[[str], None]
) -> str | None:
    """None, or pip's last words if it fails."""
    lean = Path(__file__).absolute().with_name("lean-build.cmake").as_posix()
    variables = {
        "CMAKE_ARGS": cmake_arguments,
        "SKBUILD_CMAKE_DEFINE": f"CMAKE_PROJECT_INCLUDE={lean}",
    }
    command = [sys.executable, "-m", "pip", *arguments, "--disable-pip-version-check", "--verbose"]
    last: deque[str] = deque(maxlen=_LINES_KEPT)
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
        env=os.environ | variables,
    ) as pip:
        for line in pip.stdout or []:
            last.append(line[:300].rstrip())
            if (step := _STEP.match(line)) and int(step[1]) % _STEPS_A_LINE == 0:
                say(f"Compiling llama.cpp: step {step[1]} of {step[2]}")
    return "\n".join(last) if pip.returncode else None


def _say(text: str) -> None:
    sys.stderr.write(f"{text}\n")


if __name__ == "__main__":
    sys.exit(run_pip(sys.argv[1:], os.environ.get("CMAKE_ARGS", ""), _say))
