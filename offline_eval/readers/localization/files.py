"""Tell a localization file by its name or its start, and read it."""

import json
import os
import re
from pathlib import Path

from offline_eval.errors import InputError
from offline_eval.readers.localization import line_formats
from offline_eval.readers.localization.android import read_android
from offline_eval.readers.localization.joining import joined
from offline_eval.readers.localization.json_messages import read_json_messages
from offline_eval.readers.localization.naming import named
from offline_eval.readers.localization.po import CHARSET, read_po
from offline_eval.readers.localization.tmx import read_tmx
from offline_eval.readers.localization.units import Document, declaring
from offline_eval.readers.localization.xliff import read_xliff
from offline_eval.readers.localization.xml import DECLARED, XmlFile
from offline_eval.readers.text import STANDARD_INPUT, ReadContext, check_length, clean, read_bytes
from offline_eval.values.dataset import LanguagePair
from offline_eval.values.options import File

_KINDS = {
    **dict.fromkeys((".xlf", ".xliff", ".sdlxliff", ".mqxliff", ".tmx"), "xml"),
    **{".po": "po", ".pot": "po", ".json": "json", ".arb": "json"},
    **{".properties": "properties", ".strings": "strings", ".ftl": "fluent"},
}
_READERS = {
    "po": read_po,
    "json": read_json_messages,
    "properties": line_formats.read_properties,
    "strings": line_formats.read_apple_strings,
    "fluent": line_formats.read_fluent,
}
_UNREAD = {
    **{".xcstrings": "an Xcode string catalog", ".stringsdict": "an Apple stringsdict"},
    **{".resx": ".NET resources", ".resw": ".NET resources", ".mo": "a compiled gettext catalog"},
    **dict.fromkeys((".srt", ".vtt", ".ass", ".ssa", ".ttml"), "subtitles"),
    **dict.fromkeys((".yml", ".yaml"), "YAML"),
}
_XML_START = re.compile(r"\s*+(?:<!--.*?-->\s*+|<[?!][^>]*+>\s*+)*+<(?:\w+:)?(\w+)[\s>]", re.DOTALL)
_PO_START = re.compile(r'\s*+(?:#.*+\s++)*+msgid "".*+\s+msgstr "')
_ROOTS = {"xliff": "xml", "tmx": "xml", "resources": "android", "TS": "a Qt Linguist file"}
_KEY = re.compile(r"[\w-]+(?:[._][\w-]+)+")


def kind_of(given: object) -> str | None:
    """None for anything but a localization file. It refuses the formats that we do not read."""
    if not isinstance(given, str | Path):
        return None
    suffix = Path(given).suffix.lower()
    kind = _KINDS.get(suffix) or _UNREAD.get(suffix) or _kind_by_start(Path(given))
    if kind and kind not in (*_READERS, "xml", "android"):
        raise InputError(f"{given} is {kind}, which is not read here. Export it as XLIFF or PO.")
    return kind


def is_monolingual(given: object) -> bool:
    return kind_of(given) not in (None, "xml", "po")


def context_for(path: File, context: ReadContext) -> ReadContext:
    return declaring(path, CHARSET if kind_of(path) == "po" else DECLARED, context)


def read_document(path: File, pair: LanguagePair | None, context: ReadContext) -> Document:
    kind = kind_of(path) or ""
    context = context_for(path, context)
    if kind in _READERS:
        document = _READERS[kind](path, context)
    else:
        xml = XmlFile(path, context, comments=kind == "android")
        if xml.root.tag == "tmx":
            document = read_tmx(xml, path, pair, context)
        elif xml.root.tag == "xliff":
            document = read_xliff(xml, path, context)
        elif xml.root.tag == "resources":
            document = read_android(xml)
        else:
            raise InputError(f"{path} is XML, but neither XLIFF nor TMX. Export it as one of them.")
    return document._replace(target_language=document.target_language or named(Path(path)).language)


def read_units(
    path: File, source: File | None, pair: LanguagePair | None, context: ReadContext
) -> Document:
    """With its texts cleaned, and with those of `source` in place of its keys."""
    document = read_document(path, pair, context)
    if source is not None and (is_monolingual(path) or has_keys_for_sources(document)):
        if (kind_of(source), is_monolingual(source)) != (kind_of(path), is_monolingual(path)):
            raise InputError(
                f"{source} and {path} are of different formats. Give the `source` of this file."
            )
        original = read_document(source, None, context)
        # A platform's default file names no language, and is nearly always English.
        document = joined(original, document)._replace(usual_source="en")
    elif is_monolingual(path):
        raise InputError(
            f"{path} holds one language. Name the file with the source texts as `source`."
        )
    elif source is not None:
        read_bytes(source)
        context.note(path, f"{path} has its own source texts, so `source` is not used.")
    elif has_keys_for_sources(document):
        advice = "Name the file with their texts as `source`."
        context.gap(
            "unclear", path, len(document.units), f"{path}: the sources look like keys.", advice
        )
    units = [
        unit._replace(
            source=clean(check_length(unit.source, str(path))),
            target=clean(check_length(unit.target, str(path))),
        )
        for unit in document.units
        if unit.source.strip() or unit.target.strip()
    ]
    if not units:
        raise InputError(f"{path} holds no text to translate. Check that this is the right file.")
    return document._replace(units=units)


def has_keys_for_sources(document: Document) -> bool:
    keys = [unit for unit in document.units if _KEY.fullmatch(unit.source)]
    return len(keys) > len(document.units) / 2


def _kind_by_start(path: Path) -> str | None:
    if path == STANDARD_INPUT:
        data = read_bytes(path)[:16_000]
    elif os.path.isfile(path) and os.access(path, os.R_OK):  # noqa: PTH113
        with path.open("rb") as file:
            data = file.read(16_000)
    else:  # a pipe can be read only once
        return None
    start = data.decode(json.detect_encoding(data), "ignore")
    is_named_xml = path.suffix.lower() == ".xml"
    if root := _XML_START.match(start):
        is_xml = is_named_xml or start.lstrip().startswith("<?xml")
        return _ROOTS.get(root[1], "XML of another kind" if is_xml else None)
    if is_named_xml and named(path).language:  # a failed export, which its reader will explain
        return "xml"
    return "po" if _PO_START.match(start) else None
