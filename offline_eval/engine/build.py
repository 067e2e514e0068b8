"""Which build of llama.cpp is installed. Its files tell, so a cached run need not load it."""

import contextlib
import functools
import hashlib
import importlib.util
import json
import os
from pathlib import Path
from typing import Any

from offline_eval.errors import RunError
from offline_eval.storage import home, write_whole
from offline_eval.worker import Worker

FORMAT = 1
_GPU_BACKENDS = ("cuda", "metal", "hip", "vulkan", "sycl")


@functools.cache
def gpu_backend() -> str | None:
    return next((name for name in _GPU_BACKENDS if any(_folder().glob(f"*ggml-{name}*"))), None)


@functools.cache
def build_id() -> str:
    """The instructions and the compiler both move a model's numbers, and both show in the files."""
    # A library stands under several names, with and without its version.
    libraries = {path.name.partition(".")[0]: path for path in sorted(_folder().glob("*"))}
    digest = hashlib.sha256()
    for path in filter(Path.is_file, libraries.values()):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:8]


def describe_build() -> dict[str, Any]:
    with Worker("offline_eval.engine.llama.build:Build") as worker:
        return dict(worker.call("describe"))


def build_features() -> list[str]:
    """None are known of a build that does not start."""
    path = home() / "builds" / f"{build_id()}.json"
    with contextlib.suppress(OSError, ValueError, KeyError, TypeError):
        return list(json.loads(path.read_bytes())["features"])
    features: list[str] = []
    with contextlib.suppress(RunError, OSError):  # a read-only home only costs time
        described = describe_build()
        features = described["backends"] + described["features"]
        path.parent.mkdir(parents=True, exist_ok=True)
        write_whole(path, json.dumps({"format": FORMAT, "features": features}))
    return features


def rebuild_command() -> str:
    """Through our own script, since a plain pip would leave out the compiler flags that we need."""
    from importlib.metadata import version

    wanted = f"llama-cpp-python=={version('llama-cpp-python')}"
    afresh = "--force-reinstall --no-deps --no-cache-dir"
    return f"python -m offline_eval.bundle.compile_llama install {afresh} {wanted}"


def _folder() -> Path:
    spec = importlib.util.find_spec("llama_cpp")
    installed = Path(spec.origin).with_name("lib") if spec and spec.origin else Path("lib")
    return Path(os.environ.get("LLAMA_CPP_LIB_PATH") or installed)
