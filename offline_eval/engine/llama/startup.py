"""Start llama.cpp, keep its recent errors for our messages, and fill in its settings."""

import ctypes
import functools
from collections import deque
from pathlib import Path
from typing import Any

import llama_cpp
from llama_cpp._ctypes_extensions import load_shared_library

from offline_eval.errors import RunError

_ERROR_LEVEL = 4
_recent_errors: deque[str] = deque(maxlen=3)


@llama_cpp.llama_log_callback  # type: ignore[untyped-decorator]
def keep_errors(level: int, text: bytes, _: object) -> None:
    if level == _ERROR_LEVEL:
        _recent_errors.append(text.decode(errors="replace").strip())


llama_cpp.llama_log_set(keep_errors, ctypes.c_void_p(0))
llama_cpp.llama_backend_init()


def ggml(name: str, result: Any, *arguments: Any, library: str = "ggml-base") -> Any:
    """A public function of ggml, which llama-cpp-python does not bind."""
    return ctypes.CFUNCTYPE(result, *arguments)((name, _library(library)))


@functools.cache
def _library(name: str) -> Any:
    return load_shared_library(name, Path(llama_cpp.llama_cpp._base_path))


def reason() -> str:
    return "; ".join(_recent_errors) or "it gave no reason"


def configure(parameters: Any, **values: object) -> Any:
    # ctypes would accept, and ignore, a field that a release has renamed.
    unknown = values.keys() - {name for name, *_ in parameters._fields_}
    if unknown:
        raise RunError(
            f"llama-cpp-python {llama_cpp.__version__} has no setting {min(unknown)}. "
            "Install the version that offline-eval asks for."
        )
    for name, value in values.items():
        setattr(parameters, name, value)
    return parameters
