"""Tell a localization file by its name or its start, and read it."""

import dataclasses
import json
import os
import re
from pathlib import Path

from offline_eval.errors import InputError
from offline_eval.readers.localization import apple
from offline_eval.readers.localization.android import read_android
from offline_eval.readers.localization.fluent import read_fluent
from offline_eval.readers.localization.json_messages import read_json_messages
from offline_eval.readers.localization.locale_names import is_android_folder
from offline_eval.readers.localization.naming import absolute, language_of
from offline_eval.readers.localization.po import CHARSET, read_po
from offline_eval.readers.localization.properties import read_properties
from offline_eval.readers.localization.tmx import read_tmx
from offline_eval.readers.localization.units import Document, declaring
from offline_eval.readers.localization.xliff import read_xliff
from offline_eval.readers.localization.xml import DECLARED, XmlFile
from offline_eval.readers.text import STANDARD_INPUT, ReadContext, read_bytes
from offline_eval.values.options import File
from offline_eval.values.translations import LanguagePair

CATALOG = "catalog"
BILINGUAL = ("xml", "po")
_KINDS = {
    **dict.fromkeys((".xlf", ".xliff", ".sdlxliff", ".mqxliff", ".tmx"), "xml"),
    **{".po": "po", ".pot": "po", ".json": "json", ".arb": "json", ".ftl": "fluent"},
    **{".properties": "properties", ".strings": "strings", ".stringsdict": "strings"},
    ".xcstrings": CATALOG,
}
_READERS = {
    "po": read_po,
    "json": read_json_messages,
    "properties": read_properties,
    "strings": apple.read_strings,
    "fluent": read_fluent,
}
READABLE = (*_READERS, "xml", "android", CATALOG)
QT = "a Qt Linguist file"
_UNREAD = {
    **{".resx": ".NET resources", ".resw": ".NET resources", ".mo": "a compiled gettext catalog"},
    **dict.fromkeys((".srt", ".vtt", ".ass", ".ssa", ".ttml"), "subtitles"),
    **dict.fromkeys((".yml", ".yaml"), "YAML"),
}
_XML_START = re.compile(
    r"\s*+(?:<!--.*?-->\s*+|<[?!][^>]*+>\s*+)*+<(?:\w+:)?(\w+)[\s>/]", re.DOTALL
)
_PO_START = re.compile(r'\s*+(?:#.*+\s++)*+msgid "".*+\s+msgstr "')
_PLIST = (b"bplist", b"<?xml")
_ROOTS = {"xliff": "xml", "tmx": "xml", "resources": "android", "TS": QT}
# In these formats a file may hold nothing at all. In the others that is a failed export.
_MAY_BE_BLANK = (".strings", ".properties", ".ftl", ".po", ".pot")


def format_of(path: Path) -> str | None:
    """One of READABLE, or what a format that is not read is called. None for any other file."""
    suffix = path.suffix.lower()
    return _KINDS.get(suffix) or _UNREAD.get(suffix) or _kind_by_start(path)


def kind_of(given: object) -> str | None:
    """None for anything but a localization file. It refuses the formats that we do not read."""
    if not isinstance(given, str | Path):
        return None
    kind = format_of(Path(given))
    if kind and kind not in READABLE:
        raise InputError(f"{given} is {kind}, which is not read here. Export it as XLIFF or PO.")
    return kind


def is_monolingual(given: object) -> bool:
    return kind_of(given) not in (None, CATALOG, *BILINGUAL)


def context_for(path: File, context: ReadContext) -> ReadContext:
    kind = kind_of(path)
    if kind == "properties":  # Java takes what is not UTF-8 for this
        return dataclasses.replace(context, encoding=context.encoding or "iso-8859-1")
    return declaring(path, CHARSET if kind == "po" else DECLARED, context)


def read_document(path: File, pair: LanguagePair | None, context: ReadContext) -> Document:
    """As the file has it: with only the languages that it states, and with no source of keys."""
    kind = kind_of(path) or ""
    suffix = Path(path).suffix.lower()
    context = context_for(path, context)
    if suffix in _MAY_BE_BLANK and not context.read(path).strip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n"):
        return Document([])
    if suffix == ".stringsdict" or (kind == "strings" and read_bytes(path).startswith(_PLIST)):
        return apple.read_plist(path, context)
    if kind in _READERS:
        return _READERS[kind](path, context)
    xml = XmlFile(path, context, comments=kind == "android")
    if xml.root.tag == "tmx":
        return read_tmx(xml, path, pair, context)
    if xml.root.tag == "xliff":
        return read_xliff(xml, path, context)
    if xml.root.tag == "resources":
        folder = absolute(Path(path)).parent
        is_compiled = is_android_folder(folder.name) and folder.parent.name != "composeResources"
        return read_android(xml, is_compiled)
    raise InputError(f"{path} is XML, but neither XLIFF nor TMX. Export it as one of them.")


def _kind_by_start(path: Path) -> str | None:
    if path == STANDARD_INPUT:
        data = read_bytes(path)[:16_000]
    elif os.path.isfile(path) and os.access(path, os.R_OK):  # noqa: PTH113
        with path.open("rb") as file:
            data = file.read(16_000)
    else:  # a pipe can be read only once
        data = b""
    start = data.decode(json.detect_encoding(data), "ignore")
    is_named_xml = path.suffix.lower() == ".xml"
    root = _XML_START.match(start)
    if root and root[1] in _ROOTS:
        return _ROOTS[root[1]]
    # A failed export, which its reader will explain.
    if is_named_xml and is_android_folder(absolute(path).parent.name):
        return "android"
    if root:
        return "XML of another kind" if is_named_xml or start.lstrip().startswith("<?xml") else None
    if is_named_xml and language_of(path):
        return "xml"
    return "po" if _PO_START.match(start) else None
