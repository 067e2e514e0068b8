"""Reduce a prompt's hidden states, or its logits, to the little that a reply holds."""

import numpy as np

from offline_eval.engine.job import Pooling, Predicting
from offline_eval.errors import InputError
from offline_eval.values.predictions import GAPS, likeliest_type, pack, unpack
from offline_eval.values.request import States, pack_states

_FLOOR = 1e-30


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


class Prediction:
    def __init__(self, task: Predicting) -> None:
        self._task = task
        kind = likeliest_type(task.kept)
        self._other = unpack(task.against, kind) if task.against else None
        self._records = np.zeros(len(task.following), kind if self._other is None else GAPS)
        if self._other is not None and len(self._other) != len(self._records):
            raise InputError(
                "The two files split the text into other tokens. Give files of one model."
            )

    def read(self, position: int, logits: np.ndarray) -> None:
        index = position - self._task.start
        if index < 0:
            return
        shifted = logits - logits.max()
        weights = np.exp(shifted)
        total = weights.sum(dtype=float)
        surprise = np.log(total) - shifted[self._task.following[index]]
        if self._other is None:
            tokens = np.argpartition(logits, -self._task.kept)[-self._task.kept :]
        else:
            tokens = self._other[index]["tokens"]
        logs = shifted[tokens] - np.log(total)
        weights[tokens] = 0
        rest = max(weights.sum(dtype=float) / total, _FLOOR)
        if self._other is None:
            self._records[index] = surprise, tokens, logs, rest
            return
        # All other tokens count as one outcome, which can only lower the divergence.
        reference_logs = self._other[index]["logs"].astype(float)
        their_rest = self._other[index]["rest"]
        kl = (np.exp(reference_logs) * (reference_logs - logs)).sum() + their_rest * np.log(
            their_rest / rest
        )
        self._records[index] = (
            surprise,
            max(kl, 0),
            logits[tokens[reference_logs.argmax()]] == logits.max(),
        )

    def reply(self) -> str:
        return pack(self._records)
