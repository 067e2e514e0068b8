"""Messages in JSON: flat or nested, i18next's, a browser extension's, and Flutter's ARB."""

import json
import re
from collections.abc import Container, Iterator
from pathlib import Path
from typing import Any

from offline_eval.errors import InputError, LimitError, UnusableError
from offline_eval.readers.localization.locale_names import is_surely_language
from offline_eval.readers.localization.units import Document, Unit, notes_of
from offline_eval.readers.text import ReadContext, read_text
from offline_eval.text.locales import CATEGORIES
from offline_eval.values.options import File
from offline_eval.values.translations import UnitFacts

MAX_DEPTH = 100
# i18next writes files_one, and once wrote files_plural and files_0. Others nest the forms.
_FORM = re.compile(rf"(.+)(?:[._]({'|'.join(CATEGORIES)})|_(plural|[0-5]))", re.DOTALL)
# Where a message is an object, one of these holds its text.
_TEXT_FIELDS = ("message", "defaultMessage", "messageformat", "string")
_OTHER_FIELDS = ("description", "placeholders", "developer_comment", "context", "hash", "example")
_SUBSTITUTION = re.compile(r"\$([A-Za-z0-9_@]+)\$|\$\$|\$[1-9]")
_NESTED = re.compile(r"\$t\(\s*([^(),]*?)\s*[,)]|\$t\b")


def read_json_object(path: File, context: ReadContext) -> dict[str, Any]:
    def unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if repeated := len(pairs) - len(dict(pairs)):
            context.note(path, f"{path}: keys that come again replace the earlier: {repeated}.")
        return dict(pairs)

    try:
        content = json.loads(read_text(path, context), object_pairs_hook=unique, strict=False)
    except RecursionError:
        raise _too_deep(path) from None
    except ValueError as error:
        line = getattr(error, "lineno", 1)
        raise InputError(f"{path}, line {line}: not valid JSON. Export the file again.") from None
    if not isinstance(content, dict):
        raise UnusableError(f"{path} is no JSON object of texts", "Give a table as `data`.")
    if _depth(content) > MAX_DEPTH:
        raise _too_deep(path)
    return content


def read_json_messages(path: File, context: ReadContext) -> Document:
    content = read_json_object(path, context)
    # Some tools put all of a file under its language's code.
    if len(content) == 1 and Path(path).stem in content and is_surely_language(Path(path).stem):
        inner = content[Path(path).stem]
        content = inner if isinstance(inner, dict) else content
    are_objects = 2 * sum(map(_is_message, content.values())) > len(content)
    units = list(_units(content, "", None, are_objects))
    kind = None
    if Path(path).suffix.lower() == ".arb":
        kind = "flutter"
    elif are_objects and Path(path).name == "messages.json":
        kind = "webextension"
    locale = content.get("@@locale")
    language = locale if isinstance(locale, str) else None
    return Document(units, None, language, kind=kind, may_be_forms=kind is None)


def lost_substitutions(original: Unit, translation: Unit, *_: object) -> list[str]:
    """A browser extension's $NAME$ stands for what the message itself defines."""
    wanted, given = (_substitutions(unit) for unit in (original, translation))
    # A name that the source does not define either is filled in by the extension's own code.
    own = {name.lower() for name, content in wanted.items() if content == name.lower()}
    undefined = [
        name
        for name, content in given.items()
        if name.endswith("$") and content == name.lower() and content not in own
    ]
    if undefined:
        return [f"{name} is not defined" for name in undefined]
    lost = [name for name, content in wanted.items() if content not in given.values()]
    added = [n for n, content in given.items() if "$" in content and content not in wanted.values()]
    return [f"{name} is lost" for name in lost] + [f"{name} is added" for name in added]


def nesting_faults(
    original: Unit, translation: Unit, language: str | None, defined: Container[str]
) -> list[str]:
    """i18next's $t(key) shows another key's text."""
    wanted, given = (_NESTED.findall(unit.target) for unit in (original, translation))
    if wanted and not given:
        return [f"$t({key}) is lost" for key in wanted]
    unknown = [key for key in given if key not in wanted and key.rpartition(":")[2] not in defined]
    return [f"$t({key}) names no key" for key in unknown]


def _substitutions(unit: Unit) -> dict[str, str]:
    """What each stands for. One that is not defined stands for itself."""
    defined = unit.parsed if isinstance(unit.parsed, dict) else {}
    contents = {
        name.lower(): str(each.get("content", ""))
        for name, each in defined.items()
        if isinstance(each, dict)
    }
    return {
        match[0]: contents.get((match[1] or "").lower(), match[0].lower())
        for match in _SUBSTITUTION.finditer(unit.target)
        if match[0] != "$$"
    }


def _is_message(value: Any) -> bool:
    if not isinstance(value, dict) or not value.keys() <= {*_TEXT_FIELDS, *_OTHER_FIELDS}:
        return False
    return any(isinstance(value.get(name), str) for name in _TEXT_FIELDS)


def _units(value: Any, key: str, about: Any, are_objects: bool) -> Iterator[Unit]:
    texts = [value.get(name) for name in _TEXT_FIELDS] if isinstance(value, dict) else []
    texts = [text for text in texts if isinstance(text, str)]
    if are_objects and key and texts:
        yield from _units(texts[0], key, value, False)
    elif isinstance(value, str):
        about = about if isinstance(about, dict) else {}
        extra = notes_of([str(about.get("description") or "")])
        found = _FORM.fullmatch(key)
        form = found and (found[1], found[2] or found[3].replace("plural", "other"))
        yield Unit(key, "", value, UnitFacts(), extra, None, form, about.get("placeholders"))
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from _units(item, f"{key}[{index}]", None, False)
    elif isinstance(value, dict):
        for name, inner in value.items():
            if not name.startswith("@"):
                inner_key = f"{key}.{name}" if key else name
                yield from _units(inner, inner_key, value.get(f"@{name}"), are_objects)


def _depth(content: Any) -> int:
    depth = 0
    level = [content]
    while level:
        depth += 1
        inside = (each.values() if isinstance(each, dict) else each for each in level)
        level = [value for values in inside for value in values if isinstance(value, dict | list)]
    return depth


def _too_deep(path: File) -> LimitError:
    return LimitError(f"{path} is nested over {MAX_DEPTH} deep. Check that it is the right file.")
