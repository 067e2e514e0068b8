"""What the values in an answer settle, and where they only speak against a judge's pass."""

import itertools
import re
from typing import NamedTuple

from offline_eval.methods.qa.matching import FILLERS, words
from offline_eval.methods.qa.values.codes import names_another_code
from offline_eval.methods.qa.values.dates import Date, Day, blanked, dates_in
from offline_eval.methods.qa.values.equality import Relation, relation
from offline_eval.methods.qa.values.number_words import with_digits
from offline_eval.methods.qa.values.quantities import Quantity, decimal_marks, quantities_in
from offline_eval.text.locales import base_language
from offline_eval.text.numerals import plain_digits
from offline_eval.values.questions import CORRECT, INCORRECT, Prediction, Question

Value = Date | Quantity

# Words around a value that change nothing.
_IDLE = FILLERS | {"is", "are", "was", "were", "it", "he", "she", "they", "there", "had", "has"}
_IDLE |= {"answer", "exactly", "total", "every", "old", "times", "between", "from", "#"}
_BOUND = re.compile(
    r"(?:\b(?:above|below|over|under|than|at least|at most|up to|exceed\w*)|[<>≤≥]=?) ?$", re.I
)
_ASKS_FOR_LIMIT = re.compile(r"\b(?:max|min|limit|within|(?<!in )may\b|can\b|allow|permit)", re.I)
_OWN_RANGE = re.compile(r"\(acceptable range:[^)]*?(between [^)]*)\)", re.IGNORECASE)
_SPAN_OF_YEARS = re.compile(r"\b\d{4}[-–/]\d\d\b(?![-/])")
_LATEX = re.compile(r"\\[a-zA-Z(\[]|\{,\}")
_LONGEST_TEXT = 2000


class Ruling(NamedTuple):
    # Where no reading of the texts could change it.
    grade: str | None = None
    # The grades that the judge alone cannot give, since some reading speaks against them.
    doubted: frozenset[str] = frozenset()
    # For the judge: the answer with its value spelled as the gold spells it.
    respelled: str | None = None
    # The text's language would tell the readings apart.
    needs_language: bool = False


_NO_PASS = frozenset([CORRECT])


class _Reading(NamedTuple):
    text: str
    values: list[Value]
    # The text with these blanked.
    rest: str


def rule(prediction: Prediction) -> Ruling:
    """The most favourable ruling among the accepted answers."""
    question = prediction.question
    return min(
        (_by_any_reading(each, prediction.text, question) for each in question.answers),
        key=_severity,
    )


def _severity(ruling: Ruling) -> tuple[bool, ...]:
    return (
        ruling.grade != CORRECT,
        ruling.grade == INCORRECT,
        CORRECT in ruling.doubted,
        not ruling.needs_language,
        not ruling.respelled,
    )


def _by_any_reading(gold: str, said: str, question: Question) -> Ruling:
    if len(gold) + len(said) > _LONGEST_TEXT or _LATEX.search(gold + said):
        return Ruling()
    if names_another_code(gold, said, question.text):
        return Ruling(doubted=_NO_PASS)
    # SimpleQA Verified writes "35 km (acceptable range: anything between 34 and 36 km)".
    own_range = _OWN_RANGE.search(gold)
    golds, replies = (
        _readings(each, question) for each in (own_range[1] if own_range else gold, said)
    )
    pairs = itertools.product(golds, replies)
    if len(golds) == len(replies) == 2 and _marked(gold) == _marked(said):
        pairs = itertools.product(golds[:1], replies[:1])  # written alike, they are read alike
    rulings = [_against(*pair, question, bool(own_range)) for pair in pairs]
    if len(set(rulings)) == 1:
        return rulings[0]
    doubted = frozenset().union(*map(_doubts, rulings))
    return Ruling(doubted=doubted, needs_language=True)


def _marked(text: str) -> set[str]:
    return set(re.findall(r"\d+[.,]\d{3}\b", text))


def _doubts(ruling: Ruling) -> frozenset[str]:
    if ruling.grade == CORRECT or ruling.respelled:
        return frozenset([INCORRECT])
    return _NO_PASS if ruling.grade else ruling.doubted


def _readings(text: str, question: Question) -> list[_Reading]:
    text = re.sub(r"(?<!\w)\*\*|\*\*(?!\w)", "", plain_digits(text[-_LONGEST_TEXT:]))
    text = " ".join(text.split())
    if base_language(question.language or "en") == "en":
        text = with_digits(text)
    dates = dates_in(text)
    undated = _SPAN_OF_YEARS.sub(lambda found: "?" * len(found[0]), text)
    for date in dates:
        undated = blanked(undated, date.start, date.end)
    readings = []
    for mark in decimal_marks(undated, question.language):
        values: list[Value] = [*dates, *quantities_in(undated, mark, question.language)]
        rest = text
        for value in values:
            rest = blanked(rest, value.start, value.end)
        readings.append(_Reading(text, values, rest))
    return readings


def _against(gold: _Reading, said: _Reading, question: Question, is_any: bool) -> Ruling:
    """With `is_any`, the gold is a range of which every value is right."""
    asked = _readings(question.text, question)[0]
    echoes = {_essence(each) for each in asked.values} - set(map(_essence, gold.values))
    given = [each for each in said.values if _essence(each) not in echoes]
    found = {
        (wanted, each): _relation(wanted, each, question, is_any)
        for wanted, each in itertools.product(gold.values, given)
    }
    if len(found) == 1 and _adds_nothing(gold, said, asked):
        (only,) = found.values()
        if only in ("same", "other"):
            return Ruling(CORRECT if only == "same" else INCORRECT)
    if "either" in found.values():
        return Ruling(doubted=frozenset([CORRECT, INCORRECT]))
    fitting = [pair for pair in found if found[pair] in ("same", "unknown")]
    is_lacking = {wanted for wanted, _ in fitting} != set(gold.values)
    has_rival = {each for _, each in fitting} != set(given)
    same = [pair for pair in found if found[pair] == "same"]
    if (is_lacking and has_rival) or any(_adds_bound(*pair, gold, said, question) for pair in same):
        return Ruling(doubted=_NO_PASS)
    if len(gold.values) != 1 or not same or _is_more_exact(*same[0]):
        return Ruling()
    wanted, equal = same[0]
    spelling = gold.text[wanted.start : wanted.end]
    return Ruling(respelled=said.text[: equal.start] + spelling + said.text[equal.end :])


def _essence(value: Value) -> object:
    return value.readings if isinstance(value, Date) else (value.low, value.high, value.unit)


def _relation(wanted: Value, given: Value, question: Question, is_any: bool) -> Relation:
    if isinstance(wanted, Date) and isinstance(given, Date):
        relations = {_day_relation(a, b) for a in wanted.readings for b in given.readings}
        if len(relations) == 1:
            return relations.pop()
        return "either" if "same" in relations else "suspect"
    if isinstance(wanted, Quantity) and isinstance(given, Quantity):
        found = relation(wanted, given, question.text, question.rounds)
        is_within = wanted.low <= given.low == given.high <= wanted.high
        return "same" if is_any and is_within and given.unit in (None, wanted.unit) else found
    date, number = (wanted, given) if isinstance(wanted, Date) else (given, wanted)
    assert isinstance(date, Date)
    assert isinstance(number, Quantity)
    parts = {part for day in date.readings for part in day if part}
    return "unknown" if any(number.low <= part <= number.high for part in parts) else "suspect"


def _day_relation(wanted: Day, given: Day) -> Relation:
    pairs = [(want, give) for want, give in zip(wanted, given, strict=True) if want]
    if any(give and give != want for want, give in pairs):
        return "other"
    return "same" if all(give for _, give in pairs) else "unknown"


def _is_more_exact(wanted: Value, given: Value) -> bool:
    """The judge must see the day that it adds."""
    if not (isinstance(given, Date) and isinstance(wanted, Date)):
        return False
    return bool(given.readings[0].day) and not wanted.readings[0].day


def _adds_bound(
    wanted: Value, given: Value, gold: _Reading, said: _Reading, question: Question
) -> bool:
    """ "At least 4 g" is not 4 g, unless the gold, the question or the passage speaks so."""
    bound = _BOUND.search(said.text[: given.start])
    if not bound or _BOUND.search(gold.text[: wanted.start]):
        return False
    is_quoted = said.text[bound.start() : given.end].lower() in question.context.lower()
    is_asked = bound[0].strip().lower() in question.text.lower()
    return not (is_quoted or is_asked or _ASKS_FOR_LIMIT.search(question.text))


def _adds_nothing(gold: _Reading, said: _Reading, asked: _Reading) -> bool:
    """Whether the words around both values are idle, the same, or the question's own."""
    own = _stems(asked.text)
    implied = set() if own & {"or", "oder", "ou"} else own - {"not", "no", "nicht", "pas"}
    # The word after a bare number may be its unit, whether the question has it or not.
    units = [getattr(each, "following", "") for each in (*gold.values, *said.values)]
    if len(set(filter(None, units))) > 1:
        implied -= _stems(" ".join(units))
    return _stems(gold.rest) ^ _stems(said.rest) <= implied


def _stems(text: str) -> set[str]:
    return {word.removesuffix("s") for word in words(text) if word not in _IDLE}
