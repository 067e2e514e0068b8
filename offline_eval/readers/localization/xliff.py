"""XLIFF 1.2 and 2.x, which Trados and memoQ extend."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from offline_eval.errors import InputError
from offline_eval.readers.localization.units import Bilingual, Unit
from offline_eval.readers.localization.xml import inline_text
from offline_eval.readers.text import File, ReadContext
from offline_eval.text.words import counted

_INHERITED = ("translate", "space")


def read_xliff(root: Element, path: File, context: ReadContext) -> Bilingual:
    files = root.findall("file")
    by_file = []
    locked = 0
    for file in files:
        units: list[Unit] = []
        for unit, flags in _units(file, {"space": root.get("space", "")}):
            if flags.get("translate") != "no":
                units += _segments(unit, flags.get("space") == "preserve", path)
            elif any(inline_text(each).strip() for each in unit.iter("source")):
                locked += 1
        by_file.append(units)
    if locked:
        context.warnings.append(f'{path}: left out {counted(locked, "unit")} with translate="no".')
    identifiers = [unit.identifier for units in by_file for unit in units]
    if len(files) > 1 and len(set(identifiers)) < len(identifiers):  # an ID is unique in its file
        for file, units in zip(files, by_file, strict=True):
            name = file.get("id") or file.get("original")
            units[:] = [unit._replace(identifier=f"{name}/{unit.identifier}") for unit in units]
    sources = {f.get("source-language") or root.get("srcLang") for f in files}
    targets = {f.get("target-language") or root.get("trgLang") for f in files}
    if len(sources) > 1 or len(targets) > 1:
        raise InputError(f"{path} holds several language pairs. Export a file for each.")
    return Bilingual(
        [u for units in by_file for u in units],
        next(iter(sources), None),
        next(iter(targets), None),
    )


def _units(parent: Element, flags: dict[str, str]) -> Iterator[tuple[Element, dict[str, str]]]:
    flags = flags | {name: parent.attrib[name] for name in _INHERITED if name in parent.attrib}
    if parent.tag in ("trans-unit", "unit"):
        yield parent, flags
    elif parent.tag in ("file", "body", "group"):
        for child in parent:
            yield from _units(child, flags)


def _segments(unit: Element, preserve: bool, path: File) -> Iterator[Unit]:
    """Only a unit's own children are read, and so no alternative translations."""

    def text(element: Element | None) -> str:
        kept = preserve or (element is not None and element.get("space") == "preserve")
        return inline_text(element) if kept else re.sub(r"\s*\n\s*", " ", inline_text(element))

    parts: list[tuple[str | None, Element | None, Element | None]]
    parts = [
        (each.get("id"), each.find("source"), each.find("target"))
        for each in unit.findall("segment")
    ]
    if unit.tag == "trans-unit":
        sources, targets = (_marked(unit.find(name)) for name in ("seg-source", "target"))
        parts = [(None, unit.find("source"), unit.find("target"))]
        if sources and (targets or not text(unit.find("target")).strip()):
            parts = [(key, source, targets.get(key)) for key, source in sources.items()]
    name = unit.get("id")
    if name is None:
        raise InputError(f"{path}: a unit has no id. Export the file again.")
    notes = " ".join(map(inline_text, [*unit.findall("note"), *unit.findall("notes/note")]))
    extra = {"name": unit.get("resname") or unit.get("name"), "note": notes}
    for number, (key, source, target) in enumerate(parts, 1):
        identifier = f"{name}:{key or number}" if len(parts) > 1 else name
        yield Unit(
            identifier, text(source), text(target), tuple((k, v) for k, v in extra.items() if v)
        )


def _marked(element: Element | None) -> dict[str | None, Element]:
    marks = [] if element is None else element.iter("mrk")
    return {mark.get("mid"): mark for mark in marks if mark.get("mtype") == "seg"}
