"""Requests as tokens: what the planner sorts and the worker decodes."""

from dataclasses import dataclass
from typing import NamedTuple

Tokens = tuple[int, ...]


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

    @property
    def reply_length(self) -> int:
        """The most tokens that can follow the prompt."""
        if isinstance(self.task, Sampling):
            return self.task.max_tokens
        return max(map(len, self.task.spellings))


@dataclass(frozen=True)
class Batch:
    """Jobs that are decoded together. All prompts start with the same `trunk` tokens."""

    trunk: int
    jobs: tuple[Job, ...]


def shared_length(first: Tokens, second: Tokens) -> int:
    for index, (one, other) in enumerate(zip(first, second, strict=False)):
        if one != other:
            return index
    return min(len(first), len(second))
