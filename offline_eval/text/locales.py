"""What CLDR knows of a language: its script, and its plural forms."""

import functools
from collections import defaultdict

from babel import Locale, UnknownLocaleError
from babel.core import get_global

CATEGORIES = ("zero", "one", "two", "few", "many", "other")
# Zero is left out: a message is seldom shown for it, and French counts it with one.
COUNTS = range(1, 200)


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
def plural_counts(tag: str | None) -> dict[str, list[int]]:
    """The counts that each category serves. Empty for an unknown language."""
    counts = defaultdict(list)
    if locale := locale_of(tag):
        for count in COUNTS:
            counts[locale.plural_form(count)].append(count)
    return dict(counts)


def serves_one_count(category: str, tag: str | None) -> bool:
    counts = plural_counts(tag)
    if not counts or (category not in counts and category != "other"):
        return category in ("zero", "one", "two")
    return len(counts.get(category, COUNTS)) == 1


def needed_categories(tag: str | None) -> list[str]:
    """Those that "other" cannot stand in for."""
    counts = plural_counts(tag)
    # Where "other" is for fractions alone, as in Russian, it can be worded as "many".
    spare = "other" if "other" in counts else "many"
    return [category for category in counts if category != spare]
