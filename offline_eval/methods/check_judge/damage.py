"""Seeded ways to spoil a good translation. None of them needs to know the language."""

import random
import re
import unicodedata
from collections.abc import Callable, Sequence

from rapidfuzz.distance import Indel

from offline_eval.values.translations import Hypothesis

# Gives the damaged text, or None where this damage cannot be done to this segment.
Damage = Callable[[Hypothesis, Sequence[str], random.Random], str | None]

_CLAUSE_END = re.compile(r"(?<=[,;:.!?،؛؟।])(?=\s)|(?<=[，；：。！？、།។၊။])(?=.)")
_UNSPACED = re.compile("[\u0e00-\u0fff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]")
_HAN_NUMBER = re.compile("[二三四五六七八九两](?=[十百千万个年月日天名人次岁歳元])")
_LEAST_WORDS = 4
_STRANGERS_TRIED = 20


def words(text: str) -> tuple[list[str], str]:
    """A text's words and what joins them. Where a script has no spaces, two letters stand in."""
    if len(_UNSPACED.findall(text)) < len(text) / 3:
        return text.split(), " "
    letters: list[str] = []
    for character in text:
        if letters and unicodedata.category(character).startswith("M"):
            letters[-1] += character  # a vowel sign or a tone mark stays with its consonant
        else:
            letters.append(character)
    return ["".join(letters[start : start + 2]) for start in range(0, len(letters), 2)], ""


def drop_clause(good: Hypothesis, _: Sequence[str], chance: random.Random) -> str | None:
    text = good.translation
    clauses = _CLAUSE_END.split(text)
    # Losing "Well," is no error that a judge must see.
    weighty = [i for i, clause in enumerate(clauses) if 0.25 <= len(clause) / len(text) <= 0.75]
    if weighty:
        del clauses[chance.choice(weighty)]
        return _closed("".join(clauses), text)
    parts, joint = words(text)
    if len(parts) < _LEAST_WORDS:
        return None
    return _closed(joint.join(parts[: len(parts) // 2]), text)


def change_number(good: Hypothesis, _: Sequence[str], chance: random.Random) -> str | None:
    text = good.translation
    if numbers := list(re.finditer(r"\d+", text)):
        place = chance.choice(numbers).start()
        value = int(text[place])
        other = chance.choice([each for each in range(1, 10) if each != value])
        # Counted from the digit itself, so that it stays in its own script.
        digit = chr(ord(text[place]) - value + other)
    elif numbers := list(_HAN_NUMBER.finditer(text)):
        place = chance.choice(numbers).start()
        digit = chance.choice("三四五六七八九".replace(text[place], ""))
    else:
        return None
    return text[:place] + digit + text[place + 1 :]


def swap_segment(good: Hypothesis, pool: Sequence[str], chance: random.Random) -> str | None:
    # The nearest in length, so that length alone cannot give the swap away.
    strangers = _strangers(good.translation, pool, chance)
    return min(strangers, key=lambda text: abs(len(text) - len(good.translation)), default=None)


def leave_untranslated(good: Hypothesis, *_: object) -> str | None:
    return good.source


def scramble_words(good: Hypothesis, _: Sequence[str], chance: random.Random) -> str | None:
    parts, joint = words(good.translation)
    if len(set(parts)) < _LEAST_WORDS:
        return None
    shuffled = list(parts)
    while shuffled == parts:
        chance.shuffle(shuffled)
    return joint.join(shuffled)


def invent_content(good: Hypothesis, pool: Sequence[str], chance: random.Random) -> str | None:
    """Append a fluent sentence that the source lacks. A taste for long output fails here."""
    strangers = _strangers(good.translation, pool, chance)
    if not strangers:
        return None
    extra = min(strangers, key=lambda text: abs(len(text) - len(good.translation) / 2))
    return good.translation + words(good.translation)[1] + extra


def _strangers(text: str, pool: Sequence[str], chance: random.Random) -> list[str]:
    drawn = chance.sample(pool, min(len(pool), _STRANGERS_TRIED))
    return [each for each in drawn if Indel.normalized_similarity(each, text) < 0.6]


def _closed(shortened: str, whole: str) -> str:
    """End as the whole text did, so that a dangling comma does not give the cut away."""
    ending = whole[-1] if unicodedata.category(whole[-1]).startswith("P") else ""
    return shortened.strip().rstrip(",;:.!?，；：。！？、" + ending) + ending


DAMAGES: dict[str, Damage] = {
    "dropped clause": drop_clause,
    "changed number": change_number,
    "swapped segment": swap_segment,
    "untranslated": leave_untranslated,
    "scrambled words": scramble_words,
    "invented content": invent_content,
}
