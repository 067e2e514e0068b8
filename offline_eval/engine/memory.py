"""How much memory a model needs, and how much there is."""

import contextlib
from pathlib import Path

from offline_eval.request import ModelInfo

# llama.cpp's working buffers and the rows of logits, and two Python processes.
_OVERHEAD = 300_000_000
_CGROUP_LIMITS = ("memory.max", "memory/memory.limit_in_bytes")


class MemoryWarning(UserWarning):
    """Raised at once, and not with the result, which may never come."""


def memory_needed(model: ModelInfo, cells: int) -> int:
    projector = model.projector.path.stat().st_size if model.projector else 0
    return model.size + projector + cells * model.cell_bytes + _OVERHEAD


def memory_available(cgroup: Path = Path("/sys/fs/cgroup")) -> int:
    import psutil

    limits = [int(psutil.virtual_memory().available)]
    for name in _CGROUP_LIMITS:
        with contextlib.suppress(OSError, ValueError):  # the other cgroup version, or "max"
            limits.append(int((cgroup / name).read_text()))
    return min(limits)
