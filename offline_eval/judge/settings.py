"""The settings of a run in which a judge scores translations."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from offline_eval.judge.judging import Judge
from offline_eval.results.privacy import Public, Text
from offline_eval.results.record import ModelFacts, model_facts
from offline_eval.results.settings import Settings, setting
from offline_eval.text.names import short_hash
from offline_eval.values.translations import Hypothesis


def _test_set(hypotheses: Sequence[Hypothesis]) -> tuple[int, str]:
    texts = {
        each.segment: (each.source, each.reference or "", *each.more_references)
        for each in hypotheses
    }
    return len(texts), short_hash(*(text for key in sorted(texts) for text in texts[key]))


@dataclass(frozen=True, kw_only=True)
class JudgeSettings(Settings):
    metric: Public
    model: ModelFacts = setting("model", condition=True)
    pair: Public = setting("lang", condition=True)
    # By name, which may be the user's own.
    languages: Text = None
    prompt: Public
    prompt_hash: Public = setting("prompt", condition=True)
    template: bool
    scoring: Public = setting("scoring", condition=True)
    scale: list[int]
    segments: int = setting("data")
    data_hash: Public = setting("data", condition=True)
    last_segment: int
    seed: int = setting("seed")

    @classmethod
    def of(cls, judge: Judge, hypotheses: Sequence[Hypothesis], **options: Any) -> Self:
        prompt = judge.prompt
        segments, data_hash = _test_set(hypotheses)
        options.setdefault("last_segment", max(each.segment for each in hypotheses))
        return cls(
            metric=prompt.title,
            model=model_facts(judge.model.info),
            pair=judge.languages.tag,
            languages=f"{judge.languages.source.name} to {judge.languages.target.name}",
            prompt=prompt.name,
            prompt_hash=prompt.hash,
            template=prompt.custom,
            scoring=prompt.scoring,
            scale=[prompt.scale.lowest, prompt.scale.highest],
            segments=segments,
            data_hash=data_hash,
            seed=judge.seed,
            **options,
        )

    def on(self, hypotheses: Sequence[Hypothesis]) -> Self:
        """For a part of the data."""
        segments, data_hash = _test_set(hypotheses)
        return replace(self, segments=segments, data_hash=data_hash)

    @property
    def direction(self) -> str:
        return self.languages or self.pair

    def heading(self) -> str:
        return f"check-judge {self.metric}"

    def models_run(self) -> list[ModelFacts]:
        return [self.model]
