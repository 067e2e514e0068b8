"""From the scores of segments to a ranking of systems, with its uncertainty."""

import statistics
from collections import Counter
from collections.abc import Sequence

from offline_eval.judge.judging import Scored, judging_notices
from offline_eval.judge.mqm import WEIGHTS
from offline_eval.judge.scores import GembaItem, clusters_of, compared_items, mean_score
from offline_eval.methods.gemba.result import Gemba, GembaSettings, SystemRow
from offline_eval.results.notice import Notice, warning
from offline_eval.results.result import Result
from offline_eval.stats.grouping import grouped, means, same_figures
from offline_eval.stats.intervals import ALPHA, mean_interval
from offline_eval.stats.paired import Sample, Test, against
from offline_eval.text.words import counted, listing
from offline_eval.values.translations import Hypothesis


def summarized(
    hypotheses: Sequence[Hypothesis], scored: Sequence[Scored], settings: GembaSettings
) -> Gemba:
    items = list(map(item_of, hypotheses, scored))
    summary, left_out = rank_systems(items, settings)
    return Result("gemba", settings, summary, items, judging_notices(scored) + left_out)


def item_of(hypothesis: Hypothesis, scored: Scored) -> GembaItem:
    item: GembaItem = {
        "system": hypothesis.system,
        "segment": hypothesis.segment,
        "id": hypothesis.identifier,
        "score": scored.score,
        "source": hypothesis.source,
        "translation": hypothesis.translation,
        "reference": hypothesis.reference,
    }
    if not hypothesis.translation:
        item["empty"] = True
    if hypothesis.domain is not None:
        item["domain"] = hypothesis.domain
    if hypothesis.more_references:
        item["more_references"] = list(hypothesis.more_references)
    if hypothesis.extra:
        item["extra"] = dict(hypothesis.extra)
    return {**item, **scored.details}


def recount(result: Gemba) -> list[SystemRow] | None:
    if result.settings.stop:  # its scores are estimates, and no means
        return None
    stated = {row["system"]: [row["score"]] for row in result.summary}
    counted = {
        system: [statistics.fmean(item["score"] or 0 for item in items) if items else None]
        for system, items in compared_items(result.items)[0].items()
    }
    return None if same_figures(stated, counted) else rank_systems(result.items, result.settings)[0]


def rank_systems(
    items: Sequence[GembaItem], settings: GembaSettings
) -> tuple[list[SystemRow], list[Notice]]:
    """The summary rows, best first, and a warning about what the comparison leaves out."""
    compared, common = compared_items(items)
    by_system = grouped(items, lambda item: item["system"])
    rows = [
        system_row(system, of_system, compared[system], settings)
        for system, of_system in by_system.items()
    ]
    rows.sort(key=lambda row: (row["score"] is None, -(row["score"] or 0), row["system"]))
    ranked = [row for row in rows if row["score"] is not None]
    in_order = [_scores(compared[row["system"]]) if common else [] for row in ranked]
    for row, cluster in zip(ranked, clusters_of(in_order), strict=True):
        row["cluster"] = cluster
    tests = baseline_tests(items, settings.baseline)
    for row in ranked:
        if (test := tests.get(row["system"])) and test.gaps is not None:
            row["difference"] = test.difference
            row["p"] = test.p
            row["difference_ci"] = mean_interval(test.gaps, alpha=ALPHA / len(tests))
    missing = sorted({item["segment"] for item in items} - common)
    if len(ranked) < 2 or not common or not missing:
        return rows, []
    use = "The mean scores are" if settings.baseline else "Systems are compared"
    text = f"{use} on the {counted(len(common), 'segment')} that all have scored."
    return rows, [
        warning(f"{text} That leaves out {len(missing)}: {listing(missing)}.", count=len(missing))
    ]


def baseline_tests(items: Sequence[GembaItem], name: str | None) -> dict[str, Test]:
    """Each system less the baseline, on what the baseline translates and those two share."""
    if name is None:
        return {}
    blank = {item["segment"] for item in items if item["system"] == name and item.get("empty")}
    counting = (i for i in items if i["score"] is not None and i["segment"] not in blank)
    by_system = grouped(
        sorted(counting, key=lambda item: item["segment"]), lambda item: item["system"]
    )
    # With the scores negated, the baseline's lead over a system is that system's over it.
    samples = {
        system: Sample(0, None, means((item["segment"], -(item["score"] or 0)) for item in scored))
        for system, scored in sorted(by_system.items())
    }
    return against(name, samples) if name in samples else {}


def _scores(items: Sequence[GembaItem]) -> list[float]:
    return [item["score"] for item in items if item["score"] is not None]


def system_row(
    system: str, judged: list[GembaItem], compared: list[GembaItem], settings: GembaSettings
) -> SystemRow:
    mean = mean_score(_scores(compared), settings.scale)
    row: SystemRow = {
        "system": system,
        "score": mean["score"],
        "ci": mean["ci"],
        "n": mean["n"],
        "cluster": None,
        "failed": sum(item["score"] is None for item in judged),
    }
    if retries := [item["retries"] for item in judged if "retries" in item]:
        row["retried"] = sum(count > 0 for count in retries)
    if valid := [item["valid_probability"] for item in judged if "valid_probability" in item]:
        row["valid_probability"] = statistics.fmean(valid)
    if any("errors" in item for item in judged):
        errors = [error for item in compared for error in item.get("errors") or []]
        found = Counter(
            (error["category"], error["severity"]) for error in errors if not error.get("invented")
        )
        row["errors"] = {
            category: {severity: found[category, severity] for severity in WEIGHTS}
            for category in sorted({category for category, _ in found})
        }
    if judged and "domain" in judged[0]:
        by_domain = grouped(compared, lambda item: item["domain"])
        row["domains"] = {
            domain: mean_score(_scores(by_domain.get(domain, [])), settings.scale)
            for domain in sorted({item["domain"] for item in judged})
        }
    return row
