"""Find a table's rows in a spreadsheet."""

import io
import re
import zipfile
import zlib
from collections.abc import Callable, Sequence

from offline_eval.errors import InputError
from offline_eval.readers.delimited import HEADER_SEARCH_ROWS, NumberedCells
from offline_eval.readers.text import MAX_FILE_BYTES, File, ReadContext, read_bytes
from offline_eval.words import listing

MAX_CELLS = 20_000_000
_FILLED_CELL = re.compile(rb'<c r="([A-Z]{1,3})(\d{1,9})"[^>/]*>')


def sheet_rows(
    path: File, header_score: Callable[[Sequence[object]], int], context: ReadContext
) -> list[NumberedCells]:
    import python_calamine

    content = io.BytesIO(read_bytes(path))
    try:
        _check_size(content, path)
        book = python_calamine.CalamineWorkbook.from_filelike(content)
        sheets = {
            name: book.get_sheet_by_name(name).to_python(skip_empty_area=False)
            for name in book.sheet_names
        }
    except (python_calamine.CalamineError, zipfile.BadZipFile, zlib.error):
        raise InputError(f"{path} is not a readable spreadsheet. Save it again as xlsx.") from None
    headers = [
        (header_score(row), name, index)
        for name, rows in sheets.items()
        for index, row in enumerate(rows[:HEADER_SEARCH_ROWS])
    ]
    if not headers:
        raise InputError(f"{path} is empty. Check that this is the right file.")
    best, sheet, start = max(headers, key=lambda header: header[0])
    if others := {name for score, name, _ in headers if score == best > 0 and name != sheet}:
        context.warnings.append(f"{path}: read sheet {sheet}, not {listing(sorted(others))}.")
    return list(enumerate(sheets[sheet][start:], start + 1))


def _check_size(content: io.BytesIO, path: File) -> None:
    """The reader fills in a sheet's whole rectangle, so one far cell could take all memory."""
    if zipfile.is_zipfile(content):
        with zipfile.ZipFile(content) as parts:
            if sum(part.file_size for part in parts.infolist()) > MAX_FILE_BYTES:
                raise InputError(f"{path} unpacks to over {MAX_FILE_BYTES // 10**6} MB. Split it.")
            for name in (name for name in parts.namelist() if "worksheets/" in name):
                columns, rows = set(), 0
                for cell in _FILLED_CELL.finditer(parts.read(name)):
                    columns.add(cell[1])
                    rows = max(rows, int(cell[2]))
                if rows * max(map(_column_number, columns), default=0) > MAX_CELLS:
                    raise InputError(
                        f"{path} has a sheet that spans over {MAX_CELLS:,} cells. "
                        "Remove stray cells far from the table, or save it as CSV."
                    )
    content.seek(0)


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))
