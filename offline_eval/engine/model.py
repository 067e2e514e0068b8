"""A GGUF model: the journal first, then the planner, and then its executor."""

import array
import dataclasses
import functools
import hashlib
import json
import operator
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from offline_eval.engine.executors.local import Executor, Work
from offline_eval.engine.job import Batch, Job
from offline_eval.engine.journal import Journal
from offline_eval.engine.planner import cells_needed, plan, tokens_to_decode
from offline_eval.engine.process import ModelProcess
from offline_eval.errors import InputError
from offline_eval.text.thinking import opener_of
from offline_eval.values.options import Progress
from offline_eval.values.request import (
    Embed,
    Generate,
    Generation,
    Message,
    Predict,
    Probabilities,
    Reply,
    Request,
    States,
    Weigh,
    asked_plainly,
    unpack_states,
)

_TRIAL_TOKENS = 8


@dataclass
class Usage:
    tokens_decoded: int = 0
    reused: int = 0
    # In the decoder alone, with the weights loaded.
    seconds: float = 0.0
    # Whether any reply, fresh or reused, is of the tiled kernel.
    tiled: bool = False
    # Whether a reply that would have been started for it was not.
    plainly: bool = False


class GgufModel:
    def __init__(
        self,
        process: ModelProcess,
        journal: Journal,
        executor: Executor,
        progress: Progress | None = None,
    ) -> None:
        info = process.info
        settings = process.settings
        self.info = info
        self.usage = Usage()
        self._journal = journal
        self._executor = executor
        self._progress = progress or (lambda *_: None)
        self.process = process
        self._limits = settings.limits(info)
        self._decoded: set[bytes] = set()
        projector = [info.projector.sha256] if info.projector else []
        build = executor.build()
        self.build = build.name
        # What a key starts with: for this build's own name first, and then for its aliases.
        self._key_bases = []
        for name in (self.build, *journal.aliases(*build)):
            named = [{"build": name}] if name else []
            parts = [info.sha256, settings.signature([info]), *projector, *named]
            self._key_bases.append(json.dumps(parts))

    def generate(self, requests: Sequence[Generate], step: str) -> list[Generation]:
        return self._answer(requests, step, lambda reply: Generation(*reply))

    def weigh(self, requests: Sequence[Weigh], step: str) -> list[Probabilities]:
        # An array takes a quarter of a list's memory.
        return self._answer(requests, step, functools.partial(array.array, "d"))

    def embed(
        self, requests: Sequence[Embed], step: str, reduce: Callable[[States], Any]
    ) -> list[Any]:
        return self._answer(requests, step, lambda reply: reduce(unpack_states(reply)))

    def predict(self, requests: Sequence[Predict], step: str) -> list[str]:
        return self._answer(requests, step, str)

    def check(self, requests: Sequence[Request]) -> None:
        distinct = {self._key(request): request for request in map(self._as_run, requests)}
        # A key covers the context's size, so what has been answered is known to fit.
        answered = self._stored(distinct, bool)
        if unanswered := [request for key, request in distinct.items() if key not in answered]:
            self._tokenize(unanswered)

    def thinks(self, request: Request) -> bool:
        trial = Generate(request.messages, _TRIAL_TOKENS, name=request.name, clip=request.clip)
        return opener_of(self.generate([trial], "looking for thinking")[0].text) is not None

    def close(self) -> None:
        self.process.release()

    def _answer(
        self, requests: Sequence[Request], step: str, convert: Callable[[Any], Any]
    ) -> list[Any]:
        requests = list(map(self._as_run, requests))
        keys = list(map(self._key, requests))
        distinct: dict[bytes, Request] = {}
        for key, request in zip(keys, requests, strict=True):
            distinct.setdefault(key, request)
        if requests and self.process.loading_for(requests[0]).tiled:
            self.usage.tiled = True
        replies = self._stored(distinct, convert)
        self.usage.reused += len(replies.keys() - self._decoded)
        if len(replies) < len(distinct):
            work = self._plan(distinct, replies)
            doing = step if self._executor.decodes else "planning"
            for key, reply in self._complete(work, f"{self.info.name}: {doing}"):
                replies[key] = convert(reply)
                self._decoded.add(key)
        return [replies[key] for key in keys]

    def _as_run(self, request: Request) -> Request:
        if self.info.plainly and isinstance(request, Generate) and request.reply_start:
            self.usage.plainly = True
            request = asked_plainly(request)
        if not self.info.system or not request.messages or request.messages[0].role == "system":
            return request
        messages = (Message("system", self.info.system), *request.messages)
        return dataclasses.replace(request, messages=messages)

    def _stored(
        self, requests: dict[bytes, Request], convert: Callable[[Any], Any]
    ) -> dict[bytes, Any]:
        replies = self._journal.lookup(requests, convert)
        for base in self._key_bases[1:]:
            keys = {self._key(requests[key], base): key for key in requests if key not in replies}
            for alias, reply in self._journal.lookup(keys, convert).items():
                replies[keys[alias]] = reply
        return replies

    def _plan(self, requests: dict[bytes, Request], known: dict[bytes, Any]) -> Work:
        keys = list(requests)
        ordered = list(requests.values())
        loading = self.process.loading_for(ordered[0])
        jobs = self._tokenize(ordered)
        if self.process.settle_thinking(loading):
            jobs = self._tokenize(ordered)
        # Plan over all requests and only then skip, so that a resumed run has the same batches.
        planned = plan(jobs, self._limits)
        if loading.tiled and len(planned) == 1 and not jobs[0].clip:
            # No later batch needs its trunk, so keep what a loaded model's next call will share.
            trunk = min(planned[0].trunk, self.process.opening(ordered[0], jobs[0]))
            planned = [planned[0]._replace(trunk=trunk)]
        batches = []
        batch_requests = []
        for trunk, members in planned:
            if missing := [index for index in members if keys[index] not in known]:
                batches.append(Batch(trunk, tuple(jobs[index] for index in missing), loading))
                batch_requests.append({keys[index]: ordered[index] for index in missing})
        return Work(batches, batch_requests, max(cells_needed(batch.jobs) for batch in batches))

    def _complete(self, work: Work, step: str) -> Iterator[tuple[bytes, Reply]]:
        self._executor.prepare(self.process, work)
        meter = Meter(step, _expected_tokens(work), self._progress)
        started = time.perf_counter()
        for index, replies in self._executor.execute(self.process, work, meter.add):
            fresh = dict(zip(work.requests[index], replies, strict=True))
            if self._executor.decodes:
                self._journal.commit(fresh)
            meter.finish(index)
            yield from fresh.items()
        self.usage.tokens_decoded += meter.tokens
        self.usage.seconds += time.perf_counter() - started

    def _tokenize(self, requests: Sequence[Request]) -> list[Job]:
        jobs = self.process.tokenize(requests)
        lengths = [len(job.prompt) + job.reply_length for job in jobs]
        too_long = [index for index, length in enumerate(lengths) if length > self._limits.context]
        if too_long:
            raise InputError(self._too_long((requests[i].name for i in too_long), max(lengths)))
        return jobs

    def _too_long(self, names: Iterable[str], longest: int) -> str:
        first, *others = dict.fromkeys(names)
        more = f" (and {len(others)} more)" if others else ""
        most = self.info.context_length
        if longest <= most:
            way_out = f"Pass `ctx_size={longest}`, or shorten the text."
        else:
            way_out = f"Shorten or split the text: the model reads at most {most}."
        return (
            f"The prompt for {first}{more} does not fit: with its reply it takes up to {longest} "
            f"tokens, and the context of {self.info.name} holds {self._limits.context}. {way_out}"
        )

    def _key(self, request: Request, base: str | None = None) -> bytes:
        # The model's hash covers its chat template, so the messages settle the rendered prompt.
        fields = {
            field.name: getattr(request, field.name)
            for field in dataclasses.fields(request)
            if field.compare and getattr(request, field.name) != field.default
        }
        if request.clip:
            fields["clip"] = request.clip.sha256
        if isinstance(request, Embed) and request.probe:
            fields["probe"] = request.probe.name
        if self.process.loading_for(request).tiled:
            fields["kernel"] = "tiled"
        text = (base or self._key_bases[0]) + json.dumps(fields)
        return hashlib.sha256(text.encode()).digest()


def _expected_tokens(work: Work) -> list[int]:
    """By batch. A reply of a known usual length leaves the rest of its room unused."""
    unused = [
        sum(
            max(0, each.max_tokens - each.usual_tokens)
            for each in requests.values()
            if isinstance(each, Generate) and each.usual_tokens
        )
        for requests in work.requests
    ]
    return list(map(operator.sub, tokens_to_decode(work.batches), unused))


class Meter:
    """Progress in planned tokens. A batch may decode more or fewer than were planned."""

    def __init__(self, step: str, costs: list[int], report: Progress) -> None:
        self.tokens = 0
        self._left = list(costs)
        self._total = sum(costs)
        self._done = 0
        self._report = functools.partial(report, step)
        self._report(0, self._total)

    def add(self, index: int, tokens: int) -> None:
        self.tokens += tokens
        self._advance(index, min(tokens, self._left[index] - 1))

    def finish(self, index: int) -> None:
        self._advance(index, self._left[index])

    def _advance(self, index: int, tokens: int) -> None:
        self._left[index] -= tokens
        self._done += tokens
        self._report(self._done, self._total)
