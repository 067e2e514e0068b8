"""Requests as tokens: what the planner sorts and the worker decodes."""

from dataclasses import dataclass, field
from typing import NamedTuple

from offline_eval.engine.loading import Loading
from offline_eval.values.request import Clip, Probe

Tokens = tuple[int, ...]
# Stands in a prompt for each position that a clip takes.
AUDIO = -1


class Sampling(NamedTuple):
    max_tokens: int
    temperature: float
    seed: int
    grammar: str | None
    cut_loops: bool = False
    stop_at: str = ""


class Candidates(NamedTuple):
    spellings: tuple[Tokens, ...]
    # True for a number that one more digit token would turn into another number.
    open_ended: tuple[bool, ...]
    prune: float


class Pooling(NamedTuple):
    """The layers to read, and the tokens of the prompt to average over."""

    layers: tuple[int, ...]
    start: int
    end: int
    probe: Probe | None = None
    # With a probe: where each of those tokens ends, in bytes of the text.
    token_ends: tuple[int, ...] = ()


class Predicting(NamedTuple):
    """From position `start` on, `following` holds the token that comes after each."""

    start: int
    following: Tokens
    kept: int
    against: str


Task = Sampling | Candidates | Pooling | Predicting


@dataclass(frozen=True, slots=True)
class Job:
    prompt: Tokens
    task: Task
    clip: Clip | None = None

    @property
    def reply_length(self) -> int:
        """The most tokens that can follow the prompt."""
        if isinstance(self.task, Sampling):
            return self.task.max_tokens
        return max(map(len, self.task.spellings)) if isinstance(self.task, Candidates) else 0

    @property
    def first_read(self) -> int:
        """The first token whose output is needed."""
        if isinstance(self.task, Pooling | Predicting):
            return self.task.start
        return len(self.prompt) - 1

    @property
    def layers(self) -> tuple[int, ...]:
        return self.task.layers if isinstance(self.task, Pooling) else ()


@dataclass(frozen=True)
class Batch:
    """Jobs that are decoded together. They share their first `trunk` tokens, and any clip."""

    trunk: int
    jobs: tuple[Job, ...]
    loading: Loading = field(default_factory=Loading)


def shared_length(first: Tokens, second: Tokens) -> int:
    for index, (one, other) in enumerate(zip(first, second, strict=False)):
        if one != other:
            return index
    return min(len(first), len(second))
