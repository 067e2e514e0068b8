"""The views of `check-judge`, `meta` and `fit`: how far a judge can be trusted."""

from collections.abc import Iterator
from pathlib import PurePath

from offline_eval.agreement.result import AgreementFigures, Meta, MetricRow
from offline_eval.methods.check_judge.evaluate import JudgeCheck
from offline_eval.methods.fit.training import FOLDS
from offline_eval.methods.fit.verdict import Fit
from offline_eval.render.layout import (
    Chart,
    Dot,
    DotChart,
    ItemColumns,
    Table,
    View,
    with_interval,
    without_empty_columns,
)
from offline_eval.text.words import counted, interval, listing, number

_LEGEND = "Higher is better. 95% intervals stand under the figures."


def _check_judge_tables(result: JudgeCheck) -> Iterator[Table]:
    settings = result.settings
    title = f"Damage caught by {settings.model['name']}: {settings.metric}, {settings.direction}"
    rows = [
        [row["damage"], number(row["detected"], ".0%"), interval(row["ci"], ".0%"), str(row["n"])]
        for row in result.summary
    ]
    headings = ["Damage", ">Detected", ">95% interval", ">Trials"]
    yield Table(title, headings, rows, groups=["all", "one kind"])


def _check_judge_charts(result: JudgeCheck) -> Iterator[Chart]:
    dots = [Dot(row["damage"], row["detected"], row["ci"]) for row in result.summary]
    yield DotChart("Damage detected, with 95% intervals", "Scored lower", dots, percent=True)


CHECK_JUDGE_VIEW = View(
    lambda result: f"Can {result.settings.model['name']} judge {result.settings.direction}?",
    _check_judge_tables,
    _check_judge_charts,
    ItemColumns("segment id damage detected good_score damaged_score reference damaged".split()),
)


def _meta_tables(result: Meta) -> Iterator[Table]:
    pairs = result.settings.pairs
    pooled = {row["metric"]: _cells(row) for row in result.summary}
    for name, cell in result.rankings[-1]["cells"].items():  # random scores have only this figure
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


def _meta_charts(result: Meta) -> Iterator[Chart]:
    dots = [Dot(row["metric"], row["acc_eq"], row["acc_eq_ci"]) for row in result.summary]
    yield DotChart("Agreement with people on segments, with 95% intervals", "acc_eq*", dots)
    if result.settings.by_system:
        dots = [Dot(row["metric"], row["spa"], row["spa_ci"]) for row in result.summary]
        yield DotChart("Agreement with people on systems, with 95% intervals", "SPA", dots)


META_VIEW = View(
    lambda result: f"Agreement with people, {listing(list(result.settings.pairs))}",
    _meta_tables,
    _meta_charts,
    exports_summary=True,
)


def _fit_tables(result: Fit) -> Iterator[Table]:
    settings = result.settings
    rows = [
        [
            row["metric"],
            with_interval(row["acc_eq"], row["acc_eq_ci"], ".3f", ".2f"),
            with_interval(row["tau_b"], row["tau_b_ci"], ".3f", ".2f"),
            _spa(row) if settings.by_system else "",
        ]
        for row in result.summary
    ]
    title = (
        f"Agreement with people, {listing(list(settings.pairs))}: {FOLDS} folds by {settings.unit}"
    )
    notes = ["Higher is better. 95% intervals stand under the figures."]
    if settings.output:
        notes.append(f"The head is saved as {PurePath(settings.output).name}.")
    yield without_empty_columns(
        Table(title, ["Score", ">acc_eq*", ">tau-b", ">SPA"], rows, notes, range(len(rows)))
    )


def _spa(row: MetricRow) -> str:
    return "" if row["spa"] is None else with_interval(row["spa"], row["spa_ci"], ".3f", ".2f")


FIT_VIEW = View(
    lambda result: f"A head for {result.settings.model['name']}", _fit_tables, exports_summary=True
)
