"""How a model is run, whatever the method."""

import functools
import importlib.util
import math
import os
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from offline_eval.engine.planner import Limits
from offline_eval.errors import InputError
from offline_eval.request import ModelInfo

# Raise this with any change that moves replies: it keys the journal and stands in signatures.
ENGINE_VERSION = 2
DEFAULT_CONTEXT = 8192
ALL_LAYERS = -1
_GPU_BACKENDS = ("cuda", "metal", "hip", "vulkan", "sycl")
_MOST_THREADS = 512  # ggml's own limit


@dataclass(frozen=True)
class EngineSettings:
    threads: int | None = None
    ctx_size: int | None = None
    gpu_layers: int = ALL_LAYERS
    cache: bool = True
    raw: bool = False

    def __post_init__(self) -> None:
        for option, value in (("`threads`", self.threads), ("`ctx_size`", self.ctx_size)):
            if value is not None and value < 1:
                raise InputError(f"{option} must be at least 1, not {value}.")
        if (self.threads or 0) > _MOST_THREADS:
            raise InputError(f"`threads` must be at most {_MOST_THREADS}, not {self.threads}.")

    def limits(self, model: ModelInfo) -> Limits:
        context = min(self.ctx_size or DEFAULT_CONTEXT, model.context_length)
        if model.recurrent:  # it holds about 50 MiB of state for each sequence
            return Limits(context, jobs=12, sequences=16)
        if self.gpu:  # there a wide batch costs hardly more than a narrow one
            return Limits(context, jobs=200, prompt_tokens=4096, cells=8192, sequences=256)
        return Limits(context, jobs=100)

    @property
    def gpu(self) -> str | None:
        return gpu_backend() if self.gpu_layers else None

    def signature(self) -> dict[str, str | int | None]:
        """Everything here that can move a reply. The thread count cannot."""
        return {
            "ctx": self.ctx_size,
            "ngl": None if self.gpu_layers == ALL_LAYERS else self.gpu_layers,
            **({"gpu": self.gpu} if self.gpu else {}),
            "chat": "raw" if self.raw else None,
            "engine": ENGINE_VERSION,
            "llama-cpp-python": _llama_version(),
        }


@functools.cache
def _llama_version() -> str:
    return version("llama-cpp-python")


@functools.cache
def gpu_backend() -> str | None:
    """Told by the installed libraries, so that a cached run need not load llama.cpp."""
    spec = importlib.util.find_spec("llama_cpp")
    own = Path(spec.origin).with_name("lib") if spec and spec.origin else Path()
    folder = Path(os.environ.get("LLAMA_CPP_LIB_PATH") or own)
    return next((name for name in _GPU_BACKENDS if any(folder.glob(f"*ggml-{name}*"))), None)


def default_threads() -> int:
    """One thread too many makes all the others wait, so take the tightest limit."""
    import psutil

    limits = [psutil.cpu_count(logical=False) or os.cpu_count(), _cgroup_cores()]
    if hasattr(os, "sched_getaffinity"):
        limits.append(len(os.sched_getaffinity(0)))
    return min((limit for limit in limits if limit), default=1)


def _cgroup_cores(root: Path = Path("/sys/fs/cgroup")) -> int | None:
    for names in (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]):
        try:
            quota, period = map(int, " ".join((root / name).read_text() for name in names).split())
        except (OSError, ValueError):  # the other cgroup version, or a quota of "max"
            continue
        if quota > 0:
            return max(1, math.floor(quota / period))
    return None
