"""The view of `divergence`."""

from collections.abc import Iterator

from offline_eval.methods.divergence.schema import Divergence
from offline_eval.methods.verdict import Verdict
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
from offline_eval.text.words import number


def _title(result: Divergence) -> str:
    return f"Divergence from {result.settings.against['name']}"


def _tables(result: Divergence, verdict: Verdict) -> Iterator[Table]:
    rows = [
        [
            row["model"],
            verdict.ranks[""][row["model"]]["mark"] or "",
            with_interval(row["kl"], row["kl_ci"], ".4f"),
            number(row["same_top"], ".1%"),
            number(row["perplexity"]),
        ]
        for row in result.summary
    ]
    perplexity = number(result.summary[0]["reference_perplexity"])
    note = (
        "A KL divergence of 0 means the same predictions. "
        f"The reference's perplexity is {perplexity}."
    )
    headings = [
        "Model",
        "Standing",
        ">KL divergence,\n95% interval",
        ">Same\ntop token",
        ">Perplexity",
    ]
    yield without_empty_columns(Table(_title(result), headings, rows, [note], range(len(rows))))


def _charts(result: Divergence) -> Iterator[Chart]:
    dots = [Dot(row["model"], row["kl"], row["kl_ci"]) for row in result.summary]
    yield DotChart("Mean KL divergence, with 95% intervals", "KL divergence", dots)


VIEW = View(
    _title,
    _tables,
    _charts,
    ItemColumns(("passage", "model", "tokens", "kl", "same_top", "perplexity")),
)
