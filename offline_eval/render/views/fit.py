"""The view of `fit`."""

from collections.abc import Iterator
from pathlib import PurePath

from offline_eval.methods.fit.training import FOLDS
from offline_eval.methods.fit.verdict import Fit
from offline_eval.methods.meta.schema import MetricRow
from offline_eval.render.layout import Table, View, with_interval, without_empty_columns
from offline_eval.text.words import listing


def _tables(result: Fit, _: object) -> Iterator[Table]:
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


VIEW = View(
    lambda result: f"A head for {result.settings.model['name']}", _tables, exports_summary=True
)
