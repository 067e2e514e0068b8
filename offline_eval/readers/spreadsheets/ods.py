"""OpenDocument sheets, which store each cell's text as it is shown."""

import zipfile
from collections.abc import Iterator
from xml.etree.ElementTree import Element, fromstring

from offline_eval.readers.spreadsheets.sheet import ERROR, HIDDEN, Sheet
from offline_eval.readers.text import MAX_TEXT_CHARACTERS

_OFFICE, _STYLE, _TABLE, _TEXT = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}"
    for name in ("office", "style", "table", "text")
)
_CALC = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}"
_BLANKS = {f"{_TEXT}s": " ", f"{_TEXT}tab": "\t", f"{_TEXT}line-break": "\n"}


def ods_sheets(parts: zipfile.ZipFile, place: str) -> Iterator[Sheet]:
    content = fromstring(parts.read("content.xml"))
    hidden = {
        style.get(f"{_STYLE}name")
        for style in content.iter(f"{_STYLE}style")
        if any(each.get(f"{_TABLE}display") == "false" for each in style)
    }
    for table in content.iter(f"{_TABLE}table"):
        visible = table.get(f"{_TABLE}style-name", "") not in hidden
        sheet = Sheet(place, table.get(f"{_TABLE}name", ""), visible)
        if visible:
            _read_cells(table, sheet)
        yield sheet


def _read_cells(table: Element, sheet: Sheet) -> None:
    top = 1
    merged = []
    for row in table.iter(f"{_TABLE}table-row"):
        left = 1
        height = _count(row, "rows-repeated")
        for cell in row:
            width = _count(cell, "columns-repeated")
            if cell.tag == f"{_TABLE}table-cell" and (text := _cell_text(cell)):
                sheet.reach(top + height - 1, left + width - 1)
                doubt = ERROR if cell.get(f"{_CALC}value-type") == "error" else None
                for down in range(height):
                    for across in range(width):
                        sheet.put(top + down, left + across, text, doubt)
                down = _count(cell, "rows-spanned")
                across = _count(cell, "columns-spanned")
                if down * across > 1:
                    merged.append((top, left, top + down - 1, left + across - 1))
            left += width
        if top in sheet.rows and row.get(f"{_TABLE}visibility", "visible") != "visible":
            sheet.put(top, 1, "", HIDDEN)
        top += height
    for area in merged:
        sheet.merge(*area)


def _count(element: Element, what: str) -> int:
    return int(element.get(f"{_TABLE}number-{what}", 1))


def _cell_text(cell: Element) -> str:
    """Its own paragraphs, and not those of a comment. A writer may give only the value."""
    text = "\n".join(map(_inline_text, cell.findall(f"{_TEXT}p")))
    values = (cell.get(f"{_OFFICE}{kind}value") for kind in ("", "string-", "date-", "boolean-"))
    return text or next(filter(None, values), "")


def _inline_text(element: Element) -> str:
    if element.tag in _BLANKS:
        return _BLANKS[element.tag] * min(int(element.get(f"{_TEXT}c", 1)), MAX_TEXT_CHARACTERS)
    inner = (_inline_text(child) + (child.tail or "") for child in element)
    return (element.text or "") + "".join(inner)
