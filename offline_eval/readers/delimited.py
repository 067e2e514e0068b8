"""Split CSV and TSV text into cells, finding the delimiter and the quoting from the file."""

import csv
import io
import itertools
import re
from collections.abc import Sequence

from offline_eval.errors import InputError
from offline_eval.readers.columns import HEADER_SEARCH_ROWS, Columns, Merit
from offline_eval.readers.text import MAX_FILE_BYTES, ReadContext
from offline_eval.text.words import listing
from offline_eval.values.options import File

NumberedCells = tuple[int, Sequence[str]]

_DELIMITERS = "\t,;|"
_MARKDOWN_RULE = re.compile(r"[\s|:]*+-[\s|:-]*+")
# csv would end a row at a stray CR, so it travels as a character that no text holds.
_HIDDEN_CR = "\ud800"
_QUOTED_CELL = re.compile(r'(?:^|(?<=\t))"((?:[^"]|"")*+)"(?=\t|$)', re.MULTILINE)


def split_rows(
    text: str, path: File, columns: Columns, context: ReadContext
) -> list[NumberedCells]:
    """The rows from the header on. The header is the first early line with the needed columns."""
    lines = text.split("\n")
    declared = re.fullmatch(r'"?sep=(.)"?\W*', lines[0], re.IGNORECASE)
    delimiters = declared[1] if declared else _DELIMITERS
    early_lines = range(1 if declared else 0, min(len(lines), HEADER_SEARCH_ROWS))
    trials = list(itertools.product(early_lines, delimiters)) or [(0, ",")]

    def merit(trial: tuple[int, str]) -> tuple[Merit, bool]:
        index, delimiter = trial
        found = columns.merit([cell.strip('" ') for cell in lines[index].split(delimiter)])
        # A header of one column shows no delimiter: go by the file's name.
        return found, delimiter == ("," if str(path).lower().endswith(".csv") else "\t")

    start, delimiter = max(trials, key=merit)
    above = [(number, line.split(delimiter)) for number, line in enumerate(lines[:start], 1)]
    numbered = list(enumerate(lines, 1))[start:]
    rows: list[NumberedCells]
    if delimiter == "|" and len(numbered) > 1 and _MARKDOWN_RULE.fullmatch(numbered[1][1]):
        del numbered[1]
        rows = [
            (n, [c.replace(r"\|", "|") for c in re.split(r"(?<!\\)\|", x)]) for n, x in numbered
        ]
    elif delimiter == "\t" and not _uses_quoting(lines[start:], path, context):
        rows = [(number, line.split("\t")) for number, line in numbered]
    else:
        rows = _parse_quoted("\n".join(lines[start:]), delimiter, start, path)
    _note_rows_above(above, str(path), context)
    return rows or [(1, [])]


def from_header(
    rows: list[NumberedCells], place: str, columns: Columns, context: ReadContext
) -> list[NumberedCells]:
    start, _ = columns.find_header([cells for _, cells in rows[:HEADER_SEARCH_ROWS]])
    _note_rows_above(rows[:start], place, context)
    return rows[start:]


def _note_rows_above(rows: Sequence[NumberedCells], place: str, context: ReadContext) -> None:
    """A title fills one cell. More could be data."""
    if full := [number for number, cells in rows if sum(bool(c.strip()) for c in cells) > 1]:
        context.gap(
            "unread",
            place,
            len(full),
            f"{place}: rows above the header are not read: {listing(full)}.",
            "Delete them, or move them under the header.",
        )


def _parse_quoted(text: str, delimiter: str, skipped: int, path: File) -> list[NumberedCells]:
    stream = io.StringIO(text.replace("\r", _HIDDEN_CR))
    reader = csv.reader(stream, delimiter=delimiter, strict=True, skipinitialspace=True)
    rows: list[NumberedCells] = []
    line = skipped + 1
    former_limit = csv.field_size_limit(MAX_FILE_BYTES)
    try:
        for cells in reader:
            rows.append((line, [cell.replace(_HIDDEN_CR, "\r") for cell in cells]))
            line = skipped + reader.line_num + 1
    except csv.Error:
        raise InputError(
            f"{path}, line {line}: a cell starts with a quote, and does not end with one. "
            'Put the whole cell in quotes, and write each quote inside it twice ("").'
        ) from None
    finally:
        csv.field_size_limit(former_limit)
    return rows


def _uses_quoting(lines: list[str], path: File, context: ReadContext) -> bool:
    """Whether quotes in a TSV file wrap cells, as Excel writes them, or are part of the text."""
    if lines[0].startswith('"'):
        return True
    text = "\n".join(lines)
    quoted = _QUOTED_CELL.findall(text)
    if not quoted or '"' in _QUOTED_CELL.sub("", text):
        return False
    if any(line.count("\t") != lines[0].count("\t") for line in lines if line.strip()):
        return any("\n" in cell or "\t" in cell for cell in quoted) or _proven(quoted)
    if any("\n" in cell for cell in quoted):
        return False  # every line is a whole row: a quotation runs over several segments
    if not _proven(quoted) and all("," in cell for cell in quoted):
        context.note(
            path,
            f"{path}: quotes around cells with commas were taken as Excel's, and removed. "
            "If they belong to the text, save the table as CSV or JSON Lines.",
        )
        return True
    return _proven(quoted)


def _proven(quoted_cells: list[str]) -> bool:
    return any('""' in cell for cell in quoted_cells)
