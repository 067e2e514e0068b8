"""What the installed llama.cpp was built for. It runs in a worker: a wrong build can crash."""

import ctypes
import re
from typing import Any

import llama_cpp

from offline_eval.engine.llama.startup import ggml

# With its own memory, and integrated.
_GPU_KINDS = (1, 2)


class Build:
    def describe(self) -> dict[str, Any]:
        info = llama_cpp.llama_print_system_info().decode()
        return {
            "features": cpu_features(),
            "backends": [name for name in re.findall(r"(\w+) :", info) if name != "CPU"],
            "other_backends": [name for name in map(_name_of, _listed("reg")) if name != "CPU"],
            "gpus": gpus(),
        }


def cpu_features() -> list[str]:
    info = llama_cpp.llama_print_system_info().decode()
    return re.findall(r"(\w+) = 1", info.rpartition("CPU :")[2])


def gpus() -> list[str]:
    """The back end of each GPU that llama.cpp has found."""
    kind_of = ggml("ggml_backend_dev_type", ctypes.c_int, ctypes.c_void_p)
    backend_of = ggml("ggml_backend_dev_backend_reg", ctypes.c_void_p, ctypes.c_void_p)
    return [_name_of(backend_of(each)) for each in _listed("dev") if kind_of(each) in _GPU_KINDS]


def _listed(what: str) -> list[int]:
    count = ggml(f"ggml_backend_{what}_count", ctypes.c_size_t, library="ggml")
    get = ggml(f"ggml_backend_{what}_get", ctypes.c_void_p, ctypes.c_size_t, library="ggml")
    return list(map(get, range(count())))


def _name_of(backend: int) -> str:
    return str(ggml("ggml_backend_reg_name", ctypes.c_char_p, ctypes.c_void_p)(backend).decode())
