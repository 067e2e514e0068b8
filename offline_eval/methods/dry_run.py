"""What a dry run gives in place of its method's result."""

from dataclasses import dataclass

from offline_eval.methods.verdict import Verdict
from offline_eval.results.result import Cost, Evaluation, Settings
from offline_eval.text.words import duration


@dataclass(frozen=True, kw_only=True)
class DryRunSettings(Settings):
    title = "dry-run"


DryRun = Evaluation[DryRunSettings, Cost, None]


def verdict(result: DryRun) -> Verdict:
    time = duration(sum(row["seconds"] for row in result.summary))
    return Verdict([f"The run would take about {time} on this machine."])
