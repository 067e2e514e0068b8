"""The rows of `meta`."""

from typing import NotRequired, TypedDict

from offline_eval.results.privacy import MetricName, Public
from offline_eval.results.result import Interval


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
