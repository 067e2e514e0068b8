"""Tell a bilingual file by its name or its start, and read it."""

import json
import os
import re
from pathlib import Path

from offline_eval.errors import InputError
from offline_eval.readers.localization.po import read_po
from offline_eval.readers.localization.tmx import read_tmx
from offline_eval.readers.localization.units import Bilingual
from offline_eval.readers.localization.xliff import read_xliff
from offline_eval.readers.localization.xml import parse_xml
from offline_eval.readers.text import (
    STANDARD_INPUT,
    File,
    ReadContext,
    check_length,
    clean,
    read_bytes,
)
from offline_eval.values.dataset import LanguagePair

_XML = (".xlf", ".xliff", ".sdlxliff", ".mqxliff", ".tmx")
_PO = (".po", ".pot")
_XML_START = re.compile(r"\s*(<[?!][^>]*>\s*)*<(xliff|tmx)[\s>]")
_PO_START = re.compile(r'\s*(#.*\s+)*msgid "".*\s+msgstr "')


def is_bilingual(given: object) -> bool:
    return isinstance(given, str | Path) and _kind(Path(given)) is not None


def read_bilingual(path: File, pair: LanguagePair | None, context: ReadContext) -> Bilingual:
    if _kind(Path(path)) == "po":
        found = read_po(path, context)
    elif (root := parse_xml(path, context)).tag == "xliff":
        found = read_xliff(root, path, context)
    elif root.tag == "tmx":
        found = read_tmx(root, path, pair, context)
    else:
        raise InputError(f"{path} is XML, but neither XLIFF nor TMX. Export it as one of them.")
    units = [
        unit._replace(
            source=clean(check_length(unit.source, str(path))),
            target=clean(check_length(unit.target, str(path))),
        )
        for unit in found.units
        if unit.source.strip() or unit.target.strip()
    ]
    if not units:
        raise InputError(f"{path} holds no text to translate. Check that this is the right file.")
    return found._replace(units=units)


def _kind(path: Path) -> str | None:
    if path.suffix.lower() in (*_XML, *_PO):
        return "po" if path.suffix.lower() in _PO else "xml"
    if path == STANDARD_INPUT:
        data = read_bytes(path)[:4000]
    elif os.path.isfile(path) and os.access(path, os.R_OK):  # noqa: PTH113
        with path.open("rb") as file:
            data = file.read(4000)
    else:  # a pipe can be read only once
        return None
    start = data.decode(json.detect_encoding(data), "ignore")
    return "xml" if _XML_START.match(start) else "po" if _PO_START.match(start) else None
