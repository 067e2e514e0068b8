"""The tables of `compare` and `validate`."""

from offline_eval.dataset import TOTAL
from offline_eval.render.sheet import (
    MISSING,
    Sheet,
    file_size,
    number,
    rules_between,
    shortened,
    with_interval,
)
from offline_eval.result import Result, Row

_MARKS = {"best": "* ", "tied": "= "}
_MEASURES_A_TABLE = 5
_CHANGES_SHOWN = 10


def compare_sheets(result: Result) -> list[Sheet]:
    measures = result.settings["measures"]
    sheets = [
        _table(result.summary, measures[start : start + _MEASURES_A_TABLE], with_facts=not start)
        for start in range(0, len(measures), _MEASURES_A_TABLE)
    ]
    notes = ["* the best. = cannot be told from the best (p ≥ 0.05, with Holm's correction)."]
    marked = {m for row in result.summary for m, cell in row["figures"].items() if cell["mark"]}
    if paired := [each["measure"] for each in measures if each["paired"]]:
        rest = " The others rest on the intervals." * (len(paired) < len(marked))
        notes.append(f"Tests paired by item: {', '.join(paired)}.{rest}")
    sheets[-1].notes = notes if marked else []
    return sheets + ([_changes(result)] if result.settings["changes"] else [])


def validate_sheets(result: Result) -> list[Sheet]:
    totals = [row for row in result.summary if row["topic"] == TOTAL]
    tolerances = list(map(str, result.settings["tolerances"]))
    rows = [
        [variant_name(row), _spearman(row), *(_picks(row, key, "rate") for key in tolerances)]
        for row in totals
    ]
    # The coin's figure depends on the accuracies alone, so one row mostly serves all.
    coins = dict.fromkeys(tuple(_picks(row, key, "coin") for key in tolerances) for row in totals)
    rows += [["a coin toss", number(0), *coin] for coin in coins]
    title = (
        f"Dispersion against accuracy: {totals[0]['n_models']} models, {totals[0]['topics']} topics"
    )
    headings = [
        "Embedding",
        ">Mean\nSpearman",
        *(f">Right pick\nwithin {t} points" for t in tolerances),
    ]
    note = (
        "95% intervals stand under the figures. They allow for other topics, not for other models. "
        "Simione (2024) found -0.59, and right picks in 74% to 89% of pairs."
    )
    by_topic: dict[str, dict[str, str]] = {}
    for row in (row for row in result.summary if row["topic"] != TOTAL):
        by_topic.setdefault(row["topic"], {})[variant_name(row)] = _spearman(row)
    names = list(map(variant_name, totals))
    topics = [[t, *(cells.get(name, MISSING) for name in names)] for t, cells in by_topic.items()]
    return [
        Sheet(title, headings, rows, [note], set(range(len(rows)))),
        Sheet(
            "Spearman by topic",
            ["Topic", *(f">{name}" for name in names)],
            topics,
            rules=set(range(len(topics))),
        ),
    ]


def variant_name(row: Row) -> str:
    return str(row["embedding"]) + ("" if row["center"] else ", not centred")


def _spearman(row: Row) -> str:
    return with_interval(row["spearman"], row["spearman_ci"], ".2f")


def _picks(row: Row, tolerance: str, name: str) -> str:
    picks = row["picks"][tolerance]
    return with_interval(picks[name], picks[f"{name}_ci"], ".0%")


def _table(summary: list[Row], measures: list[Row], with_facts: bool) -> Sheet:
    summary = [row for row in summary if any(m["measure"] in row["figures"] for m in measures)]
    with_facts = with_facts and any(row["sha256"] for row in summary)
    rows = [
        [
            row["model"],
            *(_facts(row) if with_facts else []),
            *(_cell(row["figures"].get(each["measure"]), each["form"]) for each in measures),
        ]
        for row in summary
    ]
    headings = [
        "Model" if any(row["sha256"] for row in summary) else "Name",
        *[">Size,\nquantization", ">Tokens\na second"] * with_facts,
        *(f">{m['measure']}" + "\n(lower wins)" * (m["better"] == "lower") for m in measures),
    ]
    return Sheet("Comparison, with 95% intervals", headings, rows, rules=set(range(len(rows))))


def _facts(row: Row) -> list[str]:
    if not row["sha256"]:
        return ["", ""]
    return [
        f"{file_size(row['size'])}\n{row['quantization']}",
        number(row["tokens_per_second"], ".0f"),
    ]


def _cell(cell: Row | None, form: str) -> str:
    if cell is None:
        return ""
    figure = with_interval(cell["value"], cell["ci"], form, ".0%" if "%" in form else "")
    return _MARKS.get(cell["mark"], "") + figure + (f"\n({cell['flag']})" if cell["flag"] else "")


def _changes(result: Result) -> Sheet:
    first, second = result.settings["files"]
    scored = result.settings["changes"]["method"] == "gemba"
    items = result.items[:_CHANGES_SHOWN]
    rows = [
        [
            " ".join(filter(None, [item["model"], str(item["number"])])),
            shortened(item["question"], 100),
            *(
                (number(item[side]) if scored else "right" if item[side] else "wrong")
                + f"\n{shortened(item[f'{side}_text'], 100)}".rstrip()
                for side in ("before", "after")
            ),
        ]
        for item in items
    ]
    up = sum(item["change"] > 0 for item in result.items)
    compared = result.settings["changes"]["compared"]
    note = f"Of {compared:,} items, {up:,} rose in {second}, and {len(result.items) - up:,} fell."
    headings = ["Item", "Source" if scored else "Question", first, second] if rows else []
    return Sheet("Items that changed most", headings, rows, [note], rules_between(range(len(rows))))
