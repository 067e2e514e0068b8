"""Text that was left untranslated, and terms that do not follow a glossary."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

_HAN_OR_KANA = "\u3040-\u30ff\u3400-\u9fff"
_UNSPACED = re.compile(f"[{_HAN_OR_KANA}]{{4,}}")
_WORD = re.compile(rf"[^\W\d_{_HAN_OR_KANA}]+|[^\s\w,'’-]|\d+")
_RUN = 3
_LEAST_LETTERS = 12
_LONGEST_ENDING = 2
# They stand as they are in any language.
_LATIN = re.compile(r"\b(?:in (?:vitro|vivo|situ|silico)|et al|a priori|ad hoc|de novo|per os)\b")


def untranslated_part(source: str, translation: str, references: Sequence[str]) -> str | None:
    """What a reference keeps too is right as it stands."""
    whole = " ".join(source.split())
    if whole.casefold() == " ".join(translation.split()).casefold():
        kept = any(whole.casefold() == " ".join(each.split()).casefold() for each in references)
        # A code or an abbreviation is not translated.
        return (
            "the whole text"
            if not kept and sum(c.isalpha() and not c.isupper() for c in whole) > 2
            else None
        )
    return next(
        (
            part
            for part in _shared_runs(source, translation)
            if not any(part in " ".join(_WORD.findall(each)) or part in each for each in references)
        ),
        None,
    )


def _shared_runs(source: str, translation: str) -> Iterator[str]:
    left = _UNSPACED.findall(translation)
    # Chinese and Japanese share words, so this holds only in a text of another script.
    if 0 < sum(map(len, left)) < len(translation) / 4 and not re.search(
        f"[{_HAN_OR_KANA}]", _UNSPACED.sub("", translation)
    ):
        yield from (run for run in left if run in source)
    source_words = _WORD.findall(_LATIN.sub("|", source))
    target_words = _WORD.findall(translation)
    known = set(zip(*(source_words[shift:] for shift in range(_RUN)), strict=False))
    runs = zip(*(target_words[shift:] for shift in range(_RUN)), strict=False)
    for run in filter(known.__contains__, runs):
        # A name has capitals, and a formula short words.
        if (
            all(word.isalpha() and word == word.lower() for word in run[1:])
            and run[0].isalpha()
            and sum(map(len, run)) >= _LEAST_LETTERS
        ):
            yield " ".join(run)


class Glossary:
    """Each source term with its allowed translations. Case, accents and short endings are free."""

    def __init__(self, terms: Mapping[str, Sequence[str]]) -> None:
        self._by_start = defaultdict(list)
        for term in sorted(terms, key=len, reverse=True):
            stems = [list(map(_stem, _folded(each).split())) for each in terms[term]]
            self._by_start[_folded(term)[:2]].append((_folded(term), term, terms[term], stems))

    def faults(self, source: str, translation: str) -> list[str]:
        text = _folded(source)
        target = _folded(translation)
        faults = []
        end = 0
        for start in (match.start() for match in re.finditer(rf"(?<!\w)\S|[{_HAN_OR_KANA}]", text)):
            entries = [
                *self._by_start.get(text[start : start + 2], []),
                *self._by_start.get(text[start], []),
            ]
            for folded, term, allowed, stems in entries if start >= end else []:
                if length := _length_at(text, start, folded):
                    end = start + length  # the longest term counts, and none inside it
                    if not any(all(stem in target for stem in of_term) for of_term in stems):
                        faults.append(f"{term} should be {' or '.join(allowed)}")
                    break
        return list(dict.fromkeys(faults))


def _length_at(text: str, start: int, term: str) -> int:
    forms = [term, term[:-1] + "ies"] if term.endswith("y") else [term]
    for form in (form for form in forms if text.startswith(form, start)):
        ending = re.compile(rf"[^\W\d{_HAN_OR_KANA}]*").match(text, start + len(form))
        size = len(ending[0]) if ending and not re.match(f"[{_HAN_OR_KANA}]", form[-1]) else 0
        if (
            size == 0
            or (len(term) > 3 and size <= _LONGEST_ENDING)
            or (ending and ending[0] == "s")
        ):
            return len(form) + size
    return 0


def _stem(word: str) -> str:
    if re.match(f"[{_HAN_OR_KANA}]", word[-1]):
        return word
    return word[:-2] if len(word) > 6 else word[:-1] if len(word) > 3 else word


def _folded(text: str) -> str:
    return " ".join(
        re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text.casefold())).split()
    )
