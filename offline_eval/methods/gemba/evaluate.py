"""GEMBA from top to bottom: judge each segment alone, then rank systems by their means."""

from collections.abc import Sequence

from offline_eval.dataset import Hypothesis, ScoreSet, score_file_name
from offline_eval.errors import InputError
from offline_eval.methods.gemba.judging import Judge, Scored, judging_notices
from offline_eval.methods.gemba.ranking import rank_systems
from offline_eval.methods.gemba.schema import GembaItem, SystemRow
from offline_eval.methods.gemba.settings import GembaSettings
from offline_eval.result import Evaluation

Gemba = Evaluation[GembaSettings, SystemRow, GembaItem]
_MOST_SCORE_LINES = 5_000_000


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
        "score": scored.score,
        "source": hypothesis.source,
        "translation": hypothesis.translation,
        "reference": hypothesis.reference,
    }
    if hypothesis.domain is not None:
        item["domain"] = hypothesis.domain
    return {**item, **scored.details}


def check_score_lines(systems: int, last_segment: int, place: str) -> None:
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
