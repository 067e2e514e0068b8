"""GEMBA from top to bottom: judge each segment alone, then rank systems by their means."""

import dataclasses
from collections import Counter
from collections.abc import Sequence

from offline_eval.errors import InputError
from offline_eval.methods.chrf import corpus_chrf
from offline_eval.methods.gemba.coverage import add_coverage
from offline_eval.methods.gemba.heads import head_notices
from offline_eval.methods.gemba.items import Gemba, summarized
from offline_eval.methods.gemba.judging import Judge
from offline_eval.methods.gemba.prompt import Prompt
from offline_eval.methods.gemba.ranking import rank_systems
from offline_eval.methods.gemba.settings import GembaSettings
from offline_eval.methods.gemba.stopping.deadline import Deadline
from offline_eval.methods.gemba.stopping.rounds import in_rounds
from offline_eval.methods.lint.checks import Linter
from offline_eval.methods.verdict import grouped
from offline_eval.values.arguments import at_least, check_among
from offline_eval.values.dataset import Hypothesis, lacking


def gemba(
    judge: Judge,
    hypotheses: Sequence[Hypothesis],
    selected: Sequence[Hypothesis],
    settings: GembaSettings,
    linter: Linter,
    deadline: Deadline | None = None,
) -> Gemba:
    """Judge the `selected` of the `hypotheses`. A deadline or a question may stop it early."""
    if deadline or settings.until:
        result = in_rounds(judge, selected, settings, deadline or Deadline(None, None))
    else:
        result = summarized(selected, judge.score(selected), settings)
    if written := [each for each in selected if each.translation]:
        result.notices[:0] = judge.cause_of_failure(written[0], result.items)
    result.notices += head_notices(judge.prompt.head, judge.model.info, judge.languages)
    _add_checks(result, selected, linter)
    if settings.baseline:
        add_coverage(result, hypotheses, {each.segment for each in selected})
    return result


def as_judged(
    hypotheses: list[Hypothesis], prompt: Prompt, warnings: list[str]
) -> list[Hypothesis]:
    """A head that was fitted without references must not get any."""
    if hypotheses[0].reference is None or prompt.uses_reference:
        return hypotheses
    warnings.append("The prompt has no {reference_seg}: the judge sees none.")
    if not prompt.head:
        return hypotheses
    return [dataclasses.replace(each, reference=None, more_references=()) for each in hypotheses]


def ask_again(result: Gemba, baseline: str | None, worst: int, diff: Sequence[str]) -> None:
    """Put other questions to a saved result."""
    systems = [row["system"] for row in result.summary]
    check_among(systems, baseline, "baseline")
    for system in diff:
        check_among(systems, system, "diff")
    if baseline and result.settings.stop:
        raise InputError(
            "That run stopped early, so a test of `baseline` would not hold. Run gemba."
        )
    if diff and (len(diff) != 2 or diff[0] == diff[1]):
        raise InputError("`diff` takes two different systems.")
    result.settings = dataclasses.replace(
        result.settings,
        baseline=baseline or result.settings.baseline,
        worst=at_least(0, worst, "worst"),
        diff=list(diff) or None,
    )
    if baseline:
        before = {row["system"]: row for row in result.summary}
        result.summary, _ = rank_systems(result.items, result.settings)
        for row in result.summary:
            earlier = before[row["system"]]
            if "chrf" in earlier:
                row["chrf"] = earlier["chrf"]
            if "findings" in earlier:
                row["findings"] = earlier["findings"]


def _add_checks(result: Gemba, hypotheses: Sequence[Hypothesis], linter: Linter) -> None:
    """chrF and lint's findings. They need no model, so they cover what an early stop left out."""
    by_system = grouped(hypotheses, lambda each: each.system)
    segments = [{each.segment for each in of_system} for of_system in by_system.values()]
    shared = set.intersection(*segments)
    faults = {
        (each.system, each.segment): linter.faults(each)
        for each in [*hypotheses, *lacking(hypotheses)]
    }
    for item in result.items:
        item["findings"] = faults[item["system"], item["segment"]]
    found = Counter(
        (system, fault["check"]) for (system, _), listed in faults.items() for fault in listed
    )
    for row in result.summary:
        row["findings"] = {check: found[row["system"], check] for check in linter.checks}
        compared = [
            each for each in by_system[row["system"]] if each.segment in shared or not shared
        ]
        if referenced := [each for each in compared if each.reference]:
            row["chrf"] = corpus_chrf(referenced)
