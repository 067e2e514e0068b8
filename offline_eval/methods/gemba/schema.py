"""The rows of `gemba`."""

from typing import Annotated, NotRequired, TypedDict

from offline_eval.methods.gemba.mqm import KNOWN_CATEGORIES
from offline_eval.methods.lint.schema import Fault
from offline_eval.results.privacy import ColumnName, DomainName, Label, Public, SystemName, Text
from offline_eval.results.result import Interval

# A judge with a user's template can call an error anything.
Category = Annotated[str, Label("category", KNOWN_CATEGORIES)]


class ErrorSpan(TypedDict):
    severity: Public
    category: Category
    span: Text
    in_translation: bool
    in_source: bool


class MarkedSpan(TypedDict):
    """Where a head sees an error, in characters of the translation."""

    start: int
    end: int
    severity: Public


class Judgement(TypedDict, total=False):
    """What a way of scoring adds to the score."""

    valid_probability: float
    answer: Text
    retries: int
    cut_off: bool
    errors: list[ErrorSpan] | None
    repeats: int
    spans: list[MarkedSpan]
    # The head was fitted on a rating of this very translation.
    fitted_on: bool


class GembaItem(Judgement):
    system: SystemName
    segment: int
    id: NotRequired[Text]
    score: float | None
    source: Text
    translation: Text
    reference: Text
    domain: NotRequired[DomainName]
    more_references: NotRequired[list[Text]]
    findings: NotRequired[list[Fault]]
    extra: NotRequired[dict[ColumnName, Text]]


class MeanScore(TypedDict):
    score: float | None
    ci: Interval | None
    n: int


class Coverage(TypedDict):
    """A system's counts, over the units of the baseline."""

    missing: int
    empty: int
    both_empty: int
    # Those with another text than the baseline's, and of those the ones with no score.
    differing: int
    failed: int
    unjudged: int


class SystemRow(MeanScore):
    system: SystemName
    cluster: int | None
    failed: int
    chrf: NotRequired[float]
    findings: NotRequired[dict[Public, int]]
    retried: NotRequired[int]
    valid_probability: NotRequired[float]
    errors: NotRequired[dict[Category, dict[Public, int]]]
    domains: NotRequired[dict[DomainName, MeanScore]]
    difference: NotRequired[float]
    difference_ci: NotRequired[Interval | None]
    p: NotRequired[float]
    coverage: NotRequired[Coverage]
