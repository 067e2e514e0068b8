"""The view of `meta`."""

from collections.abc import Iterator

from offline_eval.methods.meta.evaluate import Meta
from offline_eval.methods.meta.schema import AgreementFigures
from offline_eval.methods.verdict import Verdict
from offline_eval.render.layout import Chart, Dot, DotChart, Table, View, with_interval
from offline_eval.text.words import counted, listing

_LEGEND = "Higher is better. 95% intervals stand under the figures."


def _tables(result: Meta, verdict: Verdict) -> Iterator[Table]:
    pairs = result.settings.pairs
    pooled = {row["metric"]: _cells(row) for row in result.summary}
    for name, cell in verdict.ranks[""].items():  # random scores have only this figure
        pooled.setdefault(
            name, ["", "", "", "", with_interval(cell["value"], cell["ci"], ".3f", ".2f")]
        )
    for pair, size in pairs.items():
        scope = f"{pair}, {len(size['systems'])} systems, {counted(size['segments'], 'segment')}"
        of_pair = {row["metric"]: _cells(row["by_pair"][pair]) for row in result.summary}
        yield from _levels(scope, pooled if len(pairs) == 1 else of_pair, result.settings.by_system)
    if len(pairs) > 1:
        yield from _levels(f"{listing(list(pairs))} pooled", pooled, result.settings.by_system)


def _cells(row: AgreementFigures) -> list[str]:
    pairs = with_interval(row["accuracy"], row["accuracy_ci"], ".0%")
    others = [(row["pearson"], row["pearson_ci"]), (row["spa"], row["spa_ci"])]
    others += [(row["tau_b"], row["tau_b_ci"]), (row["acc_eq"], row["acc_eq_ci"])]
    figures = [with_interval(value, bounds, ".3f", ".2f") for value, bounds in others]
    return [f"{row['pairs_agree']}/{row['pairs']} {pairs}", *figures]


def _levels(scope: str, cells: dict[str, list[str]], by_system: bool) -> Iterator[Table]:
    if by_system:
        rows = [[name, *figures[:3]] for name, figures in cells.items() if figures[0]]
        title = f"Agreement with people on whole systems: {scope}"
        yield Table(title, ["Metric", ">Pairs", ">Pearson", ">SPA"], rows, (), range(len(rows)))
    rows = [[name, *figures[3:]] for name, figures in cells.items()]
    title = f"Agreement with people on single segments{f': {scope}' if by_system else ''}"
    yield Table(title, ["Metric", ">tau-b", ">acc_eq*"], rows, [_LEGEND], list(cells))


def _charts(result: Meta) -> Iterator[Chart]:
    dots = [Dot(row["metric"], row["acc_eq"], row["acc_eq_ci"]) for row in result.summary]
    yield DotChart("Agreement with people on segments, with 95% intervals", "acc_eq*", dots)
    if result.settings.by_system:
        dots = [Dot(row["metric"], row["spa"], row["spa_ci"]) for row in result.summary]
        yield DotChart("Agreement with people on systems, with 95% intervals", "SPA", dots)


VIEW = View(
    lambda result: f"Agreement with people, {listing(list(result.settings.pairs))}",
    _tables,
    _charts,
    exports_summary=True,
)
