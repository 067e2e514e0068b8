"""The settings of `dispersion`. Those of sampling are None for responses made elsewhere."""

from dataclasses import dataclass
from typing import TypedDict

from offline_eval.results.privacy import ModelName, Public, Text, TopicName
from offline_eval.results.result import ModelFacts, Settings, setting, short_hash
from offline_eval.stats.spectrum import VARIANCE_SHARE


class EncoderFacts(TypedDict):
    name: ModelName
    sha256: Public


@dataclass(frozen=True, kw_only=True)
class DispersionSettings(Settings):
    title = "dispersion"

    models: list[ModelFacts] = setting("model", [])
    questions: dict[TopicName, Text] | None = None
    prompt_hash: Public | None = setting("prompt", None)
    reply: Public | None = setting("reply", None)
    # The made-up topics.
    controls: list[Public] | None = setting("control", None, spell=lambda t: short_hash(*t))
    n: int | None = setting("n", None, condition=True)
    temperature: float | None = setting("sampling", None, spell="temp={:g},untruncated".format)
    max_tokens: int | None = setting("max-tokens", None, condition=True)
    embeddings: list[Public] = setting("embedding", ["rss"])
    encoder: EncoderFacts | None = setting("encoder", None, condition=True)
    references: Public = setting("refs", "responses", condition=True)
    center: bool = setting("center", True, condition=True)
    variance_share: float = setting("share", VARIANCE_SHARE, spell="{},squared".format)
    seed: int | None = setting("seed", None)

    def models_run(self) -> list[ModelFacts]:
        return self.models
