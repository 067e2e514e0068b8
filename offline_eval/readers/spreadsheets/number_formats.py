"""The text that Excel shows for a value under a number format (ECMA-376, 18.8.31), in English."""

import datetime
import decimal
import re
from fractions import Fraction

from babel.dates import get_day_names, get_month_names
from babel.numbers import format_decimal

from offline_eval.readers.spreadsheets.sheet import LOCAL_DATE, UNKNOWN_FORMAT

_LITERAL = r'"[^"]*"|\\.|[_*].|\[[^\]]*\]'
_SECTION = re.compile(rf"((?:{_LITERAL}|[^;])*)(?:;|$)")
_NUMBER_PART = re.compile(
    rf"(?i){_LITERAL}|general|(?:[#0?]+ +)?[#0?]+/[#?]+|[#0?.][#0?.,]*(?:e[+-]0+)?|."
)
_DATE_PART = re.compile(rf"(?i){_LITERAL}|am/pm|y+|m+|d+|h+|s+|\.0+|.")
# Colours and the English language change no digit.
_IDLE = re.compile(
    r"(?i)\[(?:black|blue|cyan|green|magenta|red|white|yellow|color ?\d+|\$-(?:0?[48]09|en-\w+))\]"
)
_CURRENCY = re.compile(r"\[\$([^\]-]+)(?:-[\w-]+)?\]")
# What the built-in formats 14 and 22 are called. Excel shows them as the system's short date.
SYSTEM_DATES = ("mm-dd-yy", "m/d/yy", "m/d/yy h:mm")
_EPOCH = datetime.datetime(1899, 12, 31)

Moment = datetime.datetime | datetime.date | datetime.time | datetime.timedelta


class _UnknownFormatError(Exception):
    pass


def shown(value: object, code: str) -> tuple[str, str | None]:
    """The text, and why it is in doubt if it is."""
    if isinstance(value, bool):
        return str(value).upper(), None
    try:
        if isinstance(value, int | float):
            return _number(value, code).strip(), None
        if isinstance(value, Moment):
            if code in SYSTEM_DATES:
                return _plain(value), LOCAL_DATE
            return _date(value, _SECTION.findall(code)[0]).strip(), None
    except (_UnknownFormatError, ArithmeticError, ValueError):
        return _plain(value), UNKNOWN_FORMAT
    return "" if value is None else str(value), None


def _plain(value: object) -> str:
    if isinstance(value, float):
        return format(value, ".15g").upper()  # Excel keeps 15 digits
    return str(value).removesuffix(" 00:00:00")


def _literal(part: str) -> str:
    if currency := _CURRENCY.fullmatch(part):
        return currency[1]
    if part[0] in "_*" or _IDLE.fullmatch(part):
        return ""
    if part[0] == "[" or (part.isascii() and part.isalpha()):
        raise _UnknownFormatError
    return part[1:-1] if part[0] == '"' else part.removeprefix("\\")


def _number(value: float, code: str) -> str:
    sections = _SECTION.findall(code)[:-1]
    if code in ("", "@"):
        return _plain(value)
    if re.search(r"\[[<>=]", code):
        raise _UnknownFormatError
    # The sections are for positive numbers, negative ones and zero.
    index = 0
    if value < 0 and len(sections) > 1:
        index = 1
    elif value == 0 and len(sections) > 2:
        index = 2
    parts = _NUMBER_PART.findall(sections[index])
    size = decimal.Decimal(format(abs(value), ".15g")).scaleb(2 * parts.count("%"))
    figures = [part for part in parts if part[0] in "#0?." or part.lower() == "general"]
    if len(figures) > 1:
        return _spread(size, parts, figures)
    text = "".join(_digits(size, part) if part in figures else _literal(part) for part in parts)
    return f"-{text}" if value < 0 and index == 0 and re.search("[1-9]", text) else text


def _digits(size: decimal.Decimal, pattern: str) -> str:
    if pattern.lower() == "general":
        return _plain(float(size))
    if "/" in pattern:
        fraction = Fraction(size).limit_denominator(10 ** len(pattern.partition("/")[2]) - 1)
        whole, rest = divmod(fraction, 1) if " " in pattern else (0, fraction)
        return " ".join(str(each) for each in (whole, rest) if each) or "0"
    written = pattern
    thousands = len(pattern) - len(pattern.rstrip(","))
    pattern = pattern.rstrip(",").upper().replace("?", "#").replace("E-", "E+")
    # In Excel a comma anywhere means groups of three.
    integer, point, decimals = pattern.partition(".")
    if "," in integer:
        places = integer.replace(",", "").rjust(4, "#")
        pattern = f"{places[:-3]},{places[-3:]}{point}{decimals}"
    hides_plus = "e-" in written.lower()
    if "E" in pattern and not pattern.startswith(("0.", "0E")):
        raise _UnknownFormatError  # engineering notation
    with decimal.localcontext(rounding=decimal.ROUND_HALF_UP, prec=400):
        text = format_decimal(size.scaleb(-3 * thousands), pattern, "en_US")
    text = text.replace("E+", "E") if hides_plus else text
    return text if "0" in pattern.partition(".")[0] else text.removeprefix("0")


def _spread(size: decimal.Decimal, parts: list[str], figures: list[str]) -> str:
    """Digits between literals, as in the postcode 00000-0000."""
    places = "".join(figures)
    digits = _digits(size, places)
    if set(places) != {"0"} or len(digits) > len(places):
        raise _UnknownFormatError
    left = iter(digits)
    return "".join("".join(next(left) for _ in p) if p in figures else _literal(p) for p in parts)


def _date(value: Moment, code: str) -> str:
    if isinstance(value, datetime.timedelta):
        moment = _EPOCH + value
    elif isinstance(value, datetime.time):
        moment = datetime.datetime.combine(_EPOCH, value)
    else:
        moment = datetime.datetime.fromisoformat(value.isoformat())
    parts = _DATE_PART.findall(code)
    decimals = max((len(part) - 1 for part in parts if part.startswith(".0")), default=0)
    moment += datetime.timedelta(seconds=0.5 / 10**decimals)
    units = [part.lower().strip("[]") for part in parts]
    kinds = [unit[0] if re.fullmatch("y+|m+|d+|h+|s+", unit) else "" for unit in units]
    texts = []
    for index, (part, unit) in enumerate(zip(parts, units, strict=True)):
        before = "".join(kinds[:index])
        after = "".join(kinds[index + 1 :])
        if kinds[index] and part.startswith("["):
            seconds = {"h": 3600, "m": 60, "s": 1}.get(unit[0], 86400)
            texts.append(f"{int((moment - _EPOCH).total_seconds() // seconds):0{len(unit)}}")
        elif unit in ("m", "mm") and (before.endswith("h") or after.startswith("s")):
            texts.append(f"{moment.minute:0{len(unit)}}")
        elif kinds[index]:
            texts.append(_calendar_field(moment, unit, "am/pm" in units))
        elif unit == "am/pm":
            texts.append("AM" if moment.hour < 12 else "PM")
        else:
            texts.append(f".{moment:%f}"[: len(part)] if part.startswith(".0") else _literal(part))
    return "".join(texts)


def _calendar_field(moment: datetime.datetime, unit: str, twelve_hours: bool) -> str:
    kind = unit[0]
    size = len(unit)
    if kind == "y":
        return f"{moment.year:04}"[-2 if size < 3 else 0 :]
    if size > 2 and kind in "md":
        months = get_month_names(locale="en")
        days = get_day_names(locale="en")
        name = months[moment.month] if kind == "m" else days[moment.weekday()]
        return str(name)[: {3: 3, 5: 1}.get(size)]
    hour = (moment.hour - 1) % 12 + 1 if twelve_hours else moment.hour
    value = {"m": moment.month, "d": moment.day, "h": hour, "s": moment.second}[kind]
    return f"{value:0{min(size, 2)}}"
