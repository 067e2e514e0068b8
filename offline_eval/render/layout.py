"""Tables and charts as plain data, which any format can draw."""

import itertools
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from offline_eval.text.words import number

_ESCAPE_SEQUENCES = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\))")
_CONTROLS = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


@dataclass
class Table:
    title: str
    # A heading that starts with ">" is for a column of numbers.
    headings: Sequence[str]
    rows: Sequence[Sequence[str]]
    notes: Sequence[str] = ()
    # A line is drawn between two rows whose groups differ.
    groups: Sequence[object] = ()

    def ruled(self, row: int) -> bool:
        return row + 1 < len(self.groups) and self.groups[row] != self.groups[row + 1]


class Dot(NamedTuple):
    row: str
    value: float | None
    ci: Sequence[float] | None
    series: str = ""


@dataclass
class DotChart:
    caption: str
    axis: str
    dots: Sequence[Dot]
    percent: bool = False
    # A dotted line in each of these rows.
    guides: Mapping[str, float] = field(default_factory=dict)


@dataclass
class BoxChart:
    caption: str
    axis: str
    values: Mapping[str, Sequence[float]]


class Series(NamedTuple):
    x: Sequence[float]
    y: Sequence[float]
    ci: Sequence[Sequence[float] | None] = ()
    labels: Sequence[str] = ()


@dataclass
class ShareChart:
    """Shares, or other scores, against some other figure."""

    caption: str
    axes: tuple[str, str]
    series: Mapping[str, Series]
    # As matplotlib spells it: "-" for lines, "o" for points.
    style: str
    guide: Series | None = None
    percent: bool = True


Chart = DotChart | BoxChart | ShareChart


class ItemColumns(NamedTuple):
    fields: Sequence[str]
    # The fields for an item's subject, number and score, where two subjects can be compared.
    pairing: tuple[str, str, str] | None = None
    # Gives a result's items as the page lists them.
    order: Callable[[Any], Sequence[Any]] = lambda result: result.items


class View(NamedTuple):
    title: Callable[[Any], str]
    tables: Callable[[Any], Iterable[Table]]
    charts: Callable[[Any], Iterable[Chart]] = lambda _: ()
    items: ItemColumns | None = None
    # Whether the summary, and not the items, is what a data file should hold.
    exports_summary: bool = False


def harmless(text: str) -> str:
    """Users' and models' text, less anything that a terminal would obey."""
    text = text.encode(errors="replace").decode()
    return _CONTROLS.sub(" ", _ESCAPE_SEQUENCES.sub("", text))


def marked_parts(text: str, spans: Iterable[Mapping[str, Any]]) -> list[tuple[str, str]]:
    """The text in parts, each with its severity or "". Of spans that overlap, the later shows."""
    severities = [""] * len(text)
    for span in spans:
        covered = slice(span["start"], span["end"])
        severities[covered] = [span["severity"]] * len(severities[covered])
    runs = itertools.groupby(zip(text, severities, strict=True), lambda pair: pair[1])
    return [("".join(letter for letter, _ in run), severity) for severity, run in runs]


def with_interval(
    value: float | None, bounds: Sequence[float] | None, form: str, bounds_form: str = ""
) -> str:
    """The value over its interval, for tables too wide to set them side by side."""
    if bounds is None or bounds[0] == bounds[1]:
        return number(value, form)
    joint = " to " if bounds[0] < 0 else "–"  # a dash beside a minus sign is hard to read
    return f"{number(value, form)}\n{joint.join(number(b, bounds_form or form) for b in bounds)}"


def p_value(p: float | None) -> str:
    if p is None:
        return ""
    return "<0.001" if p < 0.001 else number(p, ".3f")


def shortened(text: str | None, most: int) -> str:
    """None is private text that was left out."""
    text = " ".join((text or "").split())
    return text if len(text) <= most else text[: most - 1] + "…"


def without_empty_columns(table: Table) -> Table:
    kept = [index for index in range(len(table.headings)) if any(row[index] for row in table.rows)]
    table.headings = [table.headings[index] for index in kept]
    table.rows = [[row[index] for index in kept] for row in table.rows]
    return table
