"""The view of `meta`."""

from collections.abc import Iterator

from offline_eval.methods.meta.evaluate import Meta
from offline_eval.methods.meta.schema import AgreementFigures
from offline_eval.methods.verdict import Verdict
from offline_eval.render.layout import Chart, Dot, DotChart, Table, View, with_interval
from offline_eval.words import counted, listing

_LEGEND = (
    "Pairs, Pearson and SPA are about whole systems, and tau-b and acc_eq* about single segments. "
    "Higher is better. 95% intervals stand under the figures."
)


def _tables(result: Meta, verdict: Verdict) -> Iterator[Table]:
    pairs, pooled = result.settings.pairs, {row["metric"]: _cells(row) for row in result.summary}
    for name, cell in verdict.ranks[""].items():  # random scores have only this figure
        pooled.setdefault(
            name, ["", "", "", "", with_interval(cell["value"], cell["ci"], ".3f", ".2f")]
        )
    for pair, size in pairs.items():
        sizes = f"{len(size['systems'])} systems, {counted(size['segments'], 'segment')}"
        title = f"Agreement with people: {pair}, {sizes}"
        if len(pairs) == 1:
            yield _table(title, pooled, _LEGEND)
        else:
            yield _table(title, {r["metric"]: _cells(r["by_pair"][pair]) for r in result.summary})
    if len(pairs) > 1:
        yield _table(f"Pooled over {listing(list(pairs))}", pooled, _LEGEND)


def _cells(row: AgreementFigures) -> list[str]:
    pairs = with_interval(row["accuracy"], row["accuracy_ci"], ".0%")
    others = [(row["pearson"], row["pearson_ci"]), (row["spa"], row["spa_ci"])]
    others += [(row["tau_b"], row["tau_b_ci"]), (row["acc_eq"], row["acc_eq_ci"])]
    figures = [with_interval(value, bounds, ".3f", ".2f") for value, bounds in others]
    return [f"{row['pairs_agree']}/{row['pairs']} {pairs}", *figures]


def _table(title: str, cells: dict[str, list[str]], *notes: str) -> Table:
    headings = ["Metric", ">Pairs", ">Pearson", ">SPA", ">tau-b", ">acc_eq*"]
    return Table(title, headings, [[name, *own] for name, own in cells.items()], notes, list(cells))


def _charts(result: Meta) -> Iterator[Chart]:
    dots = [Dot(row["metric"], row["acc_eq"], row["acc_eq_ci"]) for row in result.summary]
    yield DotChart("Agreement with people on segments, with 95% intervals", "acc_eq*", dots)
    dots = [Dot(row["metric"], row["spa"], row["spa_ci"]) for row in result.summary]
    yield DotChart("Agreement with people on systems, with 95% intervals", "SPA", dots)


VIEW = View(
    lambda result: f"Agreement with people, {listing(list(result.settings.pairs))}",
    _tables,
    _charts,
    exports_summary=True,
)
