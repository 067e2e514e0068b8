"""Files that are in no family: named by the user, alone in their folder, or a string catalog."""

from collections.abc import Iterator
from pathlib import Path

from offline_eval.readers.localization.apple import read_catalog
from offline_eval.readers.localization.files import (
    BILINGUAL,
    CATALOG,
    format_of,
    kind_of,
)
from offline_eval.readers.localization.joining import Source, Target, joined
from offline_eval.readers.localization.locale_names import locale_named
from offline_eval.readers.localization.naming import language_of
from offline_eval.readers.localization.pairing import (
    is_template,
    read_units,
)
from offline_eval.readers.localization.platforms import platform_of
from offline_eval.readers.localization.units import Document, keys_in
from offline_eval.readers.projects.ledger import UNKNOWN_LANGUAGE, Ledger
from offline_eval.readers.projects.sources import Asked
from offline_eval.readers.projects.tables import Read
from offline_eval.text.locales import same_language


def read_named(path: Path, asked: Asked, ledger: Ledger) -> Iterator[Read]:
    if path == asked.source:
        ledger.mark(path, "source", language_of(path))
    elif asked.source is None or kind_of(path) == CATALOG:
        yield from read_stray(path, asked, ledger, is_named=True)
    else:
        document = read_units(ledger.typed(path), asked.source, asked.pair, ledger.context_of(path))
        ledger.mark(path, "checked", document.target_language)
        yield Read(path, document)


def read_stray(path: Path, asked: Asked, ledger: Ledger, is_named: bool) -> Iterator[Read]:
    """A file that is in no family."""
    format = format_of(path)
    if format == CATALOG:
        yield from _catalog(path, ledger)
    elif path == asked.source:
        ledger.mark(path, "source", language_of(path))
    elif format in BILINGUAL:
        yield from _lone_bilingual(path, asked, ledger, is_named)
    elif asked.source and format == format_of(asked.source) and _shares_keys(path, asked, ledger):
        document = read_units(ledger.typed(path), asked.source, asked.pair, ledger.context_of(path))
        yield _checked(path, document, asked, ledger, is_named)
    # JSON and properties serve for much else. So does .ftl, which is FreeMarker's too.
    elif path.suffix.lower() not in (".json", ".properties"):
        if keys_in(ledger.document(path)):
            ledger.leave_unread(path, UNKNOWN_LANGUAGE)
        else:
            ledger.mark(path, "other")


def _shares_keys(path: Path, asked: Asked, ledger: Ledger) -> bool:
    assert asked.source
    keys = keys_in(ledger.document(path))
    return 2 * len(keys & keys_in(ledger.document(asked.source))) > len(keys)


def _lone_bilingual(path: Path, asked: Asked, ledger: Ledger, is_named: bool) -> Iterator[Read]:
    document = ledger.document(path)
    if document is None:
        return
    document = document._replace(target_language=document.target_language or language_of(path))
    is_source = document.target_language and is_template(document)
    if path.suffix.lower() == ".pot" or is_source:
        ledger.mark(path, "source", document.target_language)
    elif document.units:
        yield _checked(path, document, asked, ledger, is_named)


def _checked(path: Path, document: Document, asked: Asked, ledger: Ledger, is_named: bool) -> Read:
    locale = locale_named(document.target_language or "")
    ledger.mark(path, "checked", locale and locale.tag)
    if not (document.target_language or asked.pair or is_named):
        text = f"The language of {ledger.name(path)} is not known."
        ledger.context_of(path).gap(
            "unclear", path, 1, text, "State it there, or give `languages`."
        )
    return Read(path, document)


def _catalog(path: Path, ledger: Ledger) -> Iterator[Read]:
    """Xcode's string catalog has all languages in one file."""
    read = ledger.attempt(path, read_catalog)
    if read is None:
        return
    original, documents = read
    source = Source({"": original}, platform_of("strings", []))
    ledger.mark(path, "checked" if documents else "source")
    for code, document in sorted(documents.items()):
        inherits = source.forms if same_language(code, original.source_language or "") else ()
        found = joined(source, {"": document}, Target(code, inherits))
        yield Read(path, document._replace(units=found.units[""]), found.inherited[""])
