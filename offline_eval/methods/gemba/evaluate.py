"""GEMBA from top to bottom: judge each segment alone, then rank systems by their means."""

from collections.abc import Mapping, Sequence

from offline_eval.dataset import Hypothesis
from offline_eval.methods.gemba.judging import Judge, Judgement, judging_warnings
from offline_eval.methods.gemba.ranking import rank_systems
from offline_eval.result import (
    Result,
    Row,
    model_label,
    model_settings,
    short_hash,
    signature,
)


def gemba(judge: Judge, hypotheses: Sequence[Hypothesis], baseline: str | None = None) -> Result:
    judgements = judge.score(hypotheses)
    items = [_item(*pair) for pair in zip(hypotheses, judgements, strict=True)]
    scale = judge.prompt.scale
    summary, left_out = rank_systems(items, (scale.lowest, scale.highest), baseline, judge.seed)
    settings = judge_settings(judge, hypotheses) | {"baseline": baseline}
    warnings = judging_warnings(judgements) + left_out
    line = judge_signature(judge.prompt.title, judge, settings)
    return Result("gemba", line, settings, summary, items, warnings)


def judge_settings(judge: Judge, hypotheses: Sequence[Hypothesis]) -> Row:
    prompt = judge.prompt
    test_set = {each.segment: (each.source, each.reference or "") for each in hypotheses}
    return {
        "metric": prompt.title,
        "model": model_settings(judge.model.info),
        "pair": judge.languages.tag,
        "prompt": prompt.name,
        "prompt_hash": prompt.hash,
        "template": prompt.custom,
        "scoring": prompt.scoring,
        "scale": [prompt.scale.lowest, prompt.scale.highest],
        "segments": len(test_set),
        "last_segment": max(test_set),
        "data_hash": short_hash(*(text for key in sorted(test_set) for text in test_set[key])),
        "seed": judge.seed,
    }


def judge_signature(name: str, judge: Judge, settings: Mapping[str, object]) -> str:
    parts = {
        "model": model_label(judge.model.info),
        "lang": settings["pair"],
        "prompt": settings["prompt_hash"],
        "scoring": settings["scoring"],
        "data": f"{settings['segments']},{settings['data_hash']}",
        "seed": judge.seed,
    }
    return signature(name, parts)


def _item(hypothesis: Hypothesis, judgement: Judgement) -> Row:
    return {
        "system": hypothesis.system,
        "segment": hypothesis.segment,
        "score": judgement.score,
        "source": hypothesis.source,
        "translation": hypothesis.translation,
        "reference": hypothesis.reference,
        **({} if hypothesis.domain is None else {"domain": hypothesis.domain}),
        **judgement.details,
    }
