"""The settings and rows of an agreement with people."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any, NotRequired, TypedDict

from offline_eval.results.figures import Figure, Measure
from offline_eval.results.privacy import MetricName, Public, SystemName
from offline_eval.results.result import Result
from offline_eval.results.settings import Settings, setting
from offline_eval.stats.grouping import grouped
from offline_eval.stats.intervals import Interval
from offline_eval.stats.metric_agreement import RESAMPLES

ACC_EQ = Measure("acc_eq*", "segment", ".3f")


class Coverage(TypedDict):
    systems: list[SystemName]
    # Those that people rated, and those behind the metrics' system scores.
    segments: int
    scored_segments: NotRequired[int]


def _sizes(pairs: dict[str, Coverage]) -> str:
    return "+".join(f"{p},{size['segments']}x{len(size['systems'])}" for p, size in pairs.items())


@dataclass(frozen=True, kw_only=True)
class MetaSettings(Settings):
    title = "meta"

    pairs: dict[Public, Coverage] = setting("data", {}, spell=_sizes)
    ratings_hash: Public | None = setting("ratings", None, condition=True)
    lower_is_better: list[MetricName] = setting("negated", [])
    # For a table of ratings: how many were used, and whether systems can be ranked by them.
    ratings: int | None = None
    by_system: bool = True
    # The metrics whose head was fitted on these ratings, or is no better than chance.
    fitted_on: list[MetricName] = setting(default=[])
    learned_nothing: list[MetricName] = setting(default=[])
    resamples: int = setting("resamples", RESAMPLES)
    seed: int = setting("seed", 0)


class AgreementFigures(TypedDict):
    pairs_agree: int
    pairs: int
    n: int
    missing: int
    spa_segments: int
    epsilon: NotRequired[float | None]
    acc_eq_all_ties: NotRequired[float | None]
    segment_pearson: NotRequired[float | None]
    accuracy: float | None
    accuracy_ci: Interval | None
    pearson: float | None
    pearson_ci: Interval | None
    spa: float | None
    spa_ci: Interval | None
    tau_b: float | None
    tau_b_ci: Interval | None
    acc_eq: float | None
    acc_eq_ci: Interval | None


class Lead(TypedDict):
    difference: float | None
    ci: Interval | None


class MetricRow(AgreementFigures):
    metric: MetricName
    baseline: bool
    by_pair: dict[Public, AgreementFigures]
    acc_eq_leads: NotRequired[dict[MetricName, Lead]]
    spa_leads: NotRequired[dict[MetricName, Lead]]


class SegmentItem(TypedDict):
    """The share of one segment's pairs of translations that a metric orders as people do."""

    metric: MetricName
    pair: Public
    segment: int
    acc_eq: float


Meta = Result[MetaSettings, MetricRow, SegmentItem]


def segment_figures(result: Result[Any, MetricRow, SegmentItem]) -> list[Figure]:
    settings = result.settings
    rows = result.summary
    terms = {"ratings": settings.ratings_hash}
    size = sum(each_pair["segments"] for each_pair in settings.pairs.values())
    items = grouped(result.items, lambda item: item["metric"])
    found = []
    for row in rows:
        scores = _scores(items.get(row["metric"], []))
        found.append(
            Figure(row["metric"], ACC_EQ, row["acc_eq"], row["acc_eq_ci"], size, terms, scores)
        )
    # A constant gets people's ties right. Random scores get half of the other pairs.
    constant = next(row for row in rows if row["baseline"])
    halves = [
        item | {"acc_eq": (1 - item["acc_eq"]) / 2} for item in items.get(constant["metric"], [])
    ]
    name = "random (baseline)" if any(row["metric"] == "random" for row in rows) else "random"
    value = None if constant["acc_eq"] is None else (1 - constant["acc_eq"]) / 2
    bounds = [(1 - bound) / 2 for bound in reversed(constant["acc_eq_ci"] or [])] or None
    found.append(Figure(name, ACC_EQ, value, bounds, size, terms, _scores(halves)))
    return found


def _scores(items: Sequence[SegmentItem]) -> dict[Hashable, float] | None:
    """Weighted, so that each language pair counts the same."""
    counts = Counter(item["pair"] for item in items)
    weights = {pair: len(items) / len(counts) / count for pair, count in counts.items()}
    return {(i["pair"], i["segment"]): weights[i["pair"]] * i["acc_eq"] for i in items} or None
