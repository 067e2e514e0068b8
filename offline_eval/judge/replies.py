"""Tidy a model's free reply before a method reads it."""

import re

from offline_eval.results.notice import Notice, caveat
from offline_eval.values.request import Generation, Model, Request


def finished_part(generation: Generation) -> str:
    """Drop the unfinished clause of a cut reply: its "8" may be the start of "85" or "8/10"."""
    if not generation.cut_off:
        return generation.text
    ends = list(re.finditer(r"\n|[.!?;,)](?=\s)|。|\s(?=[A-Z])", generation.text))
    return generation.text[: ends[-1].end()] if ends else ""


def thinking_caveat(model: Model, request: Request) -> list[Notice]:
    """For a model that gave no usable answer: the cause, if that is thinking."""
    if not model.thinks(request):
        return []
    text = (
        "Do not trust the figures of $model: it is a reasoning model that goes on thinking where "
        "it should answer, even after an empty thinking block."
    )
    return [caveat(text, "Use a version of it that can answer at once.", model=model.info.name)]
