"""One of a family's files in all its languages, and what those take from each other."""

from collections.abc import Container, Mapping
from pathlib import Path
from typing import NamedTuple

from offline_eval.readers.localization.locale_names import Locale
from offline_eval.readers.localization.platforms import Platform
from offline_eval.readers.localization.units import Document
from offline_eval.readers.projects.families import Member
from offline_eval.text.locales import parent_tags, same_language


class Read(NamedTuple):
    """One language's strings of one file. A file that it lacks has only missing keys."""

    path: Path
    document: Document
    inherited: int = 0


class Everything:
    def __contains__(self, _: object) -> bool:
        return True


class Table(NamedTuple):
    sources: list[Member]
    translations: list[Member]
    platform: Platform
    # All the family's languages, each as its paths spell it.
    spelled: Mapping[Locale, str]
    # For each, the keys that it has in any table.
    defined: Mapping[Locale | None, set[str]]

    @property
    def locales(self) -> list[Locale]:
        """Those that owe a translation."""
        taken = {member.locale for member in self.sources}
        return sorted(locale for locale in self.spelled if locale.tag and locale not in taken)

    def inherited(
        self, locale: Locale, source: str, has_text: Mapping[Locale | None, set[str]]
    ) -> Container[str]:
        """The keys that it may leave out."""
        if same_language(locale.tag, source):
            return Everything()
        if not self.platform.falls_back:
            return ()
        if locale.variant and Locale(locale.tag) in self.spelled:
            return Everything()
        return set().union(*(has_text.get(Locale(tag), ()) for tag in parent_tags(locale.tag)))
