"""The view of `qa` and `grade`."""

from collections.abc import Iterator, Sequence

from offline_eval.methods.qa.result import Calibration, Qa, QaItem, RatesRow
from offline_eval.methods.qa.verdict import reasons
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
from offline_eval.results.figures import PASSED
from offline_eval.results.table import cells_by_measure
from offline_eval.text.words import interval, number
from offline_eval.values.questions import CORRECT, GRADES, TOTAL

_MODELS_A_TABLE = 4
_RATES = {
    "correct": "Correct",
    "incorrect": "Incorrect",
    "not_attempted": "Not\nattempted",
    "correct_given_attempted": "Correct if\nattempted",
    "f_score": "F-score",
}


def _tables(result: Qa) -> Iterator[Table]:
    totals = [row for row in result.summary if row["topic"] == TOTAL]
    cells = result.cells
    marks = {name: f"\n{cell['mark']}" for name, cell in cells.items() if cell["mark"]}
    has_cases = result.rankings[0]["by"] == PASSED.name
    table = _cases if has_cases else _rates
    subject = "Cases" if has_cases else "Factuality"
    title = f"{subject}, graded by {result.settings.graded_by}, with 95% intervals"
    yield table(title, "Model", {r["model"] + marks.get(r["model"], ""): r for r in totals})
    yield _failed(result)
    yield from _fields(totals)
    yield _support(result, totals)
    for total in totals:
        model = total["model"]
        topics = {r["topic"]: r for r in result.summary[len(totals) :] if r["model"] == model}
        yield table(f"{model} by topic", "Topic", topics)
        if "calibration" in total:
            title = f"Calibration of {model} ({result.settings.calibration})"
            yield _reliability(title, total["calibration"])
        if "agreement" in total:
            yield from _agreement(total)


def _rates(title: str, heading: str, summary: dict[str, RatesRow]) -> Table:
    def cell(row: RatesRow, rate: str) -> str:
        return _share(row[rate], row[f"{rate}_ci"])  # type: ignore[literal-required]

    rows = [[name, _size(row), *(cell(row, r) for r in _RATES)] for name, row in summary.items()]
    headings = [heading, ">n", *(f">{name}" for name in _RATES.values())]
    notes = ["With ?: not graded. The intervals allow for any grade there."]
    has_ungraded = any(row["ungraded"] for row in summary.values())
    return Table(title, headings, rows, notes if has_ungraded else (), list(summary))


def _share(share: float | None, bounds: Sequence[float] | None) -> str:
    """Where it could be anything, as with no answer graded, 0% would be a guess."""
    return with_interval(None if bounds == [0, 1] else share, bounds, ".1%", ".0%")


def _size(row: RatesRow) -> str:
    return f"{row['n']}\n{row['ungraded']}?" if row["ungraded"] else str(row["n"])


def _cases(title: str, heading: str, summary: dict[str, RatesRow]) -> Table:
    def share(value: float | None) -> str:
        return "" if value is None else number(value, ".0%")

    rows = [
        [
            name,
            str(row["n"]),
            _share(row["passed"], row["passed_ci"]),
            str(row["ungraded"] or ""),
            share(row["correct"]),
            share(row["parsed"]),
        ]
        for name, row in summary.items()
    ]
    headings = [heading, ">n", ">Passed", ">Not\ngraded", ">Correct", ">JSON\nparses"]
    return without_empty_columns(Table(title, headings, rows, groups=list(summary)))


def _fields(totals: list[RatesRow]) -> Iterator[Table]:
    names = list(dict.fromkeys(name for row in totals for name in row["fields"]))
    for start in range(0, len(totals), _MODELS_A_TABLE):
        shown = totals[start : start + _MODELS_A_TABLE]
        rows = [[name, *(number(r["fields"].get(name), ".0%") for r in shown)] for name in names]
        yield Table("Share right, by field", ["Field", *(f">{r['model']}" for r in shown)], rows)


def _support(result: Qa, totals: list[RatesRow]) -> Table:
    cells = cells_by_measure(result).get("unsupported", {})
    rows = [
        [
            f"{row['model']}\n{cells[row['model']]['mark'] or ''}".strip(),
            with_interval(row["unsupported"], row["unsupported_ci"], ".1%", ".0%"),
            str(row["found_unsupported"]),
            str(row["support_unclear"]),
        ]
        for row in totals
        if row["model"] in cells
    ]
    headings = ["Model", ">Estimated\nshare", ">Found\nunsupported", ">No\nverdict"]
    return Table("Answers that the passage does not support", headings, rows, (), range(len(rows)))


def _failed(result: Qa) -> Table:
    """Those that fail, and then those that are not graded."""
    failed = [item for item in result.items if not item["passed"]]
    failed.sort(key=lambda item: (item["passed"] is None, item["row"]))
    has_rivals = len(result.cells) > 1
    rows = [
        [
            f"{item['model'] if has_rivals else ''} {item.get('id') or item['row']}".strip(),
            shortened(item["question"], 100),
            shortened(item["prediction"], 200),
            shortened("; ".join([*reasons(item), *_wanted(item)]), 200),
        ]
        for item in failed[: result.settings.worst]
    ]
    note = f"{len(rows):,} of the {len(failed):,} that did not pass."
    headings = ["Case", "Question", "Reply", "Why"]
    return Table("Cases that did not pass", headings, rows, [note], range(len(rows)))


def _wanted(item: QaItem) -> list[str]:
    golds = " | ".join(filter(None, item["answer"]))
    return [f"expected {golds}"] if golds and item["grade"] != CORRECT else []


def _listed(result: Qa) -> list[dict[str, object]]:
    return [{**item, "why": "; ".join(reasons(item))} for item in result.items]


def _reliability(title: str, figures: Calibration) -> Table:
    rows = [
        [
            interval(each["range"], ".0%"),
            str(each["n"]),
            number(each["confidence"], ".1%"),
            number(each["accuracy"], ".1%"),
            interval(each["ci"], ".0%"),
        ]
        for each in figures["bins"]
    ]
    note = (
        f"ECE {number(figures['ece'], '.3f')}, Brier score {number(figures['brier'], '.3f')} "
        f"({interval(figures['brier_ci'], '.3f')}). Lower is better."
    )
    return Table(title, ["Confidence", ">n", ">Mean", ">Correct", ">95% interval"], rows, [note])


def _agreement(total: RatesRow) -> Iterator[Table]:
    rows = [
        [name, with_interval(row["agreement"], row["agreement_ci"], ".1%"), number(row["kappa"])]
        for name, row in (("this grader", total), ("string containment", total["containment"]))
    ]
    title = f"Agreement with people on {total['rated']:,} answers of {total['model']}"
    yield Table(title, ["Grader", ">Agreement,\n95% interval", ">Cohen's kappa"], rows)
    rows = [
        [said.replace("_", " "), *(str(counts[grade]) for grade in GRADES)]
        for said, counts in total["confusion"].items()
    ]
    headings = ["People said", *(f">Graded\n{grade.replace('_', ' ')}" for grade in GRADES)]
    yield Table("Confusion matrix", headings, rows)


def calibration_chart(result: Qa) -> ShareChart:
    curves = {}
    for row in result.summary:
        if "calibration" not in row:
            continue
        bins = row["calibration"]["bins"]
        curves[f"{row['model']} (ECE {number(row['calibration']['ece'])})"] = Series(
            [each["confidence"] for each in bins],
            [each["accuracy"] for each in bins],
            [each["ci"] for each in bins],
            [f"n={each['n']}" for each in bins],
        )
    stated = result.settings.calibration == "stated"
    axes = "Stated confidence" if stated else "Share of the commonest answer", "Share correct"
    caption = "Confidence against accuracy, with 95% intervals. On the dashed line they agree."
    return ShareChart(caption, axes, curves, "o-", Series([0, 1], [0, 1]))


def _charts(result: Qa) -> Iterator[Chart]:
    if result.rankings[0]["by"] == PASSED.name:
        dots = [Dot(r["topic"], r["passed"], r["passed_ci"], r["model"]) for r in result.summary]
        yield DotChart("Share passed, with 95% intervals", "Passed", dots, percent=True)
    else:
        dots = [Dot(r["topic"], r["correct"], r["correct_ci"], r["model"]) for r in result.summary]
        yield DotChart("Share correct, with 95% intervals", "Correct", dots, percent=True)
    if result.settings.calibration:
        yield calibration_chart(result)


VIEW = View(
    lambda result: f"Answers, graded by {result.settings.graded_by}",
    _tables,
    _charts,
    ItemColumns(
        """row id model topic passed grade confidence question answer prediction why decided_by
        human context""".split(),
        order=_listed,
    ),
)
