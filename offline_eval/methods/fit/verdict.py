"""Whether a head learned anything, and whether it is better than what the user had."""

from offline_eval.methods.fit.settings import FitSettings
from offline_eval.methods.meta.schema import MetricRow, SegmentItem
from offline_eval.methods.meta.verdict import segment_figures
from offline_eval.methods.verdict import Verdict, grouped
from offline_eval.results.notice import caveat
from offline_eval.results.privacy import FIT_METRICS
from offline_eval.results.result import Evaluation
from offline_eval.stats.paired import Finding, against, finding
from offline_eval.text.words import counted, listing, number

Fit = Evaluation[FitSettings, MetricRow, SegmentItem]
HEAD, SHIPPED, PROMPTED = FIT_METRICS
_FINDINGS: dict[Finding, str] = {
    "better": "It is better than {}.",
    "tied": "It is not shown to be better than {}.",
    "worse": "It is worse than {}.",
    "untested": "It could not be tested against {}.",
}


def findings(result: Fit) -> dict[str, Finding]:
    """The head against each other way to score, by acc_eq*."""
    figures = [each for each in segment_figures(result) if each.value is not None]
    samples = {each.subject: each.sample() for each in figures}
    tests = against(HEAD, samples) if HEAD in samples else {}
    return {name: finding(tests.get(name)) for name in samples if name != HEAD}


def has_learned(result: Fit) -> bool:
    found = findings(result)
    tau = result.summary[0]["tau_b_ci"]
    return found.get("constant") == found.get("random") == "better" or bool(tau and tau[0] > 0)


def verdict(result: Fit) -> Verdict:
    settings = result.settings
    head_row = result.summary[0]
    found = findings(result)
    figures = (
        f"acc_eq* {number(head_row['acc_eq'], '.3f')} and tau-b {number(head_row['tau_b'], '.3f')}"
    )
    ratings = counted(head_row["n"], "rating")
    lead = f"On {ratings} that it was not fitted on, the head reaches {figures}."
    if not has_learned(result):
        lead = f"The head learned nothing from these {ratings}: it is no better than chance."
    groups = grouped(found, found.__getitem__)
    parts = [
        text.format(listing(groups[kind])) for kind, text in _FINDINGS.items() if kind in groups
    ]
    caveats = []
    if settings.unit != "document":
        text = "The folds go by segment, so the figures are too good if segments share documents."
        caveats.append(caveat(text, "Add a column named document."))
    if not settings.by_system:
        text = "A segment has one translation, so acc_eq* compares those of different segments."
        caveats.append(caveat(text))
    return Verdict([lead, " ".join(parts)] if parts else [lead], caveats)
