"""Whether a head learned anything, and whether it is better than what the user had."""

from dataclasses import dataclass

from offline_eval.agreement.result import MetaSettings, MetricRow, SegmentItem, segment_figures
from offline_eval.results.figures import ranking
from offline_eval.results.method import Method
from offline_eval.results.notice import caveat
from offline_eval.results.privacy import FIT_METRICS, MetricName, Public, Text
from offline_eval.results.record import ModelFacts
from offline_eval.results.result import Result
from offline_eval.results.settings import setting
from offline_eval.stats.grouping import grouped
from offline_eval.stats.paired import Finding, against, finding
from offline_eval.text.words import counted, listing, number

HEAD, SHIPPED, PROMPTED = FIT_METRICS
_FINDINGS: dict[Finding, str] = {
    "better": "It is better than {}.",
    "tied": "It is not shown to be better than {}.",
    "worse": "It is worse than {}.",
    "untested": "It could not be tested against {}.",
}


@dataclass(frozen=True, kw_only=True)
class FitSettings(MetaSettings):
    title = "fit"

    model: ModelFacts = setting("model")
    reference: bool = setting("reference")
    # The hash of the shipped head that it starts from.
    start: Public | None = setting("start", None)
    head_hash: Public = setting("head", "")
    prompted: bool = True
    rows: int = 0
    # What the folds of the cross-validation keep together.
    unit: Public = "document"
    output: Text = None

    def models_run(self) -> list[ModelFacts]:
        return [self.model]


Fit = Result[FitSettings, MetricRow, SegmentItem]


def decide(result: Fit) -> None:
    """The head against each other way to score, by acc_eq*."""
    figures = segment_figures(result)
    result.rankings = [ranking(figures)]
    samples = {each.subject: each.sample() for each in figures if each.value is not None}
    tests = against(HEAD, samples) if HEAD in samples else {}
    for name in samples.keys() - {HEAD}:
        result.cells[name]["finding"] = finding(tests.get(name))
    result.caveats = []
    if result.settings.unit != "document":
        text = "The folds go by segment, so the figures are too good if segments share documents."
        result.caveats.append(caveat(text, "Add a column named document."))
    if not result.settings.by_system:
        text = "A segment has one translation, so acc_eq* compares those of different segments."
        result.caveats.append(caveat(text))


def findings(result: Fit) -> dict[str, str]:
    return {name: cell["finding"] for name, cell in result.cells.items() if "finding" in cell}


def has_learned(result: Fit) -> bool:
    found = findings(result)
    tau = result.summary[0]["tau_b_ci"]
    return found.get("constant") == found.get("random") == "better" or bool(tau and tau[0] > 0)


def conclusions(result: Fit) -> list[str]:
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
    return [lead, " ".join(parts)] if parts else [lead]


METHOD = Method(FitSettings, (MetricRow, SegmentItem), conclusions, decide, subject=MetricName)
