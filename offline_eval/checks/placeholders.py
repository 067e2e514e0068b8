"""Placeholders, by the syntax that the file declares, or else by a guess from the source."""

import re
from collections.abc import Callable, Iterator, Sequence

from offline_eval.checks.tags import lost_and_added
from offline_eval.values.dataset import GAP, Syntax

_PRINTF = re.compile(
    r"%%|%(?:(\d+)\$|\(([\w.]+)\))?[-+#0,'I]*+(?:\d+|\*)?(?:\.(?:\d+|\*))?(hh?|ll?|[zjtLq])?([sSdiuoxXfFeEgGcpr@])|%"
)
_TYPES = dict.fromkeys("diu", "d") | dict.fromkeys("fFeEgG", "f") | dict.fromkeys("sr@", "s")
# Not the 5%s of a percentage, the %20 of an address, or a date's format.
_SURELY_PRINTF = re.compile(
    r"(?<![\d%])%(?:\d+\$|\([\w.]+\))?[-+#0,]?[\d.*]*+(?:hh?|ll?|z)?[sdiufgcx@]"
)
_DATE_FORMAT = re.compile(r"%[YmHMBAy](?![A-Za-z])")
_QT = re.compile(r"(?<![\d%])%L?(?:\d\d?|n\b)(?![\d$A-F])")
# {{name}}, ${name}, %{name} and %name%.
_NAMED = re.compile(r"\{\{[-\s]*+[\w.]++[^{}]{0,60}\}\}|[$%]\{[\w.]+\}|%[A-Za-z_]\w++%")
_FLUENT = re.compile(r"\$[A-Za-z][\w-]*")
_FIELD = re.compile(r"\{\s*+([\w.\[\]-]*+)\s*+(?:[,:!][^{}]*+)?\}|[{}]")
_QUOTED = {"java": re.compile(r"'[^']*+(?:'|$)"), "icu": re.compile(r"''|'[{}][^']*+(?:'|$)")}

Finder = Callable[[str], list[str]]


def placeholder_faults(
    sources: Sequence[str], translation: str, syntax: Syntax | None, one_count: bool = False
) -> list[str]:
    """`sources` are a plural's forms, or one text. The last is the one to follow."""
    if syntax == "plain" or not re.search("[%{}]", "".join([*sources, translation])):
        return []
    faults = []
    for find in _finders(" ".join(sources), translation, syntax):
        given = set(find(translation))
        wanted = set(find(sources[-1]))
        # A form for one count may follow the singular, or spell its count out.
        if one_count and any(given == set(find(each)) for each in sources):
            continue
        if one_count and _lacks_count(wanted, given):
            continue
        faults += lost_and_added(sorted(wanted), sorted(given))
    return faults


def without_placeholders(text: str) -> str:
    if "{" in text or "%" in text:
        for pattern in (_NAMED, _SURELY_PRINTF, _QT, _FIELD):
            text = pattern.sub(GAP, text)
    return text


def _lacks_count(wanted: set[str], given: set[str]) -> bool:
    return given < wanted and len(wanted - given) == 1


def _finders(source: str, translation: str, syntax: Syntax | None) -> Iterator[Finder]:
    if syntax == "fluent":
        yield _FLUENT.findall
        return
    named = bool(_NAMED.search(source)) and syntax not in ("python-brace", "java", "icu")
    if named:
        yield lambda text: ["".join(each.split()) for each in _NAMED.findall(text)]

    def rest(text: str) -> str:
        return _NAMED.sub("", text) if named else text

    looks_printf = _SURELY_PRINTF.search(rest(source)) and not _DATE_FORMAT.search(source)
    if syntax == "printf" or (looks_printf and syntax in (None, "unquoted")):
        yield lambda text: _printf(rest(text), strict=syntax == "printf")
    elif syntax == "qt" or (_QT.search(source) and "://" not in source):
        yield lambda text: [each.replace("L", "") for each in _QT.findall(text)]
    elif "%" not in source:
        yield lambda text: re.findall(r"(?<![\w%])%(?:\d\$)?[sd@]\b", text)
    # Beside {{name}}, any other brace is what is left of a broken one.
    stray = re.search(r"[{}]" if named else r"\{\w+\}", rest(translation))
    if "{" in rest(source) or syntax in ("java", "icu") or stray:
        # Where nothing is declared, a source with its own apostrophe shows that they do not quote.
        quoted = _QUOTED.get(syntax or ("" if "'{" in source else "icu"))
        python = syntax == "python-brace" or "{}" in source
        yield lambda text: _fields(quoted.sub("", rest(text)) if quoted else rest(text), python)


def _printf(text: str, strict: bool) -> list[str]:
    found = []
    numbered = False
    unnumbered = 0
    for match in _PRINTF.finditer(text):
        position, name, size, letter = match.groups()
        kind = _TYPES.get(letter, letter)
        if match[0] == "%":
            found.append("a lone %")
        elif name:
            found.append(f"%({name})")
        elif letter:  # "%s %d" may become "%2$d %1$s"
            numbered = numbered or bool(position)
            unnumbered += not position
            found.append(
                f"%{size if size and strict else ''}{kind} (value {position or unnumbered})"
            )
    return found + (["a mix of numbered and unnumbered values"] if numbered and unnumbered else [])


def _fields(text: str, may_be_unnamed: bool) -> list[str]:
    found = []
    unnamed = 0
    for match in _FIELD.finditer(text):
        if match[1] is None:
            found.append(f"an unmatched {match[0]}")
        else:
            found.append(f"{{{match[1] or (unnamed if may_be_unnamed else '')}}}")
            unnamed += not match[1]
    return found
