"""Reduce each position's logits to its likeliest tokens, or its distance from another model's."""

import numpy as np

from offline_eval.engine.job import Predicting
from offline_eval.errors import InputError
from offline_eval.values.predictions import GAPS, likeliest_type, pack, unpack

_FLOOR = 1e-30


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
