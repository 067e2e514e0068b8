"""What the values of an answer settle, before any judge is asked."""

import re
from typing import NamedTuple

from offline_eval.methods.qa.matching import FILLERS, words
from offline_eval.methods.qa.values.codes import names_another_code
from offline_eval.methods.qa.values.dates import Date, Day, blanked, dates_in
from offline_eval.methods.qa.values.equality import Relation, relation
from offline_eval.methods.qa.values.number_words import with_digits
from offline_eval.methods.qa.values.quantities import Quantity, quantities_in
from offline_eval.text.numerals import plain_digits
from offline_eval.values.dataset import CORRECT, INCORRECT, Prediction

# Words around a value that change nothing.
_IDLE = FILLERS | {"is", "are", "was", "were", "it", "he", "she", "they", "there", "had", "has"}
_IDLE |= {"answer", "exactly", "total", "every", "old", "times", "between", "from", "#"}
_OWN_RANGE = re.compile(r"\(acceptable range:[^)]*\)", re.IGNORECASE)
_SPAN_OF_YEARS = re.compile(r"\b\d{4}[-–/]\d\d\b(?![-/])")
_LONGEST_TEXT = 2000


class Ruling(NamedTuple):
    # The grade, where the values settle it.
    grade: str | None = None
    # The judge may call it incorrect or not attempted, but never correct.
    is_not_correct: bool = False
    # For the judge: the answer with its value spelled as the gold spells it.
    respelled: str | None = None


class _Reading(NamedTuple):
    text: str
    dates: list[Date]
    quantities: list[Quantity]
    # The text with all these blanked.
    rest: str


def rule(prediction: Prediction) -> Ruling:
    """The most favourable ruling among the accepted answers."""
    question = _read(prediction.question.text)
    said = _read(prediction.text)
    rulings = []
    for answer in prediction.question.answers:
        if len(prediction.text) + len(answer) > _LONGEST_TEXT:
            return Ruling()
        if names_another_code(answer, prediction.text, prediction.question.text):
            rulings.append(Ruling(INCORRECT))
        else:
            rulings.append(_against(_read(_own_range(answer)), said, question))
    return min(rulings, key=_severity)


def _severity(ruling: Ruling) -> tuple[bool, ...]:
    return (
        ruling.grade != CORRECT,
        ruling.grade == INCORRECT,
        ruling.is_not_correct,
        not ruling.respelled,
    )


def _own_range(gold: str) -> str:
    """SimpleQA Verified writes "35 km (acceptable range: anything between 34 and 36 km)"."""
    found = _OWN_RANGE.search(gold)
    within = found and re.search(r"between [^)]*", found[0])
    return f"anything {within[0]}" if within else gold


def _read(text: str) -> _Reading:
    text = with_digits(" ".join(plain_digits(text[:_LONGEST_TEXT]).replace("**", "").split()))
    dates = dates_in(text)
    rest = _SPAN_OF_YEARS.sub(lambda found: "#" * len(found[0]), text)
    for date in dates:
        rest = blanked(rest, date.start, date.end)
    quantities = quantities_in(rest)
    for quantity in quantities:
        rest = blanked(rest, quantity.start, quantity.end)
    return _Reading(text, dates, quantities, rest)


def _against(gold: _Reading, said: _Reading, question: _Reading) -> Ruling:
    if len(gold.dates) == 1 and not gold.quantities:
        wanted: Date | Quantity = gold.dates[0]
        found = _dates_against(gold.dates[0], said, question)
    elif _is_one_quantity(gold):
        wanted = gold.quantities[0]
        found = _quantities_against(gold.quantities[0], gold, said, question)
    else:
        return Ruling(INCORRECT) if _alters_a_part(gold, said, question) else Ruling()
    relations = set(found.values())
    is_plain = len(found) == 1 and _adds_nothing(gold, said, question)
    if "same" in relations:
        if is_plain:
            return Ruling(CORRECT)
        same = next(each for each in found if found[each] == "same")
        if _is_more_exact(same, wanted):  # the judge must see the day that it adds
            return Ruling()
        spelling = gold.text[wanted.start : wanted.end]
        return Ruling(respelled=said.text[: same.start] + spelling + said.text[same.end :])
    if "altered" in relations:
        return Ruling(INCORRECT)
    if not found or "unsure" in relations or _has_unread_number(said, question):
        return Ruling()
    # SimpleQA takes "more than 50,000" for no attempt.
    is_vague = any(isinstance(each, Quantity) and each.bound for each in found)
    return Ruling(INCORRECT) if is_plain and not is_vague else Ruling(is_not_correct=True)


def _is_more_exact(said: Date | Quantity, wanted: Date | Quantity) -> bool:
    if not (isinstance(said, Date) and isinstance(wanted, Date)):
        return False
    return bool(said.readings[0].day) and not wanted.readings[0].day


def _is_one_quantity(gold: _Reading) -> bool:
    """Not a name such as "Apollo 11", and not a sentence that happens to hold a number."""
    if len(gold.quantities) != 1 or gold.dates or re.search(r"\d|##", gold.rest):
        return False
    before = set(words(gold.rest[: gold.quantities[0].start]))
    return before <= _IDLE | {"anything"} and len(set(words(gold.rest)) - _IDLE) <= 3


def _quantities_against(
    wanted: Quantity, gold: _Reading, said: _Reading, question: _Reading
) -> dict[Date | Quantity, Relation]:
    echoes = {(each.low, each.unit) for each in question.quantities} - {(wanted.low, wanted.unit)}
    found: dict[Date | Quantity, Relation] = {}
    for each in said.quantities:
        if (each.low, each.unit) not in echoes:
            found[each] = relation(wanted, each, question.text)
        is_within = not each.is_range and wanted.low <= each.low <= wanted.high
        if gold.text.startswith("anything") and is_within and found.get(each) in (None, "unsure"):
            found[each] = "same"
    for date in said.dates:
        if _is_year(wanted) and wanted.low == wanted.high == date.readings[0].year:
            found[date] = "same"
        elif wanted.unit is None and any(wanted.low in day for day in date.readings):
            found[date] = "unsure"
        elif _is_year(wanted) and date.readings[0].year:
            found[date] = "unsure" if wanted.is_range else "other"
    return found


def _dates_against(
    wanted: Date, said: _Reading, question: _Reading
) -> dict[Date | Quantity, Relation]:
    echoes = {each.readings for each in question.dates} - {wanted.readings}
    found: dict[Date | Quantity, Relation] = {}
    new_dates = [each for each in said.dates if each.readings not in echoes]
    for date in new_dates:
        relations = {_day_relation(a, b) for a in wanted.readings for b in date.readings}
        found[date] = relations.pop() if len(relations) == 1 else "unsure"
    for each in said.quantities:
        parts = {part for day in wanted.readings for part in day if part}
        if any(each.low <= part <= each.high for part in parts):
            found[each] = "unsure"
        elif _is_year(each) and wanted.readings[0].year:
            found[each] = "other"
    return found


def _day_relation(wanted: Day, given: Day) -> Relation:
    pairs = [(want, give) for want, give in zip(wanted, given, strict=True) if want]
    if any(give and give != want for want, give in pairs):
        return "other"
    return "same" if all(give for _, give in pairs) else "unsure"


def _is_year(quantity: Quantity) -> bool:
    return not (quantity.unit or quantity.is_grouped) and 1000 <= quantity.low <= 2100


def _alters_a_part(gold: _Reading, said: _Reading, question: _Reading) -> bool:
    """Of a longer gold, such as "15 mg/kg, and at most 1 g"."""
    with_units = [each for each in gold.quantities if each.unit]
    if not with_units or all(_is_among(each, gold, question) for each in said.quantities):
        return False
    for wanted in with_units:
        relations = {relation(wanted, each, question.text) for each in said.quantities if each.unit}
        if "altered" in relations and not relations & {"same", "unsure"}:
            return True
    return False


def _is_among(said: Quantity, gold: _Reading, question: _Reading) -> bool:
    if said.is_range and {said.low, said.high} <= {each.low for each in gold.quantities}:
        return True
    return any(relation(each, said, question.text) == "same" for each in gold.quantities)


def _adds_nothing(gold: _Reading, said: _Reading, question: _Reading) -> bool:
    """Whether the words around both values are idle, the same, or the question's own."""
    asked = _stems(question.text)
    implied = set() if "or" in asked else asked - {"not", "no"}
    return _stems(gold.rest) ^ _stems(said.rest) <= implied | {"anything"}


def _stems(text: str) -> set[str]:
    return {word.removesuffix("s") for word in words(text) if word not in _IDLE}


def _has_unread_number(said: _Reading, question: _Reading) -> bool:
    unread = set(re.findall(r"\d+|##", said.rest))
    return bool(unread - set(re.findall(r"\d+", question.text)))
