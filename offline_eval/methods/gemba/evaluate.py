"""GEMBA from top to bottom: judge each segment alone, then rank systems by their means."""

import dataclasses
from collections import Counter
from collections.abc import Sequence

from offline_eval.checks.chrf import corpus_chrf
from offline_eval.checks.linter import Linter
from offline_eval.errors import InputError
from offline_eval.judge.judging import Judge
from offline_eval.judge.selection import select, within
from offline_eval.judge.trust import head_notices
from offline_eval.methods.gemba.gate import add_coverage
from offline_eval.methods.gemba.options import GembaOptions
from offline_eval.methods.gemba.ranking import rank_systems, summarized
from offline_eval.methods.gemba.result import Gemba, GembaSettings
from offline_eval.methods.gemba.rounds import in_rounds, with_question
from offline_eval.stats.grouping import grouped
from offline_eval.values.deadline import Deadline
from offline_eval.values.options import check_among
from offline_eval.values.translations import Hypothesis, lacking


def gemba(
    judge: Judge,
    hypotheses: Sequence[Hypothesis],
    options: GembaOptions,
    linter: Linter,
    deadline: Deadline,
) -> Gemba:
    """The deadline, or the answer to `until`, may stop it early."""
    in_range = within(hypotheses, options.segments)
    selected = select(in_range, options.limit, options.seed)
    settings = _settings(judge, hypotheses, selected, options)
    if options.max_time or options.until:
        result = in_rounds(judge, selected, settings, deadline)
    else:
        result = summarized(selected, judge.score(selected), settings)
    if written := [each for each in selected if each.translation]:
        result.notices[:0] = judge.cause_of_failure(written[0], result.items)
    result.notices += head_notices(judge.prompt.head, judge.model.info, judge.languages)
    _add_checks(result, selected, linter)
    if settings.baseline:
        add_coverage(result, in_range, {each.segment for each in selected})
    return result


def rehearse(judge: Judge, hypotheses: Sequence[Hypothesis], options: GembaOptions) -> str | None:
    """Make a run's requests, for a dry run to count. Returns what that leaves out."""
    selected = select(within(hypotheses, options.segments), options.limit, options.seed)
    _settings(judge, hypotheses, selected, options)
    judge.score(selected)
    if options.until or options.max_time:
        return "stopping early: this is the cost of judging every segment"
    return None


def check_baseline(hypotheses: Sequence[Hypothesis], options: GembaOptions) -> None:
    baseline = options.baseline
    check_among(list(dict.fromkeys(each.system for each in hypotheses)), baseline, "baseline")
    if not options.fail_if_worse:
        return
    if not baseline:
        raise InputError("`fail_if_worse` needs a `baseline` to compare with.")
    if all(each.system == baseline for each in hypotheses):
        raise InputError(
            f"The gate has nothing to compare: {baseline} is the only system. Add one."
        )
    if not any(each.translation for each in hypotheses if each.system == baseline):
        raise InputError(f"The gate has nothing to compare: {baseline} is empty. Check its file.")


def ask_again(saved: Gemba, baseline: str | None, worst: int, diff: Sequence[str]) -> Gemba:
    """Put other questions to a saved result. With a `baseline`, it has a new summary."""
    earlier = {row["system"]: row for row in saved.summary}
    check_among(list(earlier), baseline, "baseline")
    for system in diff:
        check_among(list(earlier), system, "diff")
    if baseline and saved.settings.stop:
        raise InputError(
            "That run stopped early, so a test of `baseline` would not hold. Run gemba."
        )
    if diff and (len(diff) != 2 or diff[0] == diff[1]):
        raise InputError("`diff` takes two different systems.")
    settings = dataclasses.replace(
        saved.settings,
        baseline=baseline or saved.settings.baseline,
        worst=worst,
        diff=list(diff) or None,
    )
    if not baseline:
        return dataclasses.replace(saved, settings=settings)
    summary, _ = rank_systems(saved.items, settings)
    for row in summary:
        if "chrf" in earlier[row["system"]]:
            row["chrf"] = earlier[row["system"]]["chrf"]
        if "findings" in earlier[row["system"]]:
            row["findings"] = earlier[row["system"]]["findings"]
    return dataclasses.replace(saved, settings=settings, summary=summary)


def _settings(
    judge: Judge,
    hypotheses: Sequence[Hypothesis],
    selected: Sequence[Hypothesis],
    options: GembaOptions,
) -> GembaSettings:
    head = judge.prompt.head
    settings = GembaSettings.of(
        judge,
        selected,
        baseline=options.baseline,
        worst=options.worst,
        head_learned=head.learned if head else None,
        last_segment=max(each.segment for each in hypotheses),
    )
    return with_question(settings, options, selected)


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
