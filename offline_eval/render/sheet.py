"""A table as plain text cells, which any output can draw."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

MISSING = "n/a"

_ESCAPE_SEQUENCES = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\))")
_CONTROLS = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


@dataclass
class Sheet:
    title: str
    # A heading that starts with ">" is for a column of numbers.
    headings: Sequence[str]
    rows: Sequence[Sequence[str]]
    notes: Sequence[str] = ()
    # The rows that have a line under them.
    rules: set[int] = field(default_factory=set)


def harmless(text: str) -> str:
    """Users' and models' text, less anything that a terminal would obey."""
    text = text.encode(errors="replace").decode()
    return _CONTROLS.sub(" ", _ESCAPE_SEQUENCES.sub("", text))


def rules_between(groups: Sequence[object]) -> set[int]:
    return {index for index in range(len(groups) - 1) if groups[index] != groups[index + 1]}


def number(value: float | None, form: str = ".2f") -> str:
    return MISSING if value is None else format(value, f"z{form}" if form[0] == "." else form)


def interval(bounds: Sequence[float] | None, form: str = ".2f") -> str:
    return MISSING if bounds is None else " to ".join(number(bound, form) for bound in bounds)


def with_interval(
    value: float | None, bounds: Sequence[float] | None, form: str, bounds_form: str = ""
) -> str:
    """The value over its interval, for tables too wide to set them side by side."""
    if bounds is None:
        return number(value, form)
    joint = " to " if bounds[0] < 0 else "–"  # a dash beside a minus sign is hard to read
    return f"{number(value, form)}\n{joint.join(number(b, bounds_form or form) for b in bounds)}"


def p_value(p: float | None) -> str:
    return "<0.001" if p is not None and p < 0.001 else number(p, ".3f")


def verdict(difference: float, p: float) -> str:
    return "cannot tell" if p >= 0.05 else "better" if difference > 0 else "worse"


def shortened(text: str | None, most: int) -> str:
    """None is text that --no-text has left out."""
    text = " ".join((text or "").split())
    return text if len(text) <= most else text[: most - 1] + "…"


def file_size(size: int) -> str:
    if size >= 1e9:
        return f"{size / 1e9:.1f} GB"
    return f"{size / 1e6:.0f} MB" if size >= 1e6 else f"{size / 1e3:.0f} kB"
