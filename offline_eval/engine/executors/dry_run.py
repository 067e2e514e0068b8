"""An executor that counts the planned work and does none of it, to tell what a run would cost."""

import numpy as np

from offline_eval.engine.executors.local import OnTokens, Replies, Work
from offline_eval.engine.job import Candidates, Job, Predicting
from offline_eval.engine.planner import tokens_to_decode
from offline_eval.engine.process import ModelProcess
from offline_eval.request import (
    VECTORS_A_LAYER,
    Cost,
    Embed,
    Generate,
    Generation,
    Predict,
    Reply,
    Request,
    pack_states,
)

# What pruning leaves of the digits of 0 to 100, on average.
_PRUNED_TOKENS = 10
# A plan of several steps times each model once.
_rates: dict[object, tuple[float, float]] = {}


class DryRunExecutor:
    """It gives stand-in replies, so that rounds that depend on earlier ones are counted too."""

    decodes = False

    def __init__(self) -> None:
        self._prompt_tokens = self._reply_tokens = self._cells = self._outputs = 0
        # The tokens' worth of time that stopping at a hidden layer saves.
        self._spared = 0.0
        self._keys: set[bytes] = set()

    def prepare(self, process: ModelProcess, work: Work) -> None:
        jobs = [job for batch in work.batches for job in batch.jobs]
        room = sum(job.reply_length for job in jobs if not isinstance(job.task, Candidates))
        tokens = sum(tokens_to_decode(work.batches)) - room
        self._prompt_tokens += tokens
        if jobs[0].layers:
            self._spared += tokens * (1 - (max(jobs[0].layers) + 1) / process.info.layers)
        self._reply_tokens += sum(map(_reply_tokens, jobs))
        self._cells = max(self._cells, work.cells)
        if not jobs[0].layers:
            widest = max(sum(map(_outputs, batch.jobs)) for batch in work.batches)
            self._outputs = max(self._outputs, widest)

    def execute(self, process: ModelProcess, work: Work, on_tokens: OnTokens) -> Replies:
        for index, requests in enumerate(work.requests):
            self._keys |= requests.keys()
            yield (
                index,
                [_stand_in(request, key, process.info.width) for key, request in requests.items()],
            )

    def estimate(self, process: ModelProcess, reused: int) -> Cost:
        """Loads the weights for a few seconds to time them, unless nothing is left to decode."""
        seconds = 0.0
        if self._keys:
            key = process.info.sha256, process.settings
            prompt_rate, reply_rate = _rates[key] = _rates.get(key) or process.rates()
            process.close()
            seconds = (self._prompt_tokens - self._spared) / prompt_rate
            seconds += self._reply_tokens / reply_rate
        requests = len(self._keys) + reused
        return {
            "model": process.info.name,
            "requests": requests,
            "in_journal": reused / requests if requests else None,
            "prompt_tokens": self._prompt_tokens,
            "reply_tokens": self._reply_tokens,
            "memory": process.memory_needed(self._cells, self._outputs) if self._keys else 0,
            "seconds": round(seconds, 1),
        }


def _outputs(job: Job) -> int:
    if isinstance(job.task, Predicting):
        return len(job.prompt)
    return max(1, _reply_tokens(job)) if isinstance(job.task, Candidates) else 1


def _reply_tokens(job: Job) -> int:
    """The last token of a reply is read, and never decoded."""
    if not isinstance(job.task, Candidates):
        return max(0, job.reply_length - 1)
    spellings, open_ended, prune = job.task
    decoded = (
        each if more else each[:-1] for each, more in zip(spellings, open_ended, strict=True)
    )
    nodes = len({path[: end + 1] for path in decoded for end in range(len(path))})
    return min(nodes, _PRUNED_TOKENS) if prune and any(open_ended) else nodes


def _stand_in(request: Request, key: bytes, width: int) -> Reply:
    if isinstance(request, Predict):
        return ""
    if isinstance(request, Embed):
        return pack_states(np.zeros(VECTORS_A_LAYER * len(request.layers) * width))
    if isinstance(request, Generate):
        # Each begins in its own way, so that later prompts share no more than real ones do.
        words = [str(key[0]), *["word"] * (request.max_tokens // 2)]
        return Generation(request.usual_reply or " ".join(words))
    return [1 / len(request.candidates)] * len(request.candidates)
