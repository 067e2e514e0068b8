"""What runs on a Dask worker: find the model, check it, and keep it loaded between batches.

A fault is returned and never raised, since Dask would log a failed task with its text.
"""

import contextlib
import hashlib
import threading
from collections.abc import Callable
from typing import NamedTuple

from offline_eval.engine.build import build_name
from offline_eval.engine.job import Batch
from offline_eval.engine.process import ModelProcess
from offline_eval.engine.settings import EngineSettings
from offline_eval.errors import OfflineEvalError, RunError, describe_fault
from offline_eval.values.request import Clip, ModelInfo, Reply

# Gives a model's facts with the paths that it has on the machine where this is called.
Locate = Callable[[ModelInfo], ModelInfo]


class Order(NamedTuple):
    model: ModelInfo
    settings: EngineSettings
    engine: str
    locate: Locate
    # Those of the workers that were there when the run began.
    builds: tuple[str, ...]


# A Dask worker with several threads still holds one model, which uses all cores.
_turn = threading.Lock()
_loaded: dict[Order, ModelProcess] = {}


def engine() -> str:
    parts = EngineSettings().signature()
    return f"engine {parts['engine']} with llama-cpp-python {parts['llama-cpp-python']}"


def check(order: Order) -> str | None:
    try:
        _located(order)
    except OfflineEvalError as error:
        return str(error)
    return None


def decode(order: Order, batch: Batch, cells: int) -> tuple[list[Reply], int] | str:
    """The replies with the number of tokens decoded, or what went wrong."""
    try:
        with _turn:
            if order not in _loaded:
                while _loaded:
                    _loaded.popitem()[1].close()
                _loaded[order] = ModelProcess(_located(order), order.settings)
            if batch.jobs[0].clip:
                _check_clip(batch.jobs[0].clip)
            with contextlib.suppress(RunError):  # a process that crashed gets one more try
                return _counted(_loaded[order], batch, cells)
            return _counted(_loaded[order], batch, cells)
    except Exception as error:
        return str(error) if isinstance(error, OfflineEvalError) else describe_fault(error)


def _counted(process: ModelProcess, batch: Batch, cells: int) -> tuple[list[Reply], int]:
    steps: list[int] = []
    return process.decode(batch, cells, steps.append), sum(steps)


def _located(order: Order) -> ModelInfo:
    if order.engine != engine():
        raise RunError(f"it has {engine()}, and the client {order.engine}. Install the same there.")
    if build_name().name not in order.builds:
        raise RunError("it joined late, with another build of llama.cpp. Stop it, or start anew.")
    return order.locate(order.model)


def _check_clip(clip: Clip) -> None:
    with contextlib.suppress(OSError), clip.path.open("rb") as file:
        if hashlib.file_digest(file, "sha256").hexdigest() == clip.sha256:
            return
    raise RunError(f"{clip.path} is missing there, or differs. Copy the clips to the same path.")
