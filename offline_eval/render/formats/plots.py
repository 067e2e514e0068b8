"""Draw charts with matplotlib and no display: as a file, or as SVG in a page's own colour."""

import io
import textwrap
import warnings
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from offline_eval.render.layout import BoxChart, Chart, DotChart, ShareChart, harmless

# A colour that no plot uses, swapped for the page's own in the finished SVG.
_INK = "#010203"
# After Okabe and Ito: apart for colour-blind readers, and visible on light and dark.
_COLOURS = ("#3d8fd1", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#8a8a8a", "#56b4e9", "#a39a00")
_MARKERS = "osD^vPX*"
_STYLE: Any = {
    **dict.fromkeys(
        ["text.color", "axes.labelcolor", "axes.edgecolor", "xtick.color", "ytick.color"], _INK
    ),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "svg.fonttype": "none",
    "text.parse_math": False,
}
_WIDTH = 5


def svg(chart: Chart, salt: str) -> str:
    """`salt` keeps the ids in one plot apart from another's."""
    text = io.StringIO()
    style = _STYLE | {"svg.hashsalt": salt}
    with matplotlib.rc_context(style), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # the browser draws the text, with its own fonts
        metadata = dict.fromkeys(["Creator", "Date", "Format", "Type"])
        _draw(chart).savefig(text, format="svg", transparent=True, metadata=metadata)
    return text.getvalue()[text.getvalue().index("<svg") :].replace(_INK, "currentColor")


def save(chart: Chart, path: Path, kind: str) -> None:
    with matplotlib.rc_context(_STYLE):
        figure = _draw(chart)
        figure.suptitle(chart.caption, fontsize=9, wrap=True)
        figure.savefig(path, format=kind, dpi=150)


def _draw(chart: Chart) -> Figure:
    figure = Figure(layout="constrained")
    axes = figure.subplots()
    handles: dict[str, Any] = {}
    if isinstance(chart, DotChart):
        height = _dots(chart, axes, handles)
    elif isinstance(chart, BoxChart):
        height = _boxes(chart, axes)
    else:
        height = _shares(chart, axes, handles)
    handles.pop("", None)
    figure.set_size_inches(_WIDTH, height + 0.11 * sum(_label(n).count("\n") + 1 for n in handles))
    if handles:
        labels = list(map(_label, handles))
        figure.legend(handles.values(), labels, loc="outside lower center", ncols=2, frameon=False)
    return figure


def _label(name: str) -> str:
    """Wrapped and not cut, since two models' names may differ only at the end."""
    return textwrap.fill(harmless(name), 30)


def _look(index: int) -> dict[str, Any]:
    return {"color": _COLOURS[index % len(_COLOURS)], "marker": _MARKERS[index % len(_MARKERS)]}


def _dots(chart: DotChart, axes: Any, handles: dict[str, Any]) -> float:
    """A row for each name. Series are sorted, so that one keeps its colour from plot to plot."""
    rows = list(dict.fromkeys(dot.row for dot in chart.dots))
    series = sorted({dot.series for dot in chart.dots})
    for dot in chart.dots:
        if dot.value is None:
            continue
        which = series.index(dot.series)
        y = rows.index(dot.row) + 0.7 * ((which + 0.5) / len(series) - 0.5)
        (handles[dot.series],) = axes.plot(dot.value, y, markersize=5, **_look(which))
        if dot.ci:
            axes.plot(dot.ci, [y, y], color=_look(which)["color"], linewidth=1.2)
    for row, x in chart.guides.items():
        axes.plot([x, x], [rows.index(row) - 0.4, rows.index(row) + 0.4], ":", color="grey")
    axes.set_yticks(range(len(rows)), list(map(_label, rows)))
    axes.set(ylim=(len(rows) - 0.5, -0.5), xlabel=chart.axis)
    axes.grid(axis="x", alpha=0.25)
    axes.locator_params(axis="x", nbins=5, steps=[1, 2, 5, 10])  # long names leave little room
    if chart.percent:
        axes.xaxis.set_major_formatter(PercentFormatter(1))
    return 0.8 + len(rows) * (0.2 + 0.09 * len(series))


def _boxes(chart: BoxChart, axes: Any) -> float:
    axes.boxplot(
        list(chart.values.values()),
        whis=(0, 100),
        orientation="horizontal",
        tick_labels=list(map(_label, chart.values)),
        widths=0.6,
        **{part: {"color": _COLOURS[0]} for part in ("boxprops", "whiskerprops", "capprops")},
        medianprops={"color": _COLOURS[1], "linewidth": 2},
    )
    axes.invert_yaxis()
    axes.set_xlabel(chart.axis)
    return 0.8 + 0.29 * len(chart.values)


def _shares(chart: ShareChart, axes: Any, handles: dict[str, Any]) -> float:
    if chart.guide:
        axes.plot(chart.guide.x, chart.guide.y, "--", color="grey", linewidth=1)
    for index, (name, series) in enumerate(sorted(chart.series.items())):
        look = _look(index) | ({} if "o" in chart.style else {"marker": ""})
        line = "-" if "-" in chart.style else ""
        (handles[name],) = axes.plot(series.x, series.y, linestyle=line, **look)
        for x, y, bounds, label in zip(*series, strict=False):
            axes.plot([x, x], bounds or [y, y], color=look["color"], linewidth=0.7)
            axes.annotate(label, (x, y), (6, 4), textcoords="offset points", fontsize=8)
    axes.set(xlabel=chart.axes[0], ylabel=chart.axes[1])
    if chart.percent:
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    return 3.4
