"""The settings and rows of `divergence`."""

from dataclasses import dataclass
from typing import TypedDict

from offline_eval.results.privacy import ModelName, Public
from offline_eval.results.result import Evaluation, Interval, ModelFacts, Settings, setting


@dataclass(frozen=True, kw_only=True)
class DivergenceSettings(Settings):
    title = "divergence"

    models: list[ModelFacts] = setting("model")
    against: ModelFacts = setting("against", condition=True)
    # "text" for the user's, or "replies" for the reference model's own.
    passages: Public = setting("data", condition=True)
    data_hash: Public = setting("data", "", condition=True)
    kept: int = setting("kept", condition=True)
    seed: int = setting("seed")

    def models_run(self) -> list[ModelFacts]:
        return [self.against, *self.models]


class DivergenceRow(TypedDict):
    model: ModelName
    kl: float
    kl_ci: Interval | None
    same_top: float
    perplexity: float
    reference_perplexity: float
    tokens: int


class PassageItem(TypedDict):
    model: ModelName
    passage: int
    tokens: int
    kl: float
    same_top: float
    perplexity: float


Divergence = Evaluation[DivergenceSettings, DivergenceRow, PassageItem]
