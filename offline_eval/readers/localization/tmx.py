"""TMX translation memories, which can hold any number of languages."""

import functools
from collections.abc import Mapping
from typing import Any
from xml.etree.ElementTree import Element

from offline_eval.errors import InputError
from offline_eval.readers.localization.inline import inline_of, shown_text
from offline_eval.readers.localization.units import Document, Unit, notes_of
from offline_eval.readers.localization.xml import XmlFile
from offline_eval.readers.text import ReadContext
from offline_eval.text.locales import same_language
from offline_eval.text.words import counted, listing
from offline_eval.values.options import File
from offline_eval.values.translations import LanguagePair, UnitFacts


def read_tmx(xml: XmlFile, path: File, pair: LanguagePair | None, context: ReadContext) -> Document:
    root = xml.root
    languages = list(dict.fromkeys(map(_language, root.iter("tuv"))))
    stated = next((header.get("srclang") for header in root.iter("header")), None)
    source = _among(pair.source.tag if pair else stated or "", languages)
    others = [each for each in languages if each != source]
    target = _among(pair.target.tag, others) if pair else _sole(others)
    if not source or not target:
        raise InputError(
            f"{path} holds {listing(languages) or 'no language'}. "
            "Name the source and the target among them with `languages`."
        )
    units = []
    entries = root.findall("body/tu")
    for entry in entries:
        first = {_language(each): each.find("seg") for each in reversed(entry.findall("tuv"))}
        if source in first and target in first:
            facts = UnitFacts(inline=(inline_of(first[source], {}), inline_of(first[target], {})))
            texts = shown_text(first[source]), shown_text(first[target])
            extra = notes_of(map(shown_text, entry.findall("note")))
            units.append(Unit(entry.get("tuid"), *texts, facts, extra, entry))
    if len(units) < len(entries):
        lacking = counted(len(entries) - len(units), "unit")
        context.gap(
            "unread",
            path,
            len(entries) - len(units),
            f"{path}: left out {lacking} without {source} or {target}.",
        )
    return Document(units, source, target, functools.partial(_annotated, xml))


def _annotated(xml: XmlFile, notes: Mapping[Any, str]) -> str:
    edits = [(xml.inside(tu), xml.inside(tu), xml.note(tu, words)) for tu, words in notes.items()]
    return xml.replacing_our_notes(edits)


def _language(variant: Element) -> str:
    return variant.get("lang", "").lower().replace("_", "-")


def _among(tag: str, languages: list[str]) -> str | None:
    """de stands for de-DE, where that is the only German."""
    tag = tag.lower().replace("_", "-")
    alike = [
        each for each in languages if tag == each.partition("-")[0] or same_language(each, tag)
    ]
    return tag if tag in languages else _sole(alike)


def _sole(languages: list[str]) -> str | None:
    return languages[0] if len(languages) == 1 else None
