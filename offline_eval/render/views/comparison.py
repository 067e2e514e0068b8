"""The views of `compare` and `validate`."""

from collections.abc import Iterator

from offline_eval.comparison.changes import ChangedItem
from offline_eval.comparison.compare import Comparison
from offline_eval.comparison.correlation import CorrelationRow, Validation, variant_name
from offline_eval.render.layout import (
    Chart,
    Dot,
    DotChart,
    ItemColumns,
    Series,
    ShareChart,
    Table,
    View,
    shortened,
    with_interval,
    without_empty_columns,
)
from offline_eval.results.figures import Cell
from offline_eval.results.table import Column, ModelRow, cells_by_measure
from offline_eval.results.wording import standing_in_words
from offline_eval.stats.grouping import grouped
from offline_eval.text.words import file_size, listing, number
from offline_eval.values.questions import TOTAL

_COLUMNS_A_TABLE = 3
_CHANGES_SHOWN = 10


def _compare_tables(result: Comparison) -> Iterator[Table]:
    changes = result.settings.changes
    if changes and "broke" in changes:
        yield from _broken_and_mended(result)
    measures = result.settings.measures
    for start in range(0, len(measures), _COLUMNS_A_TABLE):
        columns = measures[start : start + _COLUMNS_A_TABLE]
        rows = []
        for row in result.summary:
            cells = [
                _cell(cells_by_measure(result)[c["measure"]].get(row["model"]), c) for c in columns
            ]
            if any(cells):
                rows.append([row["model"], "" if start else _facts(row), *cells])
        titles = [
            f">{c['measure']}" + ("\n(lower wins)" if c["better"] == "lower" else "")
            for c in columns
        ]
        headings = ["Name", ">File", *titles]
        groups = range(len(rows))
        yield without_empty_columns(
            Table("Comparison, with 95% intervals", headings, rows, (), groups)
        )
    if changes:
        is_scored = changes["method"] in ("gemba", "translate")
        yield _changes(result, is_scored, changes["compared"], "broke" in changes)


def _facts(row: ModelRow) -> str:
    speed = f"\n{row['tokens_per_second']:.0f} tokens/s" if row["tokens_per_second"] else ""
    return f"{file_size(row['size'])} {row['quantization']}{speed}" if row["size"] else ""


def _cell(cell: Cell | None, column: Column) -> str:
    if cell is None:
        return ""
    form = column["form"]
    finding = standing_in_words(cell, column.get("unit"))
    figure = with_interval(cell["value"], cell["ci"], form, ".0%" if "%" in form else "")
    return f"{finding}: {figure}" if finding else figure


def _broken_and_mended(result: Comparison) -> Iterator[Table]:
    for change, title in (("broke", "Cases that broke"), ("mended", "Cases that were mended")):
        items = [item for item in result.items if item["change"] == change]
        rows = []
        for item in items[:_CHANGES_SHOWN]:
            replies = [shortened(item["before_text"], 200), shortened(item["after_text"], 200)]
            if reason := shortened(item.get("reason"), 100):
                replies[change == "broke"] += f"\n({reason})"
            rows.append([_case(item), shortened(item["question"], 100), *map(str.strip, replies)])
        more = len(items) - len(rows)
        notes = [f"And {more:,} more. The page (-o NAME.html) lists them all."] if more else []
        headings = ["Case", "Question", *result.settings.files]
        yield Table(title, headings, rows, notes, range(len(rows)))


def _case(item: ChangedItem) -> str:
    return f"{item['model'] or ''} {item.get('id') or item['number']}".strip()


def _changes(result: Comparison, scored: bool, compared: int, has_cases: bool) -> Table:
    def side(score: float | None, text: str | None) -> str:
        right_or_wrong = "right" if score else "wrong"
        outcome = number(score) if scored else right_or_wrong
        return f"{outcome}\n{shortened(text, 100)}".rstrip()

    first, second = result.settings.files
    items = [item for item in result.items if not (has_cases and item["change"])]
    rows = [
        [
            _case(item),
            shortened(item["question"], 100),
            side(item["before"], item["before_text"]),
            side(item["after"], item["after_text"]),
        ]
        for item in items[:_CHANGES_SHOWN]
    ]
    up = sum((item["difference"] or 0) > 0 for item in items)
    note = f"Of {compared:,} items, {up:,} rose in {second}, and {len(items) - up:,} fell."
    headings = ["Item", "Source" if scored else "Question", first, second]
    title = "The same reply, graded otherwise" if has_cases else "Items that changed most"
    return Table(title, headings, rows, [note], range(len(rows)))


def _compare_charts(result: Comparison) -> Iterator[Chart]:
    for column in result.settings.measures:
        name = column["measure"]
        better = column["better"]
        cells = {r["model"]: r["figures"][name] for r in result.summary if name in r["figures"]}
        dots = [Dot(model, cell["value"], cell["ci"]) for model, cell in cells.items()]
        if len(dots) > 1 and better != "neither":
            dots.sort(key=lambda dot: dot.value or 0, reverse=better == "higher")
            caption = f"{name} ({better} is better), with 95% intervals"
            yield DotChart(caption, name, dots, "%" in column["form"])


def _validate_tables(result: Validation) -> Iterator[Table]:
    totals = [row for row in result.summary if row["topic"] == TOTAL]
    rows = [
        [
            variant_name(row),
            _spearman(row),
            *(with_interval(p["rate"], p["rate_ci"], ".0%") for p in row["picks"].values()),
        ]
        for row in totals
    ]
    # The coin's figure depends on the accuracies alone, so one row mostly serves all.
    coins = (
        tuple(with_interval(p["coin"], p["coin_ci"], ".0%") for p in row["picks"].values())
        for row in totals
    )
    rows += [["a coin toss", number(0), *coin] for coin in dict.fromkeys(coins)]
    picks = [f">Right pick,\nwithin {points}\npoints" for points in result.settings.tolerances]
    note = (
        "95% intervals stand under the figures. They allow for other topics, not for other models. "
        "Simione (2024) found -0.59, and right picks in 74% to 89% of pairs."
    )
    headings = ["Embedding", ">Mean\nSpearman", *picks]
    yield Table("Dispersion against accuracy", headings, rows, [note], range(len(rows)))
    yield from _baseline_tables(totals)
    topics = grouped((row for row in result.summary if row["topic"] != TOTAL), lambda r: r["topic"])
    for start in range(0, len(totals), _COLUMNS_A_TABLE):
        names = [variant_name(row) for row in totals[start : start + _COLUMNS_A_TABLE]]
        cells = {
            t: {variant_name(r): _spearman(r) for r in of_topic} for t, of_topic in topics.items()
        }
        rows = [
            [topic, *(of_topic.get(name, "") for name in names)]
            for topic, of_topic in cells.items()
        ]
        yield Table(
            "Spearman by topic", ["Topic", *(f">{n}" for n in names)], rows, (), list(cells)
        )


def _baseline_tables(totals: list[CorrelationRow]) -> Iterator[Table]:
    rows = [
        [variant_name(row), files, str(s["pairs"]), f"{s['by_count']:.0%}", f"{s['by_size']:.0%}"]
        for row in totals
        for files, s in (("any size", row.get("any_size")), ("like size", row.get("like_size")))
        if s
    ]
    headings = [
        "Embedding",
        "Files of",
        ">Pairs",
        ">Lower count\nis right",
        ">Larger file\nis right",
    ]
    note = "Files of like size are within a factor of two."
    if rows:
        yield Table("Dispersion against file size", headings, rows, [note])
    rows = [
        [variant_name(row), each["model"], number(each["spearman"])]
        for row in totals
        for each in row.get("within_models", [])
    ]
    if rows:
        yield Table("Within each model, across topics", ["Embedding", "Model", ">Spearman"], rows)


def _spearman(row: CorrelationRow) -> str:
    return with_interval(row["spearman"], row["spearman_ci"], ".2f")


def _validate_charts(result: Validation) -> Iterator[Chart]:
    for variant, points in grouped(result.items, variant_name).items():
        series = {
            model: Series([p["dispersion"] for p in of_model], [p["accuracy"] for p in of_model])
            for model, of_model in grouped(points, lambda point: point["model"]).items()
        }
        caption = f"Dispersion by {variant} against accuracy: a point for each model and topic"
        yield ShareChart(caption, ("Dispersion", "Accuracy"), series, "o")


def _listed(result: Comparison) -> list[dict[str, object]]:
    """A case that broke or was mended needs no figures."""
    blank = dict.fromkeys(("difference", "before", "after"))
    return [{**item, **(blank if item["change"] else {})} for item in result.items]


COMPARE_VIEW = View(
    lambda result: f"Comparison of {listing([row['model'] for row in result.summary], 3)}",
    _compare_tables,
    _compare_charts,
    ItemColumns(
        """number id model change difference before after question before_text after_text
        reason""".split(),
        order=_listed,
    ),
    exports_summary=True,
)
VALIDATE_VIEW = View(
    lambda _: "Does dispersion predict accuracy?", _validate_tables, _validate_charts, None, True
)
