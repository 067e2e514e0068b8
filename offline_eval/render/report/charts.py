"""The report's plots, as inline SVG that takes the page's colour for its text."""

import io
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import matplotlib
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from offline_eval.render.comparison import variant_name
from offline_eval.render.plots import calibration_figure
from offline_eval.render.sheet import harmless, shortened
from offline_eval.result import Result, Row

# A colour that no plot uses, swapped for the page's own in the finished SVG.
_INK = "#010203"
# After Okabe and Ito: apart for colour-blind readers, and visible on light and dark.
_COLOURS = ("#3d8fd1", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#8a8a8a", "#56b4e9", "#a39a00")
_MARKERS = "osD^vPX*"
_STYLE: Any = {
    **dict.fromkeys(
        ["text.color", "axes.labelcolor", "axes.edgecolor", "xtick.color", "ytick.color"], _INK
    ),
    "axes.prop_cycle": f"cycler(color={[colour[1:] for colour in _COLOURS]})",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "svg.fonttype": "none",
    "text.parse_math": False,
}
_WIDTH = 5.5
_MOST_TOPIC_PLOTS = 12


class Chart(NamedTuple):
    caption: str
    svg: str


class _Dot(NamedTuple):
    row: str
    series: str
    value: float | None
    ci: Sequence[float] | None


_Drawn = Iterator[tuple[str, Figure]]


def charts(result: Result, salt: str) -> list[Chart]:
    """`salt` keeps the ids in one result's plots apart from another's."""
    found: list[Chart] = []
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        # The browser draws the text, with its own fonts.
        warnings.filterwarnings("ignore", "Glyph")
        for caption, figure in _PLOTS.get(result.method, lambda _: iter([]))(result):
            text = io.StringIO()
            with matplotlib.rc_context({"svg.hashsalt": f"{salt}-{len(found)}"}):
                metadata = dict.fromkeys(["Creator", "Date", "Format", "Type"])
                figure.savefig(text, format="svg", transparent=True, metadata=metadata)
            svg = text.getvalue()
            found.append(Chart(caption, svg[svg.index("<svg") :].replace(_INK, "currentColor")))
    return found


def _label(name: str) -> str:
    return shortened(harmless(name), 30)


def _grouped(rows: Iterable[Row], field: str) -> dict[str, list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[row[field]].append(row)
    return groups


def _canvas(height: float) -> tuple[Figure, Any]:
    figure = Figure(figsize=(_WIDTH, height), layout="constrained")
    return figure, figure.subplots()


def _legend(figure: Figure, handles: dict[str, Any]) -> None:
    figure.set_figheight(figure.get_figheight() + 0.22 * -(-len(handles) // 2))
    labels = list(map(_label, handles))
    figure.legend(handles.values(), labels, loc="outside lower center", ncols=2, frameon=False)


def _dots(dots: Sequence[_Dot], axis: str, percent: bool = False) -> Figure:
    """Values with their intervals: a row for each name, and a colour for each series."""
    rows, series = (list(dict.fromkeys(dot[side] for dot in dots)) for side in (0, 1))
    figure, axes = _canvas(0.8 + len(rows) * (0.2 + 0.09 * len(series)))
    handles = {}
    for dot in (dot for dot in dots if dot.value is not None):
        which = series.index(dot.series)
        y = rows.index(dot.row) + 0.7 * ((which + 0.5) / len(series) - 0.5)
        colour, marker = _COLOURS[which % len(_COLOURS)], _MARKERS[which % len(_MARKERS)]
        (handles[dot.series],) = axes.plot(dot.value, y, marker, color=colour, markersize=5)
        if dot.ci:
            axes.plot(dot.ci, [y, y], color=colour, linewidth=1.2)
    axes.set_yticks(range(len(rows)), [_label(str(row)) for row in rows])
    axes.set(ylim=(len(rows) - 0.5, -0.5), xlabel=axis)
    axes.grid(axis="x", alpha=0.25)
    axes.locator_params(axis="x", nbins=5, steps=[1, 2, 5, 10])  # long names leave little room
    if percent:
        axes.xaxis.set_major_formatter(PercentFormatter(1))
    if len(series) > 1:
        _legend(figure, handles)
    return figure


def _gemba(result: Result) -> _Drawn:
    dots = [_Dot(row["system"], "", row["score"], row["ci"]) for row in result.summary]
    yield "Mean score, with 95% intervals", _dots(dots, result.settings["metric"])
    scored = _grouped((item for item in result.items if item["score"] is not None), "system")
    if systems := [row["system"] for row in result.summary if row["system"] in scored]:
        figure, axes = _canvas(0.8 + 0.29 * len(systems))
        line = {"color": _COLOURS[0]}
        axes.boxplot(
            [[item["score"] for item in scored[system]] for system in systems],
            whis=(0, 100),
            orientation="horizontal",
            tick_labels=list(map(_label, systems)),
            widths=0.6,
            **dict.fromkeys(["boxprops", "whiskerprops", "capprops"], line),
            medianprops={"color": _COLOURS[1], "linewidth": 2},
        )
        axes.invert_yaxis()
        axes.set_xlabel("Score of a segment")
        yield "How the segments' scores spread: range, quartiles and median", figure


def _check_judge(result: Result) -> _Drawn:
    dots = [_Dot(row["damage"], "", row["detected"], row["ci"]) for row in result.summary]
    yield "Damage detected, with 95% intervals", _dots(dots, "Scored lower", percent=True)


def _meta(result: Result) -> _Drawn:
    for key, name in (("acc_eq", "acc_eq*"), ("spa", "SPA")):
        dots = [_Dot(row["metric"], "", row[key], row[f"{key}_ci"]) for row in result.summary]
        yield f"Agreement with people by {name}, with 95% intervals", _dots(dots, name)


def _dispersion(result: Result) -> _Drawn:
    models = list(dict.fromkeys(item["model"] for item in result.items))
    by_model = sorted(result.summary, key=lambda row: models.index(row["model"]))
    embeddings = _grouped(by_model, "embedding")
    for embedding, rows in embeddings.items():
        dots = [_Dot(r["topic"], r["model"], r["interpolated"], r["interpolated_ci"]) for r in rows]
        yield f"Dispersion by {embedding}, with 95% intervals", _dots(dots, "Interpolated count")
    embedding, rows = next(iter(embeddings.items()))
    for topic, own in list(_grouped(rows, "topic").items())[:_MOST_TOPIC_PLOTS]:
        figure, axes = _canvas(2.6)
        handles = {}
        for row in own:
            colour = _COLOURS[models.index(row["model"]) % len(_COLOURS)]
            (handles[row["model"]],) = axes.plot([0, *row["explained"]], color=colour)
        axes.axhline(result.settings["variance_share"], linestyle="--", color="grey", linewidth=1)
        axes.set(xlabel="Singular values", ylabel="Variance explained", ylim=(0, 1.02))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        _legend(figure, handles)
        yield f"{topic}, by {embedding}: the count is where a curve meets the line", figure


def _factuality(result: Result) -> _Drawn:
    dots = [_Dot(r["topic"], r["model"], r["correct"], r["correct_ci"]) for r in result.summary]
    yield "Share correct, with 95% intervals", _dots(dots, "Correct", percent=True)
    if result.settings.get("calibration"):
        yield "Confidence against accuracy", calibration_figure(result)


def _choice(result: Result) -> _Drawn:
    rows = [row for row in result.summary if row["level"] != "category"]
    dots = [_Dot(row["task"], row["model"], row["accuracy"], row["ci"]) for row in rows]
    figure = _dots(dots, "Accuracy", percent=True)
    for y, own in enumerate(_grouped(rows, "task").values()):
        figure.axes[0].plot([own[0]["chance"]] * 2, [y - 0.4, y + 0.4], ":", color="grey")
    yield "Accuracy by task, with 95% intervals. The dotted line is chance.", figure


def _compare(result: Result) -> _Drawn:
    for measure in result.settings["measures"]:
        name = measure["measure"]
        cells = {r["model"]: r["figures"][name] for r in result.summary if name in r["figures"]}
        dots = [_Dot(model, "", cell["value"], cell["ci"]) for model, cell in cells.items()]
        if len(dots) > 1 and measure["better"] != "neither":
            sign = 1 if measure["better"] == "lower" else -1
            dots.sort(key=lambda dot: sign * (dot.value or 0))
            caption = f"Ranking by {name} ({measure['better']} is better), with 95% intervals"
            yield caption, _dots(dots, name, percent="%" in measure["form"])


def _validate(result: Result) -> _Drawn:
    points = (item | {"variant": variant_name(item)} for item in result.items)
    for variant, own in _grouped(points, "variant").items():
        figure, axes = _canvas(3.2)
        handles = {}
        for index, (model, rows) in enumerate(sorted(_grouped(own, "model").items())):
            x, y = ([row[key] for row in rows] for key in ("dispersion", "accuracy"))
            (handles[model],) = axes.plot(x, y, _MARKERS[index % len(_MARKERS)], alpha=0.8)
        axes.set(xlabel="Dispersion", ylabel="Accuracy")
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        _legend(figure, handles)
        yield f"Dispersion by {variant} against accuracy: a point for each model and topic", figure


_PLOTS: dict[str, Callable[[Result], _Drawn]] = {
    "gemba": _gemba,
    "check-judge": _check_judge,
    "meta": _meta,
    "dispersion": _dispersion,
    "qa": _factuality,
    "grade": _factuality,
    "choice": _choice,
    "compare": _compare,
    "validate": _validate,
}
