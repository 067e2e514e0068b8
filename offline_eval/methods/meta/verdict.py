"""Which metric agrees best with people, and whether each beats what needs no model."""

import json
from collections import Counter
from collections.abc import Hashable, Sequence
from typing import Any

from offline_eval.methods.meta.evaluate import Meta
from offline_eval.methods.meta.schema import MetricRow, SegmentItem
from offline_eval.methods.verdict import (
    Figure,
    Measure,
    Verdict,
    conclude,
    doubts,
    extent,
    grouped,
    rank,
)
from offline_eval.results.result import Evaluation, short_hash
from offline_eval.stats.paired import Mark
from offline_eval.text.words import listing

_FEWEST_RATINGS = 30
_USEFUL_TAU = 0.15
_ACC_EQ = Measure("acc_eq*", "segment", ".3f")
_SPA = Measure("SPA", "segment", ".3f")


def figures(result: Meta) -> list[Figure]:
    found = segment_figures(result)
    size = found[0].n
    terms = found[0].conditions
    return found + [
        Figure(r["metric"], _SPA, r["spa"], r["spa_ci"], size, terms) for r in result.summary
    ]


def segment_figures(result: Evaluation[Any, MetricRow, SegmentItem]) -> list[Figure]:
    settings = result.settings
    rows = result.summary
    # An older result does not say whose ratings it holds, so it is like no other.
    terms = {"ratings": settings.ratings_hash or short_hash(json.dumps(rows))}
    size = sum(each_pair["segments"] for each_pair in settings.pairs.values())
    items = grouped(result.items, lambda item: item["metric"])
    found = [
        Figure(r["metric"], _ACC_EQ, r["acc_eq"], r["acc_eq_ci"], size, terms, _scores(each_pair))
        for r in rows
        for each_pair in [items.get(r["metric"], [])]
    ]
    # A constant gets people's ties right. Random scores get half of the other pairs.
    constant = next(row for row in rows if row["baseline"])
    halves = [
        item | {"acc_eq": (1 - item["acc_eq"]) / 2} for item in items.get(constant["metric"], [])
    ]
    name = "random (baseline)" if any(row["metric"] == "random" for row in rows) else "random"
    value = None if constant["acc_eq"] is None else (1 - constant["acc_eq"]) / 2
    bounds = [(1 - bound) / 2 for bound in reversed(constant["acc_eq_ci"] or [])] or None
    found.append(Figure(name, _ACC_EQ, value, bounds, size, terms, _scores(halves)))
    return found


def verdict(result: Meta) -> Verdict:
    found = {each.subject: each for each in segment_figures(result)}
    given = [row["metric"] for row in result.summary if not row["baseline"]]
    baselines = {name: each for name, each in found.items() if name not in given}
    conclusions = []
    if len(given) > 1:
        lead, *_ = conclude(rank({name: found[name] for name in given}), _ACC_EQ)
        conclusions.append(f"By agreement with people on single segments (acc_eq*): {lead}")
    for name in given:
        cells = rank({name: found[name]} | baselines)
        rivals = [other for other in baselines if cells[other]["mark"] in ("best", "tied")]
        finding = {
            "best": f"beats every baseline, by more than chance: {listing(list(baselines))}",
            "tied": f"is not shown to beat every baseline: it is level with {listing(rivals)}",
            "worse": f"does worse than a baseline that needs no model: {listing(rivals)}",
            None: "has too few scores to be tested against a baseline",
        }[cells[name]["mark"]]
        if result.settings.ratings:
            row = next(row for row in result.summary if row["metric"] == name)
            conclusions.append(_trust(row, cells[name]["mark"], result.settings.ratings))
        conclusions.append(f"On {extent(cells, 'segment')}, {name} {finding}.")
    return Verdict(conclusions + doubts(cells, "segment"), ranks={"": cells})


def _trust(row: MetricRow, mark: Mark | None, ratings: int) -> str:
    """Whether the user's own ratings show that a judge can be relied on."""
    name = row["metric"]
    low, high = row["tau_b_ci"] or [row["tau_b"] or 0.0] * 2
    few = f"The ratings are too few to say whether to trust {name}"
    if ratings < _FEWEST_RATINGS:
        return f"{few}: {ratings} are given, and it takes at least {_FEWEST_RATINGS}."
    if mark == "worse" or high < _USEFUL_TAU:
        return f"Do not trust {name} on this material: it agrees too little with your ratings."
    if mark == "best" and low > 0:
        return (
            f"You can trust {name} to rank systems on this material: it agrees with your ratings."
        )
    return f"{few}: it is not yet told from a baseline."


def _scores(items: Sequence[SegmentItem]) -> dict[Hashable, float] | None:
    """Weighted, so that each language pair counts the same."""
    counts = Counter(item["pair"] for item in items)
    weights = {pair: len(items) / len(counts) / count for pair, count in counts.items()}
    return {(i["pair"], i["segment"]): weights[i["pair"]] * i["acc_eq"] for i in items} or None
