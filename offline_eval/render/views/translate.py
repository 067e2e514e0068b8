"""The view of `translate`."""

from collections.abc import Iterator

from offline_eval.methods.translate.schema import Translation
from offline_eval.methods.verdict import Verdict
from offline_eval.render.layout import (
    Chart,
    Dot,
    DotChart,
    ItemColumns,
    Table,
    View,
    with_interval,
    without_empty_columns,
)
from offline_eval.text.words import number


def _title(result: Translation) -> str:
    return f"Translations, {result.settings.languages or result.settings.pair}"


def _tables(result: Translation, verdict: Verdict) -> Iterator[Table]:
    settings = result.settings
    cells = verdict.ranks.get("", {})
    rows = [
        [
            row["model"],
            cells[row["model"]]["mark"] or "" if cells else "",
            with_interval(row["score"], row["ci"], ".1f") if cells else "",
            number(row["chrf"], ".1f") if "chrf" in row else "",
            *map(str, (row["cut_off"], row["empty"], row["looping"])),
        ]
        for row in result.summary
    ]
    by = f" by {settings.judge['name']}" if settings.judge else ""
    note = f"The score is the segments' mean {settings.metric}{by}, over its 95% interval."
    notes = [note] if cells else []
    headings = ["Model", "Standing", ">Score", ">chrF", ">Cut\noff", ">Empty", ">Loops"]
    yield without_empty_columns(Table(_title(result), headings, rows, notes, range(len(rows))))


def _charts(result: Translation) -> Iterator[Chart]:
    if metric := result.settings.metric:
        dots = [Dot(row["model"], row["score"], row["ci"]) for row in result.summary]
        yield DotChart("Mean score, with 95% intervals", metric, dots)


_ITEMS = ItemColumns(
    ("segment", "model", "score", "source", "reference", "translation", "flags"),
    ("model", "segment", "score"),
)
VIEW = View(_title, _tables, _charts, _ITEMS)
