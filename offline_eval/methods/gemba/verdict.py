"""Which system is best, and whether the judge can be believed."""

import statistics
from collections.abc import Iterator
from dataclasses import replace

from offline_eval.methods.gemba.items import Gemba
from offline_eval.methods.gemba.ranking import baseline_tests, compared_items
from offline_eval.methods.gemba.schema import SystemRow
from offline_eval.methods.gemba.stopping import verdict as settled
from offline_eval.methods.gemba.trust import judge_caveats
from offline_eval.methods.verdict import (
    Figure,
    Measure,
    Outcome,
    Verdict,
    conclude,
    grouped,
    means,
    rank,
)
from offline_eval.results.notice import Notice, caveat
from offline_eval.stats.paired import Test, could_reject, finding
from offline_eval.text.words import counted, listing

# A gap of one flag is no news.
_NOTABLE_FLAGS = 2
_AGAINST = {
    "better": "Better than {baseline}, beyond chance: {systems}.",
    "worse": "Worse than {baseline}, beyond chance: {systems}.",
    "tied": "No clear difference from {baseline}: {systems}.",
    "too few": "Too few segments differ from {baseline} to tell: {systems}.",
    "untested": "Not compared with {baseline}, for want of shared scores: {systems}.",
}


def figures(result: Gemba) -> list[Figure]:
    settings = result.settings
    compared, _ = compared_items(result.items)
    span = settings.scale[1] - settings.scale[0]
    measure = Measure(f"{settings.metric} {settings.pair}", "segment", ".2f", span=span)
    terms = settings.conditions()
    found = []
    for row in result.summary:
        figure = Figure(row["system"], measure, row["score"], row["ci"], row["n"], terms)
        if settings.stop:  # a test for a fixed sample does not hold after a sequential stop
            found.append(replace(figure, ci=None, flag="stopped early"))
        else:
            items = compared.get(row["system"], [])
            found.append(replace(figure, scores=means((i["segment"], i["score"]) for i in items)))
    return found


def judge_figure(result: Gemba) -> Figure:
    """For results of several judges. It is not ranked: a kinder judge is no better one."""
    settings = result.settings
    measure = Measure(f"mean {settings.metric} given, {settings.pair}", "segment", ".2f", "neither")
    scores = [row["score"] for row in result.summary if row["score"] is not None]
    terms = settings.conditions("model") | {"systems": sorted(r["system"] for r in result.summary)}
    mean = statistics.fmean(scores) if scores else None
    return Figure(settings.model["name"], measure, mean, None, settings.segments, terms)


def outcomes(result: Gemba) -> Iterator[Outcome]:
    for item in result.items:
        texts = item["source"], item["translation"]
        yield Outcome(
            item["system"], (item["segment"], ""), item["score"], *texts, 0, item.get("id")
        )


def verdict(result: Gemba) -> Verdict:
    if result.settings.stop:
        return Verdict(settled.conclusions(result), _caveats(result))
    found = figures(result)
    cells = rank({each.subject: each for each in found})
    conclusions = conclude(cells, found[0].measure)
    if result.settings.baseline and len(cells) > 1:
        conclusions = _against_baseline(result, result.settings.baseline)
    return Verdict(conclusions, _caveats(result), {"": cells})


def baseline_findings(result: Gemba) -> dict[str, tuple[str, Test | None]]:
    """A word for each system, with its test."""
    baseline = result.settings.baseline
    tests = baseline_tests(result.items, baseline)
    found: dict[str, tuple[str, Test | None]] = {}
    rivals = [row for row in result.summary if row["system"] != baseline]
    for row in rivals:
        test = tests.get(row["system"])
        is_thin = finding(test) == "tied" and test is not None and _is_thin(test, row, len(tests))
        found[row["system"]] = "too few" if is_thin else finding(test), test
    return found


def _is_thin(test: Test, row: SystemRow, rivals: int) -> bool:
    """A tie that the test could not have avoided, or that the interval speaks against."""
    low, high = row.get("difference_ci") or (0, 0)
    if low > 0 or high < 0:
        return True
    return test.gaps is not None and bool(test.gaps.any()) and not could_reject(test.gaps, rivals)


def _against_baseline(result: Gemba, baseline: str) -> list[str]:
    """It answers that question alone: a second family of tests could contradict the first."""
    findings = baseline_findings(result)
    groups = grouped(findings, lambda name: findings[name][0])
    parts = [
        text.format(baseline=baseline, systems=listing(groups[kind], 30))
        for kind, text in _AGAINST.items()
        if kind in groups
    ]
    tests = [test for _, test in findings.values() if test]
    if sizes := sorted(len(test.gaps) for test in tests if test.gaps is not None):
        least = f"{sizes[0]:,} to " if sizes[0] < sizes[-1] else ""
        parts.append(f"Tested on {least}{counted(sizes[-1], 'segment')}.")
    return [" ".join(parts)]


def _caveats(result: Gemba) -> list[Notice]:
    settings = result.settings
    caveats = []
    for row in result.summary:
        if "coverage" in row and (lost := row["coverage"]["missing"] + row["coverage"]["empty"]):
            text = f"$system has no translation of {counted(lost, 'unit')} that the baseline has."
            caveats.append(caveat(text, system=row["system"]))
    caveats += _flagged_leader(result)
    return caveats + judge_caveats(settings.model["name"], settings.pair, result.run)


def _flagged_leader(result: Gemba) -> list[Notice]:
    counts = {row["system"]: sum(row.get("findings", {}).values()) for row in result.summary}
    leader = result.summary[0]["system"]
    fewest = min(counts.values())
    if counts[leader] < fewest + _NOTABLE_FLAGS:
        return []
    cleanest = sorted(name for name in counts if counts[name] == fewest)
    text = (
        f"$system scores highest, but the checks flag {counts[leader]:,} possible faults in it, "
        f"against {fewest:,} in $systems. Read them: a flag can be false."
    )
    return [caveat(text, system=leader, systems=cleanest)]
