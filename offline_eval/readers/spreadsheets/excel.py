"""Excel's two formats: xlsx through openpyxl, and xls through xlrd."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from typing import Any

from offline_eval.readers.spreadsheets.number_formats import SYSTEM_DATES, shown
from offline_eval.readers.spreadsheets.sheet import ERROR, HIDDEN, NO_VALUE, Sheet

# What openpyxl's streaming reader does not tell.
_MERGED = re.compile(rb'<(?:\w+:)?mergeCell ref="(\w+:\w+)"')
_HIDDEN_ROW = re.compile(rb'<(?:\w+:)?row r="(\d+)"[^>]* hidden="(?:1|true)"')
_UNCALCULATED = re.compile(
    rb'<c r="(\w+)"(?![^>]* t="str")[^>]*><f[^>]*>[^<]*</f>(?:<v ?/>|<v></v>)?</c>'
)
# The first release wrote panes that only Excel opens. Strict files differ in their namespaces.
_STRICT = b"purl.oclc.org/ooxml/"
_USUAL = b"schemas.openxmlformats.org/"
# Built-in formats that Excel spells by the system's language, and that openpyxl does not know.
_EAST_ASIAN_DATES = {*range(27, 37), *range(50, 59)}
_REPAIRS = {
    # openpyxl drops the x005F_ of an escaped underscore. This spelling it leaves to `unescape`.
    b"_x005F_": b"_x005f_",
    b'ySplit="True"': b'ySplit="1"',
    _STRICT + b"spreadsheetml/main": _USUAL + b"spreadsheetml/2006/main",
    _STRICT + b"officeDocument/relationships": _USUAL + b"officeDocument/2006/relationships",
}


def xlsx_sheets(parts: zipfile.ZipFile, place: str) -> Iterator[Sheet]:
    import openpyxl
    from openpyxl.utils import coordinate_to_tuple, range_boundaries

    with warnings.catch_warnings(action="ignore"):  # about styles and extensions
        book: Any = openpyxl.load_workbook(_repaired(parts), read_only=True, data_only=True)
        for source in book.worksheets:
            sheet = Sheet(place, source.title, source.sheet_state == "visible")
            if sheet.visible:
                _read_xlsx_cells(source, sheet)
                markup = parts.read(source._worksheet_path)
                for cell in _UNCALCULATED.findall(markup):
                    sheet.doubts[coordinate_to_tuple(cell.decode())] = NO_VALUE
                for row in _HIDDEN_ROW.findall(markup):
                    sheet.put(int(row), 1, "", HIDDEN if int(row) in sheet.rows else None)
                for area in _MERGED.findall(markup):
                    left, top, right, bottom = (n or 1 for n in range_boundaries(area.decode()))
                    sheet.merge(top, left, bottom, right)
            yield sheet


def _read_xlsx_cells(source: Any, sheet: Sheet) -> None:
    from openpyxl.utils.datetime import from_excel
    from openpyxl.utils.escape import unescape

    source.reset_dimensions()  # some writers state a wrong size
    for number, row in enumerate(source.iter_rows(), 1):
        if not row:
            sheet.reach(number // 2, 1)  # a row's number may be anything
        for cell in row:
            if cell.value is None:
                continue
            text, doubt = shown(cell.value, cell.number_format)
            if cell.data_type == "n" and cell.style_array.numFmtId in _EAST_ASIAN_DATES:
                text, doubt = shown(from_excel(cell.value, source.parent.epoch), SYSTEM_DATES[0])
            sheet.put(
                cell.row, cell.column, unescape(text), ERROR if cell.data_type == "e" else doubt
            )


def _repaired(parts: zipfile.ZipFile) -> io.BytesIO:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as copy:
        for name in parts.namelist():
            data = parts.read(name)
            for old, new in _REPAIRS.items():
                data = data.replace(old, new)
            copy.writestr(name, data)
    return content


def xls_sheets(data: bytes, place: str) -> Iterator[Sheet]:
    import xlrd

    book = xlrd.open_workbook(
        file_contents=data, formatting_info=True, ragged_rows=True, logfile=io.StringIO()
    )
    for source in book.sheets():
        sheet = Sheet(place, source.name, not source.visibility)
        for row in range(source.nrows):
            for column, cell in enumerate(source.row(row), 1):
                sheet.put(row + 1, column, *_xls_text(cell, book))
            if (
                row + 1 in sheet.rows
                and row in source.rowinfo_map
                and source.rowinfo_map[row].hidden
            ):
                sheet.put(row + 1, 1, "", HIDDEN)
        for top, bottom, left, right in source.merged_cells:
            sheet.merge(top + 1, left + 1, bottom, right)
        yield sheet


def _xls_text(cell: Any, book: Any) -> tuple[str, str | None]:
    import xlrd

    value = cell.value
    if cell.ctype == xlrd.XL_CELL_ERROR:
        return xlrd.error_text_from_code[value], ERROR
    if cell.ctype == xlrd.XL_CELL_BOOLEAN:
        value = bool(value)
    elif cell.ctype == xlrd.XL_CELL_DATE:
        value = xlrd.xldate_as_datetime(value, book.datemode)
    return shown(value, book.format_map[book.xf_list[cell.xf_index].format_key].format_str or "")
