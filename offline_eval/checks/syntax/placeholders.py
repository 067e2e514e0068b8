"""Placeholders, by the syntax that the platform declares, or else by a guess from the source."""

import re
from collections.abc import Iterator, Sequence

from offline_eval.checks.syntax import braces, printf
from offline_eval.checks.syntax.fields import Field, Finder, field_faults, named
from offline_eval.values.translations import GAP, Syntax

# Not the 5%s of a percentage, the %20 of an address, or a date's format.
_SURELY_PRINTF = re.compile(
    r"(?<![\d%])%(?:\d+\$|\([\w.]+\))?[-+#0,]?[\d.*]*+(?:hh?|ll?|z)?[sdiufgcx@]|%\d+\$[tT]?[A-Za-z]"
)
_DATE_FORMAT = re.compile(r"%[YmHMBAy](?![A-Za-z])")
_QT = re.compile(r"(?<![\d%])%L?(?:\d\d?|n\b)(?![\d$A-F])")
# {{name}}, ${name}, %{name}, and %name% where that is not the start of %dx%d.
_NAMED = re.compile(
    r"\{\{[-\s]*+[\w.]++[^{}]{0,60}\}\}|[$%]\{[\w.]+\}|%(?![sdf@]\w%[\d.$]*[sdf@])[A-Za-z_]\w++%",
)
_ICU_QUOTED = re.compile(r"''|'[{}][^']*+(?:'|$)")
# An extension's $NAME$, i18next's $t(key) and Java's line end. They hold no words.
_NO_WORDS = re.compile(r"\$\w+\$|\$t\([^()]*\)|\$\d\b|%n")
_DECLARED: dict[str, Finder] = {
    "c": printf.c_fields,
    "python": printf.python_fields,
    "printf": printf.any_fields,
}
# These platforms format only the texts that have a placeholder.
_WHERE_USED: dict[str, Finder] = {"java-printf": printf.java_fields, "apple": printf.apple_fields}


def placeholder_faults(
    sources: Sequence[str], translation: str, syntax: Syntax | None, one_count: bool = False
) -> list[str]:
    """`sources` are a plural's forms, or one text. The last is the one to follow."""
    if not re.search("[%{}]", "".join([*sources, translation])):
        return []
    faults = []
    for find in _finders(" ".join(sources), translation, syntax):
        wanted = list(map(find, sources))
        given = find(translation)
        if syntax == "java-printf":
            given = printf.as_java_prints(given, wanted[-1])
        if find is braces.message_format_fields:
            given = braces.as_java_formats(given, wanted[-1])
        # i18next gives every plural its count.
        if syntax == "i18next" and len(sources) > 1:
            given = [
                each._replace(may_be_added=True) if each.key == "count" else each for each in given
            ]
        # Python raises where a value of its tuple is left over.
        needs_all = find is printf.python_fields and "%(" not in sources[-1]
        faults += field_faults(wanted, given, one_count and not needs_all)
    return list(dict.fromkeys(faults))


def without_placeholders(text: str) -> str:
    if "{" in text or "%" in text or "$" in text:
        for pattern in (_NAMED, _SURELY_PRINTF, _NO_WORDS, _QT, braces.PLAIN_FIELD):
            text = pattern.sub(GAP, text)
    return text


def _finders(source: str, translation: str, syntax: Syntax | None) -> Iterator[Finder]:
    """An app may fill in placeholders of its own too, so those that the source shows count."""
    if syntax == "python-brace":
        yield braces.python_fields
        return
    # A source that loses its own apostrophes shows that the app does not quote.
    if syntax == "java" and not any(f.is_broken for f in braces.message_format_fields(source)):
        yield braces.message_format_fields
        return
    is_i18next = syntax == "i18next" and "{{" in source
    has_named = bool(_NAMED.search(source)) and syntax not in _DECLARED
    if is_i18next:
        yield braces.i18next_fields
    elif has_named:
        yield _named_fields

    def rest(text: str) -> str:
        return _NAMED.sub("", text) if has_named else text

    if percent := _percent_finder(rest(source), syntax):
        yield (lambda text: percent(rest(text))) if has_named else percent
    # Beside {{name}}, any other brace is what is left of a broken one.
    stray = re.search(r"[{}]" if has_named else r"\{\w+\}", rest(translation))
    if not is_i18next and ("{" in rest(source) or stray):
        # Where nothing is declared, a source with its own apostrophe shows that they do not quote.
        quotes = syntax is None and "'{" not in source
        yield lambda text: braces.plain_fields(
            _ICU_QUOTED.sub("", rest(text)) if quotes else rest(text), "{}" in source
        )


def _percent_finder(source: str, syntax: Syntax | None) -> Finder | None:
    if syntax in _DECLARED:
        return _DECLARED[syntax]
    if syntax == "no-printf":
        return None
    is_date = bool(_DATE_FORMAT.search(source))
    if syntax in _WHERE_USED and not is_date and "://" not in source:
        fields = _WHERE_USED[syntax](source)
        if any(not each.is_broken for each in fields):
            return _WHERE_USED[syntax]
    if syntax != "qt" and _SURELY_PRINTF.search(source) and not is_date:
        return _WHERE_USED.get(syntax or "", printf.any_fields)
    if syntax == "qt" or (_QT.search(source.replace("%n", "")) and "://" not in source):
        return _qt_fields
    if "%n" in source:
        return None if syntax == "java-printf" else _qt_fields
    return None if "%" in source else _stray_fields


def _named_fields(text: str) -> list[Field]:
    return [named("".join(each.split()), each) for each in _NAMED.findall(text)]


def _qt_fields(text: str) -> list[Field]:
    return [named(each.replace("L", ""), each) for each in _QT.findall(text)]


def _stray_fields(text: str) -> list[Field]:
    return [Field(each, each) for each in re.findall(r"(?<![\w%])%(?:\d\$)?(?:[sd]\b|@)", text)]
