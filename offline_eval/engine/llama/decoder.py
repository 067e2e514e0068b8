"""Decode a batch: each shared prefix once, then the candidates and the samples side by side."""

import functools
import heapq
import itertools
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass, field

from offline_eval.engine.job import (
    AUDIO,
    Batch,
    Pooling,
    Predicting,
    Sampling,
    Task,
    Tokens,
)
from offline_eval.engine.llama.backend import (
    STEP_OUTPUTS,
    STEP_TOKENS,
    Backend,
    Logits,
    ReplyVocabulary,
    Run,
    whole_blocks,
)
from offline_eval.engine.llama.outputs import Pool, Prediction
from offline_eval.engine.llama.prompt_tree import Branch, depth_first, grow
from offline_eval.engine.llama.sampling import Distribution, Sample
from offline_eval.engine.llama.weighing import Weighing
from offline_eval.values.request import Clip, Reply

_TRUNK_SEQUENCE = 0

# Each step yields the number of tokens that it decoded.
Steps = Iterator[int]
Reader = Callable[[int, Logits], None]


@dataclass
class _Tip:
    """A sequence, with the samples and weighings that have reached its end."""

    sequence: int
    position: int
    samples: list[Sample] = field(default_factory=list)
    weighings: list[Weighing] = field(default_factory=list)
    # These read every token of the prompt.
    pools: list[Pool | Prediction] = field(default_factory=list)
    next_tokens: dict[int, list[Sample]] = field(default_factory=dict)

    def add_task(
        self, task: Task, vocabulary: ReplyVocabulary
    ) -> Sample | Weighing | Pool | Prediction:
        if isinstance(task, Pooling | Predicting):
            self.pools.append(Pool(task) if isinstance(task, Pooling) else Prediction(task))
            return self.pools[-1]
        if isinstance(task, Sampling):
            self.samples.append(Sample(task, vocabulary))
            return self.samples[-1]
        self.weighings.append(Weighing(task, vocabulary))
        return self.weighings[-1]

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
        prompts = sorted({job.prompt for job in batch.jobs})
        tips = [_Tip(self._take(), len(prompt)) for prompt in prompts]
        tip_of = dict(zip(prompts, tips, strict=True))
        tasks = [tip_of[job.prompt].add_task(job.task, self._vocabulary) for job in batch.jobs]
        yield from self._decode_trunk(prompts[0][: batch.trunk], batch.jobs[0].clip)
        walk = self._decode_levels if self._backend.has_state else self._decode_tree
        yield from walk(prompts, tips, grow(prompts, range(len(prompts)), batch.trunk))
        yield from self._decode_candidates(tips)
        yield from self._decode_samples(tips)
        return [task.reply() for task in tasks]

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

    def _decode_tree(self, prompts: list[Tokens], tips: list[_Tip], roots: list[Branch]) -> Steps:
        """Each token goes into all sequences that share it, so the tree fills whole calls.

        Depth first, since llama.cpp skips the stretches of cells that no nearby token attends to.
        """
        for tip in tips:
            self._backend.fork(_TRUNK_SEQUENCE, tip.sequence)
        runs = []
        for branch in depth_first(roots):
            run, reader = _branch_run(branch, prompts, tips)
            others = tuple(tips[index].sequence for index in branch.members[1:])
            runs.append((run._replace(others=others), reader))
        yield from self._step(runs)

    def _decode_levels(self, prompts: list[Tokens], tips: list[_Tip], roots: list[Branch]) -> Steps:
        """For a model with a running state: one level at a time, forked whole in between."""
        level = [(_TRUNK_SEQUENCE, branch) for branch in roots]
        while level:
            runs = [_branch_run(branch, prompts, tips) for _, branch in level]
            for (parent, _), (run, _) in zip(level, runs, strict=True):
                if run.sequence != parent:
                    self._backend.fork(parent, run.sequence)
            yield from self._step(runs)
            level = [
                (run.sequence, child)
                for (_, branch), (run, _) in zip(level, runs, strict=True)
                for child in branch.children
            ]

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
        """A step takes whole blocks of rows. Those that may run longest never wait for the next."""
        waiting = self._onward(tips)
        while waiting:
            waiting.sort(key=lambda each: -max(sample.room for sample in each[1].samples))
            width = whole_blocks(len(waiting), self._backend.row_blocks)
            step = waiting[:width]
            waiting = waiting[width:]
            yield from self._step([(run, tip.read) for run, tip in step])
            waiting += self._onward([tip for _, tip in step])

    def _onward(self, tips: list[_Tip]) -> list[tuple[Run, _Tip]]:
        """Samples that drew the same tokens share a sequence, and fork where they part."""
        onward = []
        for tip in tips:
            sequences = self._split(tip.sequence, len(tip.next_tokens))
            for sequence, (token, samples) in zip(sequences, tip.next_tokens.items(), strict=True):
                run = Run(sequence, tip.position, (token,), 1)
                onward.append((run, _Tip(sequence, tip.position + 1, samples)))
        return onward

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

    def _take(self) -> int:
        # Always the lowest free id, so that a batch does not depend on the one before it.
        return heapq.heappop(self._free)

    def _fork(self, source: int) -> int:
        target = self._take()
        self._backend.fork(source, target)
        return target

    def _release(self, sequence: int) -> None:
        self._backend.remove(sequence)
        heapq.heappush(self._free, sequence)


def _branch_run(branch: Branch, prompts: list[Tokens], tips: list[_Tip]) -> tuple[Run, Reader]:
    """In its first member's sequence, with logits if that prompt ends there."""
    prompt = prompts[branch.members[0]]
    tip = tips[branch.members[0]]
    tokens = prompt[branch.start : branch.end]
    if pools := [pool for member in branch.members for pool in tips[member].pools]:
        return Run(tip.sequence, branch.start, tokens, len(tokens)), _pool_reader(pools)
    return Run(tip.sequence, branch.start, tokens, branch.end == len(prompt)), tip.read


def _pool_reader(pools: list[Pool | Prediction]) -> Reader:
    def read(position: int, states: Logits) -> None:
        for pool in pools:
            pool.read(position, states)

    return read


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
            head = run._replace(tokens=run.tokens[:size], outputs=max(0, size - silent))
            run = run._replace(
                position=run.position + size,
                tokens=run.tokens[size:],
                outputs=run.outputs - head.outputs,
            )
            call.append((head, reader))
            tokens += size
            outputs += head.outputs
            if tokens == STEP_TOKENS or outputs == STEP_OUTPUTS:
                yield call
                call = []
                tokens = 0
                outputs = 0
    if call:
        yield call
