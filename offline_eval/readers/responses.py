"""Read responses that were generated elsewhere: one a line, or a table."""

import os
from collections.abc import Mapping
from pathlib import Path

from offline_eval.readers.columns import HEADER_SEARCH_ROWS, Columns
from offline_eval.readers.in_memory import as_table, has_columns, listed
from offline_eval.readers.lines import lines_of
from offline_eval.readers.tables import JSON_FILES, JSON_START, SPREADSHEETS, read_table
from offline_eval.readers.text import ReadContext, without_blank_end
from offline_eval.values.options import File, Lines, Rows
from offline_eval.values.questions import Response

_COLUMNS = Columns(
    required={"response": ("responses", "answer", "text")}, optional={"model": (), "topic": ()}
)
_TABLES = (".csv", ".tsv", *JSON_FILES, *SPREADSHEETS)
_NO_TOPIC = "all"


def read_responses(given: Lines | Rows, context: ReadContext) -> list[Response]:
    if not isinstance(given, str | os.PathLike):
        rows = [] if has_columns(given) else listed(given, "responses")
        if not rows or isinstance(rows[0], Mapping):
            return _from_table(as_table(rows or given, "responses"), context)
        return [
            Response("responses", _NO_TOPIC, text) for text in lines_of(rows, "responses", context)
        ]
    if Path(given).suffix.lower() in _TABLES:
        return _from_table(given, context)
    lines = without_blank_end(lines_of(given, "responses", context))
    if lines[0].casefold() == "response" or _is_table(lines):
        return _from_table(given, context)
    return [Response(Path(given).stem, _NO_TOPIC, line) for line in lines]


def _is_table(lines: list[str]) -> bool:
    """A response such as "Text, model, and image" is no header: the lines after it show that."""
    if JSON_START.match("".join(lines[:3])) and '"response"' in "".join(lines[:HEADER_SEARCH_ROWS]):
        return True
    for index, line in enumerate(lines[:HEADER_SEARCH_ROWS]):
        for delimiter in "\t,;|":
            if _COLUMNS.merit([cell.strip('" ') for cell in line.split(delimiter)]).named > 1:
                rest = list(filter(None, lines[index + 1 :]))
                if sum(delimiter in each for each in rest) > len(rest) / 2:
                    return True
    return False


def _from_table(path: File, context: ReadContext) -> list[Response]:
    rows = read_table(path, _COLUMNS, context)
    has_model, has_topic = (any(row.text(name) for row in rows) for name in ("model", "topic"))
    return [
        Response(
            row.needed("model") if has_model else Path(path).stem,
            row.needed("topic") if has_topic else _NO_TOPIC,
            row.text("response"),
        )
        for row in rows
    ]
