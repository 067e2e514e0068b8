"""Join a file of one language with its source, by key."""

from collections import defaultdict
from collections.abc import Iterator

from offline_eval.readers.localization.units import Document, Unit
from offline_eval.text.locales import needed_categories, plural_counts, serves_one_count
from offline_eval.values.dataset import Inline, Plural, UnitFacts


def joined(source: Document, target: Document) -> Document:
    """`source` is the file in the source language, with its texts as the targets."""
    language = target.target_language
    translations = _by_key(target)
    units = []
    for key, originals in _by_key(source).items():
        forms = translations.pop(key, {})
        if None in originals or None in forms:
            original = originals.get(None) or originals.get("other") or [*originals.values()][-1]
            units += [_paired(original, each) for each in forms.values()] or [_missing(original)]
        else:
            units += _plural_forms(key, originals, forms, language)
    for forms in translations.values():
        units += [
            each._replace(source="", facts=each.facts._replace(state="extra"))
            for each in forms.values()
        ]
    return target._replace(
        units=units, source_language=source.target_language or source.source_language
    )


def _by_key(document: Document) -> dict[str, dict[str | None, Unit]]:
    """Each key's units, by plural category. The source of a keyed XLIFF unit is its key."""
    keyed: dict[str, dict[str | None, Unit]] = defaultdict(dict)
    for unit in document.units:
        key, category = unit.form or (unit.source or unit.identifier or "", None)
        keyed[key][category] = unit
    return keyed


def _plural_forms(
    key: str, originals: dict[str | None, Unit], forms: dict[str | None, Unit], language: str | None
) -> Iterator[Unit]:
    general = originals.get("other") or [*originals.values()][-1]
    sources = (*(each.target for each in originals.values()), general.target)
    for category, form in forms.items():
        unit = _paired(originals.get(category, general), form)
        plural = Plural(sources, serves_one_count(category or "", language))
        yield unit._replace(facts=unit.facts._replace(plural=plural))
    needed = needed_categories(language) if plural_counts(language) and len(originals) > 1 else []
    absent = [category for category in needed if forms and category not in forms]
    if "other" not in forms and "many" not in forms:
        absent.append("other")
    for category in absent:
        yield _missing(originals.get(category, general))._replace(identifier=f"{key}[{category}]")


def _paired(original: Unit, translation: Unit) -> Unit:
    facts = translation.facts._replace(syntax=original.facts.syntax or translation.facts.syntax)
    if original.facts.inline or facts.inline:
        sides = [
            (each.facts.inline or (Inline(each.target),))[-1] for each in (original, translation)
        ]
        facts = facts._replace(inline=(sides[0], sides[1]))
    extra = tuple((dict(translation.extra) | dict(original.extra)).items())
    identifier = translation.source or translation.identifier
    return translation._replace(
        identifier=identifier, source=original.target, facts=facts, extra=extra
    )


def _missing(original: Unit) -> Unit:
    name = original.source or original.identifier
    return Unit(name, original.target, "", UnitFacts("missing"), original.extra)
