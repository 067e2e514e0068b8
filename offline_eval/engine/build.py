"""Which build of llama.cpp is installed. What it says is kept, so a cached run need not load it."""

import contextlib
import functools
import hashlib
import importlib.util
import json
import os
import re
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

from offline_eval.errors import RunError
from offline_eval.storage import home, write_whole
from offline_eval.text.names import short_hash
from offline_eval.worker import Worker

FORMAT = 1
# llama.cpp's names for a back end, where ours differ.
_BACKEND_NAMES = {"rocm": "hip", "mtl": "metal"}
_COMPILER = re.compile(rb"(?:GCC: |clang version )[ -~]+")
# lean-build.cmake has GCC record this flag in the library.
_AMX_IS_MENDED = b"-fno-tree-dse"


class BuildName(NamedTuple):
    # Of what decides its arithmetic. Compiling the same source again does not change it.
    name: str
    # Of its files.
    files: str


@functools.cache
def gpu_backend() -> str | None:
    """A device can go between two runs, so a build that could use one is asked each time."""
    if not _description()["other_backends"]:
        return None
    with contextlib.suppress(RunError):
        for name in map(str.lower, describe_build()["gpus"]):
            return _BACKEND_NAMES.get(name, name)
    return None


@functools.cache
def build_name() -> BuildName:
    """The source's version, the instructions and the compiler all move a model's numbers."""
    features = build_features()
    compilers = sorted({each.decode() for each in _COMPILER.findall(_cpu_library())})
    if not (features and compilers):
        return BuildName(_files_hash(), _files_hash())
    kernels = "without AMX" if has_broken_amx(features) else ""
    return BuildName(short_hash(llama_version(), *features, *compilers, kernels), _files_hash())


def has_broken_amx(features: Sequence[str]) -> bool:
    """GCC can miscompile the AMX code, unless it has the flags that only our installer gives."""
    if "AMX_INT8" not in features:
        return False
    library = _cpu_library()
    return b"clang version" not in library and _AMX_IS_MENDED not in library


@functools.cache
def llama_version() -> str:
    return version("llama-cpp-python")


def describe_build() -> dict[str, Any]:
    with Worker("offline_eval.engine.llama.build:Build") as worker:
        return dict(worker.call("describe"))


def build_features() -> list[str]:
    """None are known of a build that does not start."""
    return list(_description()["features"])


def rebuild_command() -> str:
    """Through our own script, since a plain pip would leave out the compiler flags that we need."""
    wanted = f"llama-cpp-python=={llama_version()}"
    afresh = "--force-reinstall --no-deps --no-cache-dir"
    return f"python -m offline_eval.bundle.compile_llama install {afresh} {wanted}"


@functools.cache
def _description() -> dict[str, Any]:
    path = home() / "builds" / f"{_files_hash()}.json"
    with contextlib.suppress(OSError, ValueError, KeyError, TypeError):
        stored = json.loads(path.read_bytes())
        return {name: list(stored[name]) for name in ("features", "other_backends")}
    found: dict[str, Any] = {"features": [], "other_backends": []}
    with contextlib.suppress(RunError, OSError):  # a read-only home only costs time
        described = describe_build()
        found["features"] = described["backends"] + described["features"]
        found["other_backends"] = described["other_backends"]
        path.parent.mkdir(parents=True, exist_ok=True)
        write_whole(path, json.dumps({"format": FORMAT, **found}))
    return found


@functools.cache
def _files_hash() -> str:
    # A library stands under several names, with and without its version.
    libraries = {path.name.partition(".")[0]: path for path in sorted(_folder().glob("*"))}
    digest = hashlib.sha256()
    for path in filter(Path.is_file, libraries.values()):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:8]


def _cpu_library() -> bytes:
    paths = sorted(_folder().glob("*ggml-cpu*"))
    return paths[0].read_bytes() if paths else b""


def _folder() -> Path:
    spec = importlib.util.find_spec("llama_cpp")
    installed = Path(spec.origin).with_name("lib") if spec and spec.origin else Path("lib")
    return Path(os.environ.get("LLAMA_CPP_LIB_PATH") or installed)
