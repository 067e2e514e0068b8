"""Fluent's files, through its makers' parser."""

import functools
import re
from collections.abc import Container, Iterator
from typing import Any

from offline_eval.errors import LimitError
from offline_eval.readers.localization.units import Document, Unit, notes_of, with_comments
from offline_eval.readers.text import ReadContext, read_text
from offline_eval.values.options import File
from offline_eval.values.translations import State, UnitFacts

MAX_DEPTH = 30
_KEY = re.compile(r"(-?[A-Za-z][\w-]*) *=")
_NESTING = re.compile(r"(?m)^#.*|(?P<entry>^-?[A-Za-z])|(?P<opens>\{|[A-Z]\()|(?P<closes>[})])")
_INVALID = "the message is not valid Fluent"


def read_fluent(path: File, context: ReadContext) -> Document:
    """As at run time, an entry that is not valid does not spoil the others."""
    from fluent.syntax import ast, parse

    text = read_text(path, context)
    _check_depth(text, path)
    units: list[Unit] = []
    for entry in parse(text).body:
        if isinstance(entry, ast.Message | ast.Term):
            units += _units(entry, isinstance(entry, ast.Term), text)
        elif isinstance(entry, ast.Junk) and (key := _KEY.match(entry.content)):
            words = " ".join(entry.content[key.end() :].split())
            units.append(Unit(key[1], "", words, place=entry.span.start))
        elif isinstance(entry, ast.Junk):
            line = text.count("\n", 0, entry.span.start) + 1
            context.gap("unread", path, 1, f"{path}, line {line}: not valid Fluent.", "Mend it.")
    comment_starts = [match.start() for match in re.finditer("(?m)^#", text)]
    annotate = functools.partial(with_comments, text, comment_starts, start="#")
    return Document(units, annotate=annotate)


def faults(
    original: Unit, translation: Unit, language: str | None, defined: Container[str]
) -> list[str]:
    from offline_eval.checks.syntax.fluent import fluent_faults

    if translation.parsed is None:
        return [_INVALID]
    if original.parsed is None:
        return ["the source is not valid Fluent"]
    is_term = (original.identifier or "").startswith("-")
    return fluent_faults(original.parsed, translation.parsed, language, defined, is_term)


def _units(entry: Any, is_term: bool, text: str) -> Iterator[Unit]:
    name = f"-{entry.id.name}" if is_term else entry.id.name
    # A term's attributes are each language's own business.
    patterns = {f"{name}.{a.id.name}": a.value for a in entry.attributes if not is_term}
    extra = notes_of(entry.comment.content.split("\n") if entry.comment else [])
    start = text.rfind("\n", 0, entry.id.span.start) + 1
    for key, pattern in ({name: entry.value} | patterns).items():
        if pattern:
            words = " ".join(text[pattern.span.start : pattern.span.end].split())
            # A style is a width in CSS, which each language sets for itself.
            state: State = "fixed" if key.endswith(".style") else "translated"
            yield Unit(key, "", words, UnitFacts(state), extra, start, parsed=pattern)


def _check_depth(text: str, path: File) -> None:
    depth = 0
    for token in _NESTING.finditer(text):
        if token["entry"]:
            depth = 0
        elif token["closes"]:
            depth = max(0, depth - 1)
        elif token["opens"]:
            depth += 1
        if depth > MAX_DEPTH:
            line = text.count("\n", 0, token.start()) + 1
            raise LimitError(f"{path}, line {line}: nested over {MAX_DEPTH} deep. Mend it.")
