"""The settings and rows of `lint`."""

from dataclasses import dataclass
from typing import NotRequired, TypedDict

from offline_eval.results.privacy import ColumnName, Public, SystemName, Text
from offline_eval.results.result import Evaluation, Settings, setting, short_hash

CHECKS = (
    *("number", "tag", "placeholder", "untranslated", "glossary", "empty", "repetition"),
    *("missing", "extra", "unit", "link", "length"),
)


def fingerprint(check: str, source: str, translation: str) -> str:
    """What a person has accepted. With another text, it is another finding."""
    return f"{check}:{short_hash(source, translation)}"


@dataclass(frozen=True, kw_only=True)
class LintSettings(Settings):
    title = "lint"

    pair: Public | None = setting("lang")
    segments: int = setting("data")
    data_hash: Public = setting("data")
    glossary_hash: Public | None = setting("glossary")
    skip: list[Public] = setting("skip", [])
    accept_hash: Public | None = setting("accept", None)
    # How many findings a person has accepted.
    accepted: int = 0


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
