"""Sort a project's files into families, by their paths alone.

A family is the files of one format that name their language in one way, under one folder. A table
is one of those files in all its languages.
"""

import functools
import itertools
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from offline_eval.readers.localization.locale_names import (
    DEFAULT,
    Locale,
    is_surely_language,
    locale_named,
)
from offline_eval.readers.localization.naming import Slot, folder_slots, name_slots
from offline_eval.readers.projects.walking import Found
from offline_eval.stats.grouping import grouped
from offline_eval.text.locales import base_language

_PLATFORM_FORMATS = ("android", "strings")


class Member(NamedTuple):
    path: Path
    slot: Slot
    # None where its name is no known language.
    locale: Locale | None
    # Otherwise only its keys can tell whether it belongs.
    is_sure: bool

    @property
    def tag(self) -> str | None:
        return (self.locale and self.locale.tag) or None

    @property
    def part(self) -> str:
        """Android takes a language's files together, and Apple a .strings with its .stringsdict."""
        return (
            self.path.name
            if self.path.suffix == ".xml" and self.slot.is_folder
            else self.path.suffix
        )


@dataclass
class Family:
    root: Path
    format: str
    by_folder: bool
    tables: dict[str, list[Member]] = field(default_factory=lambda: defaultdict(list))
    # The folders of languages, with those that hold nothing.
    folders: dict[Locale, str] = field(default_factory=dict)


class _Evidence(NamedTuple):
    """That a place in a path is the one which names the language. More is better."""

    has_source: bool
    languages: int


def sorted_into_families(
    found: Found, formats: Mapping[Path, str]
) -> tuple[list[Family], list[Path]]:
    """With the files that are in none. `formats` has those that may hold translations."""
    chosen = _chosen_slots(found, formats)
    families: dict[tuple[Path, str, bool], Family] = {}
    for path, slot in chosen.items():
        key = slot.root, formats[path], slot.is_folder
        family = families.setdefault(key, Family(*key))
        family.tables[slot.table].append(Member(path, slot, slot.locale, is_sure=True))
    others = [path for path in formats if path not in chosen]
    strays = [p for p in others if not _joins(p, found.files[p], formats[p], families)]
    children = grouped(sorted(found.folders), lambda folder: folder.parent)
    for family in families.values():
        if family.by_folder:
            family.folders = _language_folders(family, children.get(family.root, []))
        _tell_spellings_apart(family)
    return list(families.values()), strays


def _chosen_slots(found: Found, formats: Mapping[Path, str]) -> dict[Path, Slot]:
    slots = {path: list(_sure_slots(path, found.files[path], formats[path])) for path in formats}
    tags: dict[object, set[str]] = defaultdict(set)
    for path, of_path in slots.items():
        tags[path.parent, formats[path], path.stem].add(DEFAULT.tag)
        for slot in of_path:
            tags[_place(slot, formats[path])].add(base_language((slot.locale or DEFAULT).tag))

    def evidence(slot: Slot, path: Path) -> _Evidence:
        named = tags[_place(slot, formats[path])]
        return _Evidence(len(named) > 1 and not named.isdisjoint(("en", "")), len(named))

    chosen = {}
    for path, of_path in slots.items():
        # A word in the middle of a name, as in no_results, needs another language beside it.
        likely = [
            slot
            for slot in of_path
            if slot.is_folder or slot.after.startswith(".") or evidence(slot, path).languages > 1
        ]
        if not likely:
            continue
        best = max(likely, key=functools.partial(evidence, path=path))
        if evidence(best, path).languages > 1 or best.is_platforms:
            chosen[path] = best
        # Where nothing else speaks, the name says more than a folder. It may be a default's.
        elif len(tags[path.parent, formats[path], path.stem]) == 1:
            chosen[path] = min(likely, key=lambda slot: slot.is_folder)
    return chosen


def _sure_slots(path: Path, top: Path, format: str) -> Iterator[Slot]:
    if _is_template(path):
        return
    folders = list(folder_slots(path, top))
    platforms = [slot for slot in folders if slot.is_platforms]
    if platforms and (format in _PLATFORM_FORMATS or platforms[0].written.endswith(".lproj")):
        yield platforms[0]
    else:
        yield from (slot for slot in (*folders, *name_slots(path)) if slot.is_sure)


def _is_template(path: Path) -> bool:
    return path.suffix.lower() == ".pot"


def _place(slot: Slot, format: str) -> object:
    return (slot.root, format) if slot.is_folder else (slot.root, format, slot.table)


def _joins(
    path: Path, top: Path, format: str, families: Mapping[tuple[Path, str, bool], Family]
) -> bool:
    """Add a file that names no sure language to the table whose pattern it fits."""
    if _is_template(path):
        return _joins_as_template(path, families)
    whole_name = Slot(path.parent, f"{path.stem}_", "", path.suffix)
    slots = [*folder_slots(path, top), *name_slots(path)]
    # A part of a name that may be a language comes before one that is none.
    for slot in [whole_name, *sorted(slots, key=lambda each: each.locale is None)]:
        family = families.get((slot.root, format, slot.is_folder))
        # Android's folders have one table, whatever their files are called.
        is_one_table = family and format == "android" and "" in family.tables
        table = "" if is_one_table else slot.table
        if family and table in family.tables:
            locale = DEFAULT if slot is whole_name else slot.locale
            family.tables[table].append(Member(path, slot, locale, is_sure=slot is whole_name))
            return True
    # As app.json beside the languages' folders.
    family = families.get((path.parent, format, True))
    if family and path.stem in family.tables:
        slot = Slot(path.parent, "", "", f"/{path.name}")
        family.tables[path.stem].append(Member(path, slot, DEFAULT, is_sure=False))
        return True
    return False


def _joins_as_template(path: Path, families: Mapping[tuple[Path, str, bool], Family]) -> bool:
    """gettext's template lies beside the languages, or in a folder such as templates."""
    for root, by_folder in itertools.product(path.parents[:3], (False, True)):
        family = families.get((root, "po", by_folder))
        if family is None:
            continue
        # de.po has no name of its own.
        table = "" if path.stem not in family.tables and "" in family.tables else path.stem
        folder = path.relative_to(root).parts[0]
        if table in family.tables or root == path.parent or locale_named(folder) == DEFAULT:
            slot = Slot(root, "", "", f"/{path.name}")
            if not by_folder:
                slot = Slot(root, f"{path.stem}_", "", path.suffix)
            family.tables[table].append(Member(path, slot, DEFAULT, is_sure=True))
            return True
    return False


def _tell_spellings_apart(family: Family) -> None:
    """A project may have both values-he and values-iw. The second is then a variant."""
    members = [member for table in family.tables.values() for member in table if member.tag]
    usual: dict[Locale | None, str] = {}
    for member in sorted(members, key=lambda each: (len(each.slot.written), each.slot.written)):
        usual.setdefault(member.locale, member.slot.written)
    for table in family.tables.values():
        for place, member in enumerate(table):
            if member.tag and member.slot.written != usual[member.locale]:
                table[place] = member._replace(locale=Locale(member.tag, member.slot.written))


def _language_folders(family: Family, beside: list[Path]) -> dict[Locale, str]:
    members = [member for table in family.tables.values() for member in table]
    is_platforms = any(member.slot.is_platforms for member in members)
    folders = {}
    for folder in beside:
        slot = Slot(family.root, "", folder.name, "/")
        is_language = slot.is_platforms if is_platforms else is_surely_language(folder.name)
        if is_language and slot.locale and slot.locale.tag:
            folders[slot.locale] = folder.name
    return folders
