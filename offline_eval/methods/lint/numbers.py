"""Numbers that changed between a source and its translation, in whatever way each writes them."""

import re
import unicodedata
from collections import Counter
from typing import NamedTuple

_DIGIT = re.compile(r"\d")
_NUMBER = re.compile(
    r"\d{1,3}(?:[ \u00a0\u202f\u2009'’]\d{3}(?!\d))+(?:[.,]\d+)?|\d+(?:[.,·٫٬]\d+)*"
)
_GROUPS = re.compile(r"[1-9]\d{0,2}(?:(\D)\d{2,3})??(?:(\D)\d{3})+")
# Beside such a word, 1.2 million is 120万, and only the digits can be compared.
_SCALE = re.compile(
    r"(?i)[万萬亿億千百折成]|\d\s?(?:k|m|bn|w)\b|[mb]illi[oa]|trilli|mill[oó]n|milh|thousand|tausend|\bmil\b"
    r"|\b(?:mio|mrd|lakh|crore)|млн|млрд|тыс|миллио|миллиар"
)
_CLOCK = re.compile(r"(?i)\d ?[ap]\.?m\b|\d[:h]\d\d|\d ?(?:uhr|h\b|[点时時])")
_FULL_HOUR = re.compile(r"(?<=\d[:h])00(?!\d)")


class _Number(NamedTuple):
    written: str
    # The values that it could have, and its runs of digits, as in a date.
    values: frozenset[str]
    parts: tuple[str, ...]


def number_faults(source: str, translation: str) -> list[str]:
    wanted = _numbers(source)
    found = _numbers(translation)
    if [each.written for each in wanted] == [each.written for each in found]:
        return []
    both = f"{source} {translation}"
    lost, added = _unmatched(wanted, found, bool(_SCALE.search(both)), bool(_CLOCK.search(both)))
    if lost and added:
        return [f"{', '.join(lost)} became {', '.join(added)}"]
    return [f"{each} is lost" for each in lost if _is_never_spelled(each, source, translation)]


def _is_never_spelled(number: str, source: str, translation: str) -> bool:
    """A short or round number may be written in words, so its absence alone shows nothing."""
    digits = re.sub(r"\D", "", number).strip("0")
    return (
        len(digits) >= 3
        and digits not in re.sub(r"\D", "", translation)
        and not re.search(rf"[A-Za-z-]{re.escape(number)}", source)
    )


def _numbers(text: str) -> list[_Number]:
    found: list[_Number] = []
    text = text if text.isascii() else unicodedata.normalize("NFKC", text)
    if not _DIGIT.search(text):
        return []
    for written in _NUMBER.findall(_FULL_HOUR.sub("", text)):
        plain = "".join(str(int(c)) if c.isdecimal() else c for c in written)
        parts = re.split(r"\D", plain)
        values = set()
        if len(parts) == 1 or _GROUPS.fullmatch(plain):
            values.add("".join(parts).lstrip("0") or "0")
        whole = plain[: -len(parts[-1]) - 1]
        if (
            len(parts) > 1
            and plain[len(whole)] in ".,·٫"
            and (len(parts) == 2 or _GROUPS.fullmatch(whole))
        ):
            values.add(
                f"{''.join(parts[:-1]).lstrip('0') or '0'}.{parts[-1]}".rstrip("0").rstrip(".")
            )
        found.append(
            _Number(written, frozenset(values), tuple(part.lstrip("0") or "0" for part in parts))
        )
    return found


def _unmatched(
    wanted: list[_Number], found: list[_Number], scaled: bool, clock: bool
) -> tuple[list[str], list[str]]:
    def same(one: _Number, other: _Number) -> bool:
        return bool(one.values & other.values) or one.parts == other.parts

    def same_digits(one: _Number, other: _Number) -> bool:
        return "".join(one.parts).strip("0") == "".join(other.parts).strip("0")

    def same_hour(one: _Number, other: _Number) -> bool:
        hours = one.parts[0], other.parts[0]
        return max(map(len, hours)) < 3 and abs(int(hours[0]) - int(hours[1])) == 12

    lost = list(wanted)
    added = list(found)
    for alike in [same, *([same_digits] if scaled else []), *([same_hour] if clock else [])]:
        for number in list(lost):
            if match := next((other for other in added if alike(number, other)), None):
                lost.remove(number)
                added.remove(match)
    return _not_split_otherwise(lost, added), _not_split_otherwise(added, lost)


def _not_split_otherwise(numbers: list[_Number], others: list[_Number]) -> list[str]:
    """What is left may be a date or a list that the other side splits at other places."""
    number_parts = Counter(part for each in numbers for part in each.parts)
    # A date's month may be spelled out. Half of a decimal such as 0.5 matches nothing.
    usable = [
        each for each in others if len(each.parts) != 2 or not Counter(each.parts) - number_parts
    ]
    other_parts = Counter(part for each in usable for part in each.parts)
    return [each.written for each in numbers if Counter(each.parts) - other_parts]
