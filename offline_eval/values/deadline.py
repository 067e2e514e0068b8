"""A limit on a run's time. It cuts a round short, whose finished batches stay in the cache."""

import math
import re
import time
from collections.abc import Callable
from typing import TypeVar

from offline_eval.errors import InputError
from offline_eval.values.options import Progress

Value = TypeVar("Value")
_NUMBER = r"\d+(?:\.\d+)?"
_DURATION = re.compile(rf"(?:({_NUMBER}) ?h)? ?(?:({_NUMBER}) ?m(?:in)?)? ?(?:({_NUMBER}) ?s)?")


class _TimeIsUpError(Exception):
    pass


class Deadline:
    def __init__(self, duration: str | float | None, progress: Progress | None) -> None:
        self.seconds = math.inf if duration is None else _seconds(duration)
        self._end = time.monotonic() + self.seconds
        self._progress = progress
        self._armed = False
        self._has_result = False

    def report(self, step: str, done: float, total: float) -> None:
        if self._armed and done < total and time.monotonic() > self._end:
            raise _TimeIsUpError
        if self._progress:
            self._progress(step, done, total)

    def within(self, work: Callable[[], Value]) -> Value | None:
        # The first round always ends, or there would be no result.
        self._armed = self._has_result
        self._has_result = True
        try:
            return work()
        except _TimeIsUpError:
            return None
        finally:
            self._armed = False


def _seconds(duration: str | float) -> float:
    if isinstance(duration, str):
        parts = _DURATION.fullmatch(duration.strip().lower())
        numbers = parts.groups("0") if parts else ("0", "0", "0")
        hours, minutes, seconds = map(float, numbers)
        duration = 3600 * hours + 60 * minutes + seconds
    if not duration > 0:
        raise InputError("`max_time` must be a time with its unit, as in 90s, 20m or 1h30m.")
    return duration
