"""Read plain segments, from a file or a list."""

import os

from offline_eval.errors import InputError
from offline_eval.readers.in_memory import listed
from offline_eval.readers.localization.files import kind_of
from offline_eval.readers.text import ReadContext, check_length, clean, read_lines
from offline_eval.values.options import Lines


def lines_of(lines: Lines, role: str, context: ReadContext) -> list[str]:
    if isinstance(lines, str | os.PathLike):
        if kind_of(lines):
            raise InputError(
                f"{lines} is a localization file, and `{role}` takes a segment a line."
            )
        return read_lines(lines, context)
    texts = listed(lines, role)
    for number, text in enumerate(texts, 1):
        if not isinstance(text, str):
            kind = "NaN" if isinstance(text, float) and text != text else type(text).__name__
            raise InputError(
                f'`{role}`, row {number}: this must be text, not {kind}. Write "" for none.'
            )
        check_length(text, f"`{role}`, row {number}")
    if not "".join(texts).strip():
        raise InputError(f"`{role}` has no text. Give a file, or a list of strings.")
    return [clean(text) for text in texts]
