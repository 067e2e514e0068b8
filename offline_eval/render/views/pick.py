"""The view of `pick`."""

from collections.abc import Iterator

from offline_eval.comparison.compare import Comparison
from offline_eval.methods.divergence.verdict import KL
from offline_eval.methods.verdict import Verdict, standing_in_words
from offline_eval.render.layout import Chart, Series, ShareChart, Table, View
from offline_eval.text.words import file_size, number


def _tables(result: Comparison, verdict: Verdict) -> Iterator[Table]:
    rows = []
    for row in sorted(result.summary, key=lambda row: row["size"] or 0):
        lines = []
        for column in result.settings.measures:
            if cell := verdict.ranks[column["measure"]].get(row["model"]):
                name = column["measure"].partition(" #")[0]
                form = column["form"]
                finding = standing_in_words(cell, column.get("unit"))
                lines.append(
                    f"{name}: {number(cell['value'], form)}" + (f", {finding}" if finding else "")
                )
        costs = [
            f"{file_size(row['size'] or 0)} file",
            f"{file_size(row.get('memory', 0))} in use",
            f"{number(row['tokens_per_second'], '.0f')} tokens/s",
        ]
        rows.append([f"{row['model']}\n{row['quantization']}", "\n".join(costs), "\n".join(lines)])
    notes = ["Speed and memory are those of one conversation on this machine."]
    if any(column["measure"].startswith(KL.name) for column in result.settings.measures):
        notes.append("KL divergence is from the largest file of the same model. 0 means no change.")
    if any(column["better"] == "lower" for column in result.settings.measures):
        notes.append("For dispersion and KL divergence, lower is better.")
    yield Table(
        "The models, smallest first", ["Model", "Cost", "Evidence"], rows, notes, range(len(rows))
    )


def _charts(result: Comparison) -> Iterator[Chart]:
    for column in result.settings.measures:
        name = column["measure"]
        series = {
            row["model"]: Series([(row["size"] or 0) / 1e9], [cell["value"]], [cell["ci"]], [""])
            for row in result.summary
            if (cell := row["figures"].get(name)) and cell["value"] is not None
        }
        if len(series) > 1:
            caption = f"{name} ({column['better']} is better) against size, with 95% intervals"
            yield ShareChart(
                caption, ("File size in GB", name), series, "o", percent="%" in column["form"]
            )


VIEW = View(lambda _: "Which model to keep", _tables, _charts, exports_summary=True)
