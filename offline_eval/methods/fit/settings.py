"""The settings of `fit`. Its rows are those of `meta`."""

from dataclasses import dataclass

from offline_eval.methods.meta.settings import MetaSettings
from offline_eval.results.privacy import Public, Text
from offline_eval.results.result import ModelFacts, setting


@dataclass(frozen=True, kw_only=True)
class FitSettings(MetaSettings):
    title = "fit"

    model: ModelFacts = setting("model")
    reference: bool = setting("reference")
    # The hash of the shipped head that it starts from.
    start: Public | None = setting("start", None)
    head_hash: Public = setting("head", "")
    prompted: bool = True
    rows: int = 0
    # What the folds of the cross-validation keep together.
    unit: Public = "document"
    output: Text = None

    def models_run(self) -> list[ModelFacts]:
        return [self.model]
