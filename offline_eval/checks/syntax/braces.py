"""Placeholders in braces: Python's `format`, Java's MessageFormat, and i18next."""

import re
import string

from offline_eval.checks.syntax.fields import Field, broken, named

PLAIN_FIELD = re.compile(r"\{\s*+([\w.\[\]-]*+)\s*+(?:[,:!][^{}]*+)?\}|[{}]")
_JAVA_PART = re.compile(
    r"''|(?P<quoted>'(?:[^']|'')*+(?:'|$))"
    r"|\{(?P<index>[^{},]*+)(?:,(?P<type>[^{},]*+)(?:,(?P<style>(?:[^{}]|\{[^{}]*+\})*+))?)?\}|\{"
)
_JAVA_TYPES = {"": "", "number": "", "choice": "", "date": " date", "time": " time"}
_CHOICE = re.compile(r"\s*(-?\d{1,15}(?:\.\d+)?|-?∞)\s*([#<≤])[^#<≤]*")
_AS_NUMBER = " as a number"
_DOUBLE = re.compile(r"\{\{(.+?)\}\}|[{}]")


def python_fields(text: str) -> list[Field]:
    try:
        parts = [part[1:] for part in string.Formatter().parse(text) if part[1] is not None]
    except ValueError:
        return [broken("a brace that Python refuses")]
    fields = []
    unnamed = 0
    for name, form, conversion in parts:
        rest = (f"!{conversion}" if conversion else "") + (f":{form}" if form else "")
        key = _number(name) if name else unnamed
        fields.append(named(f"{key}{rest}", f"{{{name}{rest}}}"))
        unnamed += not name
    if unnamed and any(name and name.isdecimal() for name, _, _ in parts):
        fields.append(broken("a mix of numbered and unnumbered values"))
    return fields


def message_format_fields(text: str) -> list[Field]:
    """As java.text.MessageFormat reads it. An apostrophe starts a quote, and is not printed."""
    fields = []
    for part in _JAVA_PART.finditer(text):
        if part["quoted"] and not re.fullmatch(r"'[{}](?:.*[{}])?'", part[0]):
            fields.append(broken("a single apostrophe, which Java does not print,"))
        elif part[0] == "{":
            fields.append(broken("an unmatched {"))
        elif part["index"] is not None:
            fields += _java_argument(part)
    return fields


def as_java_formats(given: list[Field], wanted: list[Field]) -> list[Field]:
    """A number needs no type. One on another value than in the source is likely to be a slip."""
    numbers = [each for each in wanted if each.key.endswith(_AS_NUMBER)]
    kept = [each for each in given if numbers or not each.key.endswith(_AS_NUMBER)]
    return kept + numbers


def i18next_fields(text: str) -> list[Field]:
    fields = []
    for match in _DOUBLE.finditer(text):
        if match[1] is None:
            fields.append(broken(f"an unmatched {match[0]}"))
            continue
        name, _, form = match[1].partition(",")
        name = re.sub(r"^-\s*", "-", name.strip())
        fields.append(named(name, match[0]))
        # A language may format a value that the source does not. A number prints well without.
        form = "".join(form.split())
        if form not in ("", "number"):
            fields.append(Field(f"{name},{form}", match[0], may_be_added=True))
    return fields


def plain_fields(text: str, may_be_unnamed: bool) -> list[Field]:
    """Where the syntax is not known, only the name counts."""
    fields = []
    unnamed = 0
    for match in PLAIN_FIELD.finditer(text):
        if match[1] is None:
            fields.append(broken(f"an unmatched {match[0]}"))
        else:
            fields.append(named(match[1] or (str(unnamed) if may_be_unnamed else ""), match[0]))
            unnamed += not match[1]
    return fields


def _java_argument(part: re.Match[str]) -> list[Field]:
    kind = (part["type"] or "").strip().lower()
    style = part["style"] or ""
    is_index = part["index"].isascii() and part["index"].isdecimal()
    is_bad_choice = kind == "choice" and not _is_choice(style)
    if not is_index or kind not in _JAVA_TYPES or is_bad_choice or style.count("'") % 2:
        return [broken(f"{part[0]}, which Java refuses,")]
    inner = message_format_fields(style.replace("''", "")) if kind == "choice" else []
    index = _number(part["index"])
    as_number = [Field(index + _AS_NUMBER, part[0])] if kind in ("number", "choice") else []
    return [Field(index + _JAVA_TYPES[kind], part[0]), *as_number, *inner]


def _is_choice(style: str) -> bool:
    """Each part starts with a limit, which is above the one before."""
    limits = []
    for part in re.sub("'[^']*'", "", style).removesuffix("|").split("|"):
        found = _CHOICE.fullmatch(part)
        if found is None:
            return False
        limits.append((float(found[1].replace("∞", "inf")), found[2] == "<"))
    return limits == sorted(set(limits))


def _number(name: str) -> str:
    return name.lstrip("0") or "0" if name.isdecimal() else name
