"""From the scores of segments to a ranking of systems, with its uncertainty."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from offline_eval.methods.gemba.mqm import WEIGHTS
from offline_eval.result import Row, counted, listing
from offline_eval.stats.intervals import ALPHA, mean_interval
from offline_eval.stats.paired import clusters, holm, p_values

Bounds = tuple[float, float]


def rank_systems(
    items: Sequence[Row], bounds: Bounds, baseline: str | None, seed: int
) -> tuple[list[Row], list[str]]:
    """The summary rows, best first, and warnings about what the comparison leaves out."""
    by_system: dict[str, list[Row]] = defaultdict(list)
    for item in items:
        by_system[item["system"]].append(item)
    scored = [{i["segment"] for i in own if i["score"] is not None} for own in by_system.values()]
    # A system with no score at all must not take the others' segments with it.
    common = set.intersection(*[segments for segments in scored if segments] or [set()])
    compared = {
        system: [
            item
            for item in sorted(own, key=lambda item: item["segment"])
            if item["score"] is not None and (item["segment"] in common or not common)
        ]
        for system, own in by_system.items()
    }
    rows = [_row(system, own, compared[system], bounds) for system, own in by_system.items()]
    rows.sort(key=lambda row: (row["score"] is None, -(row["score"] or 0)))
    ranked = [row for row in rows if row["score"] is not None]
    warnings = _left_out({item["segment"] for item in items}, common, len(ranked))
    if common:
        scores = np.array([_scores(compared[row["system"]]) for row in ranked])
        p = p_values(scores, seed)
        for row, cluster in zip(ranked, clusters(p), strict=True):
            row["cluster"] = cluster
        if baseline in [row["system"] for row in ranked]:
            _compare_with_baseline(ranked, scores, p, str(baseline))
    if baseline and not any("difference" in row for row in rows):
        warnings.append(f"No system shares a scored segment with the baseline {baseline}.")
    return rows, warnings


def _scores(items: Sequence[Row]) -> np.ndarray:
    return np.array([item["score"] for item in items], float)


def _mean(items: Sequence[Row], bounds: Bounds) -> Row:
    scores = _scores(items)
    return {
        "score": float(scores.mean()) if items else None,
        "ci": mean_interval(scores, bounds),
        "n": len(items),
    }


def _row(system: str, own: list[Row], compared: list[Row], bounds: Bounds) -> Row:
    row = {"system": system, **_mean(compared, bounds), "cluster": None}
    row["failed"] = sum(item["score"] is None for item in own)
    if "retries" in own[0]:
        row["retried"] = sum(item["retries"] > 0 for item in own)
    if "valid_probability" in own[0]:
        row["valid_probability"] = statistics.fmean(item["valid_probability"] for item in own)
    if "errors" in own[0]:
        row["errors"] = _error_counts(compared)
    if "domain" in own[0]:
        row["domains"] = {
            domain: _mean([item for item in compared if item["domain"] == domain], bounds)
            for domain in sorted({item["domain"] for item in own})
        }
    return row


def _error_counts(items: Sequence[Row]) -> Row:
    found = Counter((e["category"], e["severity"]) for item in items for e in item["errors"])
    return {
        category: {severity: found[category, severity] for severity in WEIGHTS}
        for category in sorted({category for category, _ in found})
    }


def _compare_with_baseline(rows: list[Row], scores: np.ndarray, p: np.ndarray, name: str) -> None:
    base = [row["system"] for row in rows].index(name)
    others = [index for index in range(len(rows)) if index != base]
    for index, corrected in zip(others, holm([p[index, base] for index in others]), strict=True):
        gaps = scores[index] - scores[base]
        rows[index]["difference"] = float(gaps.mean())
        rows[index]["difference_ci"] = mean_interval(gaps, alpha=ALPHA / len(others))
        rows[index]["p"] = corrected


def _left_out(segments: set[int], common: set[int], systems: int) -> list[str]:
    if systems > 1 and not common:
        return [
            "No segment has a score for every system. Each system is averaged over its own "
            "segments, so the scores cannot be compared."
        ]
    if systems > 1 and (missing := sorted(segments - common)):
        return [
            f"Systems are compared on the {counted(len(common), 'segment')} that all have scored. "
            f"That leaves out {len(missing)}: {listing(missing)}."
        ]
    return []
