"""What CLDR knows of a language: its script, and its plural forms."""

import functools
from collections import defaultdict

from babel import Locale, UnknownLocaleError
from babel.core import get_global

CATEGORIES = ("zero", "one", "two", "few", "many", "other")
# Zero is left out: a message is seldom shown for it, and French counts it with one.
COUNTS = range(1, 200)
# Their nouns stay singular after any number, so "other" alone will do.
_ONE_FORM_AFTER_NUMBERS = ("az", "bn", "fa", "hi", "hu", "ka", "kk", "mn", "tr", "uz")


def base_language(tag: str) -> str:
    return tag.replace("_", "-").partition("-")[0].lower()


@functools.cache
def script_of(tag: str) -> str:
    """The one that the tag names, or else the usual one. Empty for an unknown language."""
    language, *details = tag.replace("_", "-").split("-")
    if named := [part.title() for part in details if len(part) == 4 and part.isalpha()]:
        return named[0]
    likely = get_global("likely_subtags")
    names = [f"{language.lower()}_{part.upper()}" for part in details] + [language.lower()]
    return next((str(likely[name]).split("_")[1] for name in names if name in likely), "")


def same_language(first: str, second: str) -> bool:
    """Regions may differ, and scripts may not."""
    return base_language(first) == base_language(second) and script_of(first) == script_of(second)


@functools.cache
def locale_of(tag: str | None) -> Locale | None:
    if not tag:
        return None
    for name in (tag, base_language(tag)):
        try:
            return Locale.parse(name.replace("-", "_"))
        except (ValueError, UnknownLocaleError):
            continue
    return None


@functools.cache
def plural_counts(tag: str | None, ordinal: bool = False) -> dict[str, list[int]]:
    """The counts that each category serves. Empty for an unknown language."""
    counts = defaultdict(list)
    if locale := locale_of(tag):
        category_of = locale.ordinal_form if ordinal else locale.plural_form
        for count in COUNTS:
            counts[category_of(count)].append(count)
    return dict(counts)


def serves_one_count(category: str, tag: str | None, ordinal: bool = False) -> bool:
    counts = plural_counts(tag, ordinal)
    if not counts or (category not in counts and category != "other"):
        return category in ("zero", "one", "two")
    return len(counts.get(category, COUNTS)) == 1


def needed_categories(tag: str | None, ordinal: bool = False) -> list[str]:
    """Those that "other" cannot stand in for."""
    counts = plural_counts(tag, ordinal)
    # Where "other" is for fractions alone, as in Russian, it can be worded as "many".
    spare = "other" if "other" in counts else "many"
    return [category for category in counts if category != spare]


def needed_branches(tag: str | None) -> list[str]:
    """Of a message that holds all its forms, and can word them around its number."""
    return [] if base_language(tag or "") in _ONE_FORM_AFTER_NUMBERS else needed_categories(tag)


def parent_tags(tag: str) -> list[str]:
    """What a regional language falls back to, the nearest first: es-419 and es for es-MX."""
    parents = []
    exceptions = get_global("parent_exceptions")
    name = tag.replace("-", "_")
    while name := exceptions.get(name, name.rpartition("_")[0]):
        parents.append(name.replace("_", "-"))
    return [parent for parent in parents if same_language(parent, tag)]
