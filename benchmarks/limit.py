"""The least time that a job can take: its distinct tokens, at llama.cpp's best rate."""

import contextlib
import time

from benchmarks.workloads import Workload
from offline_eval.engine.cores import FreeCores
from offline_eval.engine.llama.backend import STEP_TOKENS, Run
from offline_eval.engine.llama.bindings import LlamaBackend
from offline_eval.engine.planner import cells_needed
from offline_eval.engine.process import ModelProcess
from offline_eval.engine.settings import EngineSettings
from offline_eval.values.request import ModelInfo


def best_rate(model: ModelInfo, threads: int) -> float:
    """Tokens a second for one batch into an empty cache, as llama-bench takes it."""
    backend = LlamaBackend(model.path, FreeCores(threads), gpu_layers=0)
    backend.reserve(STEP_TOKENS, 1)
    rates = []
    for size in (16, 64, 128, 256):
        backend.clear()
        started = time.perf_counter()
        backend.decode([Run(0, 0, tuple(range(size)), 1)])
        rates.append(size / (time.perf_counter() - started))
    backend.close()
    return max(rates)


def distinct_tokens(model: ModelInfo, work: Workload, decoded: int) -> int:
    """The prompts' tree alone, with none of the tokens that weighing the answers takes."""
    if work.sampling["temperature"]:  # what is drawn is known only once it has been decoded
        return decoded
    with contextlib.closing(ModelProcess(model, EngineSettings())) as process:
        jobs = process.tokenize(work.requests)
    return cells_needed(jobs)
