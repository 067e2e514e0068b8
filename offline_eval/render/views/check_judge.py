"""The view of `check-judge`."""

from collections.abc import Iterator

from offline_eval.methods.check_judge.schema import JudgeCheck
from offline_eval.methods.verdict import Verdict
from offline_eval.render.layout import Chart, Dot, DotChart, ItemColumns, Table, View
from offline_eval.text.words import interval, number


def _tables(result: JudgeCheck, _: Verdict) -> Iterator[Table]:
    settings = result.settings
    title = f"Damage caught by {settings.model['name']}: {settings.metric}, {settings.direction}"
    rows = [
        [row["damage"], number(row["detected"], ".0%"), interval(row["ci"], ".0%"), str(row["n"])]
        for row in result.summary
    ]
    headings = ["Damage", ">Detected", ">95% interval", ">Trials"]
    yield Table(title, headings, rows, groups=["all", "one kind"])


def _charts(result: JudgeCheck) -> Iterator[Chart]:
    dots = [Dot(row["damage"], row["detected"], row["ci"]) for row in result.summary]
    yield DotChart("Damage detected, with 95% intervals", "Scored lower", dots, percent=True)


VIEW = View(
    lambda result: f"Can {result.settings.model['name']} judge {result.settings.direction}?",
    _tables,
    _charts,
    ItemColumns("segment id damage detected good_score damaged_score reference damaged".split()),
)
