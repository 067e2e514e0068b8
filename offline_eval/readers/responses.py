"""Read responses that were generated elsewhere: one a line, or a table."""

import os
import re
from pathlib import Path

from offline_eval.dataset import Response
from offline_eval.readers.delimited import HEADER_SEARCH_ROWS
from offline_eval.readers.tables import JSON_FILES, SPREADSHEETS, Columns, read_table
from offline_eval.readers.text import File, ReadContext, without_blank_end
from offline_eval.readers.translations import Lines, lines_of

_COLUMNS = Columns(
    required={"response": ("responses", "answer", "text")}, optional={"model": (), "topic": ()}
)
_TABLES = (".csv", ".tsv", *JSON_FILES, *SPREADSHEETS)
_NO_TOPIC = "all"


def read_responses(given: Lines, context: ReadContext) -> list[Response]:
    if not isinstance(given, str | os.PathLike):
        texts = lines_of(given, "the responses", context)
        return [Response("responses", _NO_TOPIC, text) for text in texts]
    if Path(given).suffix.lower() in _TABLES:
        return _from_table(given, context)
    lines = without_blank_end(lines_of(given, "the responses", context))
    if lines[0].casefold() == "response" or any(map(_is_header, lines[:HEADER_SEARCH_ROWS])):
        return _from_table(given, context)
    return [Response(Path(given).stem, _NO_TOPIC, line) for line in lines]


def _is_header(line: str) -> bool:
    return _COLUMNS.score([cell.strip('" ') for cell in re.split("[\t,;]", line)]) > 1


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
