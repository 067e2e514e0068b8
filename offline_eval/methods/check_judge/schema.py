"""The rows of `check-judge`."""

from typing import NotRequired, TypedDict

from offline_eval.methods.gemba.settings import JudgeSettings
from offline_eval.results.privacy import Public, Text
from offline_eval.results.result import Detection, Evaluation


class DamageItem(TypedDict):
    segment: int
    id: NotRequired[Text]
    damage: Public
    detected: bool
    good_score: float | None
    damaged_score: float | None
    source: Text
    reference: Text
    damaged: Text


JudgeCheck = Evaluation[JudgeSettings, Detection, DamageItem]
