"""Join one language's files with their source, by key, so that each key gets one outcome."""

import re
from collections import defaultdict
from collections.abc import Container, Iterator, Mapping
from typing import NamedTuple

from offline_eval.readers.localization.platforms import Platform
from offline_eval.readers.localization.units import Document, Unit, is_sentence_key
from offline_eval.text.locales import CATEGORIES, needed_categories, plural_counts, serves_one_count
from offline_eval.values.translations import Inline, Plural, UnitFacts

# A key's units, by plural category.
Forms = dict[str | None, Unit]
_COUNT = re.compile(r"(?i)[{$%].{0,3}(?:count|n\b)")


class Source:
    """A table's files in the source language, each under the name of its part."""

    def __init__(self, parts: Mapping[str, Document], platform: Platform) -> None:
        self.platform = platform
        self.forms: dict[str, Forms] = {}
        part_of: dict[str, str] = {}
        for part, document in parts.items():
            keyed = _by_key(_true_plurals(document.units, document.may_be_forms))
            self.forms |= keyed
            part_of |= dict.fromkeys(keyed, part)
        self.keys_of: dict[str, list[str]] = {part: [] for part in parts}
        for key, part in part_of.items():
            self.keys_of[part].append(key)

    def keyed(self, translation: Document) -> dict[str, Forms]:
        if not translation.may_be_forms:
            return _by_key(translation.units)
        return _by_key([self._as_form_or_key(unit) for unit in translation.units])

    def _as_form_or_key(self, unit: Unit) -> Unit:
        is_form = unit.form and unit.identifier not in self.forms and unit.form[0] in self.forms
        return unit if is_form else unit._replace(form=None)


class Joined(NamedTuple):
    # By part. A part that the language lacks is here too.
    units: dict[str, list[Unit]]
    # How many of the source's keys need no text of their own, by part.
    inherited: dict[str, int]


class Target(NamedTuple):
    language: str | None
    # The keys that it takes from another language.
    inherits: Container[str] = ()
    # All its keys, in any file.
    defines: Container[str] = ()


def joined(source: Source, parts: Mapping[str, Document], target: Target) -> Joined:
    keyed = {part: source.keyed(document) for part, document in parts.items()}
    present = {key for of_part in keyed.values() for key in of_part}
    result = Joined({}, defaultdict(int))
    for part in dict.fromkeys([*parts, *source.keys_of]):
        own = keyed.get(part, {})
        units = []
        for key in dict.fromkeys([*source.keys_of.get(part, []), *own]):
            if key in present and key not in own:
                continue
            outcome = _outcome(key, own.get(key, {}), source, target)
            result.inherited[part] += not outcome and key in source.forms
            units += outcome
        if units or part in parts or result.inherited[part]:
            result.units[part] = units
    return result


def _outcome(key: str, forms: Forms, source: Source, target: Target) -> list[Unit]:
    originals = source.forms.get(key) or _implied(key, source.platform)
    # In Fluent each language may have terms of its own.
    if not originals and key.startswith("-") and source.platform.syntax == "fluent":
        return []
    if not originals:
        return [_extra(each) for each in forms.values() if each.facts.state != "fixed"]
    every = [*originals.values(), *forms.values()]
    if any(each.facts.state == "fixed" for each in every):
        return []
    if key in target.inherits and not any(each.target for each in forms.values()):
        return []
    general = originals.get("other") or [*originals.values()][-1]
    if not forms and None in originals:
        return [_missing(general)]
    if list(forms) == [None]:
        return [_paired(general, forms[None], source.platform, target)]
    return list(_plural_forms(key, originals, forms, source.platform, target))


def _implied(key: str, platform: Platform) -> Forms:
    return {None: Unit(key, "", key)} if platform.shows_keys and is_sentence_key(key) else {}


def _plural_forms(
    key: str, originals: Forms, forms: Forms, platform: Platform, target: Target
) -> Iterator[Unit]:
    general = originals.get("other") or [*originals.values()][-1]
    sources = (*(each.target for each in originals.values()), general.target)
    is_ordinal = key.endswith("_ordinal")
    for category, form in forms.items():
        original = originals.get(category, general) if len(forms) > 1 else general
        unit = _paired(original, form, platform, target)
        one_count = _serves_one_count(category, form, target.language, is_ordinal)
        yield unit._replace(facts=unit.facts._replace(plural=Plural(sources, one_count)))
    needed = _needed(originals, forms, platform, target.language, is_ordinal)
    for category in (each for each in needed if each not in forms):
        yield _missing(originals.get(category, general))._replace(identifier=f"{key}[{category}]")


def _serves_one_count(
    category: str | None, form: Unit, language: str | None, ordinal: bool
) -> bool:
    if form.facts.plural:
        return form.facts.plural.one_count
    # A bare key stands for one, and a numbered form does not say what it serves.
    if category is None or category.isdecimal():
        return True
    return serves_one_count(category.rpartition(".")[2], language, ordinal)


def _needed(
    originals: Forms, forms: Forms, platform: Platform, language: str | None, ordinal: bool
) -> list[str]:
    if not forms:
        return ["other"]
    if not set(forms) <= set(CATEGORIES):
        return []
    counts = plural_counts(language, ordinal)
    inflects = len(originals.keys() & {None, *CATEGORIES}) > 1
    if platform.plurals == "each" and inflects and counts:
        return list(counts)
    needed = needed_categories(language, ordinal) if inflects else []
    # Where "other" is for fractions alone, "many" will do.
    many_will_do = "many" in forms and bool(counts) and "other" not in counts
    return needed if many_will_do and platform.plurals != "other" else [*needed, "other"]


def _true_plurals(units: list[Unit], may_be_forms: bool) -> list[Unit]:
    """A key such as category.other ends as a plural's form does, and is none."""
    if not may_be_forms:
        return units
    keyed = _by_key(units)
    plurals = {
        key
        for key, forms in keyed.items()
        if "other" in forms
        and (len(forms.keys() - {None}) > 1 or _COUNT.search(forms["other"].target))
    }
    return [
        each if each.form and each.form[0] in plurals else each._replace(form=None)
        for each in units
    ]


def _by_key(units: list[Unit]) -> dict[str, Forms]:
    keyed: dict[str, Forms] = defaultdict(dict)
    for unit in units:
        key, category = unit.form or (unit.identifier or "", None)
        keyed[key][category] = unit
    return dict(keyed)


def _paired(original: Unit, translation: Unit, platform: Platform, target: Target) -> Unit:
    # What the source has too is the app's own way, and no fault of the translation.
    faults = [each for each in translation.facts.faults if each not in original.facts.faults]
    faults += platform.faults(original, translation, target.language, target.defines)
    syntax = original.facts.syntax or translation.facts.syntax or platform.syntax
    facts = translation.facts._replace(syntax=syntax, faults=tuple(faults))
    if original.facts.inline or facts.inline:
        sides = [
            (each.facts.inline or (Inline(each.target),))[-1] for each in (original, translation)
        ]
        facts = facts._replace(inline=(sides[0], sides[1]))
    extra = tuple((dict(translation.extra) | dict(original.extra)).items())
    text = original.target
    if not text and _implied(original.identifier or "", platform):
        text = original.identifier or ""
    return translation._replace(source=text, facts=facts, extra=extra)


def _missing(original: Unit) -> Unit:
    return Unit(original.identifier, original.target, "", UnitFacts("missing"), original.extra)


def _extra(unit: Unit) -> Unit:
    return unit._replace(source="", facts=unit.facts._replace(state="extra"))
