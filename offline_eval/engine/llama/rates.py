"""Time a model for a few seconds."""

import statistics
import time
from collections.abc import Callable

from offline_eval.engine.llama.backend import STEP_OUTPUTS, STEP_TOKENS, Backend, Run

CELLS_TO_MEASURE = 2 * STEP_TOKENS
_FEWEST_TOKENS = 16
_ANY_VOCABULARY = 256
_ENOUGH_SECONDS = 0.75
_CHAT_PROMPT = 32
_CHAT_REPLY = 16


def measure_rates(backend: Backend, with_replies: bool) -> tuple[float, float]:
    """Tokens a second: of one prompt, and of many sequences that each want their logits."""
    backend.decode([Run(0, 0, (0,), 1)])  # brings the weights in from the disk

    def prompt(size: int) -> list[Run]:
        return [Run(0, 0, tuple(n % _ANY_VOCABULARY for n in range(size)), 1)]

    def replies(size: int) -> list[Run]:
        return [Run(sequence, 0, (sequence,), 1) for sequence in range(size)]

    prompt_rate = _rate(backend, prompt, STEP_TOKENS)
    if not with_replies:
        return prompt_rate, prompt_rate
    return prompt_rate, _rate(backend, replies, min(STEP_OUTPUTS, backend.sequences))


def _rate(backend: Backend, runs: Callable[[int], list[Run]], most: int) -> float:
    size = _FEWEST_TOKENS
    while True:
        backend.clear()
        started = time.perf_counter()
        backend.decode(runs(size))
        seconds = time.perf_counter() - started
        if seconds >= _ENOUGH_SECONDS or 2 * size > most:
            return size / seconds
        size *= 2


def measure_chat(backend: Backend) -> float:
    """Tokens a second in one reply to a short prompt: what a person who chats with it sees."""
    backend.decode([Run(0, 0, tuple(range(_CHAT_PROMPT)), 1)])
    times = []
    for position in range(_CHAT_PROMPT, _CHAT_PROMPT + _CHAT_REPLY):
        started = time.perf_counter()
        backend.decode([Run(0, position, (position,), 1)])
        times.append(time.perf_counter() - started)
    return 1 / statistics.median(times)
