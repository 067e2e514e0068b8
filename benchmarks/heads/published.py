"""Interface strings as open projects have published them, in English and one other language."""

import json
import re
from collections.abc import Iterator
from importlib import resources
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

import polib

from offline_eval.readers.text import clean

_XLIFF = "{urn:oasis:names:tc:xliff:document:1.2}"
_CHINESE = {"django": "zh_Hans", "symfony-validator": "zh_CN", "gnome-calculator": "zh_CN"}
_CHINESE |= {"localsend": "zh-CN", "fossify-calculator": "zh-rCN"}
_PLURAL_CATEGORIES = {1: ["other"], 2: ["one", "other"], 4: ["one", "few", "many", "other"]}
_COUNT = re.compile(r"%(\(\w+\))?[ds]")
_LONGEST = 110


class String(NamedTuple):
    source: str
    translation: str
    note: str | None = None


def published(data: Path, project: str, language: str) -> list[String]:
    """Each source once. Fuzzy units, and those that are still to be translated, are left out."""
    code = _CHINESE.get(project, language) if language == "zh" else language
    strings = {}
    for source, translation, note in _READERS[project](data / "localized" / project, code):
        string = String(clean(source), clean(translation), note and clean(note))
        is_text = any(map(str.isalpha, string.source)) and "\n" not in string.source
        if is_text and string.translation and len(string.source) <= _LONGEST:
            strings.setdefault(string.source, string)
    return list(strings.values())


def _django(_: Path, code: str) -> Iterator[String]:
    root = Path(str(resources.files("django")))
    for path in sorted(root.glob(f"**/locale/{code}/LC_MESSAGES/*.po")):
        yield from _po(path)


def _gnome(folder: Path, code: str) -> Iterator[String]:
    for source, translation, _ in _po(folder / f"{code}.po"):
        # GTK marks access keys with an underscore, or as (_A).
        yield String(*(re.sub(r"\s*\(_\w\)|_", "", text) for text in (source, translation)))


def _po(path: Path) -> Iterator[String]:
    for entry in polib.pofile(str(path)).translated_entries():
        forms = list(entry.msgstr_plural.values())
        if not forms:
            yield String(entry.msgid, entry.msgstr)
        elif len(forms) in _PLURAL_CATEGORIES and len(_COUNT.findall(entry.msgid_plural)) == 1:
            yield String(_as_icu([entry.msgid, entry.msgid_plural]), _as_icu(forms))


def _as_icu(forms: list[str]) -> str:
    named = zip(_PLURAL_CATEGORIES[len(forms)], forms, strict=True)
    cases = " ".join(f"{category} {{{_COUNT.sub('#', text)}}}" for category, text in named)
    return f"{{count, plural, {cases}}}"


def _symfony(folder: Path, code: str) -> Iterator[String]:
    for unit in ElementTree.parse(folder / f"validators.{code}.xlf").iter(f"{_XLIFF}trans-unit"):
        target = unit.find(f"{_XLIFF}target")
        if not target.get("state"):
            yield String(unit.findtext(f"{_XLIFF}source"), target.text or "")


def _flutter(folder: Path, code: str) -> Iterator[String]:
    english = json.loads((folder / "intl_en.arb").read_bytes())
    for key, text in json.loads((folder / f"intl_{code}.arb").read_bytes()).items():
        if key in english and not key.startswith("@"):
            yield String(english[key], text, english.get(f"@{key}", {}).get("description"))


def _localsend(folder: Path, code: str) -> Iterator[String]:
    def paired(english: object, other: object) -> Iterator[String]:
        if isinstance(english, dict) and isinstance(other, dict):
            for key in english:
                yield from paired(english[key], other.get(key))
        # "@:" points to another string.
        elif isinstance(english, str) and isinstance(other, str) and "@:" not in english + other:
            yield String(english, other)

    return paired(*(json.loads((folder / f"{each}.json").read_bytes()) for each in ("en", code)))


def _fossify(folder: Path, code: str) -> Iterator[String]:
    def texts(values: str) -> dict[str, str]:
        root = ElementTree.parse(folder / values / "strings.xml")
        return {s.get("name"): (s.text or "").replace("\\'", "'") for s in root.iter("string")}

    english = texts("values")
    for key, text in texts(f"values-{code}").items():
        if key in english:
            yield String(english[key], text)


_READERS = {
    "django": _django,
    "symfony-validator": _symfony,
    "flutter-gallery": _flutter,
    "localsend": _localsend,
    "gnome-calculator": _gnome,
    "fossify-calculator": _fossify,
}
