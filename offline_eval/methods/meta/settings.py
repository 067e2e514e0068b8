"""The settings of `meta`."""

from dataclasses import dataclass
from typing import NotRequired, TypedDict

from offline_eval.privacy import MetricName, Ours, SystemName
from offline_eval.result import Settings, setting
from offline_eval.stats.metric_agreement import RESAMPLES


class Coverage(TypedDict):
    systems: list[SystemName]
    # Those that people rated, and those behind the metrics' system scores.
    segments: int
    scored_segments: NotRequired[int]


def _sizes(pairs: dict[str, Coverage]) -> str:
    return "+".join(f"{p},{own['segments']}x{len(own['systems'])}" for p, own in pairs.items())


@dataclass(frozen=True, kw_only=True)
class MetaSettings(Settings):
    title = "meta"

    pairs: dict[Ours, Coverage] = setting("data", {}, spell=_sizes)
    ratings_hash: Ours | None = setting("ratings", None, condition=True)
    lower_is_better: list[MetricName] = setting("negated", [])
    # For a table of ratings: how many were used, and whether systems can be ranked by them.
    ratings: int | None = None
    by_system: bool = True
    resamples: int = setting("resamples", RESAMPLES)
    seed: int = setting("seed", 0)
