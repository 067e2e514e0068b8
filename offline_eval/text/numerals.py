"""Read the numbers of a text by their value, in whatever way its language writes them."""

import contextlib
import functools
import html
import math
import re
import unicodedata
from collections.abc import Iterator
from decimal import Decimal
from typing import Any, NamedTuple

from babel.numbers import get_decimal_symbol

from offline_eval.text.locales import base_language, locale_of

_NUMBER = re.compile(
    r"(?<!\d)(?:\d{1,3}(?:[ '’]\d{3}(?!\d))++(?:[.,]\d++)?|\d++(?:[.,·٫٬]\d++)*+)|(?<![\w.])\.\d++"
)
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:\D\d{2,3})*\D\d{3}")
_FRACTION = re.compile("[¼-¾⅐-⅞]")
_WORD_AFTER = re.compile(r"[ -]?([^\s\d.,;:!?()/]{1,20})")
_HAN_SCALES = {"十": 10, "百": 100, "千": 1000, "천": 1000, "万": 10**4, "萬": 10**4, "만": 10**4}
_HAN_SCALES |= {"亿": 10**8, "億": 10**8, "억": 10**8, "兆": 10**12, "조": 10**12}
_HAN_SCALE = re.compile(f" ?[多余]?([{''.join(_HAN_SCALES)}]{{1,3}})")
_ENGLISH_SCALES = {"bn": 10**9, "mn": 10**6, "lakh": 10**5, "crore": 10**7, "hundred": 100}
_MOST_DIGITS = 30


class Number(NamedTuple):
    written: str
    # What it may be worth. None for a version, a date or an address.
    values: frozenset[Decimal]
    # Its runs of digits.
    parts: tuple[int, ...]
    # The word after it, which may be its unit.
    following: str
    # Where it begins, in the text that `plain_digits` gives.
    start: int


def numbers_in(text: str, language: str | None) -> list[Number]:
    text = plain_digits(text)
    found: list[Number] = []
    joins_at = -1
    for match in _NUMBER.finditer(text):
        number, scale_end = _number(match, text, language)
        if match.start() == joins_at:  # 3万5000
            head = found.pop()
            sums = frozenset(a + b for a in head.values for b in number.values)
            written = head.written + number.written
            parts = head.parts + number.parts
            number = Number(written, sums, parts, number.following, head.start)
        found.append(number)
        joins_at = scale_end
    return found


def plain_digits(text: str) -> str:
    text = html.unescape(text) if "&#" in text else text
    if text.isascii():
        return text
    # A superscript is no further digit of the number before it.
    text = _FRACTION.sub(r" \g<0>", re.sub("[²³¹⁰⁴-⁹]+", r"^\g<0>", text))
    text = unicodedata.normalize("NFKC", text).replace("⁄", "/")
    return re.sub(r"(?![0-9])\d", lambda digit: str(int(digit[0])), text)


@functools.lru_cache(maxsize=4096)
def spellings(value: int, language: str | None) -> frozenset[str] | None:
    """As words, and as a month's name. None where CLDR has no words for the language."""
    from unicode_rbnf import FormatPurpose

    speller = _speller(base_language(language or ""))
    locale = locale_of(language)
    if speller is None or locale is None:
        return None
    words = set()
    for purpose in (FormatPurpose.CARDINAL, FormatPurpose.ORDINAL):
        with contextlib.suppress(Exception):  # a language can lack the rules for either
            words |= set(speller.format_number(value, purpose).text_by_ruleset.values())
    for widths in locale.months.values():
        words |= {widths[width].get(value, "") for width in ("wide", "abbreviated")}
    return frozenset(word.casefold() for word in words if word)


@functools.cache
def minus_words(language: str | None) -> frozenset[str]:
    """What can say that a number is below zero, as "minus" does, or "under nul"."""
    words = {"minus", "negativ", "zero", "零下"}
    for tag in {language or "en", "en"}:
        words |= spellings(0, tag) or set()
        for negative in spellings(-2, tag) or ():
            positive = [each for each in spellings(2, tag) or () if negative.endswith(each)]
            words |= {negative.removesuffix(each).strip() for each in positive}
    return frozenset(filter(None, words))


@functools.cache
def _speller(language: str) -> Any:
    from unicode_rbnf import RbnfEngine

    language = {"nb": "no", "tl": "fil"}.get(language, language)
    known = language in RbnfEngine.get_supported_languages()
    return RbnfEngine.for_language(language) if known else None


def _number(match: re.Match[str], text: str, language: str | None) -> tuple[Number, int]:
    """With where its scale ends, if digits there would go on with the same number."""
    written = match[0]
    parts = tuple(int(part[:_MOST_DIGITS]) for part in re.findall(r"\d+", written))
    values = _readings(written, language)
    word = _WORD_AFTER.match(text, match.end())
    following = word[1] if word else ""
    if han := _HAN_SCALE.match(text, match.end()):
        scale = math.prod(_HAN_SCALES[letter] for letter in han[1])
        # 5千米 is five kilometres, and 6千克 six kilograms.
        scaled = {value * scale for value in values} | (values if han[1] == "千" else set())
        return Number(written + han[0], frozenset(scaled), parts, "", match.start()), han.end()
    if factor := _scale(following, language):
        # "5m" may be metres, and "5 million" is never five.
        values = {value * factor for value in values} | (values if len(following) < 3 else set())
    elif following[:1] in ("折", "成") and all(value < 10 for value in values):
        values |= {10 * value for value in values} | {100 - 10 * value for value in values}
    return Number(written, frozenset(values), parts, following, match.start()), -1


def _readings(written: str, language: str | None) -> set[Decimal]:
    digits = re.sub(r"\D", "", written)
    marks = re.findall(r"\D", written)
    if len(digits) > _MOST_DIGITS or not marks:
        return set() if marks else {Decimal(digits)}
    whole, _, fraction = written.rpartition(marks[-1])
    readings = {}
    if _GROUPED.fullmatch(written) and len(set(marks)) == 1:
        readings["grouped"] = Decimal(digits)
    if (
        marks[-1] in ".,·٫"
        and marks[-1] not in marks[:-1]
        and (len(marks) == 1 or _GROUPED.fullmatch(whole))
    ):
        readings["decimal"] = Decimal(digits).scaleb(-len(fraction))
    # Only the language tells what 1,500 is.
    if len(readings) == 2 and (locale := locale_of(language)):
        return {readings["decimal" if marks[-1] == get_decimal_symbol(locale) else "grouped"]}
    return set(readings.values())


def _scale(word: str, language: str | None) -> int | None:
    scales = _scale_words(language)
    word = word.casefold()
    # A long word may have an ending that CLDR does not list.
    stems = (word[:end] for end in range(len(word), max(4, len(word) - 4), -1))
    return scales.get(word) or next(filter(None, map(scales.get, stems)), None)


@functools.cache
def _scale_words(language: str | None) -> dict[str, int]:
    """The language's own count for most, since a Billion is not a billion."""
    scales = dict(_ENGLISH_SCALES)
    for tag in ("hi", "ru", "es", "fr", "nl", "de", "en", language):
        for size, pattern in _compact_patterns(tag):
            found = re.fullmatch(r"(0+)\s?([^\s0']+)('\.')?", pattern)
            if found and (tag in ("en", language) or len(found[2]) > 3):
                scales[found[2].casefold()] = size // 10 ** (len(found[1]) - 1)
    return scales


def _compact_patterns(language: str | None) -> Iterator[tuple[int, str]]:
    """As 10000000 is "00 million"."""
    if locale := locale_of(language):
        for by_plural_form in locale.compact_decimal_formats.values():
            for by_size in by_plural_form.values():
                yield from ((int(size), each.pattern) for size, each in by_size.items())
