"""Ratings of translations, by people or by a metric."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from offline_eval.values.translations import Hypothesis, LanguagePair


class Span(NamedTuple):
    """An error, by its place among the characters of a translation."""

    start: int
    end: int
    severity: str


@dataclass(frozen=True, slots=True)
class Rated:
    """A translation with people's rating. Higher is better."""

    hypothesis: Hypothesis
    rating: float
    document: str | None = None
    # Seeded damage is fitted on, and never evaluated.
    damaged: bool = False
    rater: str | None = None
    # None where nobody looked for errors.
    spans: tuple[Span, ...] | None = None
    # From a label, or from how the text was made. Such a rating holds against other segments' too.
    derived: bool = False
    # How much it counts in a fit.
    weight: float = 1.0
    # As its row names them, where a table has several pairs.
    languages: str | None = None

    @property
    def by_people(self) -> bool:
        return not (self.damaged or self.derived)


class Review(NamedTuple):
    """A row of a table of ratings. What the table does not say is empty."""

    place: str
    name: str
    segment: str
    system: str
    source: str
    translation: str
    # What the judge gave, where this is a review workbook.
    score: float | None
    rating: float
    # It was chosen for being in doubt, and not at random.
    doubtful: bool


class Matched(NamedTuple):
    """A table's ratings, with the translations that they are about."""

    rated: list[Rated]
    doubtful: set[Hypothesis]
    # The rows of a known segment whose translation is not the one that was judged.
    changed: list[Review]
    # The places of rows whose ID or system matches nothing.
    unknown: list[str]


class RatedSet(NamedTuple):
    languages: LanguagePair
    rows: list[Rated]


@dataclass(frozen=True)
class ScoreSet:
    """One rater's scores for one language pair, people's or a metric's. Higher is better."""

    name: str
    origin: str
    pair: str | None
    segments: dict[str, list[float | None]]
    systems: dict[str, float | None] | None = None
    hypotheses: tuple[Hypothesis, ...] = ()

    def negated(self) -> "ScoreSet":
        segments = {name: [x and -x for x in scores] for name, scores in self.segments.items()}
        systems = self.systems and {name: x and -x for name, x in self.systems.items()}
        return replace(self, segments=segments, systems=systems)


def score_file_name(system: str) -> str:
    """mt-metrics-eval splits lines at any blank, so there a name cannot hold one."""
    return "_".join(system.split())
