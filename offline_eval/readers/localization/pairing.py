"""One localization file with its source texts, and its languages."""

import re
from collections.abc import Iterable
from pathlib import Path

from offline_eval.errors import InputError
from offline_eval.readers.languages import parse_pair
from offline_eval.readers.localization.files import is_monolingual, kind_of, read_document
from offline_eval.readers.localization.joining import Source, Target, joined
from offline_eval.readers.localization.locale_names import locale_named
from offline_eval.readers.localization.naming import language_of
from offline_eval.readers.localization.platforms import platform_of
from offline_eval.readers.localization.units import Document, Unit
from offline_eval.readers.text import ReadContext, check_length, clean, read_bytes
from offline_eval.text.locales import same_language
from offline_eval.values.options import File
from offline_eval.values.translations import Hypothesis, LanguagePair

_KEY = re.compile(r"[\w-]+(?:[._][\w-]+)+")


def read_units(
    path: File, source: File | None, pair: LanguagePair | None, context: ReadContext
) -> Document:
    """With its texts cleaned, and with those of `source` in place of its keys."""
    document = read_document(path, pair, context)
    named = language_of(Path(path), None if source is None else Path(source))
    document = document._replace(target_language=document.target_language or named)
    if source is not None and (is_monolingual(path) or _is_keyed_by(document, source, context)):
        document = _with_source(document, path, source, context)
    elif is_monolingual(path):
        raise InputError(
            f"{path} holds one language. Name the file with the source texts as `source`."
        )
    elif source is not None:
        read_bytes(source)
        context.note(path, f"{path} has its own source texts, so `source` is not used.")
    else:
        doubt_keys(document, path, context)
    units = cleaned(document.units, path)
    if not units:
        raise InputError(f"{path} holds no text to translate. Check that this is the right file.")
    return document._replace(units=units)


def has_keys_for_sources(document: Document) -> bool:
    keys = [unit for unit in document.units if _KEY.fullmatch(unit.source)]
    return len(keys) > len(document.units) / 2


def doubt_keys(document: Document, path: File, context: ReadContext) -> None:
    if has_keys_for_sources(document):
        advice = "Name the file with their texts as `source`."
        text = f"{path}: the sources look like keys."
        context.gap("unclear", path, len(document.units), text, advice)


def is_template(document: Document) -> bool:
    """It has the source's texts, and no translation."""
    source = document.source_language or document.usual_source or ""
    is_copy = all(unit.target in (unit.source, "") for unit in document.units)
    return is_copy and same_language(document.target_language or source, source)


def rewords_its_keys(document: Document) -> bool:
    """For a bilingual file of the source language. Then the others' sources are keys."""
    reworded = [unit for unit in document.units if unit.target not in (unit.source, "")]
    return len(reworded) > len(document.units) / 2


def by_its_keys(document: Document) -> Document:
    """A bilingual file whose sources are keys, as a file of one language."""
    is_po = document.usual_source is not None
    units = [
        unit._replace(identifier=unit.identifier if is_po else unit.source, source="")
        for unit in document.units
    ]
    return document._replace(units=units)


def cleaned(units: Iterable[Unit], path: File) -> list[Unit]:
    place = str(path)
    return [
        unit._replace(
            source=clean(check_length(unit.source, place)),
            target=clean(check_length(unit.target, place)),
        )
        for unit in units
        if unit.source.strip() or unit.target.strip()
    ]


def languages_of(
    document: Document, path: File, given: LanguagePair | None, context: ReadContext
) -> LanguagePair | None:
    """As the file states them. `given` fills in its source language."""
    source = document.source_language or (given.source.tag if given else document.usual_source)
    if not (source and document.target_language):
        return None
    sides = [(locale_named(each), each) for each in (source, document.target_language)]
    tags = [locale.tag if locale and locale.tag else written for locale, written in sides]
    try:
        return parse_pair(":".join(tags))
    except InputError as error:
        if given is None:
            context.gap("unclear", path, 1, f"{path}: {error}")
        return None


def hypotheses_of(document: Document, system: str, file: str) -> list[Hypothesis]:
    return [
        Hypothesis(
            system,
            number,
            unit.source,
            unit.target,
            identifier=unit.identifier,
            extra=unit.extra,
            note=dict(unit.extra).get("note"),
            facts=unit.facts,
            file=file,
        )
        for number, unit in enumerate(document.units, 1)
    ]


def _is_keyed_by(document: Document, source: File, context: ReadContext) -> bool:
    if has_keys_for_sources(document):
        return True
    if kind_of(source) != "po" or document.usual_source is None:
        return False
    original = read_document(source, None, context.trial())
    return original.target_language != document.target_language and rewords_its_keys(original)


def _with_source(document: Document, path: File, source: File, context: ReadContext) -> Document:
    kind = kind_of(path) or ""
    if kind_of(source) != kind:
        raise InputError(
            f"{source} and {path} are of different formats. Give the `source` of this file."
        )
    original = read_document(source, None, context)
    if not is_monolingual(path):
        original = by_its_keys(original)
        document = by_its_keys(document)
    whole = Source({"": original}, platform_of(kind, [original]))
    target = Target(document.target_language, defines=whole.keyed(document))
    language = original.target_language or language_of(Path(source), Path(path))
    return document._replace(
        units=joined(whole, {"": document}, target).units[""],
        source_language=language or original.source_language,
        # A platform's default file names no language, and is nearly always English.
        usual_source="en",
    )
