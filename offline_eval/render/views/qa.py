"""The view of `qa` and `grade`."""

from collections.abc import Iterator

from offline_eval.methods.qa.result import Calibration, Qa, RatesRow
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
)
from offline_eval.text.words import interval, number
from offline_eval.values.dataset import GRADES, TOTAL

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
    title = f"Factuality, graded by {result.settings.graded_by}, with 95% intervals"
    yield _rates(title, "Model", {r["model"] + marks.get(r["model"], ""): r for r in totals})
    for total in totals:
        model = total["model"]
        topics = {r["topic"]: r for r in result.summary[len(totals) :] if r["model"] == model}
        yield _rates(f"{model} by topic", "Topic", topics)
        if "calibration" in total:
            title = f"Calibration of {model} ({result.settings.calibration})"
            yield _reliability(title, total["calibration"])
        if "agreement" in total:
            yield from _agreement(total)


def _rates(title: str, heading: str, summary: dict[str, RatesRow]) -> Table:
    def cell(row: RatesRow, rate: str) -> str:
        return with_interval(row[rate], row[f"{rate}_ci"], ".1%", ".0%")  # type: ignore[literal-required]

    rows = [[name, str(row["n"]), *(cell(row, r) for r in _RATES)] for name, row in summary.items()]
    headings = [heading, ">n", *(f">{name}" for name in _RATES.values())]
    return Table(title, headings, rows, groups=list(summary))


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
    dots = [Dot(r["topic"], r["correct"], r["correct_ci"], r["model"]) for r in result.summary]
    yield DotChart("Share correct, with 95% intervals", "Correct", dots, percent=True)
    if result.settings.calibration:
        yield calibration_chart(result)


VIEW = View(
    lambda result: f"Factual answers, graded by {result.settings.graded_by}",
    _tables,
    _charts,
    ItemColumns(
        """row id model topic grade confidence question answer prediction decided_by human
        context""".split()
    ),
)
