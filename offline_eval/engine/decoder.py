"""Decode a batch: each shared prefix once, then the candidates and the samples side by side."""

import functools
import heapq
import itertools
from collections import defaultdict
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass, field

from offline_eval.engine.backend import (
    STEP_OUTPUTS,
    STEP_TOKENS,
    Backend,
    Logits,
    ReplyVocabulary,
    Run,
)
from offline_eval.engine.job import AUDIO, Batch, Sampling, Tokens, shared_length
from offline_eval.engine.sampling import Distribution, Sample
from offline_eval.engine.weighing import Weighing
from offline_eval.request import Clip, Reply

_TRUNK_SEQUENCE = 0

# Each step yields the number of tokens that it decoded.
Steps = Iterator[int]
Reader = Callable[[int, Logits], None]
Rider = tuple[Tokens, Sample | Weighing]


@dataclass
class _Tip:
    """A sequence, with the samples and weighings that have reached its end."""

    sequence: int
    position: int
    samples: list[Sample] = field(default_factory=list)
    weighings: list[Weighing] = field(default_factory=list)
    next_tokens: dict[int, list[Sample]] = field(default_factory=dict)

    def read(self, _: int, logits: Logits) -> None:
        for weighing in self.weighings:
            weighing.read((), logits)
        distribution = functools.cache(functools.partial(Distribution, logits))
        for sample in self.samples:
            token = sample.advance(logits, distribution(sample.temperature))
            if token is not None:
                self.next_tokens.setdefault(token, []).append(sample)


class Decoder:
    """Needs a sequence for each job of a batch, one for the trunk, and at least one to spare."""

    def __init__(self, backend: Backend, vocabulary: ReplyVocabulary) -> None:
        self._backend = backend
        self._vocabulary = vocabulary
        self._trunk: tuple[Tokens, Clip | None] | None = None
        self._free = list(range(_TRUNK_SEQUENCE + 1, backend.sequences))

    def decode(self, batch: Batch) -> Generator[int, None, list[Reply]]:
        riders: list[Rider] = [
            (job.prompt, Sample(job.task, self._vocabulary))
            if isinstance(job.task, Sampling)
            else (job.prompt, Weighing(job.task, self._vocabulary))
            for job in batch.jobs
        ]
        tips: list[_Tip] = []
        yield from self._decode_trunk(batch.jobs[0].prompt[: batch.trunk], batch.jobs[0].clip)
        yield from self._decode_prompts(riders, batch.trunk, tips)
        yield from self._decode_candidates(tips)
        yield from self._decode_samples(tips)
        return [rider.reply() for _, rider in riders]

    def _decode_trunk(self, trunk: Tokens, clip: Clip | None) -> Steps:
        # Decoded alone and never extended, a kept trunk is the very state that a new one gives.
        if (trunk, clip) == self._trunk:
            return
        self._backend.clear()
        position = 0
        for audio, part in itertools.groupby(trunk, AUDIO.__eq__):
            tokens = tuple(part)
            if audio and clip:
                self._backend.hear(clip, _TRUNK_SEQUENCE, position)
                yield len(tokens)
            else:
                yield from self._step([(Run(_TRUNK_SEQUENCE, position, tokens, 0), None)])
            position += len(tokens)
        self._trunk = trunk, clip

    def _decode_prompts(self, riders: list[Rider], trunk: int, tips: list[_Tip]) -> Steps:
        """Walk the prompts' tree one level at a time, and leave a tip where each prompt ends."""
        level = [(_Tip(self._fork(_TRUNK_SEQUENCE), trunk), riders)]
        while level:
            runs: list[tuple[Run, Reader | None]] = []
            next_level = []
            for parent, group in level:
                branches = _branches(group, parent.position)
                waiting = bool(parent.samples or parent.weighings)
                sequences = self._split(parent.sequence, len(branches) + waiting)[waiting:]
                for sequence, branch in zip(sequences, branches, strict=True):
                    tokens = _common_prompt(branch)
                    ended = [rider for prompt, rider in branch if len(prompt) == len(tokens)]
                    tip = _Tip(sequence, len(tokens))
                    tip.samples = [rider for rider in ended if isinstance(rider, Sample)]
                    tip.weighings = [rider for rider in ended if isinstance(rider, Weighing)]
                    run = Run(sequence, parent.position, tokens[parent.position :], bool(ended))
                    runs.append((run, tip.read))
                    if ended:
                        tips.append(tip)
                    if len(ended) < len(branch):
                        next_level.append((tip, branch))
            yield from self._step(runs)
            level = next_level

    def _decode_candidates(self, tips: list[_Tip]) -> Steps:
        """A probe borrows a sequence for one step, so a single spare one is enough to finish."""
        while probes := [
            (tip, weighing, path, outputs)
            for tip in tips
            for weighing in tip.weighings
            for path, outputs in weighing.probes()
        ]:
            while probes:
                lengths = itertools.accumulate(len(probe[2]) for probe in probes[: len(self._free)])
                count = max(1, sum(length <= STEP_TOKENS for length in lengths))
                runs = [
                    (
                        Run(self._fork(tip.sequence), tip.position, path, outputs),
                        _probe_reader(weighing, path, tip.position),
                    )
                    for tip, weighing, path, outputs in probes[:count]
                ]
                yield from self._step(runs)
                for run, _ in runs:
                    self._release(run.sequence)
                del probes[:count]

    def _decode_samples(self, tips: list[_Tip]) -> Steps:
        """Samples that drew the same tokens share a sequence, and fork where they part."""
        while tips:
            runs = []
            next_tips = []
            for tip in tips:
                sequences = self._split(tip.sequence, len(tip.next_tokens))
                for sequence, token in zip(sequences, tip.next_tokens, strict=True):
                    onward = _Tip(sequence, tip.position + 1, tip.next_tokens[token])
                    runs.append((Run(sequence, tip.position, (token,), 1), onward.read))
                    next_tips.append(onward)
            yield from self._step(runs)
            tips = next_tips

    def _step(self, runs: Sequence[tuple[Run, Reader | None]]) -> Steps:
        for call in _fit_into_calls(runs):
            outputs = self._backend.decode([run for run, _ in call])
            for (run, reader), rows in zip(call, outputs, strict=True):
                first = run.position + len(run.tokens) - run.outputs
                for position, logits in enumerate(rows, first):
                    assert reader
                    reader(position, logits)
            yield sum(len(run.tokens) for run, _ in call)

    def _split(self, sequence: int, ways: int) -> list[int]:
        if ways == 0:
            self._release(sequence)
            return []
        return [sequence, *(self._fork(sequence) for _ in range(ways - 1))]

    def _fork(self, source: int) -> int:
        # Always the lowest free id, so that a batch does not depend on the one before it.
        target = heapq.heappop(self._free)
        self._backend.fork(source, target)
        return target

    def _release(self, sequence: int) -> None:
        self._backend.remove(sequence)
        heapq.heappush(self._free, sequence)


def _branches(group: list[Rider], position: int) -> list[list[Rider]]:
    by_token = defaultdict(list)
    for prompt, rider in group:
        if len(prompt) > position:
            by_token[prompt[position]].append((prompt, rider))
    return list(by_token.values())


def _common_prompt(branch: list[Rider]) -> Tokens:
    prompts = [prompt for prompt, _ in branch]
    return prompts[0][: shared_length(min(prompts), max(prompts))]


def _probe_reader(weighing: Weighing, path: Tokens, start: int) -> Reader:
    return lambda position, logits: weighing.read(path[: position + 1 - start], logits)


def _fit_into_calls(
    runs: Sequence[tuple[Run, Reader | None]],
) -> Iterator[list[tuple[Run, Reader | None]]]:
    """Pack runs into calls that llama.cpp accepts, cutting a run where a call is full."""
    call: list[tuple[Run, Reader | None]] = []
    tokens = outputs = 0
    for run, reader in runs:
        while run.tokens:
            silent = len(run.tokens) - run.outputs
            size = min(len(run.tokens), STEP_TOKENS - tokens, silent + STEP_OUTPUTS - outputs)
            head = Run(run.sequence, run.position, run.tokens[:size], max(0, size - silent))
            run = Run(
                run.sequence, run.position + size, run.tokens[size:], run.outputs - head.outputs
            )
            call.append((head, reader))
            tokens, outputs = tokens + size, outputs + head.outputs
            if tokens == STEP_TOKENS or outputs == STEP_OUTPUTS:
                yield call
                call, tokens, outputs = [], 0, 0
    if call:
        yield call
