"""Work out the probabilities of candidate answers, decoding only the branches that matter."""

import functools
from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np

from offline_eval.engine.backend import Logits, ReplyVocabulary
from offline_eval.engine.job import Candidates, Tokens
from offline_eval.request import Probabilities

# Checking that "85" is not the start of "850" moves a score far less than parting 80 from 89.
_END_CHECK_FACTOR = 50


@dataclass
class _Node:
    children: dict[int, "_Node"] = field(default_factory=dict)
    ending_here: list[int] = field(default_factory=list)
    open_ended: bool = False
    candidates_below: int = 0

    @property
    def needs_logits(self) -> bool:
        return bool(self.children) or self.open_ended


@functools.lru_cache(maxsize=64)
def _build_tree(candidates: Candidates) -> _Node:
    root = _Node()
    for index, spelling in enumerate(candidates.spellings):
        node = root
        for token in spelling:
            node = node.children.setdefault(token, _Node())
            node.candidates_below += 1
        node.ending_here.append(index)
        node.open_ended = candidates.open_ended[index]
    return root


class Weighing:
    """One request's walk down the tree of its candidates' tokens."""

    def __init__(self, candidates: Candidates, vocabulary: ReplyVocabulary) -> None:
        self._candidates = candidates
        self._vocabulary = vocabulary
        self._root = _build_tree(candidates)
        self._reached: dict[Tokens, tuple[_Node, float]] = {(): (self._root, 1.0)}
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
        # A number ends where no digit follows. Words count as said, whatever follows them.
        digits = float(weights[self._vocabulary.digit_tokens].sum()) if node.open_ended else 0.0
        self._ends[path] = max(0.0, 1 - digits / total)

    def probes(self) -> list[tuple[Tokens, int]]:
        """The paths to decode next, each with the number of its last tokens to read."""
        probes = []
        for path, (node, mass) in self._reached.items():
            threshold = self._candidates.prune * (1 if node.children else _END_CHECK_FACTOR)
            if path not in self._ends and node.needs_logits and mass >= threshold:
                onward = _unbranched(node)
                probes.append((path + onward, 1 + len(onward)))
        return probes

    def reply(self) -> Probabilities:
        probabilities = [0.0] * len(self._candidates.spellings)
        end_shares = self._end_shares()
        for path, (node, mass) in self._reached.items():
            if path in self._ends:
                for index in node.ending_here:
                    probabilities[index] = mass * self._ends[path]
            else:
                _spread(node, mass, end_shares.get(len(path)), probabilities)
        return probabilities

    def _end_shares(self) -> dict[int, float]:
        """By depth, how often the decoded numbers that could go on stopped instead."""
        shares = defaultdict(list)
        for path, end in self._ends.items():
            node = self._reached[path][0]
            if node.ending_here and node.children:
                shares[len(path)].append(end)
        return {depth: float(np.median(ends)) for depth, ends in shares.items()}


def _unbranched(node: _Node) -> Tokens:
    """The tokens after `node` that leave no choice, and so can be decoded in the same step."""
    path: list[int] = []
    while len(node.children) == 1 and not node.ending_here:
        ((token, node),) = node.children.items()
        if not node.children:
            break
        path.append(token)
    return tuple(path)


def _spread(node: _Node, mass: float, end_share: float | None, into: Probabilities) -> None:
    """Share out a pruned branch: it ends as often as its siblings did, and is even otherwise."""
    longer = node.candidates_below - len(node.ending_here)
    if end_share is None or not (longer and node.ending_here):
        end_share = len(node.ending_here) / node.candidates_below
    for index in node.ending_here:
        into[index] = mass * end_share
    for child in node.children.values():
        _spread(child, mass * (1 - end_share) * child.candidates_below / longer, None, into)
