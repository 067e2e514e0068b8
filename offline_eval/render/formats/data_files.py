"""A result's rows as JSON Lines, CSV, TSV or a spreadsheet. Text never becomes a formula."""

import csv
import io
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from offline_eval.errors import RunError
from offline_eval.outputs import sealed, write_output
from offline_eval.render.views.table import VIEWS, said
from offline_eval.results.result import AnyResult

Row = Mapping[str, Any]
_WIDEST_COLUMN = 60
_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")


def flat_table(rows: Sequence[Row]) -> list[list[Any]]:
    """The headings, and then the rows. Nested fields get dotted names, and lists become JSON."""
    flat = list(map(_flattened, rows))
    headings = list(dict.fromkeys(name for row in flat for name in row))
    return [headings, *([row.get(name) for name in headings] for row in flat)]


def main_rows(result: AnyResult) -> list[Row]:
    return result.summary if VIEWS[result.method].exports_summary else result.items


def json_lines(result: AnyResult) -> str:
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in main_rows(result))


def delimited(result: AnyResult, delimiter: str) -> str:
    text = io.StringIO()
    table = flat_table(main_rows(result))
    csv.writer(text, delimiter=delimiter).writerows(map(defused, row) for row in table)
    # Without the mark, Excel reads UTF-8 in a legacy encoding.
    return text.getvalue() if text.getvalue().isascii() else f"\ufeff{text.getvalue()}"


def write_workbook(result: AnyResult, path: Path) -> None:
    import xlsxwriter

    about = [["verdict", text] for text in said(result)]
    about += [["signature", result.signature], *(["warning", text] for text in result.warnings)]
    tables = {"summary": flat_table(result.summary), "items": flat_table(result.items)}
    content = io.BytesIO()
    # In memory, or the library would leave the text in temporary files.
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        for name, table in (tables | {"about": about}).items():
            write_sheet(book, name, table, has_header=name != "about")
    write_output(path, sealed(content.getvalue()))


def write_sheet(
    book: Any, name: str, table: Sequence[Sequence[Any]], has_header: bool = True
) -> Any:
    sheet = book.add_worksheet(name)
    _lay_out(sheet, table, book.add_format({"text_wrap": True, "valign": "top"}))
    if has_header and table[0]:
        sheet.set_row(0, None, book.add_format({"bold": True}))
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, len(table) - 1, len(table[0]) - 1)
    for row, cells in enumerate(table):
        if any(_write_cell(sheet, row, *each) for each in enumerate(cells)):
            raise RunError(
                f"Row {row + 1} of the {name} is more than a spreadsheet can hold. "
                "Save the result as .csv or .json."
            )
    return sheet


def _lay_out(sheet: Any, table: Sequence[Sequence[Any]], wrapped: Any) -> None:
    for column, cells in enumerate(zip(*table, strict=True)):
        longest = max((len(cell) for cell in cells if isinstance(cell, str)), default=0)
        sheet.set_column(column, column, min(max(longest + 4, 10), _WIDEST_COLUMN), wrapped)


def _write_cell(sheet: Any, row: int, column: int, value: object) -> int:
    """0, or the library's code for a cell that does not fit."""
    if isinstance(value, str):
        return int(sheet.write_string(row, column, value.encode(errors="replace").decode()))
    return int(sheet.write(row, column, value))


def _flattened(row: Row, prefix: str = "") -> Row:
    flat: dict[str, Any] = {}
    for name, value in row.items():
        if isinstance(value, dict):
            flat |= _flattened(value, f"{prefix}{name}.")
        elif isinstance(value, list) and (name == "ci" or name.endswith("_ci")):
            flat[f"{prefix}{name}.low"], flat[f"{prefix}{name}.high"] = value
        elif isinstance(value, list):
            flat[prefix + name] = json.dumps(value, ensure_ascii=False)
        else:
            flat[prefix + name] = value
    return flat


def defused(cell: object) -> object:
    risky = isinstance(cell, str) and (
        cell.lstrip().startswith(_FORMULA_STARTS) or cell.startswith(("\t", "\r"))
    )
    return f"'{cell}" if risky else cell
