"""A table whose files have keys, and get their source texts from the source language's file."""

from collections import defaultdict
from collections.abc import Callable, Iterator

from offline_eval.readers.localization.joining import Source, Target, joined
from offline_eval.readers.localization.locale_names import Locale
from offline_eval.readers.localization.units import Document, Unit, is_sentence_key
from offline_eval.readers.projects.bilingual import in_language
from offline_eval.readers.projects.families import Member
from offline_eval.readers.projects.ledger import NO_SOURCE, Ledger
from offline_eval.readers.projects.tables import Everything, Read, Table
from offline_eval.stats.grouping import grouped

# A language's documents, by their parts of the table.
Parts = dict[str, Document]


def read_keyed(
    table: Table, ledger: Ledger, shaped: Callable[[Document], Document] = lambda each: each
) -> Iterator[Read]:
    members = grouped(table.translations, lambda member: member.locale)
    documents = {locale: _parts(own, ledger, shaped) for locale, own in members.items()}
    originals = _parts(table.sources, ledger, shaped)
    if not table.sources and table.platform.shows_keys:
        originals = _keys_as_source(list(documents.values()))
    if not originals or not _are_read(table.sources, ledger):
        for member in table.translations:
            if (document := ledger.document(member.path)) and document.units:
                ledger.leave_unread(member.path, NO_SOURCE, member.tag)
        return
    source = Source(originals, table.platform)
    language = _source_language(table, originals)
    has_text = {locale: _keys_with_text(source, parts) for locale, parts in documents.items()}
    for locale in table.locales:
        own = members.get(locale, [])
        inherits = table.inherited(locale, language or "en", has_text)
        # What an unread file holds cannot be told, so nothing is called missing.
        if not _are_read(own, ledger):
            inherits = Everything()
        parts = documents.get(locale, {})
        found = joined(source, parts, Target(locale.tag, inherits, table.defined[locale]))
        for part, units in found.units.items():
            path = _member_for(part, locale, own, table).path
            document = parts.get(part, Document([]))
            if document.units:
                ledger.mark(path, "checked", locale.tag)
            document = document._replace(units=units, source_language=language, usual_source="en")
            yield Read(path, in_language(document, locale, path, ledger), found.inherited[part])


def _parts(members: list[Member], ledger: Ledger, shaped: Callable[[Document], Document]) -> Parts:
    parts: Parts = {}
    for member in members:
        if document := ledger.document(member.path):
            earlier = parts.get(member.part, Document([]))
            parts[member.part] = document._replace(units=earlier.units + shaped(document).units)
    return parts


def _are_read(members: list[Member], ledger: Ledger) -> bool:
    return all(ledger.document(member.path) for member in members)


def _keys_as_source(languages: list[Parts]) -> Parts:
    keys: dict[str, set[str]] = defaultdict(set)
    for parts in languages:
        for part, document in parts.items():
            keys[part].update(unit.key for unit in document.units)
    every = set().union(*keys.values())
    if 2 * sum(map(is_sentence_key, every)) <= len(every):
        return {}
    return {part: Document([Unit(key, "", key) for key in sorted(keys[part])]) for part in keys}


def _source_language(table: Table, originals: Parts) -> str | None:
    stated = [each.target_language or each.source_language for each in originals.values()]
    return next(filter(None, [*(member.tag for member in table.sources), *stated]), None)


def _keys_with_text(source: Source, parts: Parts) -> set[str]:
    keyed = (each for document in parts.values() for each in source.keyed(document).items())
    return {key for key, forms in keyed if any(unit.target for unit in forms.values())}


def _member_for(part: str, locale: Locale, own: list[Member], table: Table) -> Member:
    """The language's file of that part, or where it would be."""
    if found := next((member for member in own if member.part == part), None):
        return found
    model = next(each for each in [*table.sources, *table.translations] if each.part == part)
    return model._replace(path=model.slot.path_for(table.spelled[locale]))
