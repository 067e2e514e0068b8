"""gettext's PO files. Babel and polib each refuse or misread files that msgfmt takes."""

import functools
import gettext
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from offline_eval.errors import InputError
from offline_eval.readers.localization.units import (
    Document,
    Unit,
    notes_of,
    with_comments,
)
from offline_eval.readers.text import ReadContext, read_text
from offline_eval.text.locales import COUNTS
from offline_eval.values.options import File
from offline_eval.values.translations import Plural, Syntax, UnitFacts

CHARSET = re.compile(rb"(?i)Content-Type:[^\n]{0,40}charset=([\w.-]+)")
_TOKEN = re.compile(
    r"\s*+(?:(?P<comment>#.*)|(?P<keyword>msgctxt|msgid_plural|msgid|msgstr(?:\s*\[\s*\d\d?\s*\])?|domain)"
    r'|"(?P<string>(?:[^"\\\n]++|\\[\s\S])*+)"|(?P<stray>.))'
)
_ESCAPE = re.compile(r"((?:\\[0-3]?[0-7]{1,2}|\\x[0-9a-fA-F]{1,2})+)|\\([\s\S])")
_ESCAPED = dict(zip("ntrabfv\n", [*"\n\t\r\a\b\f\v", ""], strict=True))
# Of an entry's flags, the first here counts.
_SYNTAXES: dict[str, Syntax] = {
    **{"c-format": "c", "objc-format": "c", "python-format": "python"},
    **{f"{name}-format": "printf" for name in ("php", "javascript", "perl")},
    **{"python-brace-format": "python-brace", "csharp-format": "python-brace"},
    **{"java-format": "java", "java-printf-format": "java-printf", "icu-message-format": "icu"},
    **{"qt-format": "qt", "kde-format": "qt"},
    **{"no-c-format": "no-printf", "no-python-format": "no-printf"},
}


@dataclass
class _Entry:
    # Where its first comment or keyword stands, and where its flags do or would.
    start: int
    flags_at: int | None = None
    flags: list[str] = field(default_factory=list)
    comments: list[str] = field(default_factory=list)
    strings: dict[str, list[str]] = field(default_factory=dict)


def read_po(path: File, context: ReadContext) -> Document:
    text = read_text(path, context)
    entries: dict[tuple[str | None, str], tuple[_Entry, dict[str, str]]] = {}
    repeated = 0
    for entry in _entries(text, path):
        fields = {key: _unescaped("".join(parts), context) for key, parts in entry.strings.items()}
        key = fields.get("msgctxt"), fields["msgid"]
        repeated += key in entries
        entries.setdefault(key, (entry, fields))
    header = entries.pop((None, ""))[1].get("msgstr", "") if (None, "") in entries else ""
    if obsolete := len(re.findall(r"(?m)^#~\s*msgid\b", text)):
        context.note(path, f"{path}: obsolete entries are left out: {obsolete:,}.")
    if repeated:
        context.gap(
            "unread",
            path,
            repeated,
            f"{path}: entries that repeat a msgid are left out: {repeated:,}.",
        )
    stated = dict(re.findall(r"(?m)^([\w-]+): *(.*\S)", header))
    uses = _uses(stated.get("Plural-Forms", ""))
    units = [unit for entry, fields in entries.values() for unit in _forms(entry, fields, uses)]
    languages = stated.get("X-Source-Language"), stated.get("Language")
    return Document(units, *languages, functools.partial(_annotated, text), usual_source="en")


def _entries(text: str, path: File) -> Iterator[_Entry]:
    entry = None
    keyword = ""
    for token in _TOKEN.finditer(text):
        kind = token.lastgroup or ""
        word = token[kind]
        starts = kind == "comment" or (kind == "keyword" and word in ("msgctxt", "msgid", "domain"))
        if starts and (entry is None or keyword.startswith(("msgstr", "domain"))):
            if entry and keyword != "domain":
                yield entry
            entry = _Entry(token.start(kind))
            keyword = ""
        if entry is None or kind == "stray" or (kind == "string" and not keyword):
            raise _invalid(text, token.start(kind), path)
        if kind == "string":
            entry.strings[keyword].append(word)
        elif kind == "keyword":
            keyword = "".join(word.split())
            if keyword in entry.strings or not (starts or "msgid" in entry.strings):
                raise _invalid(text, token.start(kind), path)
            entry.strings[keyword] = []
        elif word.startswith("#~"):  # the comments so far were an obsolete entry's
            entry = None
            continue
        elif word.startswith("#,"):
            entry.flags += map(str.strip, word[2:].split(","))
        elif word.startswith("#."):
            entry.comments.append(word[2:])
        if entry.flags_at is None and (kind == "keyword" or word.startswith(("#,", "#|"))):
            entry.flags_at = token.start(kind)
    if entry and keyword.startswith("msgstr"):
        yield entry
    elif entry and keyword:
        raise _invalid(text, entry.start, path)


def _invalid(text: str, position: int, path: File) -> InputError:
    line = text.count("\n", 0, position) + 1
    return InputError(f"{path}, line {line}: not valid PO. Run msgfmt on it to see why.")


def _unescaped(text: str, context: ReadContext) -> str:
    def meant(escape: re.Match[str]) -> str:
        if not escape[1]:
            return _ESCAPED.get(escape[2], escape[2])
        data = escape[1].encode().decode("unicode_escape").encode("latin-1")
        return data.decode(context.encoding or "utf-8", "replace")

    return _ESCAPE.sub(meant, text)


def _uses(plural_forms: str) -> Counter[int]:
    """How many counts take each form."""
    rule = plural_forms.partition("plural=")[2].partition(";")[0]
    try:
        return Counter(map(gettext.c2py(rule), COUNTS))
    except (ValueError, ArithmeticError):  # a template's header: gettext goes by English
        return Counter(int(count != 1) for count in COUNTS)


def _forms(entry: _Entry, fields: dict[str, str], uses: Counter[int]) -> Iterator[Unit]:
    """A segment for each plural form."""
    fuzzy = "fuzzy" in entry.flags
    extra = notes_of(entry.comments) + ((("state", "fuzzy"),) if fuzzy else ())
    syntax = next((syntax for flag, syntax in _SYNTAXES.items() if flag in entry.flags), None)
    facts = UnitFacts("unfinished" if fuzzy else "translated", syntax)
    singular = fields["msgid"]
    name = f"{fields['msgctxt']}|{singular}" if fields.get("msgctxt") else singular

    def unit(identifier: str, source: str, text: str, facts: UnitFacts) -> Unit:
        # gettext takes an empty entry as not translated, so it needs no flag.
        place = entry.start, None if fuzzy or not text else entry.flags_at
        facts = facts._replace(faults=tuple(_line_end_faults(singular, text)))
        return Unit(identifier, source, text, facts, extra, place)

    if "msgid_plural" not in fields:
        yield unit(name, singular, fields.get("msgstr", ""), facts)
        return
    sources = singular, fields["msgid_plural"]
    forms = {int(key[7:-1]): text for key, text in fields.items() if key.startswith("msgstr[")}
    indices = sorted({*forms, *(index for index in uses if 0 <= index < 10)})
    for index in indices:
        source = singular if index == 0 and len(indices) > 1 else sources[1]
        form = facts._replace(plural=Plural(sources, one_count=uses[index] <= 1))
        if forms.get(index) or uses[index] or index == 0:
            found = unit(f"{name}[{index}]", source, forms.get(index, ""), form)
            yield found._replace(form=(name, str(index)))


def _line_end_faults(source: str, translation: str) -> Iterator[str]:
    """msgfmt refuses these."""
    for side, place in (("first", slice(1)), ("last", slice(-1, None))):
        is_wanted = source[place] == "\n"
        if translation and is_wanted != (translation[place] == "\n"):
            yield f"the {side} line break is {'lost' if is_wanted else 'added'}"


def _annotated(text: str, notes: Mapping[tuple[int, int | None], str]) -> str:
    """Each entry with a note and a text becomes fuzzy."""
    flags = []
    by_entry = defaultdict(list)
    for (start, at), note in notes.items():
        by_entry[start].append(note)
        if at is not None and text.startswith("#,", at):
            flags.append((at + 2, at + 2, " fuzzy,"))
        elif at is not None:
            flags.append((at, at, "#, fuzzy\n"))
    comment_starts = [each.start("comment") for each in _TOKEN.finditer(text) if each["comment"]]
    joined = {start: " / ".join(words) for start, words in by_entry.items()}
    return with_comments(text, comment_starts, joined, "#", more=flags)
