"""What the installed llama.cpp was built for. It runs in a worker: a wrong build can crash."""

import re
from typing import Any

import llama_cpp

import offline_eval.engine.llama.startup  # noqa: F401 (starts llama.cpp)


class Build:
    def describe(self) -> dict[str, Any]:
        info = llama_cpp.llama_print_system_info().decode()
        return {
            "features": re.findall(r"(\w+) = 1", info.rpartition("CPU :")[2]),
            "backends": [name for name in re.findall(r"(\w+) :", info) if name != "CPU"],
            "gpu": bool(llama_cpp.llama_supports_gpu_offload()),
        }
