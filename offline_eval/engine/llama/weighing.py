"""Work out the probabilities of candidate answers, decoding only the branches that matter.

Many vocabularies spell numbers digit by digit. A *stem* is a number that may go on: "8" could be
8, or the start of 85. Stems are costly, since a judge that is unsure has nine of them.
"""

import functools
from dataclasses import dataclass, field

import numpy as np

from offline_eval.engine.job import Candidates, Tokens
from offline_eval.engine.llama.backend import Logits, ReplyVocabulary
from offline_eval.values.request import Probabilities

# Stems behave alike. Once the weightiest are decoded, light ones are estimated from a neighbour.
_STEMS_DECODED = 6
_LIGHT_STEM = 0.04
# Whether "85" runs on to "850" is checked for likely numbers, and for one that stands for the rest.
_LIKELY_NUMBER = 0.25
_TYPICAL_END = 0.7


@dataclass
class _Node:
    children: dict[int, "_Node"] = field(default_factory=dict)
    ending_here: list[int] = field(default_factory=list)
    below: list[int] = field(default_factory=list)
    open_ended: bool = False

    @property
    def is_stem(self) -> bool:
        return self.open_ended and bool(self.children)


@functools.lru_cache(maxsize=64)
def _build_tree(candidates: Candidates) -> _Node:
    root = _Node()
    for index, spelling in enumerate(candidates.spellings):
        node = root
        for token in spelling:
            node = node.children.setdefault(token, _Node())
            node.below.append(index)
        node.ending_here.append(index)
        node.open_ended = candidates.open_ended[index]
    return root


class Weighing:
    """One request's walk down the tree of its candidates' tokens."""

    def __init__(self, candidates: Candidates, vocabulary: ReplyVocabulary) -> None:
        self._candidates = candidates
        self._vocabulary = vocabulary
        self._reached: dict[Tokens, tuple[_Node, float]] = {(): (_build_tree(candidates), 1.0)}
        self._ends: dict[Tokens, float] = {}

    def read(self, path: Tokens, logits: Logits) -> None:
        """Take the logits that follow `path`. Its parent has been read before."""
        if path in self._ends:
            return
        node, mass = self._reached[path]
        weights = np.exp(logits - logits.max())
        total = float(weights.sum())
        for token, child in node.children.items():
            self._reached[(*path, token)] = (child, mass * float(weights[token]) / total)
        # An answer ends unless it grows into another: "Niger" into "Nigeria", or 8 into 85.
        digits = self._vocabulary.digit_tokens if node.open_ended else []
        onward = [*digits, *sorted(node.children.keys() - digits)]
        self._ends[path] = max(0.0, 1 - float(weights[onward].sum()) / total)

    def probes(self) -> list[tuple[Tokens, int]]:
        """The paths to decode next, each with the number of its last tokens to read."""
        # Candidates stand in the order of their scale, so their span is what a stem leaves open.
        stakes = {
            path: mass * (node.below[-1] - node.below[0])
            for path, (node, mass) in self._reached.items()
            if node.is_stem and len(path) == 1
        }
        minor_stems = sorted(stakes, key=stakes.__getitem__, reverse=True)[_STEMS_DECODED:]
        probes = []
        for path, (node, mass) in self._reached.items():
            if path in self._ends or not (node.children or node.open_ended):
                continue
            least = _LIGHT_STEM if path in minor_stems else self._candidates.prune
            if not self._candidates.prune or mass >= (least if node.children else _LIKELY_NUMBER):
                onward = _sole_way_on(node)
                probes.append((path + onward, 1 + len(onward)))
        if not probes and self._typical_end() is None:
            numbers = self._two_token_numbers()
            path = max(numbers.keys() - self._ends.keys(), key=numbers.__getitem__, default=())
            if path and numbers[path] >= self._candidates.prune:
                return [(path, 1)]
        return probes

    def reply(self) -> Probabilities:
        probabilities = [0.0] * len(self._candidates.spellings)
        ends = dict.fromkeys(self._two_token_numbers(), self._typical_end() or 1.0) | self._ends
        for path, (node, mass) in self._reached.items():
            if path in ends:
                for index in node.ending_here:
                    probabilities[index] = mass * ends[path]
            else:
                _spread(node, mass, self._neighbours_end(node), probabilities)
        return probabilities

    def _two_token_numbers(self) -> dict[Tokens, float]:
        """The probabilities of the numbers such as "85", which no valid answer goes on from."""
        return {
            path: mass
            for path, (node, mass) in self._reached.items()
            if len(path) == 2 and node.open_ended and not node.children
        }

    def _typical_end(self) -> float | None:
        """A "20" that mostly runs on to a year cannot stand for the other numbers."""
        ends = (self._ends.get(path, 0.0) for path in self._two_token_numbers())
        return max((end for end in ends if end >= _TYPICAL_END), default=None)

    def _neighbours_end(self, node: _Node) -> float | None:
        """How often the nearest decoded stem of the same shape ended, and did not go on."""
        if not node.is_stem:
            return None
        neighbours = [
            (abs(other.below[0] - node.below[0]), end)
            for path, end in self._ends.items()
            if (other := self._reached[path][0]).is_stem and len(other.below) == len(node.below)
        ]
        return min(neighbours)[1] if neighbours else None


def _sole_way_on(node: _Node) -> Tokens:
    """The tokens after `node` that alone can need logits, and so are decoded in the same step."""
    path: list[int] = []
    while True:
        onward = [token for token, child in node.children.items() if child.children]
        if len(onward) != 1:
            return tuple(path)
        path.append(onward[0])
        node = node.children[onward[0]]


def _spread(node: _Node, mass: float, end_share: float | None, into: list[float]) -> None:
    """Share out a branch that was not decoded: evenly, but for a known share that ends here."""
    if end_share is None:
        end_share = len(node.ending_here) / len(node.below)
    for index in node.ending_here:
        into[index] = mass * end_share
    longer = len(node.below) - len(node.ending_here)
    for child in node.children.values():
        _spread(child, mass * (1 - end_share) * len(child.below) / longer, None, into)
