"""Which metric agrees best with people, and whether each beats what needs no model."""

import json
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from typing import Any, NamedTuple

from offline_eval.methods.meta.evaluate import Meta
from offline_eval.methods.meta.schema import MetricRow, SegmentItem
from offline_eval.methods.meta.settings import MetaSettings
from offline_eval.methods.verdict import (
    Cell,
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
from offline_eval.text.words import counted, listing

_FEWEST_RATINGS = 30
_USEFUL_TAU = 0.15
_ACC_EQ = Measure("acc_eq*", "segment", ".3f")
_SPA = Measure("SPA", "segment", ".3f")
_SAME_SPA = 0.01
_MOST_PAIRS = 0.8


class _SystemLevel(NamedTuple):
    sentence: str
    is_sound: bool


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
    found = []
    for row in rows:
        scores = _scores(items.get(row["metric"], []))
        found.append(
            Figure(row["metric"], _ACC_EQ, row["acc_eq"], row["acc_eq_ci"], size, terms, scores)
        )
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
    """It speaks of one level at a time: a judge can be good at one, and poor at the other."""
    found = {each.subject: each for each in segment_figures(result)}
    given = [row for row in result.summary if not row["baseline"]]
    names = [row["metric"] for row in given]
    baselines = {name: each for name, each in found.items() if name not in names}
    conclusions = []
    if len(given) > 1:
        among_given = rank({name: found[name] for name in names})
        conclusions.append(conclude(among_given, _ACC_EQ, "on single translations")[0])
    for row in given:
        name = row["metric"]
        cells = rank({name: found[name]} | baselines)
        if void := _no_evidence(name, result.settings):
            conclusions.append(void)
            continue
        systems = _on_systems(row, result)
        if result.settings.ratings:
            conclusions.append(_trust(row, cells[name]["mark"], systems, result.settings.ratings))
        conclusions.append(" ".join(filter(None, [_on_segments(name, cells), systems.sentence])))
    return Verdict(conclusions + doubts(cells, "segment"), ranks={"": cells})


def _no_evidence(name: str, settings: MetaSettings) -> str | None:
    if name in settings.fitted_on and name in settings.learned_nothing:
        return f"Do not trust {name}: its head was fitted on these ratings, and learned nothing."
    if name in settings.learned_nothing:
        return (
            f"Do not trust {name}: its head learned nothing from the ratings that it was fitted on."
        )
    if name in settings.fitted_on:
        return (
            f"These ratings say nothing of {name}: its head was fitted on them. "
            "Rate other segments."
        )
    return None


def _on_segments(name: str, cells: Mapping[str, Cell]) -> str:
    baselines = [other for other in cells if other != name]
    rivals = listing([other for other in baselines if cells[other]["mark"] in ("best", "tied")])
    scope = f"On single translations ({extent(cells, 'segment')})"
    return {
        "best": f"{scope}, {name} beats every baseline: {listing(baselines)}.",
        "tied": f"{scope}, the ratings do not yet show that {name} beats {rivals}.",
        "worse": f"{scope}, {name} does worse than a baseline that needs no model: {rivals}.",
        None: f"{scope}, {name} has too few scores to be tested against a baseline.",
    }[cells[name]["mark"]]


def _on_systems(row: MetricRow, result: Meta) -> _SystemLevel:
    rivals = {
        each["metric"]: each["spa"]
        for each in result.summary
        if each["baseline"] and each["spa"] is not None
    }
    if not result.settings.by_system or row["spa"] is None or not rivals:
        return _SystemLevel("", False)
    rival = max(rivals, key=rivals.__getitem__)
    leads = row.get("spa_leads", {})
    pairs = (
        "On whole systems, "
        f"it puts {row['pairs_agree']} of {counted(row['pairs'], 'pair')} in people's order"
    )
    figures = f"(SPA {row['spa']:.2f} against {rivals[rival]:.2f})"
    if row["spa"] < rivals[rival] - _SAME_SPA:
        is_clear = rival in leads and (leads[rival]["ci"] or [0, 0])[1] < 0
        doubt = "" if is_clear else ", though that could be chance"
        return _SystemLevel(f"{pairs}, and does worse than {rival} {figures}{doubt}.", False)
    beats_all = bool(leads) and all((lead["ci"] or [0])[0] > 0 for lead in leads.values())
    standing = (
        "and beats every baseline" if beats_all else f"and is not shown to beat {rival} {figures}"
    )
    return _SystemLevel(f"{pairs}, {standing}.", row["pairs_agree"] >= _MOST_PAIRS * row["pairs"])


def _trust(row: MetricRow, mark: Mark | None, systems: _SystemLevel, ratings: int) -> str:
    """Whether the user's own ratings show that a judge can be relied on."""
    name = row["metric"]
    low, high = row["tau_b_ci"] or [row["tau_b"] or 0.0] * 2
    few = f"The ratings are too few to say whether to trust {name}"
    if ratings < _FEWEST_RATINGS:
        return f"{few}: {ratings} are given, and it takes at least {_FEWEST_RATINGS}."
    if mark == "worse" or high < _USEFUL_TAU:
        return f"Do not trust {name} on this material: it agrees too little with your ratings."
    if mark != "best" or low <= 0:
        return f"{few}."
    if systems.is_sound:
        return f"You can trust {name} on this material, to order single translations and systems."
    return (
        f"You can trust {name} to order single translations of this material. For whole systems, "
        "that is not shown."
    )


def _scores(items: Sequence[SegmentItem]) -> dict[Hashable, float] | None:
    """Weighted, so that each language pair counts the same."""
    counts = Counter(item["pair"] for item in items)
    weights = {pair: len(items) / len(counts) / count for pair, count in counts.items()}
    return {(i["pair"], i["segment"]): weights[i["pair"]] * i["acc_eq"] for i in items} or None
