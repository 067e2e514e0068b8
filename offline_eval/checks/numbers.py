"""Numbers and units that changed between a source and its translation."""

import functools
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable

from offline_eval.text.numerals import Number, minus_words, numbers_in, plain_digits, spellings
from offline_eval.text.words import listing

# A time of day, or the first of two. A bare "2 h" may as well be a duration.
_CLOCK = re.compile(
    r"(?i)\d+(?:\s*(?:[-–~]|\w{1,3})\s*\d+)?(?: ?[ap]\.?m\b|:|h\d\d| ?(?:uhr|o'clock|[点时時시]))"
)
_DASH = "[-−–‐‑‒—﹣]"
# Not a range, a code such as A-20, or the dash of a list.
_BEFORE_NEGATIVE = re.compile(r"(?:[^\d\s]\s+|[(=:]|^)[-−]$")
_FULL_HOUR = re.compile(r"(?<=\d[:h])00(?!\d)")
# These hide in articles, duals and words such as "both" or "none".
_MOST_HIDDEN = 2
_LONG_TEXT = 200
_UNSPACED = re.compile("[\u0600-\u06ff\u0e00-\u0eff\u3040-\u9fff\uac00-\ud7af]")
_MOST_SPELLED = 10**12
# Each unit, with its other symbols.
_SYMBOLS = (
    "kB KB Ko ko кБ КБ Кб|MB Mo МБ Мб|GB Go ГБ Гб|TB To ТБ Тб|mg мг|g г|kg Kg кг|mcg μg мкг|"
    "lb lbs|oz|mm мм|cm см|m м|km км|ml mL мл|l L л|W Вт|kW кВт|ms мс|s sec с сек|min мин|"
    "°C|°F|kHz кГц|MHz МГц|GHz ГГц"
)
_UNITS = {symbol: names.split()[0] for names in _SYMBOLS.split("|") for symbol in names.split()}


def number_faults(
    source: str, translation: str, languages: tuple[str | None, str | None]
) -> tuple[list[str], list[str]]:
    """Those of the numbers, and those of their units."""
    if not re.search(r"\d", source):
        return [], []
    texts = [plain_digits(_FULL_HOUR.sub("", text)) for text in (source, translation)]
    wanted = numbers_in(_FULL_HOUR.sub("", source), languages[0])
    given = numbers_in(_FULL_HOUR.sub("", translation), languages[1])
    pairs: list[tuple[Number, Number]] = []
    lost, added = _unmatched(wanted, given, lambda number: number.values, pairs)
    lost, added = _unmatched(lost, added, _as_written, pairs)
    times = [
        each
        for numbers, text in zip((lost, added), texts, strict=True)
        for each in numbers
        if _CLOCK.match(text, each.start)
    ]
    hours = {hour for each in times for hour in _hours(each)}
    lost, added = _unmatched(lost, added, lambda number: hours.intersection(_hours(number)), [])
    lost, added = _not_split_otherwise(lost, added), _not_split_otherwise(added, lost)
    if not lost:
        return _sign_faults(pairs, texts, languages), _unit_faults(pairs)
    added = [each for each in added if _is_one(each) or not _is_spelled(each, source, languages[0])]
    # An article can look like the word for 1, so with another number in its place it is none.
    lost = [
        each
        for each in lost
        if (added and _is_one(each)) or not _is_spelled(each, translation, languages[1])
    ]
    if lost and added:
        before = listing([each.written for each in lost])
        after = listing([each.written for each in added])
        return [f"{before} became {after}"], _unit_faults(pairs)
    missed = (each.written for each in lost if _is_surely_lost(each, languages[1]))
    return [f"{written} is lost" for written in dict.fromkeys(missed)], _unit_faults(pairs)


def _unmatched(
    wanted: list[Number],
    given: list[Number],
    keys: Callable[[Number], Iterable[Hashable]],
    pairs: list[tuple[Number, Number]],
) -> tuple[list[Number], list[Number]]:
    """What is left of each side, once those that share a key are in `pairs`."""
    places = defaultdict(list)
    for place in reversed(range(len(given))):
        for key in keys(given[place]):
            places[key].append(place)
    free = dict(enumerate(given))
    lost = []
    for number in wanted:
        candidates = (places[key].pop() for key in keys(number) for _ in range(len(places[key])))
        found = next((place for place in candidates if place in free), None)
        if found is None:
            lost.append(number)
        else:
            pairs.append((number, free.pop(found)))
    # A number that the source says twice may be said once.
    said = {key for number in given for key in keys(number)}
    return [each for each in lost if free or said.isdisjoint(keys(each))], list(free.values())


def _as_written(number: Number) -> list[Hashable]:
    """Translators often keep 1,500 as it is, whatever it then means. A scale must not change."""
    digits = int("".join(map(str, number.parts))[:30])
    is_scaled = bool(number.values) and min(number.values) >= 1000 * max(1, digits)
    return [] if is_scaled else [re.sub(r"\D", ".", number.written)]


def _hours(number: Number) -> list[Hashable]:
    return [number.parts[0] % 12] if number.parts[0] <= 24 and not any(number.parts[1:]) else []


def _not_split_otherwise(numbers: list[Number], others: list[Number]) -> list[Number]:
    """What is left may be a date or a list that the other side splits at other places."""
    if not any(
        len(each.parts) > 2 or (len(each.parts) == 2 and len(numbers) != len(others))
        for each in numbers + others
    ):
        return numbers
    here = Counter(part for each in numbers for part in each.parts)
    # A date's month may be spelled out. Half of a decimal such as 0.5 matches nothing.
    usable = [each for each in others if len(each.parts) != 2 or all(map(here.get, each.parts))]
    there = Counter(part for each in usable for part in each.parts)
    return [each for each in numbers if not all(map(there.get, each.parts))]


def _whole_values(number: Number) -> list[int]:
    return [int(value) for value in number.values if value < _MOST_SPELLED and value == int(value)]


def _is_one(number: Number) -> bool:
    return number.written == "1"


def _is_spelled(number: Number, text: str, language: str | None) -> bool:
    words = _words_of(text)
    for value in _whole_values(number):
        for spelling in spellings(value, language or "en") or ():
            word = " ".join(_words_of(spelling.removeprefix("one ")).split())
            if word and _sought(word) in words:
                return True
    return False


def _sought(word: str) -> str:
    if _UNSPACED.match(word):
        return word
    # An ending may change with the case.
    return f" {word[: max(4, len(word) - 2)]}" if len(word) > 3 else f" {word} "


@functools.lru_cache(maxsize=256)
def _words_of(text: str) -> str:
    """Each once where the text is long, so that a search takes no longer for many numbers."""
    words = re.sub(r"[\s\d.,;:!?()'’-]+", " ", text.casefold().replace("\u00ad", "")).split()
    return f" {' '.join(words if len(words) < _LONG_TEXT else dict.fromkeys(words))} "


def _is_surely_lost(number: Number, language: str | None) -> bool:
    """With nothing in its place. A round or small number can be said in words that we lack."""
    if len("".join(map(str, number.parts)).strip("0")) >= 3:
        return True
    # As in 3rd-party. An ordinal's word has too many endings to be looked for.
    if re.match(r"(?:st|nd|rd|th)\b", number.following):
        return False
    values = _whole_values(number)
    knows_words = language is not None and spellings(1, language) is not None
    return knows_words and bool(values) and _MOST_HIDDEN < min(values) < 100


def _sign_faults(
    pairs: list[tuple[Number, Number]], texts: list[str], languages: tuple[str | None, str | None]
) -> list[str]:
    faults = []
    for first, second in pairs:
        if _is_negative(first, texts[0]) and not _may_be_negative(second, texts[1], languages[1]):
            faults.append(f"-{first.written} became {second.written}")
        elif _is_negative(second, texts[1]) and not _may_be_negative(first, texts[0], languages[0]):
            faults.append(f"{first.written} became -{second.written}")
    # Equal numbers are paired in order, and a translation may turn them around.
    is_once = len({first.written for first, _ in pairs}) == len(pairs)
    return faults if is_once else []


def _is_negative(number: Number, text: str) -> bool:
    is_of_list = number.start == 1 and len(text) > _LONG_TEXT // 4
    start = max(0, number.start - 10)
    return not is_of_list and bool(_BEFORE_NEGATIVE.search(text, start, number.start))


def _may_be_negative(number: Number, text: str, language: str | None) -> bool:
    end = number.start + len(number.written)
    if re.search(_DASH, text[max(0, number.start - 4) : end + 3]):
        return True
    around = text[max(0, number.start - 30) : end + 30].casefold()
    return any(word in around for word in minus_words(language))


def _unit_faults(pairs: list[tuple[Number, Number]]) -> list[str]:
    units = [(_UNITS.get(first.following), _UNITS.get(second.following)) for first, second in pairs]
    return [
        f"{first.written} {first.following} became {second.written} {second.following}"
        for (first, second), (before, after) in zip(pairs, units, strict=True)
        if before and after and before != after
    ]
