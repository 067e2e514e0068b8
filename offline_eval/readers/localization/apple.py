"""Apple's .strings, .stringsdict and string catalogs."""

import functools
import plistlib
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple
from xml.parsers.expat import ExpatError

from offline_eval.errors import InputError
from offline_eval.readers.localization.json_messages import read_json_object
from offline_eval.readers.localization.units import (
    Document,
    Unit,
    invalid,
    notes_of,
    unescaped,
    with_comments,
)
from offline_eval.readers.text import ReadContext, read_text
from offline_eval.text.locales import CATEGORIES
from offline_eval.values.options import File
from offline_eval.values.translations import State, UnitFacts

_TEXT = r""""(?:[^"\\]++|\\.)*+"|[\w$./:-]++"""
_PART = re.compile(
    rf"\s*+(?:(?P<comment>/\*(?P<block>.*?)\*/|//(?P<line>[^\n]*))"
    rf"|(?P<key>{_TEXT})\s*(?:=\s*(?P<text>{_TEXT})\s*)?;|(?P<stray>.))",
    re.DOTALL,
)
_ESCAPE = re.compile(r"\\[uU]([0-9a-fA-F]{4})|\\(.)", re.DOTALL)
_SPECIFIER = re.compile(
    r"%%|%(?:(?P<position>\d{1,4})\$)?(?P<rest>#@(?P<variable>\w+)@|[-+#0'\d.]*+[hlqzt]{0,2}[@a-zA-Z])"
)
_FORMAT_KEY = "NSStringLocalizedFormatKey"
_UNFINISHED = ("new", "needs_review")
# A variable's form may name another variable.
_MOST_VARIABLE_DEPTH = 3
_MALFORMED = (AttributeError, KeyError, TypeError, ValueError)


class _Text(NamedTuple):
    text: str
    state: State = "translated"


class _Variable(NamedTuple):
    """Its text depends on a count. `position` is that of the count, where the file states it."""

    forms: dict[str, _Text]
    position: int | None = None


def read_strings(path: File, context: ReadContext) -> Document:
    text = read_text(path, context)
    units = []
    comments = []
    comment_starts = []
    for part in _PART.finditer(text):
        if part["stray"]:
            raise invalid(path, text, part.start("stray"), 'this is no "key" = "text";')
        if part["comment"]:
            comments.append(part["block"] or part["line"] or "")
            comment_starts.append(part.start("comment"))
            continue
        key = _unquoted(part["key"])
        target = _unquoted(part["text"] or part["key"])
        units.append(Unit(key, "", target, extra=notes_of(comments), place=part.start("key")))
        comments = []
    annotate = functools.partial(with_comments, text, comment_starts, start="/*", end=" */")
    return Document(units, annotate=annotate)


def read_plist(path: File, context: ReadContext) -> Document:
    """A .stringsdict, or a .strings file as Xcode has built it."""
    try:
        entries = plistlib.loads(context.read(path))
        return Document([unit for key, entry in entries.items() for unit in _rules(key, entry)])
    except (ExpatError, IndexError, RecursionError, *_MALFORMED):
        raise InputError(
            f"{path} is no valid property list. Open it in Xcode to see why."
        ) from None


def read_catalog(path: File, context: ReadContext) -> tuple[Document, dict[str, Document]]:
    """The source, and each other language by its code."""
    content = read_json_object(path, context)
    try:
        source_language = str(content["sourceLanguage"])
        units: dict[str, list[Unit]] = {source_language: []}
        for key, entry in content["strings"].items():
            if entry.get("shouldTranslate") is False:
                continue
            extra = notes_of([entry.get("comment", "")])
            # The key is the source's text, unless the source language has its own.
            by_language = {source_language: {"stringUnit": {"value": key}}}
            for language, localization in (by_language | entry.get("localizations", {})).items():
                found = _localized(key, localization)
                units.setdefault(language, []).extend(each._replace(extra=extra) for each in found)
    except _MALFORMED:
        raise InputError(f"{path} is no valid string catalog. Open it in Xcode.") from None
    documents = {code: Document(of_code, source_language, code) for code, of_code in units.items()}
    return documents.pop(source_language), documents


def _unquoted(written: str) -> str:
    return _ESCAPE.sub(unescaped, written[1:-1] if written.startswith('"') else written)


def _rules(key: str, entry: str | Mapping[str, Any]) -> Iterator[Unit]:
    if isinstance(entry, str):
        yield Unit(key, "", entry)
        return
    rules = {name: rule for name, rule in entry.items() if isinstance(rule, dict)}
    if _FORMAT_KEY not in entry:  # by device, or by width
        for variant, text in (each for rule in rules.values() for each in rule.items()):
            if isinstance(text, str):
                yield _unit(key, variant, _Text(text))
            else:
                yield from _rules(f"{key}/{variant}", text)
        return
    variables = {
        name: _Variable({c: _Text(text) for c, text in rule.items() if c in CATEGORIES})
        for name, rule in rules.items()
    }
    yield from _spelled_out(key, _Text(entry[_FORMAT_KEY]), variables)


def _localized(key: str, localization: Mapping[str, Any]) -> Iterator[Unit]:
    variables = {}
    for name, substitution in localization.get("substitutions", {}).items():
        count = f"%{substitution.get('formatSpecifier', '@')}"
        forms = {
            variant or "other": text._replace(text=text.text.replace("%arg", count))
            for variant, text in _variants(substitution)
        }
        variables[name] = _Variable(forms, substitution.get("argNum"))
    for variant, text in _variants(localization):
        if variant:
            yield _unit(key, variant, text._replace(text=_filled(text.text, variables, {})))
        else:
            yield from _spelled_out(key, text, variables)


def _variants(node: Mapping[str, Any]) -> Iterator[tuple[str, _Text]]:
    """Each text with its plural form or its device, or with both, as in mac.one."""
    for name in ("stringUnit", "stringSet"):
        if unit := node.get(name):
            state: State = "unfinished" if unit.get("state") in _UNFINISHED else "translated"
            yield "", _Text("\n".join(unit.get("values") or [unit["value"]]), state)
    for by_variant in node.get("variations", {}).values():
        for variant, inner in by_variant.items():
            yield from ((f"{variant}.{more}".rstrip("."), text) for more, text in _variants(inner))


def _spelled_out(key: str, template: _Text, variables: Mapping[str, _Variable]) -> Iterator[Unit]:
    """The whole text in each form. Languages name their variables as they like."""
    used = [(position, m["variable"]) for position, m in _numbered(template.text, 1, variables)]
    used = sorted((position, name) for position, name in used if name)
    if unknown := [name for _, name in used if name not in variables]:
        faults = tuple(f"%#@{name}@ is not defined" for name in unknown)
        yield Unit(key, "", template.text, UnitFacts(template.state, faults=faults))
        return
    if not used:
        yield Unit(key, "", template.text, UnitFacts(template.state))
    for index, (_, name) in enumerate(used):
        for category, form in variables[name].forms.items():
            text = _filled(template.text, variables, {name: category})
            state = form.state if template.state == "translated" else template.state
            unit = _unit(key, category, _Text(text, state))
            # The first variable's forms answer for the key, and each other's stand beside them.
            yield _unit(key, f"{index + 1}.{category}", _Text(text, state)) if index else unit


def _filled(
    text: str,
    variables: Mapping[str, _Variable],
    chosen: Mapping[str, str],
    first: int = 1,
    depth: int = 0,
) -> str:
    """With a form in each variable's place. Values get numbers, since a form may drop one."""
    specifiers = list(_numbered(text, first, variables))
    needs_numbers = first > 1 or len(specifiers) > 1
    for position, match in reversed(specifiers):
        variable = variables.get(match["variable"])
        new = f"%{position}${match['rest']}" if needs_numbers else match[0]
        if variable and variable.forms and depth < _MOST_VARIABLE_DEPTH:
            category = chosen.get(match["variable"], "other")
            form = variable.forms.get(category) or [*variable.forms.values()][-1]
            new = _filled(form.text, variables, chosen, position, depth + 1)
        text = text[: match.start()] + new + text[match.end() :]
    return text


def _numbered(
    text: str, first: int, variables: Mapping[str, _Variable]
) -> Iterator[tuple[int, re.Match[str]]]:
    following = first
    for match in _SPECIFIER.finditer(text):
        if not match["rest"]:
            continue
        variable = variables.get(match["variable"])
        stated = match["position"] or (variable and variable.position)
        yield int(stated or following), match
        following += not match["position"]


def _unit(key: str, variant: str, text: _Text) -> Unit:
    return Unit(f"{key}[{variant}]", "", str(text.text), UnitFacts(text.state), form=(key, variant))
