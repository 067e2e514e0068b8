"""One table of many results: a row a model, a column a measure."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy.special import ndtr

from offline_eval.methods.comparison.changes import changed_items
from offline_eval.methods.comparison.figures import (
    HIGHER,
    UNRANKED,
    Figure,
    Measure,
    differing,
    figures,
    models_of,
)
from offline_eval.result import Result, Row, short_hash, signature
from offline_eval.stats.intervals import ALPHA, Z
from offline_eval.stats.paired import holm, p_values


@dataclass
class _Column:
    """Figures that can be compared, by the name of their row."""

    measure: Measure
    conditions: Row
    origin: str
    cells: dict[str, Figure] = field(default_factory=dict)


def compare(results: Mapping[str, Result], seed: int) -> Result:
    """`results` go by the names of their files."""
    judges = {r.settings["model"]["sha256"] for r in results.values() if r.method == "gemba"}
    rows: dict[str, Row] = {}
    columns: list[_Column] = []
    for origin, result in results.items():
        for figure in figures(result, len(judges) > 1):
            column = _column_for(figure, origin, columns)
            name = _row_for(figure, origin, result, rows, column)
            column.cells[name] = figure
    measures = []
    for column in columns:
        alike = [other for other in columns if other.measure == column.measure]
        title = column.measure.name + f" #{alike.index(column) + 1}" * (len(alike) > 1)
        cells, paired = _ranked(column, seed)
        for name, cell in cells.items():
            rows[name]["figures"][title] = cell
        _, better, form = column.measure
        measures.append({"measure": title, "better": better, "form": form, "paired": paired})
    changes, sides = changed_items(results)
    settings = {"files": list(results), "measures": measures, "changes": sides, "seed": seed}
    sources = short_hash(*(result.signature for result in results.values()))
    line = signature("compare", {"results": f"{len(results)},{sources}", "seed": seed})
    warnings = _warnings(columns, results)
    return Result("compare", line, settings, list(rows.values()), changes, warnings)


def _column_for(figure: Figure, origin: str, columns: list[_Column]) -> _Column:
    for column in columns:
        if (column.measure, column.conditions) == (figure.measure, figure.conditions):
            return column
    columns.append(_Column(figure.measure, figure.conditions, origin))
    return columns[-1]


def _row_for(
    figure: Figure, origin: str, result: Result, rows: dict[str, Row], column: _Column
) -> str:
    """A model's row is found by its hash. A second figure in one column gets a row of its own."""
    facts = models_of(result).get(figure.subject, {})
    sha256 = facts.get("sha256")
    names = [figure.subject, f"{figure.subject} ({origin})"]
    if sha256:
        names[:0] = [name for name, row in rows.items() if row["sha256"] == sha256]
    elif result.settings.get("no_text"):  # its "system 1" is not another file's
        del names[0]
    free = (
        n for n in names if n not in column.cells and rows.get(n, facts).get("sha256") == sha256
    )
    name = next(free, names[-1])
    about = {key: facts.get(key) for key in ("sha256", "size", "quantization")}
    row = rows.setdefault(name, {"model": name, **about, "tokens_per_second": None, "figures": {}})
    # From the first result that has one, since sampling and scoring run at different speeds.
    speed = result.run.get("tokens_per_second", {}).get(sha256)
    row["tokens_per_second"] = row["tokens_per_second"] or speed
    return name


def _ranked(column: _Column, seed: int) -> tuple[dict[str, Row], bool]:
    cells: dict[str, Row] = {
        name: {"value": each.value, "ci": each.ci, "flag": each.flag, "mark": None, "p": None}
        for name, each in column.cells.items()
    }
    sign = 1 if column.measure.better == HIGHER else -1
    merits = {
        name: sign * each.value
        for name, each in column.cells.items()
        if each.value is not None and not each.flag
    }
    if column.measure.better == UNRANKED or len(merits) < 2:
        return cells, False
    best = max(merits, key=merits.__getitem__)
    others = [name for name in merits if name != best]
    tests = [_test(column.cells[best], column.cells[name], seed) for name in others]
    cells[best]["mark"] = "best"
    for name, p in zip(others, holm([p for p, _ in tests]), strict=True):
        cells[name] |= {"p": p, "mark": "worse" if p < ALPHA else "tied"}
    return cells, all(paired for _, paired in tests)


def _test(first: Figure, second: Figure, seed: int) -> tuple[float, bool]:
    """The p of their difference, and whether the test was a paired one."""
    if common := [key for key in first.scores if key in second.scores]:
        scores = np.array([[side.scores[key] for key in common] for side in (first, second)])
        return float(p_values(scores, seed)[0, 1]), True
    if first.ci is None or second.ci is None or first.value is None or second.value is None:
        return 1.0, False
    # Each interval's arm that points at the other value (Newcombe 1998).
    (low, low_ci), (high, high_ci) = sorted([(first.value, first.ci), (second.value, second.ci)])
    error = math.hypot(low_ci[1] - low, high - high_ci[0]) / Z
    return float(2 * ndtr(-(high - low) / error)) if error else float(high == low), False


def _warnings(columns: Sequence[_Column], results: Mapping[str, Result]) -> list[str]:
    warnings = []
    for index, column in enumerate(columns):
        for other in columns[:index]:
            if other.measure.name == column.measure.name:
                settings = ", ".join(differing(other.conditions, column.conditions))
                warnings.append(
                    f"The {column.measure.name} figures of {other.origin} and {column.origin} "
                    f"cannot be compared, and stand apart. They differ in: {settings}."
                )
    scales = {r.settings["metric"]: o for o, r in results.items() if r.method == "gemba"}
    if len(scales) > 1:
        warnings.append(
            f"GEMBA scores of different prompts cannot be compared: {', '.join(scales)}."
        )
    if any(column.measure.better == UNRANKED for column in columns):
        warnings.append(
            "The GEMBA results differ in their model, so their scores are on different scales. "
            "To learn which judge is better, use check-judge or meta."
        )
    engines = [r.settings["engine"] for r in results.values() if r.settings.get("engine")]
    if names := {name for each in engines for name in differing(engines[0], each)} - {"chat"}:
        warnings.append(f"The runs differ in {', '.join(sorted(names))}, which can move figures.")
    warnings += [
        f"{origin} has warnings of its own ({count}). A report shows them."
        for origin, result in results.items()
        if (count := len(result.warnings) - result.run.get("input_warnings", 0))
    ]
    return warnings
