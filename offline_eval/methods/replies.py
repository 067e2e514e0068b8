"""Tidy a model's free reply before a method reads it."""

import re

from offline_eval.request import Generation


def without_thinking(text: str) -> str:
    """What follows a thinking block. A block that never closes leaves no answer."""
    return text.rpartition("</think>")[2].partition("<think>")[0].strip()


def finished_part(generation: Generation) -> str:
    """Drop the unfinished clause of a cut reply: its "8" may be the start of "85" or "8/10"."""
    if not generation.cut_off:
        return generation.text
    ends = list(re.finditer(r"\n|[.!?;,)](?=\s)|。|\s(?=[A-Z])", generation.text))
    return generation.text[: ends[-1].end()] if ends else ""
