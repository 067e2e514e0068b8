"""What a dry run gives in place of its method's result."""

from dataclasses import dataclass

from offline_eval.results.method import Method
from offline_eval.results.record import Cost
from offline_eval.results.result import Result
from offline_eval.results.settings import Settings
from offline_eval.text.words import duration


@dataclass(frozen=True, kw_only=True)
class DryRunSettings(Settings):
    title = "dry-run"


DryRun = Result[DryRunSettings, Cost, None]


def conclusions(result: DryRun) -> list[str]:
    time = duration(sum(row["seconds"] for row in result.summary))
    return [f"The run would take about {time} on this machine."]


METHOD = Method(DryRunSettings, (Cost, None), conclusions)
