"""Figures, drawn from Results with matplotlib and no display."""

from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from offline_eval.render.exports import writing
from offline_eval.render.sheet import harmless, number
from offline_eval.result import Result


def calibration_figure(result: Result) -> Figure:
    figure = Figure(figsize=(5.5, 6), layout="constrained")
    axes = figure.subplots()
    handles: list[Any] = [*axes.plot([0, 1], [0, 1], "--", color="grey")]
    labels = ["perfect calibration"]
    for row in (row for row in result.summary if "calibration" in row):
        bins = row["calibration"]["bins"]
        x, y = ([each[key] for each in bins] for key in ("confidence", "accuracy"))
        errors = [[abs(each["ci"][side] - each["accuracy"]) for each in bins] for side in (0, 1)]
        line = axes.errorbar(x, y, errors, marker="o", capsize=3, elinewidth=0.7, clip_on=False)
        for each, point in zip(bins, zip(x, y, strict=True), strict=True):
            style = {"fontsize": 8, "color": line[0].get_color(), "textcoords": "offset points"}
            axes.annotate(f"n={each['n']}", point, (6, 4), **style)
        handles.append(line)
        labels.append(f"{harmless(row['model'])} (ECE {number(row['calibration']['ece'])})")
    stated = result.settings["calibration"] == "stated"
    axes.set(xlim=(0, 1.02), ylim=(0, 1.06), title="Calibration")
    axes.set_xlabel("Stated confidence" if stated else "Share of the commonest answer")
    axes.set_ylabel("Share correct, with 95% interval")
    axes.spines[["top", "right"]].set_visible(False)
    legend = figure.legend(handles, labels, loc="outside lower center", frameon=False)
    for text in legend.get_texts():
        text.set_parse_math(False)  # a dollar sign in a name would start a formula
    return figure


def save_figure(figure: Figure, path: Path) -> None:
    with writing(path) as scratch:
        figure.savefig(scratch, format=path.suffix[1:].lower(), dpi=150)
