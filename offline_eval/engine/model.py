"""A GGUF model on this machine: journal first, then the planner and the worker."""

import dataclasses
import hashlib
import json
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from offline_eval.engine.job import Batch, Job
from offline_eval.engine.journal import Journal
from offline_eval.engine.planner import Limits, cells_needed, plan, tokens_to_decode
from offline_eval.engine.settings import DEFAULT_CONTEXT, EngineSettings
from offline_eval.errors import InputError
from offline_eval.request import Generate, Generation, ModelInfo, Probabilities, Request, Weigh
from offline_eval.worker import Worker

# Called with the name of the step, the work done and the work in all.
Progress = Callable[[str, float, float], None]

_SEQUENCES, _JOBS = 128, 100
# Recurrent and hybrid models hold about 50 MiB of state for each sequence.
_RECURRENT_SEQUENCES, _RECURRENT_JOBS = 16, 12


@dataclass
class Usage:
    tokens_decoded: int = 0
    reused: int = 0
    # In the decoder alone, with the weights loaded.
    seconds: float = 0.0


class LocalModel:
    def __init__(
        self,
        info: ModelInfo,
        settings: EngineSettings,
        journal: Journal,
        progress: Progress | None = None,
    ) -> None:
        self.info = info
        self.usage = Usage()
        self._settings = settings
        self._journal = journal
        self._progress = progress or (lambda *_: None)
        self._worker: Worker | None = None
        self._decoded: set[bytes] = set()
        projector = [info.projector.sha256] if info.projector else []
        self._key_base = json.dumps([info.sha256, settings.signature(), *projector])
        self._sequences = _RECURRENT_SEQUENCES if info.recurrent else _SEQUENCES
        self._limits = Limits(
            context=min(settings.ctx_size or DEFAULT_CONTEXT, info.context_length),
            jobs=_RECURRENT_JOBS if info.recurrent else _JOBS,
        )

    def generate(self, requests: Sequence[Generate], step: str) -> list[Generation]:
        return [Generation(*reply) for reply in self._answer(requests, step)]

    def weigh(self, requests: Sequence[Weigh], step: str) -> list[Probabilities]:
        return self._answer(requests, step)

    def check(self, requests: Sequence[Request]) -> None:
        distinct = {self._key(request): request for request in requests}
        known = self._journal.lookup(distinct)
        if len(known) < len(distinct):
            self._tokenize(list(distinct.values()))

    def close(self) -> None:
        if self._worker:
            self._worker.close()
            self._worker = None

    def _answer(self, requests: Sequence[Request], step: str) -> list[Any]:
        keys = [self._key(request) for request in requests]
        distinct: dict[bytes, Request] = {}
        for key, request in zip(keys, requests, strict=True):
            distinct.setdefault(key, request)
        replies = self._journal.lookup(distinct)
        self.usage.reused += len(replies.keys() - self._decoded)
        if len(replies) < len(distinct):
            self._decode_missing(distinct, replies, f"{self.info.name}: {step}")
        return [replies[key] for key in keys]

    def _decode_missing(
        self, requests: dict[bytes, Request], replies: dict[bytes, Any], step: str
    ) -> None:
        # Plan over all requests and only then skip, so that a resumed run has the same batches.
        keys = list(requests)
        jobs = self._tokenize(list(requests.values()))
        work = []
        for trunk, members in plan(jobs, self._limits):
            if missing := [index for index in members if keys[index] not in replies]:
                batch = Batch(trunk, tuple(jobs[index] for index in missing))
                work.append(([keys[index] for index in missing], batch, cells_needed(batch.jobs)))
        cells = max(needed for _, _, needed in work)
        costs = tokens_to_decode([batch for _, batch, _ in work])
        meter = _Meter(step, sum(costs), self._progress)
        self._call("load")
        started = time.perf_counter()
        for (batch_keys, batch, _), cost in zip(work, costs, strict=True):
            meter.ceiling += cost
            answers = self._call("decode", batch, cells, self._sequences, on_progress=meter.add)
            fresh = dict(zip(batch_keys, answers, strict=True))
            self._journal.commit(fresh)
            replies.update(fresh)
            self._decoded.update(fresh)
            meter.reach_ceiling()
        self.usage.tokens_decoded += meter.tokens
        self.usage.seconds += time.perf_counter() - started

    def _tokenize(self, requests: Sequence[Request]) -> list[Job]:
        jobs: list[Job] = self._call("tokenize", requests)
        lengths = [len(job.prompt) + job.reply_length for job in jobs]
        too_long = [index for index, length in enumerate(lengths) if length > self._limits.context]
        if too_long:
            raise InputError(self._too_long((requests[i].name for i in too_long), max(lengths)))
        return jobs

    def _too_long(self, names: Iterable[str], longest: int) -> str:
        first, *others = dict.fromkeys(names)
        more = f" (and {len(others)} more)" if others else ""
        way_out = (
            f"Pass --ctx-size {longest}, or shorten the text."
            if longest <= self.info.context_length
            else f"Shorten or split the text: the model reads at most {self.info.context_length}."
        )
        return (
            f"The prompt for {first}{more} does not fit: with its reply it takes up to {longest} "
            f"tokens, and the context of {self.info.name} holds {self._limits.context}. {way_out}"
        )

    def _call(self, method: str, *arguments: object, **options: Any) -> Any:
        if self._worker is None:
            service = "offline_eval.engine.service:ModelService"
            self._worker = Worker(service, self.info, self._settings)
        try:
            return self._worker.call(method, *arguments, **options)
        except BaseException:
            self._worker = None  # a failed call ends its worker
            raise

    def _key(self, request: Request) -> bytes:
        # The model's hash covers its chat template, so the messages settle the rendered prompt.
        fields = {
            field.name: getattr(request, field.name)
            for field in dataclasses.fields(request)
            if field.compare and getattr(request, field.name) != field.default
        }
        if request.clip:
            fields["clip"] = request.clip.sha256
        return hashlib.sha256((self._key_base + json.dumps(fields)).encode()).digest()


@dataclass
class _Meter:
    """Progress in tokens. A batch may decode more or fewer than planned, hence the ceiling."""

    step: str
    total: int
    report: Progress
    ceiling: int = 0
    done: int = 0
    tokens: int = 0

    def __post_init__(self) -> None:
        self.report(self.step, 0, self.total)

    def add(self, tokens: int) -> None:
        self.tokens += tokens
        self.done = min(self.done + tokens, self.ceiling - 1)
        self.report(self.step, self.done, self.total)

    def reach_ceiling(self) -> None:
        self.done = self.ceiling
        self.report(self.step, self.done, self.total)
