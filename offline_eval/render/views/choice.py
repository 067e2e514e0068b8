"""The views of `choice` and `make-choices`."""

from collections.abc import Iterator

from offline_eval.methods.choice.result import AccuracyRow, Choice
from offline_eval.methods.make_choices.result import QuestionSet
from offline_eval.render.layout import (
    Chart,
    Dot,
    DotChart,
    ItemColumns,
    Table,
    View,
    p_value,
    shortened,
    without_empty_columns,
)
from offline_eval.stats.grouping import grouped
from offline_eval.text.words import interval, listing, number
from offline_eval.values.questions import TOTAL

_UNREADABLE_SHOWN = 5


def _title(result: Choice) -> str:
    tasks = dict.fromkeys(row["task"] for row in result.summary if row["level"] == "task")
    return f"Single-choice questions: {listing(list(tasks), 3)}"


def _tables(result: Choice) -> Iterator[Table]:
    cells = result.cells
    totals = [row for row in result.summary if row["level"] == "total"]
    totals.sort(key=lambda row: (cells[row["model"]]["mark"] != "best", -row["accuracy"]))
    rows = [
        [r["model"], cells[r["model"]]["mark"] or "", *_figures(r), p_value(cells[r["model"]]["p"])]
        for r in totals
    ]
    figures = [">Accuracy", ">95% interval", ">Chance", ">n"]
    title = f"Single-choice accuracy, scored by {result.settings.scoring}"
    yield without_empty_columns(Table(title, ["Model", "Standing", *figures, ">p"], rows))
    parts = grouped(result.summary[len(totals) :], lambda row: (row["level"], row["task"]))
    if sum(level == "task" for level, _ in parts) > 1:
        rows = [
            [f"{TOTAL} {task}" if level == "category" else task, row["model"], *_figures(row)]
            for (level, task), part in parts.items()
            for row in part
        ]
        groups = [row[0] for row in rows] if len(totals) > 1 else []
        yield Table("By task", ["Task", "Model", *figures], rows, groups=groups)
    if result.settings.rotate:
        yield _positions(totals)
    replies = [item for item in result.items if item["picked_letter"] is None]
    rows = [
        [item["model"], item["task"], str(item["row"]), shortened(item["response"], 80)]
        for item in replies[:_UNREADABLE_SHOWN]
        if item.get("response") is not None
    ]
    title = f"Unreadable replies ({len(rows)} of {len(replies):,})"
    yield Table(title, ["Model", "Task", ">Row", "Reply"], rows)


def _figures(row: AccuracyRow) -> list[str]:
    accuracy = number(row["accuracy"], ".1%")
    chance = number(row["chance"], ".0%")
    return [accuracy, interval(row["ci"], ".0%"), chance, f"{row['n']:,}"]


def _positions(totals: list[AccuracyRow]) -> Table:
    letters = list(totals[0]["by_position"])
    rows = [
        [
            row["model"],
            *(number(row["by_position"][letter]["accuracy"], ".0%") for letter in letters),
            number(row["consistency"], ".0%"),
        ]
        for row in totals
    ]
    note = "Consistent: the share of questions with the same pick in every order."
    headings = ["Model", *(f">{letter}" for letter in letters), ">Consistent"]
    return Table("Accuracy by the position of the right answer", headings, rows, [note])


def _charts(result: Choice) -> Iterator[Chart]:
    rows = [row for row in result.summary if row["level"] != "category"]
    dots = [Dot(row["task"], row["accuracy"], row["ci"], row["model"]) for row in rows]
    caption = "Accuracy by task, with 95% intervals. The dotted line is chance."
    yield DotChart(caption, "Accuracy", dots, True, {row["task"]: row["chance"] for row in rows})


def _set_tables(result: QuestionSet) -> Iterator[Table]:
    def tally(counts: dict[str, int]) -> str:
        return "\n".join(f"{author}: {count}" for author, count in counts.items())

    rows = [
        [r["task"], str(r["n"]), str(r["labels"]), tally(r["question_by"]), tally(r["options_by"])]
        for r in result.summary
    ]
    headings = ["Task", ">Questions", ">Labels", "Questions by", "Wrong options from"]
    yield Table("The set", headings, rows)


VIEW = View(
    _title,
    _tables,
    _charts,
    ItemColumns("row model task correct question transcript answer picked response".split()),
)
SET_VIEW = View(lambda _: "A set of questions", _set_tables)
