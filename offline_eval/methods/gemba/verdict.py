"""Which system is best, and whether the judge can be believed."""

import statistics
from collections.abc import Iterator, Mapping

from offline_eval.methods.gemba.items import Gemba
from offline_eval.methods.gemba.ranking import baseline_tests, compared_items
from offline_eval.methods.gemba.stopping import verdict as settled
from offline_eval.methods.gemba.trust import judge_caveats
from offline_eval.methods.lint.verdict import tally
from offline_eval.methods.verdict import (
    Cell,
    Figure,
    Measure,
    Outcome,
    Verdict,
    conclude,
    doubts,
    extent,
    grouped,
    means,
    rank,
)
from offline_eval.results.notice import Notice, caveat
from offline_eval.stats.paired import Finding, Test, finding
from offline_eval.text.words import listing

_AGAINST: dict[Finding, str] = {
    "better": "Better than {baseline}, beyond chance: {systems}.",
    "worse": "Worse than {baseline}, beyond chance: {systems}.",
    "tied": "No clear difference from {baseline}: {systems}.",
    "untested": "Not compared with {baseline}, for want of shared scores: {systems}.",
}


def figures(result: Gemba) -> list[Figure]:
    settings = result.settings
    compared, _ = compared_items(result.items)
    measure = Measure(f"{settings.metric} {settings.pair}", "segment", ".2f")
    if settings.stop:  # a test for a fixed sample does not hold after a sequential stop
        return [
            Figure(
                r["system"],
                measure,
                r["score"],
                None,
                r["n"],
                settings.conditions(),
                flag="stopped early",
            )
            for r in result.summary
        ]
    return [
        Figure(
            *(row["system"], measure, row["score"], row["ci"], row["n"], settings.conditions()),
            means((item["segment"], item["score"]) for item in compared.get(row["system"], [])),
        )
        for row in result.summary
    ]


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
    if result.settings.baseline and sum(cell["value"] is not None for cell in cells.values()) > 1:
        conclusions = _against_baseline(result, cells, result.settings.baseline)
    return Verdict(conclusions, _caveats(result), {"": cells})


def baseline_findings(result: Gemba) -> dict[str, tuple[Finding, Test | None]]:
    baseline = result.settings.baseline
    tests = baseline_tests(compared_items(result.items)[0], baseline)
    others = [row["system"] for row in result.summary if row["system"] != baseline]
    return {name: (finding(tests.get(name)), tests.get(name)) for name in others}


def _against_baseline(result: Gemba, cells: Mapping[str, Cell], baseline: str) -> list[str]:
    """It answers that question alone: a second family of tests could contradict the first."""
    findings = baseline_findings(result)
    groups = grouped(findings, lambda name: findings[name][0])
    parts = [
        text.format(baseline=baseline, systems=listing(groups[kind], 30))
        for kind, text in _AGAINST.items()
        if kind in groups
    ]
    tested = [] if set(groups) == {"untested"} else [f"Tested on {extent(cells, 'segment')}."]
    return [" ".join(parts + tested), *doubts(cells, "segment")]


def _caveats(result: Gemba) -> list[Notice]:
    settings = result.settings
    caveats = judge_caveats(settings.model["name"], settings.pair, settings.metric, result.run)
    counts = {row["system"]: row.get("findings", {}) for row in result.summary}
    leader, of_leader = next(iter(counts.items()))
    fewest = min(sum(c.values()) for c in counts.values())
    if sum(of_leader.values()) > fewest:
        others = sorted(name for name in counts if sum(counts[name].values()) == fewest)
        text = (
            f"$system scores highest, but the checks give it {tally(of_leader)}, against {fewest:,}"
        )
        caveats.insert(0, caveat(f"{text} for $systems.", system=leader, systems=others))
    return caveats


def not_shown_as_good(result: Gemba) -> list[str]:
    """For a gate: the systems that are worse than the baseline, or could not be held against it."""
    if result.settings.stop:
        return [
            name for name, word in settled.findings(result).items() if word in ("behind", "open")
        ]
    return [
        name
        for name, (found, _) in baseline_findings(result).items()
        if found in ("worse", "untested")
    ]
