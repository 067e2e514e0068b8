"""The tables of `choice` and `make-choices`."""

from offline_eval.dataset import TOTAL
from offline_eval.render.sheet import (
    Sheet,
    interval,
    number,
    p_value,
    rules_between,
    shortened,
    verdict,
)
from offline_eval.result import Result, Row, counted

_UNREADABLE_SHOWN = 5
_ROUTES = {
    "transcriber": "The models read transcripts. That route hears only speech: no sounds, music, "
    "voices or tone.",
    "none": "The clips were left out, so this is what can be guessed without them.",
    "mmproj": "The models heard the clips through a projector.",
}


def choice_sheets(result: Result) -> list[Sheet]:
    totals = [row for row in result.summary if row["level"] == "total"]
    sheets = [_accuracy(result)]
    if any("against" in row for row in totals):
        sheets.append(_paired(totals))
    if result.settings["rotate"]:
        sheets.append(_positions(totals))
    replies = [item for item in result.items if item["picked_letter"] is None]
    if rows := [
        [item["model"], item["task"], str(item["row"]), shortened(item["response"], 80)]
        for item in replies[:_UNREADABLE_SHOWN]
        if item.get("response") is not None
    ]:
        title = f"Unreadable replies ({len(rows)} of {len(replies):,})"
        sheets.append(Sheet(title, ["Model", "Task", ">Row", "Reply"], rows))
    return sheets


def make_choices_sheets(result: Result) -> list[Sheet]:
    settings = result.settings
    rows = [
        [row["task"], str(row["n"]), str(row["labels"])]
        + [
            "\n".join(f"{author}: {count}" for author, count in row[part].items())
            for part in ("question_by", "options_by")
        ]
        for row in result.summary
    ]
    advice = f"Read the phrasings in {settings['questions']}. After an edit, run this again."
    title = f"Wrote {counted(len(result.items), 'question')} to {settings['output']}"
    headings = ["Task", ">Questions", ">Labels", "Questions by", "Wrong options from"]
    if settings["output"] is None:
        title, headings = "No set is written until you run this without --review.", []
    return [Sheet(title, headings, rows, [advice] * bool(settings["questions"]))]


def _accuracy(result: Result) -> Sheet:
    order = list(dict.fromkeys((row["level"], row["task"]) for row in result.summary))
    summary = sorted(result.summary, key=lambda row: order.index((row["level"], row["task"])))
    if sum(level == "task" for level, _ in order) == 1:  # its row would repeat the total
        summary = [row for row in summary if row["level"] == "task"]
    unreadable = any(row["unreadable"] for row in summary)
    rows = [
        [
            f"{TOTAL} {row['task']}" if row["level"] == "category" else row["task"],
            row["model"],
            number(row["accuracy"], ".1%"),
            interval(row["ci"], ".1%"),
            number(row["chance"], ".1%"),
            f"{row['n']:,}",
            *[f"{row['unreadable']:,}"] * unreadable,
        ]
        for row in summary
    ]
    headings = ["Task", "Model", ">Accuracy", ">95% interval", ">Chance", ">n"]
    several = len({row["model"] for row in summary}) > 1
    rules = rules_between([(row["level"], several and row["task"]) for row in summary])
    audio = result.settings.get("audio")
    notes = [_ROUTES[audio["route"]]] if audio else []
    title = f"Single-choice accuracy, scored by {result.settings['scoring']}"
    return Sheet(title, headings + [">Unreadable"] * unreadable, rows, notes, rules)


def _paired(totals: list[Row]) -> Sheet:
    rows = [
        [
            row["model"],
            other,
            number(100 * test["difference"], "+z.1f"),
            interval(test["ci"] and [100 * bound for bound in test["ci"]], "+z.1f"),
            p_value(test["p"]),
            verdict(test["difference"], test["p"]),
        ]
        for row in totals
        for other, test in row.get("against", {}).items()
    ]
    note = f"p (Holm) and intervals (Bonferroni) allow for {counted(len(rows), 'comparison')}."
    headings = ["Model", "Against", ">Points", ">95% interval", ">p", "Finding"]
    return Sheet("Paired tests on the same questions", headings, rows, [note] * (len(rows) > 1))


def _positions(totals: list[Row]) -> Sheet:
    letters = list(totals[0]["by_position"])
    rows = [
        [
            row["model"],
            *(number(row["by_position"][letter]["accuracy"], ".1%") for letter in letters),
            number(row["consistency"], ".1%"),
        ]
        for row in totals
    ]
    note = "Consistent: the share of questions with the same pick in every order."
    headings = ["Model", *(f">{letter}" for letter in letters), ">Consistent"]
    return Sheet("Accuracy by the position of the right answer", headings, rows, [note])
