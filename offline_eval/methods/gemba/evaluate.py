"""GEMBA from top to bottom: judge each segment alone, then rank systems by their means."""

import dataclasses
from collections import Counter
from collections.abc import Sequence

from offline_eval.errors import InputError
from offline_eval.methods.chrf import corpus_chrf
from offline_eval.methods.gemba.heads import head_notices
from offline_eval.methods.gemba.items import Gemba, summarized
from offline_eval.methods.gemba.judging import Judge
from offline_eval.methods.gemba.prompt import Prompt
from offline_eval.methods.gemba.ranking import rank_systems
from offline_eval.methods.gemba.settings import GembaSettings
from offline_eval.methods.gemba.stopping.deadline import Deadline
from offline_eval.methods.gemba.stopping.rounds import in_rounds
from offline_eval.methods.lint.evaluate import Linter
from offline_eval.methods.verdict import grouped
from offline_eval.values.arguments import at_least, check_among
from offline_eval.values.dataset import Hypothesis


def gemba(
    judge: Judge,
    hypotheses: Sequence[Hypothesis],
    settings: GembaSettings,
    linter: Linter,
    deadline: Deadline | None = None,
) -> Gemba:
    """With a `deadline`, or a question in `settings`, it may stop before the last segment."""
    if deadline or settings.until:
        result = in_rounds(judge, hypotheses, settings, deadline or Deadline(None, None))
    else:
        result = summarized(hypotheses, judge.score(hypotheses), settings)
    result.notices[:0] = judge.cause_of_failure(hypotheses[0], result.items)
    result.notices += head_notices(judge.prompt.head, judge.model.info, judge.languages)
    _add_checks(result, hypotheses, linter)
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
        result.summary, _ = rank_systems(result.items, result.settings)


def _add_checks(result: Gemba, hypotheses: Sequence[Hypothesis], linter: Linter) -> None:
    """chrF and lint's findings. They need no model, so they cover what an early stop left out."""
    by_system = grouped(hypotheses, lambda each: each.system)
    shared = set.intersection(
        *({each.segment for each in of_system} for of_system in by_system.values())
    )
    faults = {(each.system, each.segment): linter.faults(each) for each in hypotheses}
    for item in result.items:
        item["findings"] = faults[item["system"], item["segment"]]
    for row in result.summary:
        of_system = [
            each for each in by_system[row["system"]] if each.segment in shared or not shared
        ]
        found = Counter(f["check"] for each in of_system for f in faults[each.system, each.segment])
        row["findings"] = {check: found[check] for check in linter.checks}
        if referenced := [each for each in of_system if each.reference]:
            row["chrf"] = corpus_chrf(referenced)
