"""From hypotheses and their scores to a result, and back."""

import statistics
from collections.abc import Sequence

from offline_eval.methods.gemba.judging import Scored, judging_notices
from offline_eval.methods.gemba.ranking import compared_items, rank_systems
from offline_eval.methods.gemba.schema import GembaItem, SystemRow
from offline_eval.methods.gemba.settings import GembaSettings
from offline_eval.methods.verdict import same_figures
from offline_eval.results.result import Evaluation
from offline_eval.values.dataset import Hypothesis

Gemba = Evaluation[GembaSettings, SystemRow, GembaItem]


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


def scores_by_text(result: Gemba) -> dict[Hypothesis, float | None]:
    return dict(zip(hypotheses_of(result), (item["score"] for item in result.items), strict=True))


def recount(result: Gemba) -> list[SystemRow] | None:
    if result.settings.stop:  # its scores are estimates, and no means
        return None
    stated = {row["system"]: [row["score"]] for row in result.summary}
    counted = {
        system: [statistics.fmean(item["score"] or 0 for item in items) if items else None]
        for system, items in compared_items(result.items)[0].items()
    }
    return None if same_figures(stated, counted) else rank_systems(result.items, result.settings)[0]
