"""Requests as tokens: what the planner sorts and the worker decodes."""

from dataclasses import dataclass
from typing import NamedTuple

from offline_eval.request import Clip

Tokens = tuple[int, ...]
# Stands in a prompt for each position that a clip takes.
AUDIO = -1


class Sampling(NamedTuple):
    max_tokens: int
    temperature: float
    seed: int
    grammar: str | None


class Candidates(NamedTuple):
    spellings: tuple[Tokens, ...]
    # True for a number that one more digit token would turn into another number.
    open_ended: tuple[bool, ...]
    prune: float


@dataclass(frozen=True, slots=True)
class Job:
    prompt: Tokens
    task: Sampling | Candidates
    clip: Clip | None = None

    @property
    def reply_length(self) -> int:
        """The most tokens that can follow the prompt."""
        if isinstance(self.task, Sampling):
            return self.task.max_tokens
        return max(map(len, self.task.spellings))


@dataclass(frozen=True)
class Batch:
    """Jobs that are decoded together. They share their first `trunk` tokens, and any clip."""

    trunk: int
    jobs: tuple[Job, ...]


def shared_length(first: Tokens, second: Tokens) -> int:
    for index, (one, other) in enumerate(zip(first, second, strict=False)):
        if one != other:
            return index
    return min(len(first), len(second))
