"""Text that was left as it was, where there is a reason to think that it should differ."""

import re
from collections.abc import Iterator, Sequence

from offline_eval.text.locales import script_of

HAN_OR_KANA = "\u3040-\u30ff\u3400-\u9fff"
_UNSPACED = re.compile(f"[{HAN_OR_KANA}]{{4,}}")
_TOKEN = re.compile(rf"[^\W\d_{HAN_OR_KANA}]+|[^\s\w'’-]|[\d_]+")
_QUOTED = re.compile(r"""["“„«`][^"“”„«»`]{0,200}["”“»`]""")
_RUN = 3
_LEAST_LETTERS = 12
# No name or loan is made of these. Those that other languages share, such as "in", are left out.
_GRAMMAR = frozenset(
    """the this that these is are was were be been has have not cannot can will should must you
    your with from to of for and or does please no""".split()
)
_OPTION = re.compile(r"\s--?[a-z]")
# In words. A longer text with capitals is a heading.
_LONGEST_NAME = 3
_IN_NAMES = ("of", "and", "for", "the", "de")
_LATIN = re.compile(r"\b(?:in (?:vitro|vivo|situ|silico)|et al|a priori|ad hoc|de novo|per os)\b")


def untranslated_part(
    source: str, translation: str, references: Sequence[str], language: str | None
) -> str | None:
    """What a reference keeps too is right as it stands."""
    whole = _flat(source)
    if whole == _flat(translation) and (references or source.split() == translation.split()):
        is_kept = any(whole == _flat(each) for each in references)
        should_differ = bool(references) or _is_phrase(source, language)
        return "the whole text" if should_differ and not is_kept and _has_word(source) else None
    kept = [" ".join(_TOKEN.findall(each)) + each for each in references]
    for part in _shared_runs(source, translation):
        if not any(part in each for each in kept):
            return part
    return None


def _flat(text: str) -> str:
    return " ".join(text.casefold().split())


def _has_word(text: str) -> bool:
    """A code or an abbreviation is not translated."""
    return sum(letter.isalpha() and not letter.isupper() for letter in text) > 2


def _is_phrase(text: str, language: str | None) -> bool:
    """A name has capitals, and one word may be the same in both languages."""
    words = [word for word in (each.strip(".,:;!?…()") for each in text.split()) if word.isalpha()]
    lower_case = [word for word in words[1:] if word == word.lower()]
    ordinary = [word for word in lower_case if len(word) > 1 and word not in _IN_NAMES]
    if _UNSPACED.search(text):
        return script_of(language or "en") not in ("Hans", "Hant", "Jpan")
    is_plain = text.isascii()
    # Such as a shell command. A sentence starts with a capital, or has some grammar.
    if is_plain and (_OPTION.search(text) or text[:1].islower()) and _GRAMMAR.isdisjoint(words):
        return False
    other_script = is_plain and script_of(language or "en") not in ("Latn", "")
    if other_script and sum(word.istitle() for word in words) > _LONGEST_NAME:
        return True
    return len(ordinary) >= (1 if other_script or not _GRAMMAR.isdisjoint(ordinary) else 2)


def _shared_runs(source: str, translation: str) -> Iterator[str]:
    left = [] if translation.isascii() else _UNSPACED.findall(translation)
    # Chinese and Japanese share words, so this holds only in a text of another script.
    are_few = 0 < sum(map(len, left)) < len(translation) / 4
    if are_few and not re.search(f"[{HAN_OR_KANA}]", _UNSPACED.sub("", translation)):
        yield from (run for run in left[:100] if run in source)
    source_words = _TOKEN.findall(_QUOTED.sub("|", _LATIN.sub("|", source)))
    target_words = _TOKEN.findall(_QUOTED.sub("|", translation))
    is_english = not _GRAMMAR.isdisjoint(source_words) or len(source_words) < 2 * _RUN
    known = set(zip(*(source_words[shift:] for shift in range(_RUN)), strict=False))
    for run in zip(*(target_words[shift:] for shift in range(_RUN)), strict=False):
        # A name has capitals, a formula short words, and a borrowed term no grammar.
        if (
            run in known
            and all(map(str.isalpha, run))
            and all(word == word.lower() for word in run[1:])
            and sum(map(len, run)) >= _LEAST_LETTERS
            and not (is_english and _GRAMMAR.isdisjoint(run))
        ):
            yield " ".join(run)
