"""Read one family of files: which of them belong, which are the source, and then each table."""

from collections import defaultdict
from collections.abc import Iterator

from offline_eval.readers.localization.files import BILINGUAL
from offline_eval.readers.localization.locale_names import DEFAULT, Locale
from offline_eval.readers.localization.pairing import by_its_keys, rewords_its_keys
from offline_eval.readers.localization.platforms import platform_of
from offline_eval.readers.localization.units import keys_in
from offline_eval.readers.projects.bilingual import read_bilingual
from offline_eval.readers.projects.families import Family, Member
from offline_eval.readers.projects.keyed import read_keyed
from offline_eval.readers.projects.ledger import UNKNOWN_LANGUAGE, Ledger
from offline_eval.readers.projects.sources import Asked, source_locale, sources_of
from offline_eval.readers.projects.tables import Read, Table

# MediaWiki keeps its notes for translators under this code.
_NOTES = "qqq"


def read_family(family: Family, asked: Asked, ledger: Ledger) -> Iterator[Read]:
    tables = [_belonging(each, family, asked, ledger) for each in family.tables.values()]
    members = [member for table in tables for member in table]
    spelled = family.folders | {each.locale: each.slot.written for each in members if each.locale}
    defined: dict[Locale | None, set[str]] = defaultdict(set)
    for member in members:
        defined[member.locale] |= keys_in(ledger.document(member.path))
    locale = source_locale(family, members, asked)
    sources = [sources_of(table, locale, asked, family.format, ledger) for table in tables]
    originals = (ledger.document(member.path) for of_table in sources for member in of_table)
    platform = platform_of(family.format, filter(None, originals))
    for of_table, its_sources in zip(tables, sources, strict=True):
        translations = [member for member in of_table if member.tag and member not in its_sources]
        for member in set(of_table) - set(translations):
            if document := ledger.document(member.path):
                ledger.mark(member.path, "source" if document.units else "other", member.tag)
        table = Table(its_sources, translations, platform, spelled, defined)
        yield from _read_table(table, family.format, ledger)


def _read_table(table: Table, format: str, ledger: Ledger) -> Iterator[Read]:
    if format not in BILINGUAL:
        return read_keyed(table, ledger)
    template = ledger.document(table.sources[0].path) if table.sources else None
    if template and rewords_its_keys(template):
        return read_keyed(table, ledger, by_its_keys)
    return read_bilingual(table, template, ledger)


def _belonging(members: list[Member], family: Family, asked: Asked, ledger: Ledger) -> list[Member]:
    """Of a file whose name leaves a doubt, its keys tell whether it is a translation."""
    known = set().union(*(keys_in(ledger.document(m.path)) for m in members if m.is_sure))
    kept = []
    for member in members:
        document = ledger.document(member.path)
        keys = keys_in(document)
        fits = member.is_sure or 2 * len(keys & known) >= len(keys)
        if document is None:
            ledger.place_unread(member.path, member.tag)
        if member.path == asked.source:
            kept.append(member._replace(locale=member.locale or DEFAULT))
        elif member.locale and fits:
            kept.append(member)
        # It may state its language, unless it lies in a language's place under another name.
        elif family.format in BILINGUAL and document and not (fits and member.slot.is_folder):
            asked.strays.append(member.path)
        elif keys and fits and asked.pair and asked.source:
            kept.append(member._replace(locale=Locale(asked.pair.target.tag, member.slot.written)))
        elif keys and fits and member.slot.written != _NOTES:
            ledger.leave_unread(member.path, UNKNOWN_LANGUAGE)
    return kept
