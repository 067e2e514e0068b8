"""How much memory a model needs, and how much there is."""

import contextlib
import itertools
from pathlib import Path

from offline_eval.engine.cores import cgroup_folders
from offline_eval.values.request import ModelInfo

# The model's process and the parent, each with Python and its libraries.
_PROCESSES = 150_000_000
# llama.cpp holds a vocabulary twice, with its merges.
_BYTES_A_TOKEN = 650
_CALL_TOKENS = 512
_MOST_OUTPUTS = 128
_CGROUP_LIMITS = ("memory.max", "memory.limit_in_bytes")


class MemoryWarning(UserWarning):
    """Raised at once, and not with the result, which may never come."""


def memory_needed(model: ModelInfo, cells: int, sequences: int = 0, outputs: int = 1) -> int:
    """`outputs` is the number of rows of logits in the widest step."""
    projector = model.projector.path.stat().st_size if model.projector else 0
    cache = (cells + _CALL_TOKENS) * model.cell_bytes + sequences * model.state_bytes
    # Three activations of a layer are alive at once. Logits are computed, and then copied out.
    working = 4 * _CALL_TOKENS * (3 * model.feed_forward + 4 * model.width)
    # A layer's states are copied on their way in and out.
    working += 2 * sequences * model.state_bytes // max(1, model.layers)
    logits = 4 * min(outputs, _MOST_OUTPUTS) * model.vocabulary
    fixed = _PROCESSES + _BYTES_A_TOKEN * model.vocabulary
    return model.size + projector + cache + max(working, logits) + logits + fixed


def memory_available(root: Path = Path("/")) -> int:
    import psutil

    return min(int(psutil.virtual_memory().available), memory_installed(root))


def memory_installed(root: Path = Path("/")) -> int:
    import psutil

    limits = [int(psutil.virtual_memory().total)]
    for folder, name in itertools.product(cgroup_folders("memory", root), _CGROUP_LIMITS):
        with contextlib.suppress(OSError, ValueError):  # the other cgroup version, or "max"
            limits.append(int((folder / name).read_text()))
    return min(limits)
