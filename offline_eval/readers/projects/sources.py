"""Which of a family's files hold the source. Where that cannot be told, none is taken."""

import contextlib
import re
from pathlib import Path
from typing import NamedTuple

from offline_eval.readers.localization.files import BILINGUAL, format_of
from offline_eval.readers.localization.locale_names import DEFAULT, Locale, locale_named
from offline_eval.readers.localization.naming import language_of
from offline_eval.readers.localization.pairing import is_template, rewords_its_keys
from offline_eval.readers.localization.units import keys_in
from offline_eval.readers.projects.families import Family, Member
from offline_eval.readers.projects.ledger import Ledger
from offline_eval.text.locales import base_language
from offline_eval.values.translations import LanguagePair

_EXTENSIONS_DEFAULT = re.compile(rb'"default_locale"\s*:\s*"([\w-]+)"')
_FLUTTERS_TEMPLATE = re.compile(rb"""(?m)^template-arb-file:\s*["']?([\w.-]+)""")


class Asked(NamedTuple):
    """What the user says of the source."""

    source: Path | None
    pair: LanguagePair | None
    # The files that are in no family, or turn out not to be.
    strays: list[Path]


def source_locale(family: Family, members: list[Member], asked: Asked) -> Locale | None:
    """The user's word, then the platform's own setting, and then English."""
    locales = {member.locale for member in members if member.locale}
    named = [member.locale for member in members if member.path == asked.source]
    if named:
        return named[0]
    if (declared := _declared(family)) in locales:
        return declared
    tag = (asked.source and language_of(asked.source)) or (asked.pair and asked.pair.source.tag)
    wanted = tag or "en"
    alike = [each for each in locales if base_language(each.tag) == base_language(wanted)]
    usual = [Locale(wanted), Locale(base_language(wanted)), Locale("en-US")]
    return next((each for each in usual if each in alike), alike[0] if len(alike) == 1 else None)


def sources_of(
    table: list[Member], locale: Locale | None, asked: Asked, format: str, ledger: Ledger
) -> list[Member]:
    """Of the default files and those of the source language, the fuller."""
    named = [member for member in table if locale and member.locale == locale]
    # What values-night and its kin add counts too, and what values has counts for more.
    defaults = [member for member in table if member.locale and not member.locale.tag]
    defaults.sort(key=lambda member: member.locale == DEFAULT)
    if any(member.path == asked.source for member in table):
        return named
    if format in BILINGUAL:
        usable = [member for member in named + defaults if _is_bilingual_source(member, ledger)]
        keyed = [m for m in usable if (each := ledger.document(m.path)) and rewords_its_keys(each)]
        return (keyed or [m for m in usable if m in defaults] or usable)[:1]

    def size(members: list[Member]) -> int:
        return sum(len(keys_in(ledger.document(member.path))) for member in members)

    if named or defaults:
        is_unread = any(ledger.document(member.path) is None for member in named + defaults)
        return (
            named if not defaults or (size(named) > size(defaults) and not is_unread) else defaults
        )
    if asked.source and format_of(asked.source) == format and table:
        outside = language_of(asked.source, table[0].path)
        return [Member(asked.source, table[0].slot, Locale(outside or ""), is_sure=True)]
    return []


def _is_bilingual_source(member: Member, ledger: Ledger) -> bool:
    document = ledger.document(member.path)
    if document is None or member.path.suffix.lower() == ".tmx":
        return False
    if member.path.suffix.lower() == ".pot":
        return True
    assert member.locale
    document = document._replace(target_language=member.locale.tag or document.target_language)
    stated = document.source_language or "en"
    is_in_source_language = base_language(document.target_language or stated) == base_language(
        stated
    )
    # British English that differs from its sources is a translation.
    may_be_keyed = is_in_source_language and member.locale.tag in (stated, "en", "en-US", "")
    return is_template(document) or (may_be_keyed and rewords_its_keys(document))


def _declared(family: Family) -> Locale | None:
    if family.root.name == "_locales":
        return locale_named(_setting(family.root.parent / "manifest.json", _EXTENSIONS_DEFAULT))
    if family.format != "json":
        return None
    settings = (_setting(up / "l10n.yaml", _FLUTTERS_TEMPLATE) for up in family.root.parents[:3])
    template = next(filter(None, settings), None)
    members = (member for table in family.tables.values() for member in table)
    return next((member.locale for member in members if member.path.name == template), None)


def _setting(path: Path, pattern: re.Pattern[bytes]) -> str:
    with contextlib.suppress(OSError):
        if found := pattern.search(path.read_bytes()):
            return found[1].decode()
    return ""
