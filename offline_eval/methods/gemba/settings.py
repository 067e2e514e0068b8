"""The settings of `gemba` and `check-judge`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NotRequired, Self, TypedDict

from offline_eval.methods.gemba.judging import Judge
from offline_eval.results.privacy import Public, SystemName, Text
from offline_eval.results.result import ModelFacts, Settings, model_facts, setting, short_hash
from offline_eval.values.dataset import Hypothesis


class Stop(TypedDict):
    """Where a run with `until` ended."""

    judged: int
    possible: int
    # The pairs whose order is not settled.
    open: list[list[SystemName]]
    # False where it was judgements that failed, and not the time.
    timed_out: NotRequired[bool]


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


@dataclass(frozen=True, kw_only=True)
class GembaSettings(JudgeSettings):
    baseline: SystemName | None = None
    until: Public | None = setting("until", None, condition=True)
    tolerance: float | None = setting("until", None, spell="{:g}".format)
    # The user has given the tolerance, so a larger loss against the baseline must be ruled out.
    strict: bool = setting("strict", False, spell=lambda on: "yes" if on else "")
    stop: Stop | None = None
    head_learned: bool | None = None
    # What `show` was asked to list.
    worst: int = 0
    diff: list[SystemName] | None = None

    @property
    def allowed_loss(self) -> float:
        return (self.scale[1] - self.scale[0]) / 100 if self.tolerance is None else self.tolerance

    def heading(self) -> str:
        return self.metric
