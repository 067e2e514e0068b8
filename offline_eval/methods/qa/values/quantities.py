"""Find the quantities of a text: each with its sign, unit, rates and range."""

import re
from dataclasses import dataclass, replace
from decimal import Decimal

from offline_eval.methods.qa.values.units import (
    CURRENCIES,
    Rate,
    converted,
    dimension,
    per,
    rates_at,
    unit_at,
)
from offline_eval.text.numerals import Number, numbers_in

ABOVE = "above"
BELOW = "below"
BOUNDS = {
    ABOVE: r"above|(?:more|greater|higher) than|at least|exceed(?:s|ing)?|>=?|≥",
    BELOW: r"below|under|(?:less|fewer|lower|no more) than|at most|up to|<=?|≤",
}
_BEFORE = re.compile(
    rf"(?:(?<!\w)(?:(?P<below>{BOUNDS[BELOW]})|(?P<above>{BOUNDS[ABOVE]})) ?)?"
    r"(?P<rough>(?:\b(?:about|around|approx(?:imately|\.)?|roughly|nearly|some) |[~≈] ?))?"
    r"(?P<minus>(?<![\w%°)])(?<!\d )[-−–]|\b(?:minus|negative) )?"
    rf"(?:(?:US)?(?P<currency>[{''.join(CURRENCIES)}]|\b(?:{'|'.join(CURRENCIES.values())})) ?)?"
    r"(?P<minus_after>(?<=[$€£])[-−])?$",
    re.IGNORECASE,
)
_LONGEST_BEFORE = 40
# A part of a code, a time of day, a version or a ratio.
_JOINED_BEFORE = re.compile(r"(?:[^\W\d]|[A-Z]-|\d[:/^])$")
_JOINED_AFTER = re.compile(r"[:/^]\d")
_FRACTION = re.compile(r"(?:(\d+) +)?([1-7])/([2-58])(?![\d/])")
_POWER_OF_TEN = re.compile(r"(?: ?[x×*] ?10\^|[eE])\+?([-−]?\d{1,2})\b")
_SUFFIX = re.compile(r"(?:st|nd|rd|th)\b")
_RANGE_LINK = re.compile(r" ?(?:[-–—~]|to|or|through|and) ?")
_PLUS_OR_MINUS = re.compile(r" ?(?:±|\+/-|plus or minus) ?")


@dataclass(frozen=True)
class Quantity:
    low: float
    high: float
    # The number as it is written, and what its scale word multiplies it by.
    digits: Decimal
    scale: float
    start: int
    end: int
    unit: str | None = None
    rates: tuple[Rate, ...] = ()
    bound: str | None = None
    is_rough: bool = False
    is_grouped: bool = False
    # The word after a number with no unit. It may be a unit that we do not know.
    noun: str = ""

    @property
    def is_range(self) -> bool:
        return self.low != self.high


def quantities_in(text: str) -> list[Quantity]:
    """`text` has plain digits, and no dates."""
    quantities: list[Quantity] = []
    for number in numbers_in(text, "en"):
        if quantities and number.start < quantities[-1].end:
            continue
        if quantity := _quantity(number, text):
            joined = _joined(quantities[-1], quantity, text) if quantities else None
            if joined:
                quantities.pop()
            quantities.append(joined or quantity)
    return quantities


def _quantity(number: Number, text: str) -> Quantity | None:
    before = _BEFORE.search(text, max(0, number.start - _LONGEST_BEFORE), number.start)
    assert before
    if not number.values or (not before[0] and _JOINED_BEFORE.search(text[: number.start][-2:])):
        return None
    digits, scale, end = _value(number, text, bool(before["currency"]))
    if _JOINED_AFTER.match(text, end):
        return None
    unit, end = unit_at(text, end)
    if currency := before["currency"]:
        unit = CURRENCIES.get(currency, currency.upper())
    rates, end = rates_at(text, end)
    if unit and "/" in unit:
        unit, period = unit.split("/")
        rates.insert(0, per(period))
    noun = re.match(r"[ -]?([^\W\d_]+)", text[end:])
    below_zero = text.startswith(" below 0", end)
    if below_zero:
        end += len(" below 0")
    sign = -1 if before["minus"] or before["minus_after"] or below_zero else 1
    value = sign * float(digits) * scale
    return Quantity(
        low=value,
        high=value,
        digits=digits,
        scale=scale,
        start=before.start(),
        end=end,
        unit=unit,
        rates=tuple(rates),
        bound=next((bound for bound in BOUNDS if before[bound]), None),
        is_rough=bool(before["rough"]),
        is_grouped="," in number.written,
        noun=noun[1].lower() if noun and not unit else "",
    )


def _value(number: Number, text: str, is_money: bool) -> tuple[Decimal, float, int]:
    """The digits, their scale, and where they end."""
    if fraction := _FRACTION.match(text, number.start):
        whole, above, below = (Decimal(part or 0) for part in fraction.groups())
        return round(whole + above / below, 3), 1, fraction.end()
    end = number.start + len(number.written)
    digits = min(numbers_in(number.written, "en")[0].values, default=Decimal(0))
    if power := _POWER_OF_TEN.match(text, end):
        return digits, 10.0 ** int(power[1].replace("−", "-")), power.end()
    scale = float(max(number.values) / digits) if digits else 1
    # "$5m" is money, and "5m" a length.
    if scale != 1 and (is_money or not unit_at(text, end)[0]):
        return digits, scale, text.index(number.following, end) + len(number.following)
    suffix = _SUFFIX.match(text, end)
    return digits, 1, suffix.end() if suffix else end


def _joined(first: Quantity, second: Quantity, text: str) -> Quantity | None:
    """Two that make one: 2 to 5 mg, 300 ± 50 mg, or 5 ft 10 in."""
    link = text[first.end : second.start]
    unit = second.unit or first.unit
    if first.is_range or (first.unit and unit and dimension(first.unit) != dimension(unit)):
        return None
    value = converted(first.low, first.unit, unit)
    whole = replace(
        second,
        start=first.start,
        unit=unit,
        rates=second.rates or first.rates,
        bound=first.bound,
    )
    smaller_unit = first.unit and second.unit and converted(1, first.unit, unit) > 1
    if smaller_unit and link.strip(" ,") in ("", "and") and value > second.low:
        return replace(whole, low=value + second.low, high=value + second.low)
    if _PLUS_OR_MINUS.fullmatch(link):
        return replace(whole, low=value - second.low, high=value + second.low)
    between = text[: first.start].lower().endswith("between ")
    if not _RANGE_LINK.fullmatch(link) or ("and" in link and not between):
        return None
    if first.scale == 1 and first.digits < second.digits:  # 2 to 5 million
        value *= second.scale
    return replace(whole, low=value, high=second.low) if value < second.low else None
