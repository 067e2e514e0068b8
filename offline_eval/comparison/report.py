"""What a report of several results starts with, and what it returns."""

import contextlib
from dataclasses import dataclass
from typing import TypedDict

from offline_eval.comparison import compare as comparing
from offline_eval.comparison import validate as validating
from offline_eval.errors import InputError
from offline_eval.results.method import Method
from offline_eval.results.privacy import Public, Text
from offline_eval.results.result import AnyResult, Result
from offline_eval.results.settings import Settings, setting


@dataclass(frozen=True, kw_only=True)
class ReportSettings(Settings):
    title = "report"

    sources: Public = setting("results", "")
    output: Text
    labels: dict[Public, Text]


class Finding(TypedDict):
    finding: Text


def overviews_of(named: dict[str, AnyResult]) -> list[AnyResult]:
    """What the results allow across their borders, unless the user has brought it."""
    methods = {result.method for result in named.values()}
    primary = {name: each for name, each in named.items() if comparing.has_figures(each)}
    overviews: list[AnyResult] = []
    if len(primary) > 1 and "compare" not in methods:
        compared = comparing.compare(primary, seed=0)
        if any(cell["mark"] for row in compared.summary for cell in row["figures"].values()):
            overviews.append(compared)
    if "validate" not in methods:
        with contextlib.suppress(InputError):  # no dispersion with an accuracy on its topic
            usable = {
                n: each for n, each in named.items() if each.method in validating.METHODS_USED
            }
            overviews.append(validating.validate(usable))
    return overviews


def conclusions(result: Result[ReportSettings, Finding, None]) -> list[str]:
    return [row["finding"] for row in result.summary if row["finding"]]


METHOD = Method(ReportSettings, (Finding, None), conclusions)
