"""XLIFF 1.2 and 2.x, which Trados and memoQ extend."""

import functools
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

from offline_eval.errors import InputError
from offline_eval.readers.localization.inline import inline_of, shown_text
from offline_eval.readers.localization.units import OUR_NOTE, Document, Edit, Unit, notes_of
from offline_eval.readers.localization.xml import XmlFile
from offline_eval.readers.text import ReadContext
from offline_eval.stats.grouping import grouped
from offline_eval.text.words import counted
from offline_eval.values.options import File
from offline_eval.values.translations import Inline, Plural, State, UnitFacts

_INHERITED = ("translate", "space", "restype", "maxwidth", "size-unit")
_AFTER_NOTES = ("originalData", "segment", "ignorable")
_SIGNED_OFF = ("final", "signed-off", "reviewed", "ApprovedSignOff", "ApprovedTranslation")
# Beside the states of XLIFF 1.2 that start with "needs-". The last three are Trados's.
_UNFINISHED = ("new", "initial", "Draft", "RejectedTranslation", "RejectedSignOff")


class _Segment(NamedTuple):
    key: str | None
    source: Element | None
    target: Element | None
    state: str | None
    # The element whose attribute holds its state.
    holder: Element | None


def read_xliff(xml: XmlFile, path: File, context: ReadContext) -> Document:
    files = xml.root.findall("file")
    by_file = []
    locked = 0
    for file in files:
        units: list[Unit] = []
        for unit, flags in _units(file, {"space": xml.root.get("space", "")}):
            if flags.get("translate") != "no":
                units += _read_unit(unit, flags, path)
            elif any(shown_text(each).strip() for each in unit.iter("source")):
                locked += 1
        by_file.append(units)
    if locked:
        context.note(path, f'{path}: left out {counted(locked, "unit")} with translate="no".')
    identifiers = [unit.identifier for units in by_file for unit in units]
    if len(files) > 1 and len(set(identifiers)) < len(identifiers):  # an ID is unique in its file
        for file, units in zip(files, by_file, strict=True):
            name = file.get("id") or file.get("original")
            units[:] = [unit._replace(identifier=f"{name}/{unit.identifier}") for unit in units]
    source = _language([f.get("source-language") or xml.root.get("srcLang") for f in files], path)
    target = _language([f.get("target-language") or xml.root.get("trgLang") for f in files], path)
    every = [unit for units in by_file for unit in units]
    return Document(every, source, target, functools.partial(_annotated, xml))


def _language(stated: list[str | None], path: File) -> str | None:
    tags = {tag.lower().replace("_", "-"): tag for tag in reversed(stated) if tag}
    if len(tags) > 1:
        raise InputError(f"{path} holds several language pairs. Export a file for each.")
    return next(iter(tags.values()), None)


def _units(parent: Element, flags: dict[str, str]) -> Iterator[tuple[Element, dict[str, str]]]:
    flags = flags | {name: parent.attrib[name] for name in _INHERITED if name in parent.attrib}
    if parent.tag in ("trans-unit", "unit"):
        yield parent, flags
    elif parent.tag in ("file", "body", "group"):
        for child in parent:
            yield from _units(child, flags)


def _segments(unit: Element) -> list[_Segment]:
    """Only a unit's own children are read, and so no alternative translations."""
    if unit.tag == "unit":
        parts = unit.findall("segment")
        return [
            _Segment(s.get("id"), s.find("source"), s.find("target"), s.get("state"), s)
            for s in parts
        ]
    target = unit.find("target")
    state = None if target is None else target.get("state")
    if unit.get("approved") == "yes" and not _is_unfinished(state):
        state = "final"
    sources = _marked(unit.find("seg-source"))
    targets = _marked(target)
    if not sources or (not targets and shown_text(target).strip()):
        return [_Segment(None, unit.find("source"), target, state, target)]
    own = {each.get("id"): each for each in unit.iter("seg")}
    states = {
        key: "final" if each.get("locked") == "true" else each.get("conf")
        for key, each in own.items()
    }
    return [
        _Segment(key, mark, targets.get(key), states.get(key) or state, own.get(key, target))
        for key, mark in sources.items()
    ]


def _marked(element: Element | None) -> dict[str | None, Element]:
    marks = [] if element is None else element.iter("mrk")
    return {mark.get("mid"): mark for mark in marks if mark.get("mtype") == "seg"}


def _read_unit(unit: Element, flags: dict[str, str], path: File) -> Iterator[Unit]:
    name = unit.get("id")
    if name is None:
        raise InputError(f"{path}: a unit has no id. Export the file again.")
    native = {each.get("id", ""): shown_text(each) for each in unit.findall("originalData/data")}

    def text(element: Element | None) -> str:
        kept = "preserve" in (flags.get("space"), element is not None and element.get("space"))
        lines = shown_text(element, native).split("\n")
        return "\n".join(lines) if kept else " ".join(filter(None, map(str.strip, lines)))

    segments = _segments(unit)
    notes = map(shown_text, [*unit.findall("note"), *unit.findall("notes/note")])
    extra = notes_of(notes, name=unit.get("resname") or unit.get("name"))
    limit = _length_limit(unit, flags) if len(segments) == 1 else None
    is_plural = flags.get("restype") == "x-gettext-plurals"
    inlines = _inlines(segments, native)
    for number, (segment, inline) in enumerate(zip(segments, inlines, strict=True), 1):
        source = text(segment.source)
        target = text(segment.target)
        plural = Plural((source, "%d"), one_count=True) if is_plural else None
        facts = UnitFacts(_state(segment.state, source, target), None, plural, inline, limit)
        identifier = f"{name}:{segment.key or number}" if len(segments) > 1 else name
        yield Unit(identifier, source, target, facts, extra, (unit, segment))


def _inlines(
    segments: list[_Segment], native: Mapping[str, str]
) -> list[tuple[Inline, Inline] | None]:
    """A code may move within its unit, so the first segment answers for them all."""
    if not any(side is not None and len(side) for each in segments for side in each[1:3]):
        return [None] * len(segments)
    sides = []
    for elements in ([each.source for each in segments], [each.target for each in segments]):
        first, *rest = (inline_of(element, native) for element in elements)
        codes = first.codes + tuple(code for each in rest for code in each.codes)
        sides.append([Inline(first.text, codes), *(Inline(each.text) for each in rest)])
    return list(zip(*sides, strict=True))


def _state(stated: str | None, source: str, target: str) -> State:
    if stated in ("new", "needs-translation") and target == source:
        return "missing"
    if _is_unfinished(stated):
        return "unfinished"
    return "signed off" if stated in _SIGNED_OFF else "translated"


def _is_unfinished(stated: str | None) -> bool:
    return stated in _UNFINISHED or (stated or "").startswith("needs-")


def _length_limit(unit: Element, flags: dict[str, str]) -> int | None:
    """XLIFF 1.2 counts pixels unless it says otherwise."""
    limit = flags.get("maxwidth", "") if flags.get("size-unit") == "char" else ""
    for name, value in unit.attrib.items():
        if name.endswith(":sizeRestriction"):
            limit = value.rpartition(",")[2]
    return int(limit) if re.fullmatch(r"\d{1,9}", limit) else None


def _annotated(xml: XmlFile, notes: Mapping[tuple[Any, _Segment], str]) -> str:
    edits: list[Edit] = []
    for unit, places in grouped(notes, lambda place: place[0]).items():
        edits.append(_note(xml, unit, " / ".join(dict.fromkeys(notes[each] for each in places))))
        edits += _reopened(xml, unit, [segment for _, segment in places])
    return xml.replacing_our_notes(edits)


def _note(xml: XmlFile, unit: Any, words: str) -> Edit:
    note = xml.note(unit, words)
    if unit.tag == "trans-unit":
        at = xml.after(
            [each for each in unit if each.tag in ("source", "seg-source", "target")][-1]
        )
    elif theirs := [
        n for n in unit.findall("notes/note") if not shown_text(n).startswith(OUR_NOTE)
    ]:
        at = xml.after(theirs[-1])
    else:
        at = next(each for each in unit if each.tag in _AFTER_NOTES).start_tag
        note = xml.element(unit, "notes", note)
    return at, at, note


def _reopened(xml: XmlFile, unit: Any, doubted: list[_Segment]) -> Iterator[Edit]:
    """Only the doubted segments lose their state. One that is not finished keeps its own."""
    finished = [s for s in doubted if not _is_unfinished(s.state) and shown_text(s.target).strip()]
    holders: set[Any] = {each.holder for each in finished}
    # Where several segments have one state between them, the others' sign-off stays.
    signed = {s.holder for s in _segments(unit) if s not in doubted and s.state in _SIGNED_OFF}
    for holder in holders - signed:
        if holder.tag == "segment":
            yield xml.with_attributes(holder, state="initial", subState=None)
        elif holder.tag == "seg":
            yield xml.with_attributes(holder, conf="Draft")
        else:
            yield xml.with_attributes(holder, state="needs-review-translation")
    if holders and not signed and unit.get("approved") == "yes":
        yield xml.with_attributes(unit, approved=None)
