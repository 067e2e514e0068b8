"""Which metric agrees best with people, and whether each beats what needs no model."""

from collections.abc import Mapping
from typing import NamedTuple

from offline_eval.agreement.result import (
    ACC_EQ,
    Meta,
    MetaSettings,
    MetricRow,
    SegmentItem,
    segment_figures,
)
from offline_eval.results.figures import Cell, Figure, Measure, ranking
from offline_eval.results.method import Method
from offline_eval.results.privacy import MetricName
from offline_eval.results.wording import conclude, doubts, extent
from offline_eval.stats.paired import Mark
from offline_eval.text.words import counted, listing

_FEWEST_RATINGS = 30
_USEFUL_TAU = 0.15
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


def decide(result: Meta) -> None:
    """The metrics among themselves, and then each among the baselines."""
    found = {each.subject: each for each in segment_figures(result)}
    names = [row["metric"] for row in result.summary if not row["baseline"]]
    baselines = [each for name, each in found.items() if name not in names]
    result.rankings = [ranking([found[name] for name in names])]
    for name in names:
        result.rankings.append({**ranking([found[name], *baselines]), "of": name})


def conclusions(result: Meta) -> list[str]:
    """It speaks of one level at a time: a judge can be good at one, and poor at the other."""
    sentences = []
    if len(result.cells) > 1:
        sentences.append(conclude(result.cells, ACC_EQ, "on single translations")[0])
    rows = {row["metric"]: row for row in result.summary}
    for among_baselines in result.rankings[1:]:
        name = among_baselines["of"]
        cells = among_baselines["cells"]
        if void := _no_evidence(name, result.settings):
            sentences.append(void)
            continue
        systems = _on_systems(rows[name], result)
        if ratings := result.settings.ratings:
            sentences.append(_trust(rows[name], cells[name]["mark"], systems, ratings))
        sentences.append(" ".join(filter(None, [_on_segments(name, cells), systems.sentence])))
    return sentences + doubts(result.rankings[-1]["cells"], "segment")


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


METHOD = Method(
    MetaSettings, (MetricRow, SegmentItem), conclusions, decide, subject=MetricName, figures=figures
)
