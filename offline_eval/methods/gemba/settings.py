"""The settings of `gemba` and `check-judge`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

from offline_eval.dataset import Hypothesis
from offline_eval.methods.gemba.judging import Judge
from offline_eval.privacy import Ours, SystemName, Text
from offline_eval.result import ModelFacts, Settings, model_facts, setting, short_hash


@dataclass(frozen=True, kw_only=True)
class JudgeSettings(Settings):
    metric: Ours
    model: ModelFacts = setting("model", condition=True)
    pair: Ours = setting("lang", condition=True)
    # By name, which may be the user's own.
    languages: Text = None
    prompt: Ours
    prompt_hash: Ours = setting("prompt", condition=True)
    template: bool
    scoring: Ours = setting("scoring", condition=True)
    scale: list[int]
    segments: int = setting("data")
    data_hash: Ours = setting("data", condition=True)
    last_segment: int
    seed: int = setting("seed")

    @classmethod
    def of(cls, judge: Judge, hypotheses: Sequence[Hypothesis], **options: Any) -> Self:
        prompt = judge.prompt
        test_set = {each.segment: (each.source, each.reference or "") for each in hypotheses}
        options.setdefault("last_segment", max(test_set))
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
            segments=len(test_set),
            data_hash=short_hash(*(text for key in sorted(test_set) for text in test_set[key])),
            seed=judge.seed,
            **options,
        )

    @property
    def direction(self) -> str:
        return self.languages or self.pair

    def heading(self) -> str:
        return f"check-judge {self.metric}"

    def models_run(self) -> list[ModelFacts]:
        return [self.model]


@dataclass(frozen=True, kw_only=True)
class GembaSettings(JudgeSettings):
    baseline: SystemName | None = None
    # What `show` was asked to list.
    worst: int = 0
    diff: list[SystemName] | None = None

    def heading(self) -> str:
        return self.metric
