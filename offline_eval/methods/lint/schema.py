"""The settings and rows of `lint`."""

from dataclasses import dataclass
from typing import NotRequired, TypedDict

from offline_eval.privacy import ColumnName, Ours, SystemName, Text
from offline_eval.result import Evaluation, Settings, setting

CHECKS = ("number", "tag", "placeholder", "untranslated", "glossary", "empty", "repetition")


@dataclass(frozen=True, kw_only=True)
class LintSettings(Settings):
    title = "lint"

    pair: Ours | None = setting("lang")
    segments: int = setting("data")
    data_hash: Ours = setting("data")
    glossary_hash: Ours | None = setting("glossary")


class Fault(TypedDict):
    check: Ours
    detail: Text


class LintRow(TypedDict):
    system: SystemName
    check: Ours
    count: int


class FindingItem(Fault):
    system: SystemName
    segment: int
    id: Text
    source: Text
    translation: Text
    extra: NotRequired[dict[ColumnName, Text]]


Lint = Evaluation[LintSettings, LintRow, FindingItem]
