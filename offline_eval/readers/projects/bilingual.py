"""A table whose files have their own source texts, and may have a template."""

from collections.abc import Container, Iterator
from pathlib import Path

from offline_eval.readers.localization.locale_names import Locale, locale_named
from offline_eval.readers.localization.units import Document, Unit
from offline_eval.readers.projects.ledger import Ledger
from offline_eval.readers.projects.tables import Read, Table
from offline_eval.text.locales import base_language
from offline_eval.values.translations import UnitFacts

# Either code is in use for the same files.
_ONE_LANGUAGE = ({"no", "nb"}, {"tl", "fil"}, {"ku", "ckb"})


def read_bilingual(table: Table, template: Document | None, ledger: Ledger) -> Iterator[Read]:
    documents = {m: each for m in table.translations if (each := ledger.document(m.path))}
    has_text = {
        member.locale: {unit.key for unit in document.units if unit.target}
        for member, document in documents.items()
    }
    # With no template, the fullest file tells what a language lacks that has no file at all.
    model = template or max(documents.values(), key=lambda each: len(each.units), default=None)
    if model is None:
        return
    source = model.source_language or "en"
    for member, document in documents.items():
        assert member.locale
        inherits = table.inherited(member.locale, source, has_text)
        document, inherited = _completed(document, template, inherits)
        # Alone, a file knows its language better than a word in its path does.
        if len(table.spelled) > 1 or not document.target_language:
            document = in_language(document, member.locale, member.path, ledger)
        stated = locale_named(document.target_language or "")
        ledger.mark(member.path, "checked", stated and stated.tag)
        yield Read(member.path, document, inherited)
    slot = (table.translations or table.sources)[0].slot
    for locale in sorted(set(table.locales) - {member.locale for member in table.translations}):
        empty = Document([], model.source_language, locale.tag, usual_source=model.usual_source)
        path = slot.path_for(table.spelled[locale])
        path = path.with_suffix(".po") if path.suffix == ".pot" else path
        yield Read(path, *_completed(empty, model, table.inherited(locale, source, has_text)))


def _completed(
    document: Document, template: Document | None, inherits: Container[str]
) -> tuple[Document, int]:
    """With what it lacks of its template, and less what it inherits. That is counted."""
    has_text = {unit.key for unit in document.units if unit.target}
    inherited = {u.key for u in document.units if u.key in inherits and u.key not in has_text}
    units = [unit for unit in document.units if unit.key not in inherited]
    known = {unit.key for unit in document.units}
    # Tools number an XLIFF file's units anew. gettext's key is the text itself.
    texts = set() if document.usual_source else {unit.source for unit in document.units}
    for unit in template.units if template else []:
        if unit.key in known or unit.source in texts:
            continue
        known.add(unit.key)
        if unit.key in inherits:
            inherited.add(unit.key)
        else:
            units.append(Unit(unit.key, unit.source, "", UnitFacts("missing"), unit.extra))
    return document._replace(units=units), len(inherited)


def in_language(document: Document, named: Locale, path: Path, ledger: Ledger) -> Document:
    """A platform goes by the path, so a file that states another language is in doubt."""
    stated = locale_named(document.target_language or "")
    if not (stated and stated.tag):
        return document._replace(target_language=named.tag)
    if base_language(stated.tag) == base_language(named.tag):
        return document._replace(target_language=max(named.tag, stated.tag, key=len))
    if {base_language(stated.tag), base_language(named.tag)} in _ONE_LANGUAGE:
        return document
    text = f"{ledger.name(path)} is named as {named.tag}, and says that it is {stated.tag}."
    ledger.context_of(path).gap("unclear", path, 1, text, "Mend one of the two.")
    return document._replace(target_language=named.tag)
