"""Whether one quantity is the gold's, as a question asks for it."""

import math
import re
from dataclasses import replace
from decimal import Decimal
from typing import Literal

from offline_eval.methods.qa.values.quantities import ABOVE, BELOW, BOUNDS, Quantity
from offline_eval.methods.qa.values.units import TIME, Rate, converted, dimension, rates_at, unit_at

# "altered" is the gold's number with another unit, rate or sign, or a range around it.
Relation = Literal["same", "altered", "other", "unsure"]

_LIMITS = {
    ABOVE: "minimum|lowest|threshold|over",
    BELOW: "max(?:imum)?|limit|highest|within|(?<!in )may|can|allowed|permitted",
}
_ASKS_FOR_BOUND = {
    bound: re.compile(rf"\b(?:{BOUNDS[bound]}|{_LIMITS[bound]})\b", re.IGNORECASE)
    for bound in BOUNDS
}
_ASKS_FOR_UNIT = re.compile(r"\b(?:how many|in|nearest|number of)(?= )|\(", re.IGNORECASE)
_IMPLIED_UNITS = {r"\bpercent|%": "percent", r"\bhow old\b|\bwhat age\b": "year"}
_ASKS_FOR_COUNT = re.compile(r"\bhow many\b|\bnumber of\b|\bpopulation\b", re.IGNORECASE)
_DOSE_DIMENSIONS = ("[mass]", "[length] ** 3", "[substance]", "[biological", "[chemical")
# Rounding never excuses more than this share: 4.4 g is not 4 g, and 1,400 not 1,000.
_MOST_ROUNDING = 0.09
_MOST_ROUNDING_OF_ZEROS = 0.05
_EPSILON = 1e-9


def relation(gold: Quantity, said: Quantity, question: str) -> Relation:
    gold, said = _as_asked(gold, said, question)
    same_number = math.isclose(abs(said.low), abs(gold.low)) or (said.low <= gold.low <= said.high)
    unlike: Relation = "altered" if same_number else "other"
    if _has_unknown_unit(gold, said, question):
        return "unsure"
    if gold.unit and said.unit and dimension(gold.unit) != dimension(said.unit):
        return unlike
    factor = _rate_factor(gold.rates, said.rates)
    if factor is None or (said.unit and not gold.unit and _ASKS_FOR_COUNT.search(question)):
        return unlike
    low, high = (factor * converted(each, said.unit, gold.unit) for each in (said.low, said.high))
    slack = _slack(gold) + _EPSILON * abs(gold.high)
    if abs(low - gold.low) <= slack and abs(high - gold.high) <= slack:
        return _with_bounds(gold, said, question)
    if gold.is_range and gold.low - slack <= low and high <= gold.high + slack:
        accepts_any = gold.unit and not said.is_range and "range" not in question.lower()
        return "same" if accepts_any else "unsure"
    return "altered" if low <= gold.low <= high else unlike


def _as_asked(gold: Quantity, said: Quantity, question: str) -> tuple[Quantity, Quantity]:
    """Either may leave out the unit or the rate that the question names."""
    if {gold.unit, said.unit} == {"GBP", "pound"}:
        return replace(gold, unit="GBP"), replace(said, unit="GBP")
    if bool(gold.unit) != bool(said.unit) and (asked := _unit_asked_for(question)):
        gold = replace(gold, unit=gold.unit or asked)
        said = replace(said, unit=said.unit or asked)
    if len(gold.rates) != len(said.rates):
        gold = replace(gold, rates=_not_implied(gold.rates, question))
        said = replace(said, rates=_not_implied(said.rates, question))
    return gold, said


def _unit_asked_for(question: str) -> str | None:
    for found in _ASKS_FOR_UNIT.finditer(question):
        if unit := unit_at(question, found.end())[0]:
            return unit.partition("/")[0]
    implied = (unit for cue, unit in _IMPLIED_UNITS.items() if re.search(cue, question, re.I))
    return next(implied, None)


def _not_implied(rates: tuple[Rate, ...], question: str) -> tuple[Rate, ...]:
    starts = [found.start() for found in re.finditer(r"\b\w|/", question)]
    asked = {rate[:2] for start in starts for rate in rates_at(question, start)[0]}
    if not asked:  # "per dose" adds nothing to "the dose", though it does to "the daily dose"
        asked = {(word.removesuffix("s"), 1) for word in re.findall(r"\w+", question.lower())}
    return tuple(rate for rate in rates if rate[:2] not in asked)


def _has_unknown_unit(gold: Quantity, said: Quantity, question: str) -> bool:
    """As in "30 Minuten" and "0,5 Stunden"."""
    if gold.low == said.low or said.is_range:
        return False
    known = question.lower()
    strange = [
        bool(each.noun) and each.noun.removesuffix("s") not in known for each in (gold, said)
    ]
    if gold.unit or said.unit:
        return any(strange)
    return strange[1] and bool(gold.noun) and gold.noun[:4] != said.noun[:4]


def _rate_factor(wanted: tuple[Rate, ...], given: tuple[Rate, ...]) -> float | None:
    """What turns a value at the given rates into one at the wanted. None if nothing does."""
    if sorted(rate.kind for rate in wanted) != sorted(rate.kind for rate in given):
        return None
    factor = 1.0
    for first, second in zip(sorted(wanted), sorted(given), strict=True):
        if (first.is_schedule or second.is_schedule) and not math.isclose(first.size, second.size):
            return None
        factor *= first.size / second.size
    return factor


def _slack(gold: Quantity) -> float:
    """SimpleQA's rule: an answer must agree up to the gold's last significant figure."""
    slack = min(_half_step(gold.digits) * gold.scale, _MOST_ROUNDING * abs(gold.high))
    if _zeros_hold_places(gold):
        of_zeros = _half_step(gold.digits.normalize()) * gold.scale
        return max(slack, min(of_zeros, _MOST_ROUNDING_OF_ZEROS * abs(gold.high)))
    return slack


def _half_step(digits: Decimal) -> float:
    return 10.0 ** int(digits.as_tuple().exponent) / 2


def _zeros_hold_places(gold: Quantity) -> bool:
    """124,000 may pass for 120,000. But 310 mg is not 300 mg, nor 1991 the year 1990."""
    if gold.digits.as_tuple().exponent != 0:
        return False
    if gold.is_rough or gold.scale > 1:
        return True
    if gold.unit:
        return gold.digits >= 100 and not dimension(gold.unit).startswith((TIME, *_DOSE_DIMENSIONS))
    return gold.is_grouped and gold.digits >= 10_000


def _with_bounds(gold: Quantity, said: Quantity, question: str) -> Relation:
    """An "above 20" answers "Above which level?". Unasked, it is a range with one end open."""
    asked = {bound for bound, cue in _ASKS_FOR_BOUND.items() if cue.search(question)}
    allowed = {gold.bound} if gold.bound else asked
    if said.bound and not said.is_range and said.bound not in allowed:
        return "altered" if allowed else "other"
    return "same" if bool(gold.unit) == bool(said.unit) else "unsure"
