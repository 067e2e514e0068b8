"""The views of `pick`, `translate`, `divergence` and a dry run: a row for each model."""

from collections.abc import Iterator

from offline_eval.methods.divergence.evaluate import KL, Divergence
from offline_eval.methods.dry_run import DryRun
from offline_eval.methods.pick.decision import Pick
from offline_eval.methods.pick.general_test import SKILLS
from offline_eval.methods.translate.result import Translation
from offline_eval.render.layout import (
    Chart,
    Dot,
    DotChart,
    ItemColumns,
    Series,
    ShareChart,
    Table,
    View,
    with_interval,
    without_empty_columns,
)
from offline_eval.results.table import Column, ModelRow, cells_by_measure
from offline_eval.results.wording import DISPERSION_UNIT, standing_in_words
from offline_eval.text.words import duration, file_size, number

_ITEMS = ItemColumns(
    ("segment", "model", "score", "source", "reference", "translation", "flags"),
    ("model", "segment", "score"),
)


def _pick_tables(result: Pick) -> Iterator[Table]:
    is_general = bool(result.settings.general_test)
    if is_general:
        yield _general_test(result)
    if len(result.settings.measures) > is_general:
        yield _evidence(result, is_general)


def _general_test(result: Pick) -> Table:
    cells = result.cells
    rows = []
    for row in sorted(result.summary, key=lambda row: -(cells[row["model"]]["value"] or 0)):
        cell = cells[row["model"]]
        each = cell["n"] // len(SKILLS)
        passes = [f"{round(each * row['skills'][skill])}/{each}" for skill in SKILLS]
        name = "\n".join([row["model"], *_costs(row)])
        rows.append([name, f"{number(cell['value'], '.0%')}\n{cell['mark']}", *passes])
    headings = ["Model", ">All", *(f">{skill.title()}" for skill in SKILLS)]
    note = "Absent: saying that a fact is not there. A worse model is dropped early."
    return Table("Tasks passed", headings, rows, [note], range(len(rows)))


def _costs(row: ModelRow) -> list[str]:
    memory, speed = row.get("memory"), row["tokens_per_second"]
    costs = [
        f"{file_size(row['size'])} file" if row["size"] else "",
        f"{file_size(memory)} in use" if memory else "",
        f"{speed:.0f} tokens/s" if speed else "",
    ]
    return list(filter(None, costs))


def _evidence(result: Pick, is_second: bool) -> Table:
    rows = []
    for row in sorted(result.summary, key=lambda row: row["size"] or 0):
        lines = []
        for column in result.settings.measures[is_second:]:
            if cell := cells_by_measure(result)[column["measure"]].get(row["model"]):
                name = column["measure"].partition(" #")[0]
                form = column["form"]
                finding = standing_in_words(cell, column.get("unit"))
                lines.append(
                    f"{name}: {number(cell['value'], form)}" + (f", {finding}" if finding else "")
                )
        costs = "" if is_second else "\n".join(_costs(row))
        if lines or costs:
            rows.append([f"{row['model']}\n{row['quantization']}", costs, "\n".join(lines)])
    notes = [] if is_second else ["Speed and memory are those of one conversation on this machine."]
    if any(column["measure"].startswith(KL.name) for column in result.settings.measures):
        notes.append("KL divergence is from the largest file of the same model. 0 means no change.")
    if any(column.get("unit") == DISPERSION_UNIT for column in result.settings.measures):
        notes.append("For dispersion, lower is better.")
    headings = ["Model", "Cost", "Evidence"]
    return without_empty_columns(
        Table("The models, smallest first", headings, rows, notes, range(len(rows)))
    )


def _pick_charts(result: Pick) -> Iterator[Chart]:
    sizes = {row["model"]: row["size"] / 1e9 for row in result.summary if row["size"]}
    speeds = {row["model"]: speed for row in result.summary if (speed := row["tokens_per_second"])}
    for column in result.settings.measures:
        yield from _against(result, column, "size", "File size in GB", sizes)
        if column["better"] == "higher":
            yield from _against(result, column, "speed", "Tokens a second", speeds)


def _against(
    result: Pick, column: Column, cost: str, axis: str, costs: dict[str, float]
) -> Iterator[Chart]:
    name = column["measure"]
    series = {
        model: Series([costs[model]], [cell["value"]], [cell["ci"]], [""])
        for model, cell in cells_by_measure(result)[name].items()
        if model in costs and cell["value"] is not None
    }
    if len(series) > 1:
        caption = f"{name} ({column['better']} is better) against {cost}, with 95% intervals"
        yield ShareChart(caption, (axis, name), series, "o", percent="%" in column["form"])


PICK_VIEW = View(
    lambda _: "Which model to keep",
    _pick_tables,
    _pick_charts,
    ItemColumns("row model topic passed question prediction failed_checks".split()),
    exports_summary=True,
)


def _translate_title(result: Translation) -> str:
    return f"Translations, {result.settings.languages or result.settings.pair}"


def _translate_tables(result: Translation) -> Iterator[Table]:
    settings = result.settings
    cells = result.cells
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
    yield without_empty_columns(
        Table(_translate_title(result), headings, rows, notes, range(len(rows)))
    )


def _translate_charts(result: Translation) -> Iterator[Chart]:
    if metric := result.settings.metric:
        dots = [Dot(row["model"], row["score"], row["ci"]) for row in result.summary]
        yield DotChart("Mean score, with 95% intervals", metric, dots)


TRANSLATE_VIEW = View(_translate_title, _translate_tables, _translate_charts, _ITEMS)


def _divergence_title(result: Divergence) -> str:
    return f"Divergence from {result.settings.against['name']}"


def _divergence_tables(result: Divergence) -> Iterator[Table]:
    rows = [
        [
            row["model"],
            result.cells[row["model"]]["mark"] or "",
            with_interval(row["kl"], row["kl_ci"], ".4f"),
            number(row["same_top"], ".1%"),
            number(row["perplexity"]),
        ]
        for row in result.summary
    ]
    perplexity = number(result.summary[0]["reference_perplexity"])
    note = (
        "A KL divergence of 0 means the same predictions. "
        f"The reference's perplexity is {perplexity}."
    )
    headings = [
        "Model",
        "Standing",
        ">KL divergence,\n95% interval",
        ">Same\ntop token",
        ">Perplexity",
    ]
    yield without_empty_columns(
        Table(_divergence_title(result), headings, rows, [note], range(len(rows)))
    )


def _divergence_charts(result: Divergence) -> Iterator[Chart]:
    dots = [Dot(row["model"], row["kl"], row["kl_ci"]) for row in result.summary]
    yield DotChart("Mean KL divergence, with 95% intervals", "KL divergence", dots)


DIVERGENCE_VIEW = View(
    _divergence_title,
    _divergence_tables,
    _divergence_charts,
    ItemColumns(("passage", "model", "tokens", "kl", "same_top", "perplexity")),
)


def _dry_run_tables(result: DryRun) -> Iterator[Table]:
    rows = [
        [
            row["model"],
            f"{row['requests']:,}",
            number(row["in_journal"], ".0%"),
            f"{row['prompt_tokens']:,}",
            f"{row['reply_tokens']:,}",
            file_size(row["memory"]) if row["memory"] else "",
            duration(row["seconds"]),
        ]
        for row in result.summary
    ]
    headings = ["Model", ">Requests", ">Cached", ">Prompt\ntokens", ">Reply\ntokens", ">Memory"]
    note = "This assumes replies of full or usual length, and that none needs a retry."
    notes = [note] if any(row["reply_tokens"] for row in result.summary) else []
    yield Table("Dry run: nothing was evaluated or saved", [*headings, ">Time"], rows, notes)


DRY_RUN_VIEW = View(lambda _: "Dry run", _dry_run_tables)
