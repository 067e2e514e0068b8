"""The settings and rows of `triage`."""

from dataclasses import dataclass
from typing import Literal, NotRequired, TypedDict

from offline_eval.checks.linter import Fault
from offline_eval.judge.scores import MarkedSpan
from offline_eval.results.privacy import FileName, Public, Text
from offline_eval.results.record import ModelFacts
from offline_eval.results.result import Result
from offline_eval.results.settings import Settings, setting


class Calibration(TypedDict):
    ratings: int
    # The best rating that counts as a major error, and how many are no better.
    major_rating: float
    major_errors: int
    hash: Public


@dataclass(frozen=True, kw_only=True)
class TriageSettings(Settings):
    title = "triage"

    model: ModelFacts | None = setting("model", None)
    prompt_hash: Public | None = setting("prompt", None)
    miss_rate: float | None = setting("miss", None, spell="{:g}".format)
    calibration: Calibration | None = setting("calibrate", None, spell=lambda each: each["hash"])
    # For short strings and for sentences: the score to beat. With None, no judged one ships.
    thresholds: list[float | None] = setting(default=[])
    strings: int = setting("data")
    data_hash: Public = setting("data")
    glossary_hash: Public | None = setting("glossary", None)
    skip: list[Public] = setting("skip", [])
    accept_hash: Public | None = setting("accept", None)
    # How many findings and doubts a person has accepted.
    accepted: int = 0
    # Files that may hold translations, and were not read.
    unread: int = 0

    def models_run(self) -> list[ModelFacts]:
        return [self.model] if self.model else []


class FileRow(TypedDict):
    file: FileName
    languages: Public | None
    n: int
    ship: int
    review: int
    # Beside those: keys that it takes from another language, or that need no translation.
    inherited: NotRequired[int]
    # Of the sources.
    words: int
    review_words: int


class StringItem(TypedDict):
    file: FileName
    languages: Public | None
    # Its place in the file, from 1.
    segment: int
    id: Text
    source: Text
    translation: Text
    decision: Literal["ship", "review"]
    # None where the judge did not read it.
    score: float | None
    # The score to beat. None where no score will do.
    threshold: float | None
    # Whether the judge sends it to review.
    doubted: bool
    spans: list[MarkedSpan]
    findings: list[Fault]
    note: NotRequired[Text]


Triage = Result[TriageSettings, FileRow, StringItem]
