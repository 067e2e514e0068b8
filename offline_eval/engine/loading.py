"""How a model's weights are loaded for a job.

It is a rule and never a trial: the kernel moves the numbers, and a run must repeat.
"""

import dataclasses
import functools
import platform
from typing import NamedTuple

from offline_eval.engine.cores import cpu_flags
from offline_eval.values.request import Embed, Generate, ModelInfo, Request

# llama.cpp repacks these for an x86 CPU. Of them, only Q4_K also has a tiled kernel.
REPACKED_TYPES = ("Q4_0", "Q4_K", "IQ4_NL", "Q2_K", "MXFP4")
# In these, what a layer computes does not depend on how many layers follow it.
_SEPARABLE = ("llama", "smollm3", "granite", "qwen2", "qwen3", "qwen3moe")


class Loading(NamedTuple):
    # Not repacked, so that prompts reach llama.cpp's tiled matrix product.
    tiled: bool = False
    # Only this many of the first layers. None means all.
    layers: int | None = None


def loading_for(request: Request, model: ModelInfo, on_gpu: bool) -> Loading:
    writes = isinstance(request, Generate)
    tiled = not writes and not on_gpu and _is_mostly_q4_k(model) and cpu_gains_from_tiles()
    if not isinstance(request, Embed):
        return Loading(tiled)
    # One more than is read: a model's last layer skips the tokens that want no logits.
    needed = max(request.layers) + 2
    if model.architecture in _SEPARABLE and model.parts == 1 and needed < model.layers:
        return Loading(tiled, needed)
    return Loading(tiled)


def loaded_part(model: ModelInfo, loading: Loading) -> ModelInfo:
    """The model's sizes, less the layers that stay on the disk."""
    if loading.layers is None:
        return model
    share = loading.layers / model.layers
    return dataclasses.replace(
        model,
        size=model.size - round(model.layer_bytes * (1 - share)),
        cell_bytes=round(model.cell_bytes * share),
        layers=loading.layers,
    )


@functools.cache
def cpu_gains_from_tiles() -> bool:
    """Arm has no tiled kernel."""
    if platform.machine().lower() not in ("x86_64", "amd64"):
        return False
    flags = cpu_flags()
    return flags is None or "avx2" in flags


def _is_mostly_q4_k(model: ModelInfo) -> bool:
    repacked = [kind for kind in model.weight_types if kind in REPACKED_TYPES]
    return repacked[:1] == ["Q4_K"]
