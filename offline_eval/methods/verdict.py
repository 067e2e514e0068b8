"""What all verdicts share: figures in one shape, their ranking, and the sentences that say it."""

import math
import statistics
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, NotRequired, TypedDict, TypeVar

from offline_eval.results.notice import Notice, sentence
from offline_eval.results.privacy import Public
from offline_eval.results.result import Interval
from offline_eval.stats.paired import Mark, Sample, standings
from offline_eval.text.words import counted, interval, listing, number

Direction = Literal["higher", "lower", "neither"]
Row = TypeVar("Row")
Key = TypeVar("Key")
_FEW_ITEMS = 20
# A lower dispersion does not make a better model: see docs/dispersion.md.
DISPERSION_UNIT = "response"
_DISPERSION_MARKS = {"best": "firmest", "worse": "less firm"}


class Measure(NamedTuple):
    name: str
    unit: str
    form: str = ".1%"
    better: Direction = "higher"
    # From the lowest score to the highest.
    span: float = 1


class Pairing(NamedTuple):
    """How answers from another system, whose settings nobody knows, meet a local model's."""

    conditions: Mapping[str, object]
    # Both go by the text of the question.
    scores: Mapping[Hashable, float]
    golds: Mapping[Hashable, object]
    from_elsewhere: bool


@dataclass(frozen=True)
class Figure:
    subject: str
    measure: Measure
    value: float | None
    ci: Interval | None
    n: int
    conditions: Mapping[str, object]
    # Each item's score, for a paired test.
    scores: Mapping[Hashable, float] | None = None
    # Why this figure cannot be the best, whatever its value.
    flag: str | None = None
    # What guessing gets.
    chance: float | None = None
    pairing: Pairing | None = None

    def sample(self) -> Sample:
        assert self.value is not None
        if self.measure.better != "lower":
            return Sample(self.value, self.ci, self.scores)
        scores = self.scores and {key: -score for key, score in self.scores.items()}
        return Sample(-self.value, self.ci and [-self.ci[1], -self.ci[0]], scores)


class Outcome(NamedTuple):
    """One subject's score on one item, for finding what changed between two results."""

    subject: str
    place: tuple[int, str]
    score: float | None
    question: str | None
    reply: str | None
    # Orders changes of the same size.
    sureness: float = 0.0
    identifier: str | None = None


class Cell(TypedDict):
    """A figure with its standing. `p`, `behind` and `shared` are of its test against a leader."""

    value: float | None
    ci: Interval | None
    flag: Public | None
    mark: Mark | None
    p: float | None
    n: NotRequired[int]
    behind: NotRequired[float | None]
    shared: NotRequired[int | None]
    same_items: NotRequired[bool]
    # From `compare`: whether it is shown to beat guessing, the most that it could be behind any
    # other, and about how many more items would show that gap or rule out one that matters.
    beats_chance: NotRequired[bool]
    most_behind: NotRequired[float]
    to_settle: NotRequired[int]


@dataclass(frozen=True)
class Verdict:
    conclusions: Sequence[str]
    # What undermines them. These carry over into comparisons.
    caveats: Sequence[Notice] = ()
    # For the tables: each subject's standing, by the name of what was ranked.
    ranks: Mapping[str, Mapping[str, Cell]] = field(default_factory=dict)

    @property
    def sentences(self) -> list[str]:
        """The conclusion first. Every format shows these, in these words."""
        return [*self.conclusions, *map(sentence, self.caveats)]


def grouped(rows: Iterable[Row], key: Callable[[Row], Key]) -> dict[Key, list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[key(row)].append(row)
    return dict(groups)


def means(scores: Iterable[tuple[Hashable, float | None]]) -> dict[Hashable, float]:
    """An item counts once, however often it was scored."""
    groups = defaultdict(list)
    for key, score in scores:
        if score is not None:
            groups[key].append(score)
    return {key: statistics.fmean(values) for key, values in groups.items()}


def same_figures(
    stated: Mapping[Any, Sequence[float | None]], counted: Mapping[Any, Sequence[float | None]]
) -> bool:
    """Whether a summary's rows are what its items give. Sums can differ in their last bits."""
    return stated.keys() == counted.keys() and all(
        a == b or (a is not None and b is not None and math.isclose(a, b, abs_tol=1e-9))
        for key in stated
        for a, b in zip(stated[key], counted[key], strict=True)
    )


def rank(figures: Mapping[str, Figure]) -> dict[str, Cell]:
    """The figures must be of one measure, and under the same conditions."""
    samples = {
        name: each.sample()
        for name, each in figures.items()
        if each.value is not None and not each.flag and each.measure.better != "neither"
    }
    found = standings(samples)
    same_items = len({frozenset(each.scores) for each in samples.values() if each.scores}) < 2
    cells = {}
    for name, each in figures.items():
        mark, test = found.get(name, (None, None))
        cells[name] = Cell(
            value=each.value,
            ci=each.ci,
            flag=each.flag,
            mark=mark,
            p=test.p if test else None,
            n=each.n,
            behind=test.difference if test else None,
            shared=len(test.gaps) if test and test.gaps is not None else None,
            same_items=same_items,
        )
    return cells


def standing_in_words(cell: Cell, unit: str | None) -> str:
    """As a table shows it."""
    mark = cell["mark"] or ""
    if unit == DISPERSION_UNIT:
        return cell["flag"] or _DISPERSION_MARKS.get(mark, mark)
    return cell["flag"] or mark


def conclude(cells: Mapping[str, Cell], measure: Measure, where: str = "") -> list[str]:
    """Who is best, whether that could be chance, and on how many items.

    `where` is as in "on jazz".
    """
    where = f" {where}" if where else ""
    sign = 1 if measure.better == "lower" else -1
    names = sorted(cells, key=lambda name: (sign * (cells[name]["value"] or 0), name))
    scored = [name for name in names if cells[name]["value"] is not None]
    ranked = {name: cells[name] for name in scored if not cells[name]["flag"]}
    absent = [f"{name} has no score" for name in names if name not in scored]
    absent += [f"{name} {cells[name]['flag']}" for name in scored if name not in ranked]
    if len(ranked) < 2:
        sentences = [f"Nothing was compared{where}: {listing(absent)}."] if absent else []
        sentences += [_alone(name, cell, measure) for name, cell in ranked.items()]
    else:
        sentences = [_contest(ranked, measure, where)]
        if absent:
            sentences[0] += f" That leaves out {counted(len(absent), 'other')}: {listing(absent)}."
    return sentences + doubts(ranked, measure.unit)


def doubts(cells: Mapping[str, Cell], unit: str) -> list[str]:
    sentences = []
    if any(cell["mark"] and not cell.get("same_items", True) for cell in cells.values()):
        sentences.append(
            f"The totals rest on different {unit}s, so they cannot be set side by side. "
            f"Each test uses the {unit}s that both sides share."
        )
    if 0 < (fewest := min(sizes(cells), default=0)) < _FEW_ITEMS:
        sentences.append(f"This rests on only {counted(fewest, unit)}: too few to say much.")
    return sentences


def sizes(cells: Mapping[str, Cell]) -> list[int]:
    """How many items the tests stand on or, where there is none, the figures."""
    shared = [size for cell in cells.values() if (size := cell.get("shared"))]
    return shared or [cell["n"] for cell in cells.values() if "n" in cell]


def extent(cells: Mapping[str, Cell], unit: str) -> str:
    counts = sizes(cells)
    if not counts:
        return f"these {unit}s"
    least = f"{min(counts):,} to " if min(counts) < max(counts) else ""
    return least + counted(max(counts), unit)


def _alone(name: str, cell: Cell, measure: Measure) -> str:
    bounds = f" (95% interval {interval(cell['ci'], measure.form)})" if cell["ci"] else ""
    value = number(cell["value"], measure.form)
    size = extent({name: cell}, measure.unit)
    return f"{name} scores {value} on {size}{bounds}."


def _contest(cells: Mapping[str, Cell], measure: Measure, where: str) -> str:
    by_mark = grouped(cells, lambda name: cells[name]["mark"])
    size = extent(cells, measure.unit)
    worse = by_mark.get("worse", [])
    is_dispersion = measure.unit == DISPERSION_UNIT
    wins = "answers most firmly" if is_dispersion else "is best"
    if best := by_mark.get("best"):
        rival = min(worse, key=lambda name: cells[name].get("behind") or 0)
        lead = cells[rival].get("behind")
        p = max(cells[name]["p"] or 0 for name in worse)
        by = f" by {amount(lead, measure.form)}" if lead else ""
        whom = rival if len(worse) == 1 else f"the next, {rival},"
        p_value = "p < 0.001" if p < 0.001 else f"p = {p:.3f}"
        return (
            f"{best[0]} {wins}{where}: on {size} it leads {whom}{by}, "
            f"which is unlikely to be chance ({p_value})."
        )
    tied = by_mark.get("tied", [])
    untested = by_mark.get(None, [])
    if not tied:
        paired = any(not cell.get("same_items", True) for cell in cells.values())
        reason = f"share no {measure.unit}" if paired else "have too little data for a test"
        text = f"No winner can be named{where}: {listing(untested)} {reason}."
    elif all(not cells[name].get("behind", 1) for name in tied):
        text = f"No clear winner{where}: {listing(tied)} tie on {size}."
    else:
        text = (
            f"No clear winner{where}: with {size}, the gaps among {listing(tied)} could be chance."
        )
    if tied and untested:
        text += f" {listing(untested)} could not be tested against them."
    if worse and is_dispersion:
        text += f" The answers of {listing(worse)} scatter more."
    elif worse:
        text += f" {listing(worse)} {'is' if len(worse) == 1 else 'are'} worse."
    return text


def amount(difference: float, form: str) -> str:
    return f"{100 * difference:.1f} points" if "%" in form else number(difference, form)
