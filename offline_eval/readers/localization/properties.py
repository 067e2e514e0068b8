"""Java's properties."""

import functools
import re

from offline_eval.readers.localization.units import (
    Document,
    Unit,
    invalid,
    notes_of,
    with_comments,
)
from offline_eval.readers.text import ReadContext, read_text
from offline_eval.values.options import File
from offline_eval.values.translations import Syntax, UnitFacts


def read_properties(path: File, context: ReadContext) -> Document:
    import javaproperties

    text = read_text(path, context)
    units = []
    comments: list[str] = []
    comment_starts = []
    position = 0
    try:
        for part in javaproperties.parse(text):
            if isinstance(part, javaproperties.KeyValue):
                facts = UnitFacts(syntax=_syntax(part.value))
                units.append(Unit(part.key, "", part.value, facts, notes_of(comments), position))
            if isinstance(part, javaproperties.Comment):
                comments = [*comments[-3:], part.value]
                comment_starts.append(position)
            else:
                comments = []
            position += len(part.source)
    except javaproperties.InvalidUEscapeError:
        raise invalid(path, text, position, "a \\u escape is broken") from None
    annotate = functools.partial(with_comments, text, comment_starts, start="#")
    return Document(units, annotate=annotate)


def _syntax(text: str) -> Syntax:
    """Only a message with arguments goes through MessageFormat."""
    return "java" if re.search(r"(?<!\{)\{\d", text) else "java-printf"
