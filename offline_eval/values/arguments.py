"""Checks of the arguments that users give."""

import math
from collections.abc import Sequence

from offline_eval.errors import InputError

MOST_REPLY_TOKENS = 100_000


def at_least(least: int, value: int, parameter: str, most: float = math.inf) -> int:
    if value > most:
        raise InputError(f"`{parameter}` must be at most {most:,}, not {value:,}.")
    if value < least:
        raise InputError(f"`{parameter}` must be at least {least}, not {value}.")
    return value


def check_among(allowed: Sequence[str], value: str | None, parameter: str) -> None:
    if value is not None and value not in allowed:
        raise InputError(f"Unknown `{parameter}` {value}. Use one of: {', '.join(allowed)}.")
