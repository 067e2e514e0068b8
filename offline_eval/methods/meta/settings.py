"""The settings of `meta`."""

from dataclasses import dataclass
from typing import NotRequired, TypedDict

from offline_eval.results.privacy import MetricName, Public, SystemName
from offline_eval.results.result import Settings, setting
from offline_eval.stats.metric_agreement import RESAMPLES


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
