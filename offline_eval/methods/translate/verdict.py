"""Rank the models by a judge's scores, or else by chrF, as GEMBA ranks systems."""

import dataclasses
import itertools
import re
import statistics
from collections.abc import Hashable, Iterator, Sequence

from offline_eval.checks.chrf import corpus_chrf, sentence_chrf
from offline_eval.judge.judging import Judge, as_judged, judging_notices
from offline_eval.judge.scores import clusters_of, mean_score
from offline_eval.judge.trust import head_notices, judge_caveats
from offline_eval.methods.translate.result import (
    TranslateSettings,
    Translation,
    TranslationItem,
    TranslatorRow,
)
from offline_eval.results.figures import Figure, Measure, Outcome, ranking
from offline_eval.results.method import Method
from offline_eval.results.notice import Notice, caveat
from offline_eval.results.record import model_facts
from offline_eval.results.wording import conclude
from offline_eval.stats.grouping import grouped
from offline_eval.text.words import counted, listing
from offline_eval.values.request import ModelInfo
from offline_eval.values.translations import Hypothesis

# Of a judge's scale, from its lower end.
_WORTHLESS_SHARE = 0.1


def rank_models(result: Translation, judge: Judge | None, models: Sequence[ModelInfo]) -> None:
    hypotheses = list(map(_hypothesis, result.items))
    has_reference = hypotheses[0].reference is not None
    if has_reference:
        for row in result.summary:
            row["chrf"] = corpus_chrf([each for each in hypotheses if each.system == row["model"]])
    if judge:
        _rank_by_judge(result, judge, hypotheses, models)
    elif has_reference:
        _add_scores(result, list(map(sentence_chrf, hypotheses)), [0, 100])
        chance = _chrf_of_unrelated(hypotheses)
        result.settings = dataclasses.replace(result.settings, metric="chrF", chance=chance)


def shared_scores(items: Sequence[TranslationItem]) -> dict[str, dict[Hashable, float]]:
    """Each model's scores on the segments that all have scored."""
    lost = {item["segment"] for item in items if item["score"] is None}
    return {
        model: {i["segment"]: i["score"] or 0.0 for i in of_model if i["segment"] not in lost}
        for model, of_model in grouped(items, lambda item: item["model"]).items()
    }


def _chrf_of_unrelated(hypotheses: Sequence[Hypothesis]) -> float:
    """Each segment is given another's reference as its translation."""
    segments = list({each.reference: each for each in hypotheses}.values())
    swapped = [
        sentence_chrf(dataclasses.replace(each, translation=other.reference or ""))
        for each, other in itertools.pairwise(segments)
    ]
    return statistics.fmean(swapped) if swapped else 0.0


def _hypothesis(item: TranslationItem) -> Hypothesis:
    source = item["source"] or ""
    translation = item["translation"] or ""
    return Hypothesis(item["model"], item["segment"], source, translation, item["reference"])


def _rank_by_judge(
    result: Translation, judge: Judge, hypotheses: list[Hypothesis], models: Sequence[ModelInfo]
) -> None:
    hypotheses = as_judged(hypotheses, judge.prompt, result.notices)
    scored = judge.score(hypotheses)
    prompt = judge.prompt
    info = judge.model.info
    _add_scores(
        result, [each.score for each in scored], [prompt.scale.lowest, prompt.scale.highest]
    )
    span = prompt.scale.highest - prompt.scale.lowest
    result.settings = dataclasses.replace(
        result.settings,
        judge=model_facts(info),
        metric=prompt.title,
        span=span,
        chance=prompt.scale.lowest + _WORTHLESS_SHARE * span,
        judge_prompt=prompt.hash,
    )
    result.notices += judge.cause_of_failure(hypotheses[0], [each.as_item() for each in scored])
    result.notices += judging_notices(scored)
    result.notices += _kinship(info, models)
    result.notices += head_notices(prompt.head, info, judge.languages)


def _add_scores(result: Translation, scores: Sequence[float | None], scale: list[int]) -> None:
    for item, score in zip(result.items, scores, strict=True):
        item["score"] = score
    shared = {name: list(each.values()) for name, each in shared_scores(result.items).items()}
    for row in result.summary:
        mean = mean_score(shared[row["model"]], scale)
        row["system"] = row["model"]
        row["n"] = mean["n"]
        row["cluster"] = None
        row["score"] = mean["score"]
        row["ci"] = mean["ci"]
        row["failed"] = sum(i["model"] == row["model"] and i["score"] is None for i in result.items)
    result.summary.sort(key=lambda row: -(row["score"] or 0))
    ranked = [shared[row["model"]] for row in result.summary]
    for row, cluster in zip(result.summary, clusters_of(ranked), strict=True):
        row["cluster"] = cluster


def _kinship(judge: ModelInfo, models: Sequence[ModelInfo]) -> list[Notice]:
    itself = []
    kin = []
    for model in models:
        same_tokens = bool(model.vocabulary_hash) and model.vocabulary_hash == judge.vocabulary_hash
        if (model.fingerprint or model.sha256) == (judge.fingerprint or judge.sha256):
            itself.append(model.name)
        elif same_tokens or _family(model) == _family(judge):
            kin.append(model.name)
    texts = {
        "The judge scores its own translations": itself,
        "The judge scores its own family": kin,
    }
    advice = "Use a `judge` of another family."
    return [
        caveat(f"{text}, and may favour them: $models.", advice, models=names)
        for text, names in texts.items()
        if names
    ]


def _family(model: ModelInfo) -> str:
    return re.split(r"[^a-z]", model.name.lower().rpartition("/")[2])[0]


def figures(result: Translation) -> list[Figure]:
    settings = result.settings
    if not settings.metric:
        return []
    measure = _measure(settings)
    scores = shared_scores(result.items)
    return [
        Figure(
            r["model"],
            measure,
            r["score"],
            r["ci"],
            r["n"],
            settings.conditions(),
            scores.get(r["model"]),
            chance=settings.chance,
        )
        for r in result.summary
    ]


def outcomes(result: Translation) -> Iterator[Outcome]:
    for item in result.items:
        texts = item["source"], item["translation"]
        yield Outcome(item["model"], (item["segment"], ""), item.get("score"), *texts)


def decide(result: Translation) -> None:
    settings = result.settings
    if settings.metric:
        result.rankings = [ranking(figures(result))]
    if settings.judge:
        result.caveats = judge_caveats(settings.judge["name"], settings.pair, result.run)


def conclusions(result: Translation) -> list[str]:
    if result.settings.metric:
        return conclude(result.cells, _measure(result.settings))
    models = listing([row["model"] for row in result.summary])
    done = f"{models} translated {counted(result.settings.segments, 'segment')}."
    return [f"{done} With no judge and no reference, nothing was scored."]


def _measure(settings: TranslateSettings) -> Measure:
    return Measure(f"{settings.metric} {settings.pair}", "segment", ".2f", span=settings.span)


METHOD = Method(
    TranslateSettings,
    (TranslatorRow, TranslationItem),
    conclusions,
    decide,
    figures=figures,
    outcomes=outcomes,
)
