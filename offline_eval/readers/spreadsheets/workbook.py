"""Find the tables in a workbook: one on each visible sheet that has the needed columns."""

import io
import zipfile
from collections import Counter, defaultdict

from offline_eval.errors import InputError, OfflineEvalError
from offline_eval.readers.columns import HEADER_SEARCH_ROWS, Columns
from offline_eval.readers.delimited import NumberedCells, from_header
from offline_eval.readers.spreadsheets.excel import xls_sheets, xlsx_sheets
from offline_eval.readers.spreadsheets.ods import ods_sheets
from offline_eval.readers.spreadsheets.sheet import ERROR, HIDDEN, LOCAL_DATE, NO_VALUE, Sheet
from offline_eval.readers.text import MAX_FILE_BYTES, ReadContext
from offline_eval.text.words import listing
from offline_eval.values.options import File

_WAYS_OUT = {
    ERROR: "Mend them, or clear them.",
    NO_VALUE: "Open the file in a spreadsheet program, and save it again.",
}


def sheet_tables(
    path: File, columns: Columns, context: ReadContext
) -> dict[str, list[NumberedCells]]:
    """Each table's rows from its header on, by its place."""
    sheets = _sheets(context.read(path), str(path))
    visible = {sheet.name: sheet for sheet in sheets if sheet.visible and sheet.rows}
    if not visible:
        raise InputError(
            f"{path} has no visible sheet with text. Check that this is the right file."
        )
    if unknown := [name for name in context.sheets if name not in visible]:
        raise InputError(
            f"{path} has no visible `sheet` {unknown[0]}. Use {listing([*visible], 30)}."
        )
    places = {name: f"{path}, sheet {name}" if len(sheets) > 1 else str(path) for name in visible}
    rows = {name: visible[name].numbered_rows() for name in context.sheets or visible}
    merits = {
        name: columns.find_header([cells for _, cells in sheet_rows])[1]
        for name, sheet_rows in rows.items()
    }
    # A sheet that was asked for, or the nearest fit, is read so that its error names the columns.
    chosen = [name for name in rows if merits[name].fits or context.sheets]
    chosen = chosen or [max(rows, key=merits.__getitem__)]
    if len(chosen) > 1 and not context.sheets:
        text = f"{path}: the sheets {listing(chosen, 30)} are read as one table."
        context.note(path, text, "`sheet` picks some.", len(chosen))
    if not context.sheets:
        _note_left_out([each for each in sheets if each.name not in chosen], path, columns, context)
    tables = {}
    for name in chosen:
        tables[places[name]] = table = from_header(rows[name], places[name], columns, context)
        _note_doubts(visible[name], table[0], places[name], columns, context)
    return tables


def _sheets(data: bytes, place: str) -> list[Sheet]:
    try:
        if not zipfile.is_zipfile(io.BytesIO(data)):
            return list(xls_sheets(data, place))
        with zipfile.ZipFile(io.BytesIO(data)) as parts:
            if sum(part.file_size for part in parts.infolist()) > MAX_FILE_BYTES:
                raise InputError(f"{place} unpacks to over {MAX_FILE_BYTES // 10**6} MB. Split it.")
            read = ods_sheets if "content.xml" in parts.namelist() else xlsx_sheets
            return list(read(parts, place))
    except (OfflineEvalError, ImportError):
        raise
    except Exception:  # the libraries raise errors of every kind on a damaged file
        raise InputError(f"{place} is not a readable spreadsheet. Save it again as xlsx.") from None


def _note_left_out(sheets: list[Sheet], path: File, columns: Columns, context: ReadContext) -> None:
    names = [f"{each.name} (other columns)" for each in sheets if each.visible and each.rows]
    names += [f"{each.name} (hidden)" for each in sheets if not each.visible]
    text = f"{path}: these sheets are not read: {listing(names, 30)}."
    # One with a column that we need may be data under a mistyped heading. Others are notes.
    first_rows = (sorted(each.rows.items())[:HEADER_SEARCH_ROWS] for each in sheets)
    cells = (cell for rows in first_rows for _, row in rows for cell in row.values())
    if any(columns.named(cell) in columns.required for cell in cells):
        context.gap("unread", path, len(names), text, "`sheet` names those to read.")
    elif names:
        context.note(path, text, count=len(names))


def _note_doubts(
    sheet: Sheet, header: NumberedCells, place: str, columns: Columns, context: ReadContext
) -> None:
    """Those about cells that are used."""
    from openpyxl.utils import get_column_letter

    top, headings = header
    used = {number for number, heading in enumerate(headings, 1) if columns.named(heading)}
    if columns.keeps_others:
        # A column that failed as a whole may be a system's, and would pass for an empty one.
        failed = Counter(
            column for (_, column), doubt in sheet.doubts.items() if doubt in _WAYS_OUT
        )
        used |= {column for column, count in failed.items() if 2 * count >= len(sheet.rows)}
    cells = defaultdict(list)
    for (row, column), doubt in sorted(sheet.doubts.items()):
        if row > top and (column in used or doubt == HIDDEN):
            cells[doubt].append(f"{get_column_letter(column)}{row}")
    for doubt, places in cells.items():
        text = f"{place}: these cells {doubt}: {listing(places)}."
        if doubt in _WAYS_OUT:
            raise InputError(f"{text} {_WAYS_OUT[doubt]}")
        if doubt in (HIDDEN, LOCAL_DATE):
            context.note(place, text, count=len(places))
        else:
            context.gap("unclear", place, len(places), text)
