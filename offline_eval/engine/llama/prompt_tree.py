"""A batch's prompts as a tree of the stretches that they share."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from offline_eval.engine.job import Tokens, shared_length


class Branch(NamedTuple):
    """Tokens from `start` to `end`, which all `members` share. Members are indices of prompts."""

    start: int
    end: int
    members: list[int]
    children: list["Branch"]


def grow(prompts: Sequence[Tokens], members: Sequence[int], start: int) -> list[Branch]:
    """`prompts` are sorted and distinct, so one that ends in a branch is its first member."""
    onward = (index for index in members if len(prompts[index]) > start)
    branches = []
    for _, group in itertools.groupby(onward, lambda index: prompts[index][start]):
        sharing = list(group)
        end = shared_length(prompts[sharing[0]], prompts[sharing[-1]])
        branches.append(Branch(start, end, sharing, grow(prompts, sharing, end)))
    return branches


def depth_first(branches: Sequence[Branch]) -> Iterator[Branch]:
    for branch in branches:
        yield branch
        yield from depth_first(branch.children)
