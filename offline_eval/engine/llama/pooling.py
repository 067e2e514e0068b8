"""Reduce the hidden states of a prompt's tokens to the few vectors that a head reads."""

import numpy as np

from offline_eval.engine.job import Pooling
from offline_eval.values.request import States, pack_states


class Pool:
    def __init__(self, task: Pooling) -> None:
        self._task = task
        self._text: list[np.ndarray] = []
        self._prompt_end = np.zeros(1, np.float32)

    def read(self, position: int, states: np.ndarray) -> None:
        """Take one token's states, a row a layer. Tokens come in order."""
        self._prompt_end = states
        if self._task.start <= position < self._task.end:
            self._text.append(states)

    def reply(self) -> str:
        mean = sum(self._text) / len(self._text)
        pooled = np.stack([mean, self._text[-1], self._prompt_end], axis=1)
        probe = self._task.probe
        if probe is None:
            return pack_states(States(pooled))
        rows = np.reshape(self._text, (len(self._text), -1))
        if probe.weights:
            directions = np.frombuffer(probe.weights, "<f4").reshape(-1, rows.shape[1])
            # Not a matrix product: BLAS threads would compete with llama.cpp's.
            rows = np.einsum("tw,dw->td", rows, directions)
        return pack_states(States(pooled, self._task.token_ends, rows))
