"""The settings and rows of `lint`."""

from dataclasses import dataclass
from typing import NotRequired, TypedDict

from offline_eval.results.privacy import ColumnName, Public, SystemName, Text
from offline_eval.results.result import Evaluation, Settings, setting

CHECKS = ("number", "tag", "placeholder", "untranslated", "glossary", "empty", "repetition")


@dataclass(frozen=True, kw_only=True)
class LintSettings(Settings):
    title = "lint"

    pair: Public | None = setting("lang")
    segments: int = setting("data")
    data_hash: Public = setting("data")
    glossary_hash: Public | None = setting("glossary")


class Fault(TypedDict):
    check: Public
    detail: Text


class LintRow(TypedDict):
    system: SystemName
    check: Public
    count: int


class FindingItem(Fault):
    system: SystemName
    segment: int
    id: Text
    source: Text
    translation: Text
    extra: NotRequired[dict[ColumnName, Text]]


Lint = Evaluation[LintSettings, LintRow, FindingItem]
