"""From the scores of segments to a ranking of systems, with its uncertainty."""

import statistics
from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from offline_eval.methods.gemba.mqm import WEIGHTS
from offline_eval.methods.gemba.schema import GembaItem, MeanScore, SystemRow
from offline_eval.methods.gemba.settings import GembaSettings
from offline_eval.methods.verdict import grouped, means
from offline_eval.notice import Notice, warning
from offline_eval.stats.intervals import ALPHA, mean_interval
from offline_eval.stats.paired import Sample, Test, against, clusters
from offline_eval.words import counted, listing


def rank_systems(
    items: Sequence[GembaItem], settings: GembaSettings
) -> tuple[list[SystemRow], list[Notice]]:
    """The summary rows, best first, and a warning about what the comparison leaves out."""
    compared, common = compared_items(items)
    by_system = grouped(items, lambda item: item["system"])
    rows = [system_row(own, compared[system], settings) for system, own in by_system.items()]
    rows.sort(key=lambda row: (row["score"] is None, -(row["score"] or 0)))
    ranked = [row for row in rows if row["score"] is not None]
    if common:
        scores = np.array([_scores(compared[row["system"]]) for row in ranked])
        for row, cluster in zip(ranked, clusters(scores), strict=True):
            row["cluster"] = cluster
    tests = baseline_tests(compared, settings.baseline)
    for row in ranked:
        if (test := tests.get(row["system"])) and test.gaps is not None:
            row["difference"], row["p"] = test.difference, test.p
            row["difference_ci"] = mean_interval(test.gaps, alpha=ALPHA / len(tests))
    missing = sorted({item["segment"] for item in items} - common)
    if len(ranked) < 2 or not common or not missing:
        return rows, []
    text = f"Systems are compared on the {counted(len(common), 'segment')} that all have scored."
    return rows, [warning(f"{text} That leaves out {len(missing)}: {listing(missing)}.")]


def compared_items(items: Sequence[GembaItem]) -> tuple[dict[str, list[GembaItem]], set[int]]:
    """Each system's items on the segments that all have scored, and those segments."""
    scored = {
        system: [item for item in own if item["score"] is not None]
        for system, own in grouped(items, lambda item: item["system"]).items()
    }
    # A system with no score at all must not take the others' segments with it.
    segments = [{item["segment"] for item in own} for own in scored.values() if own]
    common = set.intersection(*segments) if segments else set()
    for system, own in scored.items():
        kept = (item for item in own if item["segment"] in common or not common)
        scored[system] = sorted(kept, key=lambda item: item["segment"])
    return scored, common


def baseline_tests(compared: Mapping[str, list[GembaItem]], name: str | None) -> dict[str, Test]:
    """Each system less the baseline."""
    if name is None:
        return {}
    # With the scores negated, the baseline's lead over a system is that system's over it.
    samples = {
        system: Sample(0, None, means((i["segment"], -(i["score"] or 0)) for i in own))
        for system, own in compared.items()
    }
    return against(name, samples)


def _scores(items: Sequence[GembaItem]) -> np.ndarray:
    return np.array([item["score"] for item in items], float)


def _mean(items: Sequence[GembaItem], settings: GembaSettings) -> MeanScore:
    scores, (lowest, highest) = _scores(items), settings.scale
    mean = statistics.fmean(scores) if items else None
    return {"score": mean, "ci": mean_interval(scores, (lowest, highest)), "n": len(items)}


def system_row(
    own: list[GembaItem], compared: list[GembaItem], settings: GembaSettings
) -> SystemRow:
    mean = _mean(compared, settings)
    row: SystemRow = {
        "system": own[0]["system"],
        "score": mean["score"],
        "ci": mean["ci"],
        "n": mean["n"],
        "cluster": None,
        "failed": sum(item["score"] is None for item in own),
    }
    if "retries" in own[0]:
        row["retried"] = sum(item["retries"] > 0 for item in own)
    if "valid_probability" in own[0]:
        row["valid_probability"] = statistics.fmean(item["valid_probability"] for item in own)
    if "errors" in own[0]:
        found = Counter((e["category"], e["severity"]) for i in compared for e in i["errors"] or [])
        row["errors"] = {
            category: {severity: found[category, severity] for severity in WEIGHTS}
            for category in sorted({category for category, _ in found})
        }
    if "domain" in own[0]:
        row["domains"] = {
            domain: _mean([item for item in compared if item["domain"] == domain], settings)
            for domain in sorted({item["domain"] for item in own})
        }
    return row
