"""GEMBA from top to bottom: judge each segment alone, then rank systems by their means."""

from collections.abc import Sequence

from offline_eval.dataset import Hypothesis, ScoreSet, score_file_name
from offline_eval.methods.gemba.judging import Judge, Scored, judging_notices
from offline_eval.methods.gemba.ranking import rank_systems
from offline_eval.methods.gemba.schema import GembaItem, SystemRow
from offline_eval.methods.gemba.settings import GembaSettings
from offline_eval.result import Evaluation

Gemba = Evaluation[GembaSettings, SystemRow, GembaItem]


def gemba(judge: Judge, hypotheses: Sequence[Hypothesis], settings: GembaSettings) -> Gemba:
    scored = judge.score(hypotheses)
    items = list(map(_item, hypotheses, scored))
    summary, left_out = rank_systems(items, settings)
    return Evaluation("gemba", settings, summary, items, judging_notices(scored) + left_out)


def _item(hypothesis: Hypothesis, scored: Scored) -> GembaItem:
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


def score_set(result: Gemba, origin: str) -> ScoreSet:
    """The result as a metric's scores, for `meta`."""
    settings, hypotheses = result.settings, []
    scores = {(score_file_name(i["system"]), i["segment"]): i["score"] for i in result.items}
    numbers = range(1, settings.last_segment + 1)
    systems = dict.fromkeys(system for system, _ in scores)
    segments = {name: [scores.get((name, number)) for number in numbers] for name in systems}
    for item in result.items:
        if item["translation"] is not None:
            texts = item["source"] or "", item["translation"], item["reference"]
            hypotheses.append(Hypothesis(score_file_name(item["system"]), item["segment"], *texts))
    name = f"{settings.metric} {settings.model['name']}"
    return ScoreSet(name, origin, settings.pair, segments, None, tuple(hypotheses))
