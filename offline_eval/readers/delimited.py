"""Split CSV and TSV text into cells, finding the delimiter and the quoting from the file."""

import csv
import io
import re
from collections.abc import Callable, Sequence

from offline_eval.errors import InputError
from offline_eval.readers.text import MAX_FILE_BYTES, File, ReadContext

NumberedCells = tuple[int, Sequence[object]]
HEADER_SEARCH_ROWS = 30

_DELIMITERS = "\t,;|"
# csv would end a row at a stray CR, so it travels as a character that no text holds.
_HIDDEN_CR = "\ud800"
_QUOTED_CELL = re.compile(r'(?:^|(?<=\t))"((?:[^"]|"")*+)"(?=\t|$)', re.MULTILINE)


def split_rows(
    text: str, path: File, header_score: Callable[[Sequence[object]], int], context: ReadContext
) -> list[NumberedCells]:
    """The rows from the header on. The header is the early line that names most columns."""
    lines = text.split("\n")
    declared = re.fullmatch(r'"?sep=(.)"?\W*', lines[0], re.IGNORECASE)
    trials = [
        (index, delimiter)
        for index in range(bool(declared), min(len(lines), HEADER_SEARCH_ROWS))
        for delimiter in (declared[1] if declared else _DELIMITERS)
    ] or [(0, ",")]

    def merit(trial: tuple[int, str]) -> tuple[int, bool]:
        index, delimiter = trial
        score = header_score([cell.strip('" ') for cell in lines[index].split(delimiter)])
        # A header of one column shows no delimiter: go by the file's name.
        return score, delimiter == ("," if str(path).lower().endswith(".csv") else "\t")

    start, delimiter = max(trials, key=merit)
    lines = lines[start:]
    if delimiter == "\t" and not _uses_quoting(lines, path, context):
        return [(number, line.split("\t")) for number, line in enumerate(lines, start + 1)]
    return _parse_quoted("\n".join(lines), delimiter, start, path)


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
        return True if any("\n" in cell or "\t" in cell for cell in quoted) else _proven(quoted)
    if any("\n" in cell for cell in quoted):
        return False  # every line is a whole row: a quotation runs over several segments
    if not _proven(quoted) and all("," in cell for cell in quoted):
        context.warnings.append(
            f"{path}: quotes around cells with commas were taken as Excel's, and removed. "
            "If they belong to the text, save the table as CSV or JSON Lines."
        )
        return True
    return _proven(quoted)


def _proven(quoted_cells: list[str]) -> bool:
    return any('""' in cell for cell in quoted_cells)
