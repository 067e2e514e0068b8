"""GEMBA from top to bottom: judge each segment alone, then rank systems by their means."""

from collections import Counter
from collections.abc import Sequence

from offline_eval.dataset import Hypothesis, ScoreSet, score_file_name
from offline_eval.errors import InputError
from offline_eval.methods.chrf import corpus_chrf
from offline_eval.methods.gemba.judging import Judge, Scored, judging_notices
from offline_eval.methods.gemba.ranking import rank_systems
from offline_eval.methods.gemba.schema import GembaItem, SystemRow
from offline_eval.methods.gemba.settings import GembaSettings
from offline_eval.methods.lint.evaluate import Linter
from offline_eval.methods.verdict import grouped
from offline_eval.result import Evaluation

Gemba = Evaluation[GembaSettings, SystemRow, GembaItem]
_MOST_SCORE_LINES, _FEW_LINES, _MOST_SPARSE = 5_000_000, 10_000, 100


def gemba(judge: Judge, hypotheses: Sequence[Hypothesis], settings: GembaSettings) -> Gemba:
    return summarized(hypotheses, judge.score(hypotheses), settings)


def summarized(
    hypotheses: Sequence[Hypothesis], scored: Sequence[Scored], settings: GembaSettings
) -> Gemba:
    items = list(map(item_of, hypotheses, scored))
    summary, left_out = rank_systems(items, settings)
    return Evaluation("gemba", settings, summary, items, judging_notices(scored) + left_out)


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
    if hypothesis.domain is not None:
        item["domain"] = hypothesis.domain
    if hypothesis.more_references:
        item["more_references"] = list(hypothesis.more_references)
    if hypothesis.extra:
        item["extra"] = dict(hypothesis.extra)
    return {**item, **scored.details}


def add_checks(result: Gemba, hypotheses: Sequence[Hypothesis], linter: Linter) -> None:
    """chrF and lint's findings. They need no model, so they cover what an early stop left out."""
    by_system = grouped(hypotheses, lambda each: each.system)
    shared = set.intersection(*({each.segment for each in own} for own in by_system.values()))
    faults = {(each.system, each.segment): linter.faults(each) for each in hypotheses}
    for item in result.items:
        item["findings"] = faults[item["system"], item["segment"]]
    for row in result.summary:
        own = [each for each in by_system[row["system"]] if each.segment in shared or not shared]
        found = Counter(f["check"] for each in own for f in faults[each.system, each.segment])
        row["findings"] = {check: found[check] for check in linter.checks}
        if referenced := [each for each in own if each.reference]:
            row["chrf"] = corpus_chrf(referenced)


def check_score_lines(systems: int, last_segment: int, place: str, segments: int = 0) -> None:
    if segments and last_segment > max(_MOST_SPARSE * segments, _FEW_LINES):
        raise InputError(
            f"{place}: a score file knows a segment only by its line, and numbers up to "
            f"{last_segment:,} for {segments:,} segments look like IDs. Save another format."
        )
    if systems * last_segment > _MOST_SCORE_LINES:
        raise InputError(
            f"{place}: a score file has a line for each system and each number up to the last "
            f"segment, {last_segment:,}. That is over {_MOST_SCORE_LINES:,} lines. Number the "
            "segments from 1, without gaps."
        )


def score_set(result: Gemba, origin: str) -> ScoreSet:
    """The result as a metric's scores, for `meta`."""
    settings, hypotheses = result.settings, []
    scores = {(score_file_name(i["system"]), i["segment"]): i["score"] for i in result.items}
    numbers = range(1, settings.last_segment + 1)
    systems = dict.fromkeys(system for system, _ in scores)
    check_score_lines(len(systems), settings.last_segment, origin)
    segments = {name: [scores.get((name, number)) for number in numbers] for name in systems}
    for item in result.items:
        if item["translation"] is not None:
            texts = item["source"] or "", item["translation"], item["reference"]
            hypotheses.append(Hypothesis(score_file_name(item["system"]), item["segment"], *texts))
    name = f"{settings.metric} {settings.model['name']}"
    return ScoreSet(name, origin, settings.pair, segments, None, tuple(hypotheses))


def hypotheses_of(result: Gemba) -> list[Hypothesis]:
    return [
        Hypothesis(
            i["system"],
            i["segment"],
            i["source"] or "",
            i["translation"] or "",
            i["reference"],
            identifier=i.get("id"),
        )
        for i in result.items
    ]
