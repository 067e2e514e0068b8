"""The view of `dispersion`."""

from collections.abc import Iterator

from offline_eval.methods.dispersion.control import standing
from offline_eval.methods.dispersion.result import Dispersion
from offline_eval.render.layout import (
    Chart,
    Dot,
    DotChart,
    ItemColumns,
    Series,
    ShareChart,
    Table,
    View,
    shortened,
    with_interval,
    without_empty_columns,
)
from offline_eval.results.wording import DISPERSION_UNIT, standing_in_words
from offline_eval.stats.grouping import grouped
from offline_eval.text.words import listing

_HINT = "Dispersion is only a hint of knowledge: a low count goes with it, and does not prove it."
_COMMONEST_SHOWN = 3
_MOST_TOPIC_PLOTS = 12


def _title(result: Dispersion) -> str:
    topics = dict.fromkeys(shortened(row["topic"], 40) for row in result.summary)
    return f"Response dispersion: {listing(list(topics), 3)}"


def _tables(result: Dispersion) -> Iterator[Table]:
    topics = grouped(result.summary, lambda row: row["topic"])
    cells = {
        (each["by"], each.get("topic"), model): cell
        for each in result.rankings
        for model, cell in each["cells"].items()
        if len({row["model"] for row in result.summary}) > 1
    }
    for place, (topic, of_topic) in enumerate(topics.items()):
        notes = [_HINT] if place == 0 and not result.settings.controls else []
        several = len({row["embedding"] for row in of_topic}) > 1
        rows = []
        for row in of_topic:
            cell = cells.get((row["embedding"], topic, row["model"]))
            ranked = standing_in_words(cell, DISPERSION_UNIT) if cell else ""
            finding = standing(row) or row["flag"] or ranked
            exact = with_interval(row["interpolated"], row["interpolated_ci"], ".1f")
            control = "" if row.get("control") is None else f"{row['control']:.1f}"
            figures = str(row["dispersion"]), exact, control, f"{row['distinct']}/{row['n']}"
            rows.append([row["model"], finding, row["embedding"] if several else "", *figures])
        title = f"Response dispersion: {topic} (lower goes with more knowledge)"
        headings = [
            "Model",
            "Standing",
            "Embedding",
            ">Count",
            ">Fine count,\n95% interval",
            ">Made-up\ntopics",
            ">Distinct",
        ]
        yield without_empty_columns(Table(title, headings, rows, notes, [row[2] for row in rows]))
        rows = [
            [model, str(entry["count"]), shortened(entry["response"], 100) or "(empty)"]
            for model, (row, *_) in grouped(of_topic, lambda row: row["model"]).items()
            for entry in row["commonest"][:_COMMONEST_SHOWN]
            if entry["response"] is not None
        ]
        headings = ["Model", ">Times", "Response"]
        yield Table("Commonest responses", headings, rows, groups=[row[0] for row in rows])


def _charts(result: Dispersion) -> Iterator[Chart]:
    embeddings = grouped(result.summary, lambda row: row["embedding"])
    for embedding, rows in embeddings.items():
        dots = [Dot(r["topic"], r["interpolated"], r["interpolated_ci"], r["model"]) for r in rows]
        for model, (row, *_) in grouped(rows, lambda row: row["model"]).items():
            if (control := row.get("control")) is not None:
                dots.append(Dot("made-up topics", control, row["control_ci"], model))
        yield DotChart(f"Dispersion by {embedding}, with 95% intervals", "Fine count", dots)
    embedding, rows = next(iter(embeddings.items()))
    topics = grouped(rows, lambda row: row["topic"])
    for topic, of_topic in list(topics.items())[:_MOST_TOPIC_PLOTS]:
        curves = {
            r["model"]: Series(range(len(r["explained"]) + 1), [0, *r["explained"]])
            for r in of_topic
        }
        line = Series(
            [0, max(len(r["explained"]) for r in of_topic)], [result.settings.variance_share] * 2
        )
        caption = f"{topic}, by {embedding}: the count is where a curve meets the line"
        yield ShareChart(caption, ("Singular values", "Variance explained"), curves, "-", line)


VIEW = View(_title, _tables, _charts, ItemColumns(("model", "topic", "response", "cut_off")))
