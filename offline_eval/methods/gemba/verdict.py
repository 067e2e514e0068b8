"""Which system is best, and whether the judge can be believed."""

import statistics
from collections.abc import Iterator
from dataclasses import replace

from offline_eval.judge.scores import GembaItem, compared_items
from offline_eval.judge.trust import judge_caveats
from offline_eval.methods.gemba import settled
from offline_eval.methods.gemba.gate import gate
from offline_eval.methods.gemba.ranking import baseline_tests, recount
from offline_eval.methods.gemba.result import Gemba, GembaSettings, SystemRow
from offline_eval.results.figures import Figure, Measure, Outcome, ranking
from offline_eval.results.method import Method
from offline_eval.results.notice import Notice, caveat
from offline_eval.results.privacy import SystemName
from offline_eval.results.wording import conclude
from offline_eval.stats.grouping import grouped, means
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
    measure = _measure(settings)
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


def decide(result: Gemba) -> None:
    result.rankings = [ranking(figures(result))]
    result.caveats = _caveats(result)
    if result.settings.stop:
        for system, word in settled.findings(result).items():
            result.cells[system]["finding"] = word
    elif result.settings.baseline:
        _hold_against_baseline(result)


def conclusions(result: Gemba) -> list[str]:
    if result.settings.stop:
        return settled.conclusions(result)
    if result.settings.baseline and len(result.cells) > 1:
        return _against_baseline(result, result.settings.baseline)
    return conclude(result.cells, _measure(result.settings))


def _measure(settings: GembaSettings) -> Measure:
    return Measure(f"{settings.metric} {settings.pair}", "segment", ".2f", span=settings.span)


def _hold_against_baseline(result: Gemba) -> None:
    tests = baseline_tests(result.items, result.settings.baseline)
    for row in result.summary:
        if row["system"] == result.settings.baseline:
            continue
        cell = result.cells[row["system"]]
        test = tests.get(row["system"])
        cell["finding"] = finding(test)
        if test and test.gaps is not None:
            cell["tested"] = len(test.gaps)
            if cell["finding"] == "tied" and _is_thin(test, row, len(tests)):
                cell["finding"] = "too few"


def _is_thin(test: Test, row: SystemRow, rivals: int) -> bool:
    """A tie that the test could not have avoided, or that the interval speaks against."""
    low, high = row.get("difference_ci") or (0, 0)
    if low > 0 or high < 0:
        return True
    return test.gaps is not None and bool(test.gaps.any()) and not could_reject(test.gaps, rivals)


def _against_baseline(result: Gemba, baseline: str) -> list[str]:
    """It answers that question alone: a second family of tests could contradict the first."""
    groups = grouped(result.cells, lambda name: result.cells[name].get("finding"))
    parts = [
        text.format(baseline=baseline, systems=listing(groups[kind], 30))
        for kind, text in _AGAINST.items()
        if kind in groups
    ]
    if sizes := sorted(cell["tested"] for cell in result.cells.values() if "tested" in cell):
        least = f"{sizes[0]:,} to " if sizes[0] < sizes[-1] else ""
        parts.append(f"Tested on {least}{counted(sizes[-1], 'segment')}.")
    return [" ".join(parts)]


def _caveats(result: Gemba) -> list[Notice]:
    settings = result.settings
    caveats = []
    for row in result.summary:
        if "coverage" in row and (lost := row["coverage"]["missing"] + row["coverage"]["empty"]):
            text = f"$system has no translation of {counted(lost, 'unit')} that the baseline has."
            caveats.append(caveat(text, count=lost, system=row["system"]))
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


METHOD = Method(
    GembaSettings,
    (SystemRow, GembaItem),
    conclusions,
    decide,
    gate,
    SystemName,
    figures,
    outcomes,
    recount,
)
