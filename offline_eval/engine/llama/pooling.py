"""Reduce the hidden states of a prompt's tokens to the few vectors that a head reads."""

import numpy as np

from offline_eval.engine.job import Pooling
from offline_eval.request import pack_states


class Pool:
    def __init__(self, span: Pooling) -> None:
        self._span = span
        self._total = self._text_end = self._prompt_end = np.zeros(1, np.float32)

    def read(self, position: int, states: np.ndarray) -> None:
        """Take one token's states, a row a layer. Tokens come in order."""
        self._prompt_end = states
        if self._span.start <= position < self._span.end:
            self._total = self._total + states
            self._text_end = states

    def reply(self) -> str:
        mean = self._total / (self._span.end - self._span.start)
        return pack_states(np.stack([mean, self._text_end, self._prompt_end], axis=1))
