"""A workbook for a person to rate: the translations most in doubt, and a random sample."""

import contextlib
import io
import random
import zipfile
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from offline_eval.errors import RunError
from offline_eval.judge.scores import GembaItem, MarkedSpan, compared_items
from offline_eval.methods.gemba.result import Gemba
from offline_eval.outputs import check_writable, free_name, sealed, write_output
from offline_eval.readers.text import ReadContext
from offline_eval.render.formats.data_files import write_sheet
from offline_eval.render.layout import marked_parts
from offline_eval.results.notice import Notice, quoting
from offline_eval.results.result import AnyResult
from offline_eval.text.words import listing
from offline_eval.values.request import stable_seed

FORMAT = 1
# In a workbook's properties, which editors keep.
_REVIEW_PROPERTY = "offline-eval review format"

_MOST_DOUBTED = 30
_RANDOM_SEGMENTS = 30
_LONGEST_CELL = 32_767
_FONTS = {
    "minor": {"font_color": "#9C5700", "underline": 1, "text_wrap": True, "valign": "top"},
    "major": {"font_color": "#C00000", "bold": True, "text_wrap": True, "valign": "top"},
}
_HEADINGS = (
    "ID",
    "System",
    "Sample",
    "Source",
    "Reference",
    "Translation",
    "Score",
    "Findings",
    "Rating",
    "Comment",
)


class Asked(NamedTuple):
    """The column that a person fills in."""

    heading: str
    how: str
    choices: Sequence[str] = ()


_RATING = Asked("Rating", "Rate each translation with a number, say from 1 to 5. Higher is better.")


def check_review(path: Path, context: ReadContext) -> None:
    check_writable(path, [".xlsx"], map(Path, context.sha256))


def is_our_workbook(path: Path) -> bool:
    """Whatever a person has filled in since."""
    with (
        contextlib.suppress(OSError, KeyError, zipfile.BadZipFile),
        zipfile.ZipFile(path) as archive,
    ):
        return _REVIEW_PROPERTY.encode() in archive.read("docProps/custom.xml")
    return False


def free_if_changed(path: Path) -> tuple[Path, list[Notice]]:
    free = free_name(path)
    text = f"{path} was changed during the run, and stays. The new one is {free}."
    return free, [] if free == path else [quoting("note", path, text)]


def written_or_why_not(
    write: Callable[[Any, Path], list[Notice]], result: AnyResult, path: Path
) -> list[Notice]:
    """The notices of `write`. Its failure is one, since the result is worth more."""
    try:
        path, notices = free_if_changed(path)
        return notices + write(result, path)
    except RunError as error:
        return [quoting("note", path, f"The review was not written. {error}")]


def write_review(result: Gemba, path: Path) -> list[Notice]:
    # Whole segments, so that a person's order of the systems can be held against the judge's.
    segments = sorted(compared_items(result.items)[1] or {item["segment"] for item in result.items})
    chance = random.Random(stable_seed(result.settings.seed, "review"))
    sampled = set(chance.sample(segments, min(len(segments), _RANDOM_SEGMENTS)))
    doubted = sorted(
        result.items, key=lambda i: (not i.get("findings"), i["score"] is not None, i["score"])
    )
    rest = sorted(
        (i for i in doubted[_MOST_DOUBTED:] if i["segment"] in sampled),
        key=lambda i: (i["segment"], i["system"]),
    )
    chosen = doubted[:_MOST_DOUBTED] + rest
    extra = list(dict.fromkeys(name for item in chosen for name in item.get("extra", {})))
    taken = {heading.lower() for heading in _HEADINGS} | {"human", "segment"}
    headings = [
        *_HEADINGS,
        "Segment",
        *(f"{n} (yours)" if n.lower() in taken else n for n in extra),
    ]
    rows = [_row(item, item["segment"] in sampled, extra) for item in chosen]
    marks = {
        (row, _HEADINGS.index("Translation")): item.get("spans", [])
        for row, item in enumerate(chosen, 1)
    }
    return write_for_rating(path, [headings, *rows], marks)


def write_for_rating(
    path: Path,
    table: Sequence[Sequence[object]],
    marks: Mapping[tuple[int, int], Sequence[MarkedSpan]],
    asked: Asked = _RATING,
) -> list[Notice]:
    """`marks` holds the spans of some cells, by row and column."""
    import xlsxwriter

    fitting = [
        [cell[:_LONGEST_CELL] if isinstance(cell, str) else cell for cell in row] for row in table
    ]
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        book.set_custom_property(_REVIEW_PROPERTY, FORMAT)
        sheet = write_sheet(book, "review", fitting)
        column = table[0].index(asked.heading)
        sheet.write_comment(0, column, asked.how)
        if asked.choices:
            choices = {"validate": "list", "source": list(asked.choices)}
            sheet.data_validation(1, column, len(table) - 1, column, choices)
        fonts = {name: book.add_format(font) for name, font in _FONTS.items()}
        for (row, column), spans in marks.items():
            if spans:
                _write_marked(sheet, row, column, str(fitting[row][column]), spans, fonts)
    write_output(path, sealed(content.getvalue()))
    if cut := [number for number, row in enumerate(table, 1) if list(row) != fitting[number - 1]]:
        text = (
            f"{path}: a cell is cut to the {_LONGEST_CELL:,} characters that it can hold, "
            f"in row {listing(cut)}."
        )
        return [quoting("note", path, text, count=len(cut))]
    return []


def _write_marked(
    sheet: Any,
    row: int,
    column: int,
    text: str,
    spans: Sequence[MarkedSpan],
    fonts: Mapping[str, Any],
) -> None:
    parts = marked_parts(text, spans)
    if len(parts) == 1:
        sheet.write_string(row, column, text, fonts.get(parts[0][1]))
    else:
        fragments = [
            each for words, severity in parts for each in (fonts.get(severity), words) if each
        ]
        sheet.write_rich_string(row, column, *fragments)


def _row(item: GembaItem, sampled: bool, extra: list[str]) -> list[object]:
    findings = "\n".join(f"{each['check']}: {each['detail']}" for each in item.get("findings", []))
    return [
        item.get("id") or str(item["segment"]),
        item["system"],
        "random" if sampled else "doubtful",
        *(item["source"], item["reference"], item["translation"]),
        None if item["score"] is None else round(item["score"], 2),
        *(findings, None, None, item["segment"]),
        *(item.get("extra", {}).get(name) for name in extra),
    ]
