"""Read a table by its column names, whether CSV, TSV, JSON, JSON Lines or a spreadsheet."""

import ast
import contextlib
import datetime
import json
import re
import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from offline_eval.errors import InputError
from offline_eval.readers.delimited import NumberedCells, split_rows
from offline_eval.readers.spreadsheets import sheet_rows
from offline_eval.readers.text import File, ReadContext, check_length, clean, read_text
from offline_eval.words import listing

SPREADSHEETS = (".xlsx", ".xlsm", ".xls", ".ods")
JSON_FILES = (".jsonl", ".ndjson", ".json")
_LONGEST_LITERAL = 100_000


@dataclass(frozen=True)
class Columns:
    """Each column's name, with the other names that it goes by."""

    required: Mapping[str, Sequence[str]]
    optional: Mapping[str, Sequence[str]] = field(default_factory=dict)

    def named(self, header: object) -> str | None:
        label = _label(header)
        for name, aliases in (*self.required.items(), *self.optional.items()):
            if label == name or label in aliases:
                return name
        return None

    def score(self, headers: Sequence[object]) -> int:
        return len({self.named(header) for header in headers} - {None})


@dataclass(frozen=True, slots=True)
class TableRow:
    place: str
    cells: dict[str, Any]

    def text(self, column: str) -> str:
        return as_text(self.cells.get(column), f"{self.place}, {column}")

    def verbatim(self, column: str) -> str:
        """For a file's name, which must keep the spelling that it has on the disk."""
        return str(self.cells[column]).strip().replace("\0", "\ufffd")

    def needed(self, column: str) -> str:
        if text := self.text(column):
            return text
        raise InputError(f"{self.place}: the {column} is empty. Fill it in, or remove the row.")


def as_text(value: object, place: str) -> str:
    if isinstance(value, list | dict):
        raise InputError(f"{place}: this must be text, not a list or an object.")
    if isinstance(value, float) and value.is_integer():  # a spreadsheet's 1984 comes as 1984.0
        value = int(value)
    if isinstance(value, datetime.date):
        value = value.isoformat()
    return "" if value is None or value != value else clean(check_length(str(value), place))


def literal(cell: object) -> object:
    """The value of a cell that spells a Python or JSON literal, as pandas and SimpleQA write it."""
    if isinstance(cell, str) and cell.strip()[:1] in ("[", "{") and len(cell) < _LONGEST_LITERAL:
        failures = (ValueError, TypeError, SyntaxError, RecursionError, MemoryError)
        with contextlib.suppress(ValueError, RecursionError):
            return json.loads(cell)
        with contextlib.suppress(*failures), warnings.catch_warnings(action="ignore"):
            return ast.literal_eval(cell.strip())
    return cell


def read_table(path: File, columns: Columns, context: ReadContext) -> list[TableRow]:
    suffix = Path(path).suffix.lower()
    if suffix in SPREADSHEETS:
        records = _under_header(sheet_rows(path, columns.score, context), path, "row")
    else:
        text = _unfenced(read_text(path, context))
        if suffix in JSON_FILES or re.match(r'\s*(\[\s*)?\{\s*"', text):
            records = _json_records(text, path)
        else:
            records = _under_header(split_rows(text, path, columns.score, context), path, "line")
    rows = []
    names: dict[tuple[str, ...], list[str | None]] = {}
    for place, headers, values in records:
        if headers not in names:
            where = place if suffix in JSON_FILES else str(path)
            names[headers] = _column_names(headers, columns, where)
        cells = zip(names[headers], values, strict=True)
        rows.append(TableRow(place, {name: value for name, value in cells if name}))
    if not rows:
        raise InputError(
            f"{path} has no rows under a header. It needs a first row with the column names "
            f"({', '.join(columns.required)}), and then the data."
        )
    unused = {h for headers in names for h in headers if h.strip() and not columns.named(h)}
    if unused:
        context.warnings.append(f"{path}: these columns are not used: {listing(sorted(unused))}.")
    return rows


_Record = tuple[str, tuple[str, ...], Sequence[object]]


def _unfenced(text: str) -> str:
    """A table copied from a chat keeps its Markdown fence. The lines keep their numbers."""
    fenced = re.fullmatch(r"(\s*)```\w*(\n.*\n)```\s*", text, re.DOTALL)
    return fenced[1] + fenced[2] if fenced else text


def _label(header: object) -> str:
    return re.sub(r"[\s_-]+", "_", clean(str(header)[:100]).casefold())


def _column_names(headers: Sequence[str], columns: Columns, place: str) -> list[str | None]:
    names = [columns.named(header) for header in headers]
    # A column's own name beats its aliases: "segment" wins over "id".
    exact = {_label(header) for header in headers}
    names = [
        None if name in exact and _label(header) != name else name
        for name, header in zip(names, headers, strict=True)
    ]
    for name in columns.required:
        if name not in names:
            raise InputError(
                f"{place} has no {name} column. It has: {listing([h[:40] for h in headers])}. "
                f"Name the columns {', '.join(columns.required)}."
            )
    for known in filter(None, names):
        if names.count(known) > 1:
            raise InputError(f"{place} has more than one {known} column. Keep one of them.")
    return names


def _under_header(rows: Sequence[NumberedCells], path: File, unit: str) -> Iterator[_Record]:
    headers = tuple(map(str, rows[0][1]))
    width = max((index + 1 for index, header in enumerate(headers) if header.strip()), default=0)
    headers = headers[:width]
    for number, cells in rows[1:]:
        texts = tuple(map(str, cells))
        repeats_header = width > 1 and tuple(map(clean, texts[:width])) == tuple(
            map(clean, headers)
        )
        if not "".join(texts).strip() or repeats_header:
            continue
        # Editors trim the tab before one empty last cell. Any other misfit is a broken row.
        if "".join(texts[width:]).strip() or len(cells) < max(width - 1, min(width, 2)):
            raise InputError(
                f"{path}, {unit} {number} has {len(cells)} cells, and the header has {width}. "
                "Complete the row, and put quotes around text that holds the separator."
            )
        yield f"{path}, {unit} {number}", headers, [*cells, ""][:width]


def _json_records(text: str, path: File) -> Iterator[_Record]:
    for place, record in json_values(text, path):
        if not isinstance(record, dict):
            raise InputError(f"{place} is not a JSON object. Write each row as {{...}}.")
        yield place, tuple(record), list(record.values())


def _json_fault(error: json.JSONDecodeError) -> str:
    before, after = error.doc[: error.pos].rstrip(), error.doc[error.pos : error.pos + 2]
    if after.startswith(("//", "/*", "#")):
        return "it allows no comments"
    if before.endswith(",") and after.startswith(("]", "}")):
        return "it allows no comma before a closing bracket"
    return error.msg


def json_values(text: str, path: File) -> Iterator[tuple[str, Any]]:
    """The rows of a JSON array, or of values that follow one another, with their places."""
    decoder = json.JSONDecoder(strict=False)
    gap = re.compile(r"[\s,\ufeff]*")
    offset, line = 0, 1
    while (start := gap.match(text, offset).end()) < len(text):  # type: ignore[union-attr]
        line += text.count("\n", offset, start)
        try:
            value, offset = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            raise InputError(
                f"{path}, line {error.lineno}: not valid JSON ({_json_fault(error)}). Mend it."
            ) from None
        except (RecursionError, ValueError):
            raise InputError(f"{path}, line {line}: this JSON is too deep or too long.") from None
        if isinstance(value, list):
            yield from ((f"{path}, row {number}", row) for number, row in enumerate(value, 1))
        else:
            yield f"{path}, line {line}", value
        line += text.count("\n", start, offset)
