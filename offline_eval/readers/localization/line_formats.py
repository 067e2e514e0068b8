"""Java properties, Apple's .strings and Fluent: a key and a text, after an optional comment."""

import functools
import re

from offline_eval.errors import InputError
from offline_eval.readers.localization.units import (
    Document,
    Unit,
    notes_of,
    unescaped,
    with_comments,
)
from offline_eval.readers.text import ReadContext, read_text
from offline_eval.values.dataset import UnitFacts
from offline_eval.values.options import File

_APPLE_TEXT = r""""(?:[^"\\]++|\\.)*+"|[\w$./:-]++"""
_APPLE_PART = re.compile(
    rf"\s*+(?:/\*(?P<block>.*?)\*/|//(?P<line>[^\n]*)"
    rf"|(?P<key>{_APPLE_TEXT})\s*(?:=\s*(?P<text>{_APPLE_TEXT})\s*)?;|(?P<stray>.))",
    re.DOTALL,
)
_APPLE_ESCAPE = re.compile(r"\\[uU]([0-9a-fA-F]{4})|\\(.)", re.DOTALL)


def read_properties(path: File, context: ReadContext) -> Document:
    import javaproperties

    text = read_text(path, context)
    units = []
    comments: list[str] = []
    position = 0
    try:
        for part in javaproperties.parse(text):
            if isinstance(part, javaproperties.KeyValue):
                # Only a message with arguments goes through MessageFormat.
                facts = UnitFacts(syntax="java" if re.search(r"\{\d", part.value) else "unquoted")
                units.append(Unit(part.key, "", part.value, facts, notes_of(comments), position))
            comments = (
                [*comments[-3:], part.value] if isinstance(part, javaproperties.Comment) else []
            )
            position += len(part.source)
    except javaproperties.InvalidUEscapeError:
        raise _invalid(path, text, position, "a \\u escape is broken") from None
    return Document(units, annotate=functools.partial(with_comments, text, start="#"))


def read_apple_strings(path: File, context: ReadContext) -> Document:
    text = read_text(path, context)
    units = []
    comments = []
    for part in _APPLE_PART.finditer(text):
        if part["stray"]:
            raise _invalid(path, text, part.start("stray"), 'this is no "key" = "text";')
        if not part["key"]:
            comments.append(part["block"] or part["line"] or "")
            continue
        key = _apple_text(part["key"])
        target = _apple_text(part["text"] or part["key"])
        facts = UnitFacts(syntax="unquoted")
        units.append(Unit(key, "", target, facts, notes_of(comments), part.start("key")))
        comments = []
    return Document(units, annotate=functools.partial(with_comments, text, start="/*", end=" */"))


def read_fluent(path: File, context: ReadContext) -> Document:
    from fluent.syntax import ast, parse

    text = read_text(path, context)
    units = []
    for entry in parse(text).body:
        if isinstance(entry, ast.Junk):
            raise _invalid(path, text, entry.span.start, "not valid Fluent")
        if isinstance(entry, ast.Message | ast.Term):
            is_term = isinstance(entry, ast.Term)
            name = f"-{entry.id.name}" if is_term else entry.id.name
            # A term's attributes are each language's own business.
            patterns = {f"{name}.{a.id.name}": a.value for a in entry.attributes if not is_term}
            extra = notes_of(entry.comment.content.split("\n") if entry.comment else [])
            start = text.rfind("\n", 0, entry.id.span.start) + 1
            for key, pattern in ({name: entry.value} | patterns).items():
                if pattern:
                    words = " ".join(text[pattern.span.start : pattern.span.end].split())
                    units.append(Unit(key, "", words, UnitFacts(syntax="fluent"), extra, start))
    return Document(units, annotate=functools.partial(with_comments, text, start="#"))


def _apple_text(written: str) -> str:
    return _APPLE_ESCAPE.sub(unescaped, written[1:-1] if written.startswith('"') else written)


def _invalid(path: File, text: str, position: int, cause: str) -> InputError:
    line = text.count("\n", 0, position) + 1
    return InputError(f"{path}, line {line}: {cause}. Mend it, or export the file again.")
