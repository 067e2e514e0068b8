"""The tables of `qa` and `grade`."""

from offline_eval.dataset import GRADES, TOTAL
from offline_eval.render.sheet import Sheet, interval, number, rules_between, with_interval
from offline_eval.result import Result, Row

_RATES = {
    "correct": "Correct",
    "incorrect": "Incorrect",
    "not_attempted": "Not\nattempted",
    "correct_given_attempted": "Correct if\nattempted",
    "f_score": "F-score",
}


def qa_sheets(result: Result) -> list[Sheet]:
    totals = [row for row in result.summary if row["topic"] == TOTAL]
    title = f"Factuality, graded by {result.settings['judge']['name']}, with 95% intervals"
    sheets = [_rates(title, "model", totals)]
    for total in totals:
        model = total["model"]
        if topics := [row for row in result.summary[len(totals) :] if row["model"] == model]:
            sheets.append(_rates(f"{model} by topic", "topic", topics))
        if "calibration" in total:
            sheets.append(_reliability(total, result.settings["calibration"]))
        if "agreement" in total:
            sheets += [_agreement(total), _confusion(total)]
    return sheets


def _rates(title: str, key: str, summary: list[Row]) -> Sheet:
    rows = [[row[key], str(row["n"]), *(_share(row, rate) for rate in _RATES)] for row in summary]
    headings = [key.title(), ">n", *(f">{name}" for name in _RATES.values())]
    return Sheet(title, headings, rows, rules=rules_between(range(len(rows))))


def _share(row: Row, name: str) -> str:
    return with_interval(row[name], row[f"{name}_ci"], ".1%", ".0%")


def _reliability(total: Row, kind: str) -> Sheet:
    figures = total["calibration"]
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
        f"({interval(figures['brier_ci'], '.3f')}); lower is better. "
        f"Unreadable confidences: {figures['unreadable']}."
    )
    headings = ["Confidence", ">n", ">Mean", ">Correct", ">95% interval"]
    return Sheet(f"Calibration of {total['model']} ({kind})", headings, rows, [note])


def _agreement(total: Row) -> Sheet:
    rows = [
        [
            name,
            number(row["agreement"], ".1%"),
            interval(row["agreement_ci"], ".1%"),
            number(row["kappa"]),
        ]
        for name, row in (("this grader", total), ("string containment", total["containment"]))
    ]
    title = f"Agreement with people on {total['rated']:,} answers of {total['model']}"
    return Sheet(title, ["Grader", ">Agreement", ">95% interval", ">Cohen's kappa"], rows)


def _confusion(total: Row) -> Sheet:
    rows = [
        [verdict.replace("_", " "), *(str(counts[grade]) for grade in GRADES)]
        for verdict, counts in total["confusion"].items()
    ]
    headings = ["People said", *(f">Graded {grade.replace('_', ' ')}" for grade in GRADES)]
    return Sheet("Confusion matrix", headings, rows)
