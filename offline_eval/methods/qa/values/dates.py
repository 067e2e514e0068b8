"""Find the dates of a text."""

import re
from typing import NamedTuple

_MONTHS = """
    january february march april may june july august september october november december
""".split()
_SHORT_MONTHS = [name[:3] for name in _MONTHS]
_MONTH = rf"(?P<month>{'|'.join(_MONTHS + _SHORT_MONTHS)}|sept)\b\.?"
_DAY = r"(?P<day>[0-3]?\d)(?:st|nd|rd|th)?\b"
_YEAR = r"(?P<year>\d{4})\b"
_THEN_YEAR = rf"(?:,? (?:of )?{_YEAR})"
_FORMS = [
    re.compile(rf"(?<![\w.:/-]){form}", re.IGNORECASE | re.ASCII)
    for form in (
        rf"{_YEAR}[-/](?P<month>[01]?\d)[-/]{_DAY}",
        rf"{_DAY}[./-](?P<month>[0-3]?\d)[./-]{_YEAR}(?P<either_order>)",
        rf"{_DAY}-{_MONTH}-{_YEAR}",
        rf"{_YEAR},? {_MONTH} {_DAY}(?!,? \d)",
        rf"{_DAY}\.? (?:of )?{_MONTH}{_THEN_YEAR}?",
        rf"{_MONTH} (?:the )?{_DAY}{_THEN_YEAR}?",
        rf"{_MONTH}{_THEN_YEAR}",
    )
]


class Day(NamedTuple):
    """A part that the text does not give is None."""

    year: int | None
    month: int | None
    day: int | None


class Date(NamedTuple):
    # 04/03/2025 has two.
    readings: tuple[Day, ...]
    start: int
    end: int


def dates_in(text: str) -> list[Date]:
    dates = []
    for form in _FORMS:
        for found in form.finditer(text):
            if readings := _readings(found):
                dates.append(Date(readings, *found.span()))
                text = blanked(text, *found.span())
    return dates


def blanked(text: str, start: int, end: int) -> str:
    return text[:start] + "_" * (end - start) + text[end:]


def _readings(found: re.Match[str]) -> tuple[Day, ...]:
    parts = found.groupdict()
    name = parts["month"]
    if name == "may" and not parts["year"]:  # "4 may be enough"
        return ()
    month = int(name) if name.isdigit() else _SHORT_MONTHS.index(name[:3].casefold()) + 1
    year = int(parts["year"]) if parts["year"] else None
    day = int(parts["day"]) if parts.get("day") else None
    readings = {Day(year, month, day)}
    if "either_order" in parts:
        readings.add(Day(year, day, month))
    return tuple(sorted(each for each in readings if 1 <= (each.month or 0) <= 12))
