"""How a model is run, whatever the method."""

import functools
import math
import os
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from offline_eval.errors import InputError

# Raise this with any change that moves replies: it keys the journal and stands in signatures.
ENGINE_VERSION = 1
DEFAULT_CONTEXT = 8192
ALL_LAYERS = -1


@dataclass(frozen=True)
class EngineSettings:
    threads: int | None = None
    ctx_size: int | None = None
    gpu_layers: int = ALL_LAYERS
    cache: bool = True
    raw: bool = False

    def __post_init__(self) -> None:
        for option, value in (("--threads", self.threads), ("--ctx-size", self.ctx_size)):
            if value is not None and value < 1:
                raise InputError(f"{option} must be at least 1, not {value}.")

    def signature(self) -> dict[str, object]:
        """Everything here that can move a reply. The thread count cannot."""
        return {
            "ctx": self.ctx_size,
            "ngl": None if self.gpu_layers == ALL_LAYERS else self.gpu_layers,
            "chat": "raw" if self.raw else None,
            "engine": ENGINE_VERSION,
            "llama-cpp-python": _llama_version(),
        }


@functools.cache
def _llama_version() -> str:
    return version("llama-cpp-python")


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
